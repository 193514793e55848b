"""What a table of standings says about its own figures, on a page and in the terminal alike."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from botbout.model.ordering import SCORE_DIFFERENCE
from botbout.model.summaries import Standing
from botbout.pairing import PairedRound, RoundRobin
from botbout.pairing.swiss import BUCHHOLZ, Swiss
from botbout.support.text import number, signed

LADDER = "ladder"  # in place of a format


class Legend(NamedTuple):
    """The lists have an item for each row."""

    order: str  # a sentence on what the rows are ordered by, or nothing if another says it
    meanings: list[str]  # sentences on the columns
    byes: list[int]  # in a Swiss
    tie_breaks: list[str]  # the figures that part a row from those that it is level with


def legend_of(
    rows: Sequence[Standing],
    format: str = RoundRobin.name,
    seats: int = 2,
    by_score: bool = False,
    bots: Sequence[int] = (),
    rounds: Sequence[PairedRound] = (),
) -> Legend:
    """`bots` has each row's number in `rounds`."""
    if not rows:
        return Legend("", [], [], [])
    rests = Counter(tie.bots[0] for each in rounds for tie in each.ties if len(tie.bots) == 1)
    is_swiss = format == Swiss.name
    return Legend(
        _order(rows[0], format, seats),
        _meanings(rows[0], is_swiss, seats, by_score, may_have_byes=bool(rests or not rounds)),
        [rests[bot] * is_swiss for bot in bots] or [0] * len(rows),
        _tie_breaks(rows, format, seats),
    )


def _order(row: Standing, format: str, seats: int) -> str:
    if row.mean_result is not None:
        return (
            "The bots played different numbers of matches, so the order is by mean result, "
            "from 0 to 1, and not by the totals."
        )
    if row.mean_score is not None:
        return "The order is by mean score in a match, so a big win outweighs a small one."
    if format == Swiss.name:
        last = "score difference" if seats == 2 else "score difference in an average match"
        return f"The order is by points, then Buchholz, then {last}."
    if format == RoundRobin.name:
        total = "wins" if row.points is None else "points"
        return f"The order is by {total}, then score difference."
    return ""


def _meanings(
    row: Standing, is_swiss: bool, seats: int, by_score: bool, may_have_byes: bool
) -> list[str]:
    said = []
    if row.mean_score is not None:
        said.append("A forfeit counts as the tournament's worst score.")
    if seats > 2:
        said.append("W is first place alone, D is first place shared, and L is any other place.")
    if row.points is not None:
        said.append(points_meaning(seats))
    if is_swiss and by_score:
        said.append(
            "But the total score decides a round: the bot with the better one takes all the points."
            if seats == 2
            else "But in a round, every match gives points by the order of the bots' total scores."
        )
    if is_swiss:
        said += [f"Buchholz is {BUCHHOLZ.meaning}.", *[_bye_meaning(seats)] * may_have_byes]
    return [*said, f"Diff, the score difference, is {SCORE_DIFFERENCE.meaning}."]


def points_meaning(seats: int) -> str:
    if seats <= 2:
        return "A win is a point, and a draw is half."
    return (
        f"A match gives up to one point: 1/{seats - 1} for each bot that finished behind, and half "
        "of that for each that was level."
    )


def _bye_meaning(seats: int) -> str:
    if seats == 2:
        return (
            "A bye is a round with no opponent. It gives the points of winning that round's "
            "matches, but is not played, and adds nothing to Buchholz."
        )
    return (
        "A bye is a round with no table. It counts as an average round of that bot's own, for "
        "points and for Buchholz."
    )


def _tie_breaks(rows: Sequence[Standing], format: str, seats: int) -> list[str]:
    first = rows[0]
    # While places are revealed, Buchholz is held back, and the next figure would mislead.
    is_swiss = format == Swiss.name and first.buchholz is not None
    by_totals = format == RoundRobin.name and first.mean_result is first.mean_score is None
    if not (is_swiss or by_totals):
        return [""] * len(rows)
    totals = Counter(map(_total, rows))
    both = Counter((_total(row), row.buchholz) for row in rows)

    def figures(row: Standing) -> list[str]:
        if not row.played or totals[_total(row)] == 1:
            return []
        said = [] if row.buchholz is None else [f"Buchholz {number(row.buchholz, 2)}"]
        if both[_total(row), row.buchholz] == 1:
            return said
        if is_swiss and seats > 2:
            mean = row.score_difference / max(1, row.played)
            return [*said, f"score difference {signed(mean, 2)} a match"]
        return [*said, f"score difference {signed(row.score_difference)}"]

    texts = (", ".join(figures(row)) for row in rows)
    return [text[:1].upper() + text[1:] for text in texts]


def _total(row: Standing) -> float:
    return row.wins if row.points is None else row.points
