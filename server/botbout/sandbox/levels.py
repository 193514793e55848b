"""Chooses a level by really starting it, and starts programs at that level."""

import os
import secrets
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from msgspec.structs import replace

from botbout.errors import HostError
from botbout.model.records import LEVELS, Level, Program
from botbout.sandbox import cgroups, visible
from botbout.sandbox.box import Box, Finished
from botbout.sandbox.claims import claim_core, pinned_to
from botbout.sandbox.config import SandboxConfig
from botbout.sandbox.launch import MIB, Quota
from botbout.sandbox.workspace import open_workspace
from botbout.support.files import as_utf8

# Imported by name, so that `none` loads nothing that is Linux's alone.
_BACK_ENDS = {
    "full": "bubblewrap",
    "namespaces": "bubblewrap",
    "landlock": "landlock",
    "none": "unconfined",
}


class Sandbox(SandboxConfig, frozen=True):
    """A level that is known to work here. It starts programs."""

    def new_folder(self) -> Path:
        """An empty folder for a `Program.root`. Its name says nothing and can't be guessed."""
        folder = Path(self.workspace, secrets.token_hex(12))
        folder.mkdir()
        folder.chmod(0o755)
        return folder

    def refusal(self, path: Path | str) -> str | None:
        """Why this host folder can't be shown to bots, if it can't."""
        if self.level == "none":
            return None
        path = Path(path).resolve()
        if str(path) in self.system_paths:
            return None
        for secret in (*self.private, self.workspace):
            if Path(secret).is_relative_to(path):
                return f"{path} holds {secret}, which bots must not see"
        for settings in visible.credentials_in(path):
            return f"{settings} holds a registry's credentials, which belong in your home folder"
        as_root = self.level == "landlock" and os.geteuid() == 0
        if as_root and (closed := visible.closed_to_others(path)):
            return f"bots don't run as root, so at the landlock level they can't enter {closed}"
        return None

    def start(self, program: Program, quota: Quota, stack: ExitStack) -> Box:
        """Starts the program's sandbox. Closing `stack` kills it and removes all that it used."""
        program = replace(program, command=tuple(map(as_utf8, program.command)))
        try:
            return Box(
                _back_end(self.level).launch(self, program, quota, stack), stack, quota.log_kb
            )
        except (OSError, subprocess.SubprocessError) as error:
            raise HostError(f"A sandbox failed to start: {error}") from error

    async def run(
        self, program: Program, quota: Quota, *, seconds: float, max_output: int = MIB
    ) -> Finished:
        """Runs a program that takes no input, such as a build, to its end."""
        with ExitStack() as stack:
            with pinned_to(claim_core(stack)):
                box = self.start(program, quota, stack)
            return await box.run_to_end(seconds, max_output)


@asynccontextmanager
async def open_sandbox(
    level: Level | None = None, private: Sequence[Path] = ()
) -> AsyncIterator[Sandbox]:
    """The sandbox at `level`, or the strongest that works, but never `none` unasked.

    No bot will see the `private` paths.
    """
    with ExitStack() as stack:
        yield await enter_sandbox(stack, level, private)


async def enter_sandbox(stack: ExitStack, level: Level | None, private: Sequence[Path]) -> Sandbox:
    """As `open_sandbox`, for one that lasts until `stack` closes."""
    real = [Path(os.path.realpath(path)) for path in private]
    hidden = [path for path in real if not visible.is_installed(path)]
    try:
        workspace = stack.enter_context(open_workspace())
    except OSError as error:
        raise HostError(f"Can't make a temporary folder: {error}. Set TMPDIR.") from error
    system = visible.system_paths([*hidden, workspace])
    base = Sandbox("none", str(workspace), tuple(map(str, hidden)), tuple(system))
    sandbox = await _strongest(base, [level] if level else LEVELS[:-1])
    if sandbox.cgroups:
        stack.callback(cgroups.sweep, sandbox.cgroups)  # in case a worker was killed
    return sandbox


async def _strongest(base: Sandbox, levels: Sequence[Level]) -> Sandbox:
    reasons = []
    for level in levels:
        try:
            return await _probe(replace(base, level=level))
        # pyseccomp raises RuntimeError when it finds no libseccomp.
        except (HostError, OSError, RuntimeError) as error:
            reasons.append(f"{level}: {error}".rstrip("."))
    raise SandboxUnavailable("; ".join(reasons))


class SandboxUnavailable(HostError):
    """No level that was allowed works on this machine."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"The sandbox does not work here ({reason}). `botbout doctor` gives the fix. "
            "For bots that you trust, there is --sandbox none."
        )
        self.reason = reason


async def _probe(sandbox: Sandbox) -> Sandbox:
    if sandbox.level == "none":
        return sandbox
    if sys.platform != "linux":
        raise HostError("it needs Linux")
    if not Path("/proc/thread-self/children").exists():
        raise HostError("this kernel does not list a process's children (CONFIG_PROC_CHILDREN)")
    _back_end(sandbox.level).set_up(sandbox)
    if sandbox.level == "full":
        home = cgroups.find_home()
        cgroups.sweep(home)
        sandbox = replace(sandbox, cgroups=home)
    # A staged executable, as a bot's would be: a temporary folder mounted noexec fails here.
    root = sandbox.new_folder()
    (root / "bot").mkdir()
    (root / "bot/probe").write_text('#!/bin/sh\necho works >"$TMPDIR/probe"\n')
    for path in (root / "bot", root / "bot/probe"):
        path.chmod(0o755)
    finished = await sandbox.run(Program(str(root), ("./probe",)), Quota(), seconds=30)
    if finished.status != 0:
        raise HostError(" ".join(finished.log.split()) or f"a probe ended with {finished.status}")
    return sandbox


def _back_end(level: Level) -> ModuleType:
    return import_module(f"botbout.sandbox.{_BACK_ENDS[level]}")
