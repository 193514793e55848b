"""Orders a stage's matches so that each worker meets the same bots again, and finds them warm."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from botbout.model.records import Numbered
from botbout.sandbox.warm import MOST_IDLE

_LOOK_AHEAD = 8192  # matches
_BOTS_AT_HAND = MOST_IDLE * 3 // 4


def lanes(pairings: Iterable[Numbered], count: int, bots: int) -> list[Iterator[Numbered]]:
    """Shares out the pairings, as they are asked for, among so many who play one at a time."""
    waiting = iter(pairings)
    if bots <= _BOTS_AT_HAND:
        return [waiting] * count
    free: deque[deque[Numbered]] = deque()
    taken: list[deque[Numbered]] = [deque() for _ in range(count)]

    def lane(index: int) -> Iterator[Numbered]:
        while True:
            if not free:
                free.extend(_among_few_bots(islice(waiting, _LOOK_AHEAD)))
            # At the end, it helps with the largest group that is left.
            group = taken[index] = free.popleft() if free else max(taken, key=len)
            if not group:
                return
            while group:
                yield group.popleft()

    return [lane(index) for index in range(count)]


def _among_few_bots(pairings: Iterable[Numbered]) -> Iterable[deque[Numbered]]:
    groups: dict[tuple[int, ...], deque[Numbered]] = defaultdict(deque)
    for number, pairing in pairings:
        side = max(1, _BOTS_AT_HAND // len(pairing.seats))
        groups[tuple(sorted(bot // side for bot in pairing.seats))].append((number, pairing))
    return groups.values()
