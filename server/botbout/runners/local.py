"""Plays matches on this machine's cores: one worker process, and one match, for each."""

import os
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio
from msgspec.structs import replace

from botbout.errors import GameError, HostError
from botbout.games.loading.copies import home_of
from botbout.model.records import MatchResult, MatchSpec
from botbout.runners import local_worker, with_tries
from botbout.runners.local_worker import Answer, Order
from botbout.runners.machine import Machine
from botbout.sandbox.claims import usable_cores
from botbout.sandbox.warm import MOST_IDLE
from botbout.support.children import Child, start_child


class LocalRunner:
    """A Runner with a pool of worker processes, which it starts as they are needed."""

    def __init__(self, machine: Machine, jobs: int) -> None:
        self.capacity = jobs
        self._machine = machine
        self._sandbox = replace(machine.sandbox, private=())
        self._turns = trio.Semaphore(jobs)
        self._idle: dict[Child[Answer], deque[str]] = {}  # with the roots of its latest bots

    async def play(self, spec: MatchSpec) -> MatchResult:
        return await with_tries(lambda: self.try_once(spec))

    async def try_once(self, spec: MatchSpec) -> MatchResult:
        programs = await self._machine.programs(spec)
        game = await self._machine.game_program(spec)
        copy = os.fspath(home_of(spec.game)) if spec.game.digest else None
        order = Order(spec, programs, self._sandbox, self._machine.trace, copy, game)
        async with self._turns:
            answer = await self._ask_a_worker(order)
        if answer.result is None:
            raise (GameError if answer.is_the_games else HostError)(answer.failure)
        return answer.result

    async def close(self) -> None:
        async with trio.open_nursery() as nursery:
            while self._idle:
                nursery.start_soon(self._idle.popitem()[0].stop)

    async def _ask_a_worker(self, order: Order) -> Answer:
        roots = [program.root for program in order.programs]
        if idle := self._idle:
            worker = max(reversed(idle), key=lambda each: len({*roots}.intersection(idle[each])))
            latest = idle.pop(worker)
        else:
            latest = deque(maxlen=MOST_IDLE)
            worker = await start_child(local_worker.__name__, Answer, title="A worker process")
        answer = None
        try:
            await worker.send(order)
            answer = await worker.receive()
        finally:
            if answer is None:
                status = await worker.stop()
        if answer is None:
            raise HostError(f"A worker process ended with status {status}.")
        latest.extend(roots)
        self._idle[worker] = latest
        return answer


@asynccontextmanager
async def open_local_runner(
    machine: Machine, jobs: int | None = None
) -> AsyncIterator[LocalRunner]:
    runner = LocalRunner(machine, jobs or usable_cores())
    try:
        yield runner
    finally:
        await runner.close()
