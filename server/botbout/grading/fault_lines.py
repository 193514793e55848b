"""Finds the line of a student's forfeit afterwards, so that no other match spends time on that."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import trio
from msgspec.structs import replace

from botbout.errors import BotboutError
from botbout.grading.feedback import OwnMatch
from botbout.model.records import BotRef, Fault
from botbout.model.terms import Terms
from botbout.runners import Runner


class FaultLines:
    """What is found is not stored, and changes no mark."""

    def __init__(self) -> None:
        self._found: dict[int, Fault] = {}  # by student

    async def find(
        self,
        runner: Runner,
        terms: Terms,
        bots: Sequence[BotRef],
        tables: Sequence[tuple[int, ...]],
        match_of: Callable[[int], OwnMatch | None],
    ) -> None:
        """For one match of each student. `tables` has its bots in seat order, by student."""
        waiting = enumerate(tables)

        async def find_some() -> None:
            for student, table in waiting:
                if match := match_of(student):
                    await self._retrace(runner, terms, student, match, [bots[n] for n in table])

        async with trio.open_nursery() as nursery:
            for _ in range(runner.capacity):
                nursery.start_soon(find_some)

    async def _retrace(
        self, runner: Runner, terms: Terms, student: int, forfeit: OwnMatch, bots: list[BotRef]
    ) -> None:
        """Plays the match again. Its line counts only if the same forfeit comes again."""
        fault = forfeit.own.fault
        if fault is None or fault.line is not None:
            return
        spec = replace(terms.match(bots, forfeit.match.seed), retraced_seats=(forfeit.seat,))
        if not isinstance(spec.opening, int):
            spec = replace(spec, opening=forfeit.detail.replay.opening)
        with suppress(BotboutError):
            again = (await runner.play(spec)).seats[forfeit.seat].fault
            if again and again.line and _essence(again) == _essence(fault):
                self._found[student] = replace(
                    fault, message=again.message, file=again.file, line=again.line
                )

    def added_to(self, forfeit: OwnMatch, student: int) -> OwnMatch:
        if student not in self._found:
            return forfeit
        seats = list(forfeit.match.seats)
        seats[forfeit.seat] = replace(seats[forfeit.seat], fault=self._found[student])
        return forfeit._replace(match=replace(forfeit.match, seats=seats))


def _essence(fault: Fault) -> tuple[object, ...]:
    """Without its figures, such as a timeout's milliseconds or an object's address."""
    return fault.kind, fault.round, re.sub(r"0x[0-9a-f]+|\d+ ms", "", fault.cause)
