"""What a game draws a position with. It is plain data, and its text stays text."""

from collections.abc import Sequence

from msgspec import Struct


class _Drawn(Struct, frozen=True, forbid_unknown_fields=True):
    """A program gives these as JSON, in which a misspelt key must not pass."""


class Cell(_Drawn, frozen=True, omit_defaults=True, gc=False):
    """One square of a Grid. A seat colours its disc, or else its glyph, or else all of it."""

    glyph: str = ""
    seat: int | None = None
    disc: bool = False
    wall: bool = False
    highlight: bool = False


class Grid(_Drawn, frozen=True, omit_defaults=True, tag="grid"):
    """A board of square cells, top row first. None is an empty cell."""

    rows: Sequence[Sequence[Cell | None]]
    checkered: bool = False
    column_labels: Sequence[str] = ()
    row_labels: Sequence[str] = ()


class Card(_Drawn, frozen=True, omit_defaults=True, gc=False, tag="card"):
    """A playing card. Without text it lies face down."""

    text: str = ""
    seat: int | None = None
    highlight: bool = False


class Token(_Drawn, frozen=True, omit_defaults=True, gc=False, tag="token"):
    """A round counter. If `Game.drawings` has its text, it is that drawing."""

    text: str = ""
    seat: int | None = None
    highlight: bool = False


class Row(_Drawn, frozen=True, omit_defaults=True, tag="row"):
    """Cards and tokens side by side. With a seat, that bot's name comes first."""

    items: Sequence[Card | Token]
    label: str = ""
    seat: int | None = None


class Meter(_Drawn, frozen=True, omit_defaults=True, tag="meter"):
    """How much is left of something, as a bar and a number."""

    label: str
    value: int
    most: int
    seat: int | None = None


class Caption(_Drawn, frozen=True, omit_defaults=True, tag="caption"):
    """A line of text. With a seat, that bot's name comes first."""

    text: str
    seat: int | None = None


Part = str | Grid | Row | Meter | Caption


class Picture(_Drawn, frozen=True, tag="picture"):
    """Several parts, from top to bottom. A `str` is shown in a fixed-width font."""

    parts: Sequence[Part]


AnyPicture = Part | Picture


def parts_of(picture: AnyPicture) -> Sequence[Part]:
    return picture.parts if isinstance(picture, Picture) else [picture]
