"""The arithmetic behind the tables: how numbers read, where marks go, how dark a cell is."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

from botbout.model.grades import rounded
from botbout.ranking import Record

_MOST_TICKS = 5
_SHADES = 7


def percent(share: float) -> str:
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{rounded(share, 2):.0%}"


def ordinal(place: int) -> str:
    last = 0 if place % 100 in (11, 12, 13) else place % 10
    return f"{place}{({1: 'st', 2: 'nd', 3: 'rd'}).get(last, 'th')}"


class Interval(Protocol):
    """Anything that has a rating's 95% interval."""

    @property
    def rating_low(self) -> float: ...
    @property
    def rating_high(self) -> float: ...


class Axis(NamedTuple):
    """The scale on which every row's rating is drawn."""

    low: float
    high: float

    @classmethod
    def around(cls, rows: Sequence[Interval]) -> Self:
        low = min((row.rating_low for row in rows), default=0)
        high = max((row.rating_high for row in rows), default=0)
        margin = max(1, (high - low) / 25)
        return cls(low - margin, high + margin)

    def at(self, value: float) -> str:
        return f"{(value - self.low) / (self.high - self.low):.1%}"

    @property
    def ticks(self) -> range:
        least = max(1, (self.high - self.low) / _MOST_TICKS)
        power = int(10 ** math.floor(math.log10(least)))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)


class Heat(NamedTuple):
    shade: int  # from 0, all lost, to 6, all won
    label: str


def heat(record: Record) -> Heat:
    """One match reads as a letter, and several as the percentage of their points."""
    met = sum(record)
    share = (record.wins + record.draws / 2) / met
    label = "LDW"[round(2 * share)] if met == 1 else f"{100 * share:.0f}"
    return Heat(round(share * (_SHADES - 1)), label)
