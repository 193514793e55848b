"""Keeps a runner busy with a lazy sequence of matches."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import trio

from botbout.errors import HostError
from botbout.model.records import BotRef, MatchResult, MatchSpec, Numbered, Pairing
from botbout.model.terms import Terms
from botbout.runners import TRIES, Runner
from botbout.runners.match_order import lanes

_MOST_UNDELIVERED = 256
_GATHERING_SECONDS = 0.1


class MatchesSetAside(HostError):
    """Some matches failed on every try. All the others were played."""


class Done(NamedTuple):
    """A finished match, with its place in the schedule."""

    number: int
    pairing: Pairing
    result: MatchResult


def match_spec(terms: Terms, bots: Sequence[BotRef], pairing: Pairing) -> MatchSpec:
    seated = (bots[bot] for bot in pairing.seats)
    return terms.match(seated, terms.seed_of(pairing.deal), pairing.repeat)


async def play_all(
    runner: Runner,
    terms: Terms,
    bots: Sequence[BotRef],
    pairings: Iterable[Numbered],
    deliver: Callable[[list[Done]], Awaitable[None]],
    set_aside: Callable[[int], None] = lambda number: None,
    *,
    in_any_order: bool = False,
) -> None:
    """Plays numbered pairings, and delivers results as they finish, together if several wait.

    A match that fails is set aside while the rest go on. MatchesSetAside then gives the cause.
    Unless they may be played `in_any_order`, no pairing is asked for before it can begin, and no
    result waits for others.
    """
    width = runner.capacity
    shares = lanes(pairings, width, len(bots)) if in_any_order else [iter(pairings)] * width
    finished, to_deliver = trio.open_memory_channel[Done](min(width, _MOST_UNDELIVERED))
    failures, first_cause = 0, ""
    first_error: HostError | None = None

    async def play_some(waiting: Iterable[Numbered], results: trio.MemorySendChannel[Done]) -> None:
        nonlocal failures, first_cause, first_error
        async with results:
            for number, pairing in waiting:
                try:
                    result = await runner.play(match_spec(terms, bots, pairing))
                except HostError as error:
                    failures += 1
                    set_aside(number)
                    first_cause = first_cause or f"Match {number}: {error}"
                    first_error = first_error or error
                else:
                    await results.send(Done(number, pairing, result))

    async with trio.open_nursery() as nursery:
        with finished:
            for share in shares:
                nursery.start_soon(play_some, share, finished.clone())
        # A commit costs a tenth of a short match, so those that come close together share one.
        pause, due = _GATHERING_SECONDS if in_any_order else 0, 0.0
        async for first in to_deliver:
            batch = await _gathered(first, to_deliver, due)
            due = trio.current_time() + pause
            await deliver(batch)
    if failures:
        count = "1 match" if failures == 1 else f"{failures} matches"
        raise MatchesSetAside(
            f"{count} failed {TRIES} times, through no bot's fault. {first_cause}"
        ) from first_error


async def _gathered(first: Done, more: trio.MemoryReceiveChannel[Done], until: float) -> list[Done]:
    """Bounded, or with many cores nothing would be stored for half a minute at a time."""
    batch = [first]
    with trio.move_on_at(until), suppress(trio.EndOfChannel):
        while len(batch) < _MOST_UNDELIVERED:
            try:
                batch.append(more.receive_nowait())
            except trio.WouldBlock:
                batch.append(await more.receive())
    return batch
