"""Lays out the projector's screen: who is featured, and what goes on which page."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple, TypeVar

import segno
from markupsafe import Markup

from botbout.contest.models import Match, Standing
from botbout.contest.results.room import Screen
from botbout.pairing import FORMATS, PairedRound, Tie
from botbout.pairing.knockout import round_name
from botbout.report.names import longest_word, telling_parts

_Item = TypeVar("_Item")

_ROW_COUNTS = (8, 10, 12, 15, 20)  # that projector.css has a size for
_LETTER_COUNTS = (6, 8, 10, 12, 15, 18, 24, 32)  # likewise
_LATEST_COLUMNS = 4  # of two seats each
_LINES = 16  # of a bracket, from top to bottom
_BRACKET_COLUMNS = 4
_MOST_FEATURED, _FEATURED_PLACES = 4, 10
_LOCAL_ADDRESS = re.compile(r"https?://(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])[:/]")
_UNPAIRED = Tie((), (), (), None, None)

Column = list[Standing]
Block = list[PairedRound]  # a part of a bracket


class Slide(NamedTuple):
    """One state of the screen. It has pages of the table, or of the bracket, or neither."""

    featured: list[Standing]
    more_featured: int
    table: list[list[Column]]
    rows: int  # that a column has room for
    bracket: list[list[Block]]
    qr_code: Markup | None
    is_address_local: bool
    figure_name: str  # of what orders the table, unless that is wins or the rating
    name_parts: dict[str, list[str]]
    latest: list[Match]

    @staticmethod
    def letters_for(name: str) -> int:
        """The room that a line of the podium needs, for whole words on three lines or so."""
        needed = max(longest_word(name), len(name) / 2.5)
        fitting = (count for count in _LETTER_COUNTS if count >= needed)
        return next(fitting, _LETTER_COUNTS[-1])


def slide_of(screen: Screen) -> Slide:
    live, featured = screen.live, _featured(screen)
    slide = Slide(
        featured[:_MOST_FEATURED],
        max(0, len(featured) - _MOST_FEATURED),
        table=[],
        rows=0,
        bracket=[],
        qr_code=_qr_code(screen.join_url) if screen.join_url else None,
        is_address_local=bool(_LOCAL_ADDRESS.match(screen.join_url or "")),
        figure_name=_figure_name(live.shown.standings),
        name_parts=telling_parts([*live.names, *(row.bot for row in live.shown.standings)]),
        latest=screen.latest[: max(1, _LATEST_COLUMNS // ceil(live.contest.terms.seats / 2))],
    )
    share = 2 if featured else 1  # they take half of the height
    if live.rounds and FORMATS[live.contest.format].is_bracket:
        is_tree = live.contest.terms.seats == 2
        pages = _tree if is_tree else _tables
        return slide._replace(bracket=pages(live.rounds, _LINES // share))
    if live.shown.reveal and not live.shown.reveal.shown:
        return slide
    most_rows, most_columns = _ROW_COUNTS[-1] // share, 2 if screen.join_url else 3
    pages_of_rows = _split(live.shown.standings, most_rows * most_columns)
    longest = max(map(len, pages_of_rows), default=1)
    columns = min(most_columns, ceil(longest / _ROW_COUNTS[2 if share == 1 else 0]))
    table = [_chunks(page, ceil(longest / columns)) for page in pages_of_rows]
    rows = next(count for count in _ROW_COUNTS if count * columns >= longest)
    return slide._replace(table=table, rows=rows)


def _figure_name(rows: list[Standing]) -> str:
    if rows and rows[0].mean_score is not None:
        return "Mean score"
    return "Points" if rows and rows[0].points is not None else ""


def _featured(screen: Screen) -> list[Standing]:
    """The top three at the end, and before that the place that has just been revealed."""
    shown = screen.live.shown
    if shown.state == "finished":
        rows = [row for row in shown.standings if not row.disqualified]
        third = max((row.rank for row in rows[:3]), default=0)
        return [row for row in rows if row.rank <= third]
    if shown.reveal and shown.reveal.by == "places" and shown.standings:
        best = shown.standings[0].rank
        return [row for row in shown.standings if row.rank == best <= _FEATURED_PLACES]
    return []


def _tree(paired: list[PairedRound], lines: int) -> list[list[Block]]:
    """From the round that was last decided, or earlier if that fits, to the final."""
    rounds = list(paired)
    while (ties := len(rounds[-1].ties)) > 1:
        rounds.append(PairedRound(round_name(ties), (_UNPAIRED,) * (ties // 2)))
    most_ties = lines // 2
    fitting = next(at for at, each in enumerate(rounds) if len(each.ties) <= most_ties)
    first = max(0, len(paired) - 2)
    if first >= fitting:
        return [[rounds[fitting:]]]
    before, after = rounds[first : first + 2]
    halves = zip(_chunks(before.ties, most_ties), _chunks(after.ties, most_ties // 2), strict=True)
    blocks = [
        [PairedRound(before.name, tuple(ties)), PairedRound(after.name, tuple(next_ties))]
        for ties, next_ties in halves
    ]
    return _chunks(blocks, _BRACKET_COLUMNS // 2)


def _tables(paired: list[PairedRound], lines: int) -> list[list[Block]]:
    """Larger tables make no tree. So it has the last two rounds, in as many columns as it takes."""
    in_a_column = max(1, lines // (len(paired[0].ties[0].bots) + 1))
    columns = [
        PairedRound(each.name, tuple(ties))
        for each in paired[-2:]
        for ties in _split(each.ties, in_a_column)
    ]
    return [[page] for page in _chunks(columns, _BRACKET_COLUMNS)]


def _split(items: Sequence[_Item], most: int) -> list[list[_Item]]:
    """Into as few parts as will do, of nearly one size."""
    parts = ceil(len(items) / most)
    ends = [ceil(len(items) * part / parts) for part in range(1, parts + 1)]
    return [list(items[start:end]) for start, end in pairwise([0, *ends])]


def _chunks(items: Sequence[_Item], size: int) -> list[list[_Item]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def _qr_code(url: str) -> Markup:
    # Dark on white in either colour scheme, since some scanners can't read the reverse.
    code = segno.make_qr(url, error="m")
    return Markup(code.svg_inline(omitsize=True, light="#fff", title="The address, as a QR code"))
