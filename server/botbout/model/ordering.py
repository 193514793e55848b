"""What standings are ordered by."""

from functools import lru_cache
from typing import Literal, NamedTuple

from botbout.support.text import number, signed

Order = Literal["wins", "points", "score"]
ORDERS: tuple[Order, ...] = ("wins", "points", "score")
Result = Literal["won", "drawn", "lost"]


@lru_cache(maxsize=1024)  # matches end in few ways
def results_of(ranks: tuple[int, ...]) -> tuple[Result, ...]:
    """By seat. A win is first place alone, a draw is first place shared, and any other a loss."""
    best = min(ranks)
    first: Result = "won" if ranks.count(best) == 1 else "drawn"
    return tuple(first if rank == best else "lost" for rank in ranks)


class Criterion(NamedTuple):
    """One part of a sort key, in words."""

    name: str
    meaning: str = ""  # finishes "NAME is ...", for a tie-break
    singular: str = ""  # for what is counted, as in 1 win
    is_signed: bool = False
    decimals: int = 1
    sign: int = 1  # -1 where lower is better, so that the key holds the figure negated

    def figure(self, value: float) -> str:
        return (signed if self.is_signed else number)(self.sign * value, self.decimals)

    def amount(self, value: float) -> str:
        if not self.singular:
            return f"a {self.name} of {self.figure(value)}"
        return f"{self.figure(value)} {self.singular if value == 1 else self.name}"


WINS = Criterion("wins", singular="win")
POINTS = Criterion("points", singular="point")
SCORE_DIFFERENCE = Criterion(
    "score difference",
    "how much better a bot scored than its opponents, added up over its matches",
    is_signed=True,
)
MEAN_SCORE = Criterion("mean score", decimals=3)
MEAN_RESULT = Criterion("mean result", decimals=3)
MEAN_DIFFERENCE = Criterion(
    "mean score difference",
    "how much better a bot scored than its opponents in an average match of the repeats that it "
    "played in full",
    is_signed=True,
    decimals=2,
)
