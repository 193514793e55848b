"""A game's picture as text. A letter stands for each seat, and brackets for a highlight."""

from collections.abc import Sequence
from string import ascii_uppercase

from rich.cells import cell_len

from botbout.games.display.drawing import seats_in
from botbout.games.pictures import (
    AnyPicture,
    Caption,
    Card,
    Cell,
    Grid,
    Meter,
    Part,
    Row,
    Token,
    parts_of,
)
from botbout.support.text import one_line, printable

_WIDEST_SHARED_LINE = 90


def picture_lines(picture: AnyPicture, names: Sequence[str]) -> list[str]:
    """Without a board, parts share lines, so that a long match stays short."""
    parts = [_part_lines(part, names) for part in parts_of(picture)]
    if any(len(part) > 1 for part in parts):
        return [line for part in parts for line in part]
    lines: list[str] = []
    for (text,) in parts:
        if lines and cell_len(joined := f"{lines[-1]} | {text}") <= _WIDEST_SHARED_LINE:
            lines[-1] = joined
        else:
            lines.append(text)
    return lines


def text_of(picture: AnyPicture, names: Sequence[str] = ()) -> str:
    """A seat that has no name goes by its number."""
    seats = {seat for part in parts_of(picture) for seat in seats_in(part) if seat is not None}
    numbered = (f"seat {seat}" for seat in range(len(names), max(seats, default=0) + 1))
    return "\n".join(picture_lines(picture, [*map(one_line, names), *numbered]))


def _part_lines(part: Part, names: Sequence[str]) -> list[str]:
    if isinstance(part, str):
        return printable(part).rstrip().lstrip("\n").split("\n")
    if isinstance(part, Grid):
        return _grid_lines(part, names)
    words = [] if part.seat is None else [names[part.seat]]
    match part:
        case Caption():
            words.append(part.text)
        case Meter():
            words.append(f"{part.label} {part.value}/{part.most}")
        case Row():
            words += [part.label, *(_item(item, names) for item in part.items)]
    return [one_line(" ".join(filter(None, words)))]


def _item(item: Card | Token, names: Sequence[str]) -> str:
    owner = "" if item.seat is None else names[item.seat]
    face = item.text or ("##" if isinstance(item, Card) else "")
    text = ": ".join(filter(None, (owner, face)))
    return f"[{text}]" if item.highlight else f"({text})"


def _grid_lines(grid: Grid, names: Sequence[str]) -> list[str]:
    cells = [[cell or Cell() for cell in row] for row in grid.rows]
    rows = [[(_face(cell), cell.highlight) for cell in row] for row in cells]
    if grid.column_labels:
        rows.append([(one_line(label), False) for label in grid.column_labels])
    labels = [*map(one_line, grid.row_labels), *[""] * len(rows)]
    width = max(cell_len(face) for row in rows for face, _ in row)
    margin = max(map(cell_len, labels))
    lines = [
        _padded(label, margin)
        + "".join(("[{}]" if lit else " {} ").format(_padded(face, width)) for face, lit in row)
        for label, row in zip(labels, rows, strict=False)
    ]
    seats = sorted({cell.seat for row in cells for cell in row if cell.seat is not None})
    key = ", ".join(f"{_letter(seat)} is {names[seat]}" for seat in seats)
    return [line.rstrip() for line in lines] + ([key] if key else [])


def _face(cell: Cell) -> str:
    letter = "" if cell.seat is None else _letter(cell.seat)
    return letter + one_line(cell.glyph) or ("o" if cell.disc else "#" if cell.wall else ".")


def _letter(seat: int) -> str:
    return ascii_uppercase[seat % len(ascii_uppercase)]


def _padded(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text
