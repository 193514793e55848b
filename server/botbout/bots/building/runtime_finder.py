"""The runtimes that really start in this sandbox."""

import os
import re
import secrets
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

import trio

from botbout.bots.building.installs import Install, Unusable, chosen_install, found_installs
from botbout.bots.errors import ASK_TO_INSTALL, MissingRuntime
from botbout.bots.languages import RUNTIMES
from botbout.bots.packing.files import MIB, write_files
from botbout.bots.runtime import Command, Runtime
from botbout.errors import InputError
from botbout.model.environments import Installation
from botbout.model.problems import Problem
from botbout.model.records import Program
from botbout.sandbox import Finished, Quota, Sandbox
from botbout.support.text import one_line, shorten

_TRIAL_SECONDS = 60
# Long enough that a league's bots share one search. After it, the runtime may have been installed.
_MISSING_SECONDS = 30
_LOOK_SECONDS = 0.5  # between looks at a runtime's files, which every match asks about


class RuntimeFinder:
    """Finds each runtime once: the organiser's choice, or else the first that starts."""

    def __init__(self, sandbox: Sandbox, chosen: Mapping[str, str]) -> None:
        self._sandbox = sandbox
        self.chosen = {name: chosen_install(name, path) for name, path in chosen.items()}
        for name, install in self.chosen.items():
            if refusal := self._refusal(install):
                raise InputError(_chosen_fails(name, install, refusal))
        self._tried: dict[str, Runtime | Problem] = {}  # or why it is missing
        self._listings: dict[str, _Listing] = {}
        self._listing_locks: dict[str, trio.Lock] = defaultdict(trio.Lock)
        self._tried_at: dict[str, float] = {}
        self._locks: dict[str, trio.Lock] = defaultdict(trio.Lock)

    async def get(self, name: str) -> Runtime:
        async with self._locks[name]:
            is_missing = isinstance(self._tried.get(name), Problem)
            is_stale = is_missing and time.monotonic() - self._tried_at[name] >= _MISSING_SECONDS
            if is_stale or name not in self._tried:
                self._tried[name] = await self._search(name)
                self._tried_at[name] = time.monotonic()
        if isinstance(found := self._tried[name], Problem):
            raise MissingRuntime(found, name)
        return found

    async def those_present(self, names: Iterable[str]) -> list[Runtime]:
        present = []
        for name in names:
            try:
                present.append(await self.get(name))
            except MissingRuntime:
                continue
        return present

    async def installation(self, name: str) -> Installation:
        """The runtime with its packages as they are now. Raises MissingRuntime."""
        async with self._listing_locks[name]:
            if name in self._listings and self._listings[name].is_outdated():
                del self._listings[name], self._tried[name]
            if name not in self._listings:
                self._listings[name] = await self._list_packages(await self.get(name))
            return self._listings[name].installation

    async def _list_packages(self, runtime: Runtime) -> "_Listing":
        """Asked in the sandbox, since a bot sees less than we do."""
        packages: dict[str, str] = {}
        watched = [runtime.path]
        if arguments := RUNTIMES[runtime.name].list_packages:
            finished = await self._run((runtime.path, *arguments), runtime.folders)
            for kind, _, rest in (
                each.partition(" ") for each in finished.stdout.decode(errors="replace").split("\n")
            ):
                if kind == "watch":
                    watched.append(rest)
                elif kind == "package":
                    packages.setdefault(*rest.partition(" ")[::2])
            if finished.status != 0:  # so it is the same as no other
                packages["packages that can't be listed"] = secrets.token_hex(4)
        return _Listing(Installation.of(runtime.name, runtime.version, packages), watched)

    async def _run(self, command: Command, folders: tuple[str, ...]) -> Finished:
        root = self._sandbox.new_folder()
        write_files({}, root / "bot")
        program = Program(str(root), command, runtime_paths=folders)
        return await self._sandbox.run(
            program, Quota(), seconds=_TRIAL_SECONDS, max_output=64 * MIB
        )

    async def _search(self, name: str) -> Runtime | Problem:
        if install := self.chosen.get(name):
            try:
                return await self._try(name, install)
            except Unusable as error:
                raise InputError(_chosen_fails(name, install, str(error))) from None
        kind, reason, detail = RUNTIMES[name], "this machine does not have", ""
        installs = found_installs(name)
        while install := await trio.to_thread.run_sync(next, installs, None):
            try:
                return await self._try(name, install)
            except Unusable as error:
                reason, detail = "can't run in the sandbox", f"{install.path} fails: {error}. "
        return Problem(
            f"It needs {kind.title}, which {reason}.",
            ASK_TO_INSTALL,
            f"{detail}Install it ({kind.how_to_get}), or name one with --runtime {name}=PATH.",
        )

    async def _try(self, name: str, install: Install) -> Runtime:
        if refusal := self._refusal(install):
            raise Unusable(refusal)
        kind = RUNTIMES[name]
        finished = await self._run((install.path, *kind.show_version), install.folders)
        said = finished.stdout.decode(errors="replace") + finished.log
        version = re.search(kind.version_pattern, said)
        if finished.status != 0 or not version:
            cause = one_line(shorten(" ".join(said.split()), 200))
            raise Unusable(cause or f"it ends with status {finished.status}")
        same_python = said.split()[2:3] == [sys.implementation.cache_tag]
        return Runtime(name, install.path, version[1], install.folders, same_python)

    def _refusal(self, install: Install) -> str | None:
        return next(filter(None, map(self._sandbox.refusal, install.folders)), None)


class _Listing:
    """An installation, and the paths by which to notice that it has changed."""

    def __init__(self, installation: Installation, watched: list[str]) -> None:
        self.installation, self._watched = installation, watched
        self._stamps, self._looked_at = self._stamped(), time.monotonic()

    def is_outdated(self) -> bool:
        if time.monotonic() - self._looked_at < _LOOK_SECONDS:
            return False
        self._looked_at = time.monotonic()
        return self._stamped() != self._stamps

    def _stamped(self) -> dict[str, int]:
        stamps = {}
        for path in self._watched:
            with suppress(OSError, ValueError):
                stamps[path] = os.stat(path).st_ctime_ns
        return stamps


def _chosen_fails(name: str, install: Install, reason: str) -> str:
    return (
        f"The runtime {name}={install.path!r} can't run in the sandbox: {reason}. "
        "Install it in a folder of its own that every user can read, such as one in /opt."
    )
