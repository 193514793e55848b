"""Runs a language's fetching tool in the sandbox, within the limits of one fetch."""

import io
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from botbout.bots.dialects import ADAPTERS
from botbout.bots.ecosystem import (
    Ecosystem,
    Kept,
    PastALimit,
    Registry,
    Tree,
    Unavailable,
    Unreachable,
)
from botbout.bots.fetching.cache import Cache, CacheEntry, key_of
from botbout.bots.packing.files import MIB, Files, write_files
from botbout.bots.runtime import Runtime, search_path, visible_folders
from botbout.model.environments import Installation
from botbout.model.packages import PackageLimits
from botbout.model.records import Program
from botbout.sandbox import Finished, Quota, Sandbox
from botbout.sandbox.workspace import remove_tree
from botbout.support.text import counted, one_line, printable, shorten

_OFFLINE = Quota(memory_mb=2048, processes=256, building=True)
_ONLINE = replace(_OFFLINE, sockets=True)
_FILES_A_PACKAGE = 500
# Its stdout stays open, since a program that closes it is watched ten times as often.
_SCRIPT = 'export OUT="$TMPDIR/out"; mkdir "$OUT"; exec /bin/sh -ec "$1" 3>&1 >&2'
_ADDRESS = re.compile(r"https?://\S+")


class Shared(NamedTuple):
    """What all fetches on this machine share."""

    sandbox: Sandbox
    cache: Cache
    turns: defaultdict[str, trio.Lock]  # by key, so that two bots don't make the same thing
    programs: dict[str, str]  # the folder with a copy of each, since no sandbox sees our venv

    def folder_with(self, program: str) -> str:
        if program not in self.programs:
            folder = self.sandbox.new_folder()
            try:
                os.link(os.path.realpath(program), folder / os.path.basename(program))
            except OSError:
                shutil.copy(program, folder)
            self.programs[program] = str(folder)
        return self.programs[program]


class SandboxedTools:
    """The `Tools` of one fetch. It raises Unreachable for a registry's failure."""

    def __init__(
        self,
        shared: Shared,
        ecosystem: Ecosystem,
        registries: list[Registry],
        runtimes: tuple[Runtime, Runtime],  # the language's, and a Python
        installation: Installation,
        limits: PackageLimits,
        stack: ExitStack,
    ) -> None:
        from botbout.bots.fetching.gateway import Gateway  # HTTP is slow to import

        self._sandbox, self._cache, self._turns, _ = shared
        self._programs = [shared.folder_with(each) for each in ecosystem.tool_programs()]
        (self.runtime, self._python), self.registries = runtimes, registries
        self.installation = installation
        self._ecosystem, self._limits = ecosystem, limits
        self._seconds_left = float(limits.seconds)
        self._failed: dict[str, Unavailable] = {}
        downloads = Path(tempfile.mkdtemp(dir=self._sandbox.workspace))
        stack.callback(remove_tree, downloads)
        self.gateway = Gateway(ecosystem, registries, downloads, limits.mb * MIB)

    @property
    def _too_large(self) -> Unavailable:
        return PastALimit(f"the bot's packages would take more than {self._limits.mb:,} MiB")

    def restart_clock(self) -> None:
        self._seconds_left = float(self._limits.seconds)

    def check_count(self, packages: int) -> None:
        if packages > self._limits.count:
            most = counted(self._limits.count, "package")
            raise PastALimit(f"the bot would have more than {most}")

    def check_tree(self, tree: Tree) -> None:
        if sum(each.size for each in tree.values()) > self._limits.mb * MIB:
            raise self._too_large
        for path in tree:
            while path := path.rpartition("/")[0]:
                if path in tree:
                    raise Unavailable("its files clash with those of another package")

    def read(self, file: Kept) -> bytes:
        return self._cache.path_of(file).read_bytes()

    async def keep(self, files: Files) -> Tree:
        return {path: self._cache.keep(io.BytesIO(data)) for path, data in files.items()}

    async def online(
        self, script: str, files: Files, given: Mapping[str, Tree] | None = None
    ) -> Tree:
        return await self._run(script, files, given or {}, _ONLINE)

    async def offline(self, script: str, files: Files, given: Mapping[str, Tree]) -> Tree:
        return await self._run(script, files, given, _OFFLINE)

    async def once(self, key: object, make: Callable[[], Awaitable[Tree]]) -> Tree:
        name = key_of("part", self.installation.runtime, self.installation.version, key)
        if name in self._failed:
            raise self._failed[name]
        async with self._turns[name]:
            if found := await trio.to_thread.run_sync(self._cache.get, name):
                return found.tree
            try:
                tree = await make()
            except Unavailable as error:
                self._failed[name] = error
                raise
            await trio.to_thread.run_sync(self._cache.put, name, CacheEntry(tree))
            return tree

    async def _run(
        self, script: str, files: Files, given: Mapping[str, Tree], quota: Quota
    ) -> Tree:
        if self._seconds_left <= 0:
            raise self._too_slow
        with ExitStack() as stack:
            root = self._sandbox.new_folder()
            scratch = Path(tempfile.mkdtemp(dir=self._sandbox.workspace)).resolve()
            for folder in (root, scratch):
                stack.callback(remove_tree, folder)
            write_files(files, root / "bot")
            for name, tree in given.items():
                await trio.to_thread.run_sync(self._cache.lay_out, tree, root / "bot" / name)
            quota = replace(
                quota,
                scratch_mb=3 * self._limits.mb + 64,  # an archive, a tool's cache, and the result
                files=_FILES_A_PACKAGE * max(self._limits.count, PackageLimits().count),
                scratch_folder=str(scratch),
            )
            finished = await self._finish(root, ("/bin/sh", "-c", _SCRIPT, "sh", script), quota)
            self._seconds_left -= finished.seconds
            self._raise_for_failure(finished, is_online=quota.sockets)
            try:
                return await trio.to_thread.run_sync(
                    self._cache.take_in, scratch / "out", self._limits.mb * MIB, self._too_large
                )
            except (FileNotFoundError, PermissionError, RecursionError) as error:
                if not str(getattr(error, "filename", scratch)).startswith(str(scratch)):
                    raise
                raise Unavailable("its files can't be read") from None

    async def _finish(self, root: Path, command: tuple[str, ...], quota: Quota) -> Finished:
        runtimes = [self.runtime, self._python]
        folders = (*visible_folders(runtimes), *self._ecosystem.tool_folders(self.runtime))
        path = ":".join([*self._programs, search_path(runtimes)])
        program = Program(str(root), command, {"PATH": path}, (*folders, *self._programs))
        if not quota.sockets:  # one package's build must leave time for the others
            return await self._sandbox.run(program, quota, seconds=self._seconds_left / 2)
        write_files({"door.py": (ADAPTERS / "door.py").read_bytes()}, root)
        door = (self._python.path, "-I", "-S", "../door.py", self.gateway.secret)
        async with trio.open_nursery() as nursery:
            await nursery.start(self.gateway.serve, root / "door")
            program = replace(program, command=(*door, *command))
            finished = await self._sandbox.run(program, quota, seconds=self._seconds_left)
            is_slow = self.gateway.waited > self._limits.seconds / 2
            if finished.stopped == "time" and is_slow:
                self.gateway.failure = f"it took more than {self._limits.seconds:,} s to answer"
            nursery.cancel_scope.cancel()
        return finished

    @property
    def _too_slow(self) -> Unavailable:
        return PastALimit(f"the bot's packages would take more than {self._limits.seconds:,} s")

    def _raise_for_failure(self, finished: Finished, *, is_online: bool) -> None:
        if self.gateway.failure:
            raise Unreachable(self.gateway.failure)
        if finished.stopped in ("scratch", "files") or (is_online and self.gateway.is_over_limit):
            raise self._too_large
        if finished.stopped == "time":
            raise self._too_slow
        if finished.stopped:
            raise Unavailable(
                f"{self._ecosystem.tool} was stopped at its limit of {finished.stopped}"
            )
        if finished.status != 0:
            log = _ADDRESS.sub("an address", printable(finished.log))
            reason = (
                self._ecosystem.reason(log) if is_online else "it does not build without a network"
            )
            if not (reason or self.gateway.has_refused):
                said = one_line(" ".join(log.split())[-300:])
                raise Unreachable(f"{self._ecosystem.tool} fails: {said}")
            reason = (
                " ".join(reason.split()).rstrip(".") or "it needs a file from outside the registry"
            )
            raise Unavailable(one_line(shorten(reason, 240)), log)
