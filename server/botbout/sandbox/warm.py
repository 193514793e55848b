"""Keeps each bot's sandbox between its matches, so that a match starts with a fork."""

import os
from contextlib import ExitStack, suppress
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, Self

import trio

from botbout.errors import HostError
from botbout.model.records import Program
from botbout.sandbox.box import Box, Finished
from botbout.sandbox.claims import claim_core, pinned_to
from botbout.sandbox.launch import MIB, Quota
from botbout.sandbox.levels import Sandbox

if TYPE_CHECKING:
    from botbout.sandbox.parent import Parent

# Each may hold a uid, of which a machine has only 4,000 for bots.
MOST_IDLE = max(2, min(32, 1024 // (os.cpu_count() or 1)))
MOST_IDLE_BYTES = 512 * MIB
LONGEST_IDLE_SECONDS = 60

# The others have no namespaces, and so nothing that could be made anew for each match.
_WARM_LEVELS = ("full", "namespaces")


class _Purpose(NamedTuple):
    """What a sandbox was made for."""

    root: str
    can_fork: bool
    quota: Quota
    mounted: tuple[tuple[int, int] | None, ...]  # a mount keeps a folder that has been replaced


class _Kept(NamedTuple):
    purpose: _Purpose
    parent: "Parent"
    stack: ExitStack
    since: float = 0


class WarmSandboxes:
    """The sandboxes that one thread keeps. They end with its `with` block, or with the thread."""

    def __init__(self) -> None:
        self._idle: list[_Kept] = []  # the one that was used last comes last
        self._cold: set[_Purpose] = set()
        self._playing = 0
        self.why_cold = ""  # the last reason that a start was not warm

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with ExitStack() as all_of_them:
            while self._idle:
                all_of_them.push(self._idle.pop().stack)

    async def start(
        self, sandbox: Sandbox, program: Program, quota: Quota, stack: ExitStack
    ) -> Box:
        """As `Sandbox.start`. That is what it falls back on, whenever a warm start fails."""
        paths = (program.root, *program.runtime_paths, *sandbox.system_paths)
        purpose = _Purpose(program.root, program.can_fork, quota, tuple(map(_identity, paths)))
        if sandbox.level not in _WARM_LEVELS:
            self.why_cold = f"The {sandbox.level} level has no namespaces."
        elif purpose not in self._cold:
            try:
                with ExitStack() as match:
                    kept = self._take(purpose) or await self._warm_up(sandbox, program, purpose)
                    self._playing += 1
                    match.callback(self._give_back, kept)
                    box = await kept.parent.start(program, match)
                    stack.push(match.pop_all())
                    return box
            except (HostError, OSError) as error:
                self.why_cold = str(error)
        return sandbox.start(program, quota, stack)

    async def run(
        self, sandbox: Sandbox, program: Program, quota: Quota, *, seconds: float
    ) -> Finished:
        """As `Sandbox.run`, but started as a match is."""
        with ExitStack() as stack:
            with pinned_to(claim_core(stack)):
                box = await self.start(sandbox, program, quota, stack)
            return await box.run_to_end(seconds, MIB)

    async def keep_tidy(self) -> None:
        while True:
            await trio.sleep(1)
            self.tidy()

    def tidy(self) -> None:
        """Ends those that are past a bound, or whose bot was removed. Never during a match."""
        if self._playing:
            return
        room, oldest = MOST_IDLE_BYTES, monotonic() - LONGEST_IDLE_SECONDS
        for count, kept in enumerate(self._idle[::-1], 1):
            fits = count <= MOST_IDLE and kept.parent.size_bytes <= room
            if fits and kept.since >= oldest and os.path.exists(kept.purpose.root):
                room -= kept.parent.size_bytes
            else:
                self._idle.remove(kept)
                kept.stack.close()

    def _take(self, purpose: _Purpose) -> _Kept | None:
        for kept in reversed(self._idle):
            if kept.purpose == purpose:
                self._idle.remove(kept)
                return kept
        return None

    async def _warm_up(self, sandbox: Sandbox, program: Program, purpose: _Purpose) -> _Kept:
        from botbout.sandbox.parent import Parent  # it is Linux's alone

        with ExitStack() as stack:
            parent = Parent(sandbox, program, purpose.quota, stack)
            try:
                await parent.warm_up()
            except HostError:
                self._cold.add(purpose)
                raise
            return _Kept(purpose, parent, stack.pop_all())

    def _give_back(self, kept: _Kept) -> None:
        self._playing -= 1
        if kept.parent.is_as_new:
            self._idle.append(kept._replace(since=monotonic()))
        else:
            kept.stack.close()
        self.tidy()


def _identity(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None
