"""Plays matches on this machine's cores: one worker process, and one match, for each."""

import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio
from msgspec.structs import replace

from botbout.environment import child_environment
from botbout.errors import HostError
from botbout.records import MatchResult, MatchSpec
from botbout.runners import with_tries
from botbout.runners.arena import Arena
from botbout.runners.link import Delivery, Order, Receiver, send
from botbout.sandbox.claims import usable_cores

_CLEAN_UP_SECONDS = 5


class LocalRunner:
    def __init__(self, arena: Arena, jobs: int) -> None:
        self.capacity = jobs
        self._arena = arena
        self._sandbox = replace(arena.sandbox, private=())
        self._turns = trio.Semaphore(jobs)
        self._idle: list[trio.Process] = []

    async def play(self, spec: MatchSpec) -> MatchResult:
        order = Order(spec, await self._arena.programs(spec), self._sandbox, self._arena.trace)
        async with self._turns:
            return await with_tries(lambda: self._try(order))

    async def close(self) -> None:
        async with trio.open_nursery() as nursery:
            while self._idle:
                nursery.start_soon(_dismiss, self._idle.pop())

    async def _try(self, order: Order) -> MatchResult:
        worker = self._idle.pop() if self._idle else await _hire()
        assert worker.stdin and worker.stdout
        delivery = None
        try:
            with suppress(trio.BrokenResourceError):
                await send(worker.stdin, order)
                delivery = await Receiver(worker.stdout, Delivery).receive()
        finally:
            if delivery is None:
                await _dismiss(worker)
        if delivery is None:
            raise HostError(f"A worker process ended with status {worker.returncode}.")
        self._idle.append(worker)
        if delivery.result is None:
            raise HostError(delivery.failure)
        return delivery.result


@asynccontextmanager
async def open_local_runner(arena: Arena, jobs: int | None = None) -> AsyncIterator[LocalRunner]:
    runner = LocalRunner(arena, jobs or usable_cores())
    try:
        yield runner
    finally:
        await runner.close()


async def _hire() -> trio.Process:
    try:
        # -P, or a bot named random.py in the working folder would be imported, unsandboxed.
        # Its own session keeps Ctrl-C from it: it is told to stop by the closing of its stdin.
        return await trio.lowlevel.open_process(
            [sys.executable, "-P", "-m", "botbout.runners.local_worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=child_environment(),
            start_new_session=True,
        )
    except OSError as error:
        raise HostError(f"A worker process failed to start: {error}") from error


async def _dismiss(worker: trio.Process) -> None:
    assert worker.stdin and worker.stdout
    with trio.CancelScope(shield=True):
        await worker.stdin.aclose()
        await worker.stdout.aclose()
        with trio.move_on_after(_CLEAN_UP_SECONDS):
            await worker.wait()
        worker.kill()
        await worker.wait()
