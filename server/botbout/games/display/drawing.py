"""Asks a game for its pictures, and refuses those that can't be drawn."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from botbout.errors import GameError
from botbout.games.api import AnyGame, State
from botbout.games.blame import blaming
from botbout.games.pictures import AnyPicture, Grid, Part, Row, parts_of
from botbout.support.text import shorten

MOST_PICTURE_BYTES = 1_000_000  # as JSON

_decode = msgspec.json.Decoder(AnyPicture).decode
_OUTLINE = re.compile(r"\s*[Mm][MmLlHhVvCcSsQqTtAaZz\d\s,.+-]{1,5000}", re.ASCII)
_KINDS = "a str, a Grid, a Row, a Meter, a Caption, or a Picture of a list of these"


def picture_of(game: AnyGame, state: State[Any], seats: int) -> AnyPicture | None:
    """A checked copy, which later moves don't change. Raises GameError."""
    with blaming(game.name):
        drawn = state.picture()
    if drawn is None:
        return None
    try:
        return _checked(drawn, seats)
    except (TypeError, ValueError, RecursionError) as error:
        cause = str(error).replace("`", "")
        raise GameError(f"The game {game.name} has a wrong picture: {cause}.") from None


def drawings_of(game: AnyGame) -> dict[str, str]:
    """For a game that draws pictures. Raises GameError."""
    try:
        drawings = msgspec.convert(game.drawings, dict[str, str])
    except msgspec.ValidationError:
        drawings = None
    if drawings is None or not all(map(_OUTLINE.fullmatch, drawings.values())):
        raise GameError(
            f"The game {game.name} has wrong drawings. Make them a dict from a token's text to "
            'an outline, such as {"Flag": "M20 90V10L80 30L20 50"}.'
        )
    return drawings


def _checked(drawn: object, seats: int) -> AnyPicture:
    if not isinstance(drawn, AnyPicture):
        raise TypeError(f"it is {shorten(repr(drawn), 60)}. Return {_KINDS}")
    if len(data := msgspec.json.encode(drawn)) > MOST_PICTURE_BYTES:
        raise ValueError(f"it takes over {MOST_PICTURE_BYTES:,} bytes as JSON. Draw less")
    picture: AnyPicture = _decode(data)
    for part in parts_of(picture):
        if isinstance(part, Grid):
            _check_grid(part)
        if wrong := set(seats_in(part)) - {None, *range(seats)}:
            raise ValueError(f"it names seat {wrong.pop()}, and the seats are 0 to {seats - 1}")
    return picture


def _check_grid(grid: Grid) -> None:
    widths = sorted(set(map(len, grid.rows)))
    if len(widths) != 1 or widths == [0]:
        raise ValueError(f"a Grid needs rows of one length, 1 or more, but has lengths {widths}")
    for kind, labels, count in (
        ("column", grid.column_labels, widths[0]),
        ("row", grid.row_labels, len(grid.rows)),
    ):
        if labels and len(labels) != count:
            raise ValueError(f"a Grid has {count} {kind}s, but {len(labels)} {kind}_labels")


def seats_in(part: Part) -> Iterator[int | None]:
    if isinstance(part, Grid):
        yield from {cell.seat for row in part.rows for cell in row if cell}
    elif not isinstance(part, str):
        yield part.seat
        if isinstance(part, Row):
            yield from (item.seat for item in part.items)
