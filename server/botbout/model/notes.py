"""What a seat's clock and log did from round to round. A match of the first release has none."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

_CUT = re.compile(r"^\[\.\.\. (\d{1,18}) bytes left out \.\.\.\]$", re.M)  # as a `Log` marks it


class SeatNotes(Struct, frozen=True, array_like=True, omit_defaults=True):
    """Each entry begins with its distance in rounds from the one before. Start-up is round 0."""

    # What it was charged after that round's question, in ms of its match time and of its overage.
    charges: list[tuple[int, int, int]]
    # How many bytes of its log it wrote then. None if that is not known.
    log_sizes: list[tuple[int, int]] | None
    # In a match on the clock, what it had left as each round after the opening began. No distances.
    clocks_ms: list[int] = []


def charges_by_round(notes: SeatNotes) -> dict[int, tuple[int, int]]:
    return {number: (ms, overage) for number, (ms, overage) in _by_round(notes.charges)}


def bytes_left_out(log: str) -> int:
    return int(found[1]) if (found := _CUT.search(log)) else 0


def log_by_round(log: str, notes: SeatNotes | None) -> dict[int, str] | None:
    if notes is None or notes.log_sizes is None:
        return None if log else {}
    data, parts, start = log.encode(), {}, 0
    for number, (size,) in _by_round(notes.log_sizes):
        parts[number] = data[start : start + size].decode(errors="replace")
        start += size
    return parts


def _by_round(entries: Sequence[tuple[int, ...]]) -> Iterator[tuple[int, list[int]]]:
    number = 0
    for distance, *rest in entries:
        number += distance
        yield number, rest
