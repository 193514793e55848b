"""Pictures of OpenSpiel's board games. Each takes the library's state and the last move's name."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from msgspec.structs import replace

from botbout.games.pictures import Caption, Cell, Grid, Picture
from botbout.support.text import counted

AS_TEXT = "\N{VARIATION SELECTOR-15}"  # or a phone draws a pawn or a suit as an emoji
_GO_COLUMNS = ascii_lowercase.replace("i", "")
_FIRST, _SECOND = Cell(seat=0, disc=True), Cell(seat=1, disc=True)
# In OpenSpiel, Black is player 0.
_CHESSMEN = {
    letter: Cell(glyph + AS_TEXT * (letter == "p"), seat=int(letter.isupper()))
    for letter, glyph in zip("KQRBNPkqrbnp", "♔♕♖♗♘♙♚♛♜♝♞♟", strict=True)
}
_STACK = 5  # the checkers that a point of backgammon has room for


def _chess(state: Any, move: str) -> Picture:
    if state.is_terminal():
        move = f"{move}. {_why_chess_ended(state)}"
    return _chess_board(state, move)


def _why_chess_ended(state: Any) -> str:
    if any(state.returns()):
        return "Checkmate."
    if not state.board().has_legal_moves():
        return "A draw by stalemate."
    if state.is_repetition_draw():
        return "A draw: the same position came up three times."
    if int(str(state).split()[4]) >= 100:
        return "A draw: 50 moves each with no capture and no move of a pawn."
    return "A draw: too few pieces are left for a checkmate."


def _chess_board(state: Any, move: str) -> Picture:
    ranks = re.sub(r"\d", lambda gap: "." * int(gap[0]), str(state).split()[0]).split("/")
    grid = _labelled(ranks, _CHESSMEN, _squares(move)[-1:], checkered=True)
    return _with_sides(grid, ["Black", "White"], move)


def _checkers(state: Any, move: str) -> Picture:
    pieces = {"o": _FIRST, "+": _SECOND}
    pieces |= {"8": replace(_FIRST, glyph="♛"), "*": replace(_SECOND, glyph="♛")}
    *lines, letters = str(state).rstrip().split("\n")
    rows = [line[-len(letters.strip()) :] for line in lines]
    grid = _labelled(rows, pieces, _squares(move), checkered=True)
    return _with_sides(grid, [counted(_owned(grid, seat), "piece") for seat in (0, 1)], move)


def _go(state: Any, move: str) -> Picture:
    rows = re.findall(r"^ ?\d+ ([+XO]+)$", str(state), re.MULTILINE)
    grid = _labelled(rows, {"X": _FIRST, "O": _SECOND}, _squares(move), letters=_GO_COLUMNS)
    return _with_sides(grid, ["Black", "White"], move)


def _othello(state: Any, move: str) -> Picture:
    rows = re.findall(r"^\d([-xo]+)\d$", str(state).replace(" ", ""), re.MULTILINE)
    grid = _labelled(rows, {"x": _FIRST, "o": _SECOND}, _squares(move), counts_down=True)
    black, white = (counted(_owned(grid, seat), "disc") for seat in (0, 1))
    return _with_sides(grid, [f"Black, {black}", f"White, {white}"], move)


def _connect_four(state: Any, move: str) -> Picture:
    rows = [[{"x": _FIRST, "o": _SECOND}.get(sign) for sign in row] for row in str(state).split()]
    if move:
        column = int(move[1:])
        top, disc = next((row, disc) for row in rows if (disc := row[column]))
        top[column] = replace(disc, highlight=True)
    grid = Grid(rows, column_labels=[str(x) for x in range(len(rows[0]))])
    return _with_sides(grid, ["plays x", "plays o"], move)


def _tic_tac_toe(state: Any, move: str) -> Picture:
    marks = {"x": Cell("X", seat=0), "o": Cell("O", seat=1)}
    rows = [[marks.get(sign) for sign in row] for row in str(state).split()]
    if move:
        row, column = divmod(state.history()[-1], 3)
        rows[row][column] = replace(marks[move[0]], highlight=True)
    return _with_sides(Grid(rows, False, [*"012"], [*"012"]), ["plays x", "plays o"], move)


def _backgammon(state: Any, move: str) -> Picture:
    def stack(point: int) -> list[Cell | None]:
        """From the edge of the board inwards."""
        count, disc = state.board(0, point), _FIRST
        if not count:
            count, disc = state.board(1, point), _SECOND
        cells: list[Cell | None] = [disc if place < count else None for place in range(_STACK)]
        return cells if count <= _STACK else [replace(disc, glyph=str(count)), *cells[1:]]

    def half(points: range) -> list[list[Cell | None]]:
        rows = zip(*map(stack, points), strict=True)
        return [[*row[:6], Cell(wall=True), *row[6:]] for row in rows]

    middle = [None] * 6 + [Cell(wall=True)] + [None] * 6
    grid = Grid([*half(range(12, 24)), middle, *reversed(half(range(11, -1, -1)))])
    *_, dice, bar, scores = str(state).splitlines()
    sides = [
        f"plays {sign}, {bar.count(sign)} on the bar, {off} off"
        for sign, off in zip("xo", re.findall(r"\d+", scores), strict=True)
    ]
    move = move.split(" - ")[-1] or "The start"
    if not state.is_terminal() and (roll := re.findall(r"\d", dice)):
        move += f". Now {'xo'[state.current_player()]} has {' and '.join(roll)}."
    return _with_sides(grid, sides, move)


def _with_sides(grid: Grid, sides: Sequence[str], move: str) -> Picture:
    """A seat's caption begins with its bot's name."""
    named = [Caption(side, seat) for seat, side in enumerate(sides)]
    return Picture([grid, *named, Caption(move or "The start")])


def _owned(grid: Grid, seat: int) -> int:
    return sum(cell is not None and cell.seat == seat for row in grid.rows for cell in row)


def _squares(move: str) -> list[str]:
    return re.findall(r"[a-z]\d+", move)


def _labelled(
    rows: Sequence[str],
    pieces: Mapping[str, Cell],
    lit: Collection[str],
    *,
    letters: str = ascii_lowercase,
    counts_down: bool = False,
    checkered: bool = False,
) -> Grid:
    """A board whose squares have names such as e4."""
    across = list(letters[: len(rows[0])])
    down = [str(y + 1 if counts_down else len(rows) - y) for y in range(len(rows))]
    cells = [[pieces.get(sign) for sign in row] for row in rows]
    for square in lit:
        row, x = cells[down.index(square[1:])], across.index(square[0])
        row[x] = replace(row[x] or Cell(), highlight=True)
    return Grid(cells, checkered, across, down)


BY_GAME: dict[str, Callable[[Any, str], Picture]] = {
    "antichess": _chess_board,
    "backgammon": _backgammon,
    "checkers": _checkers,
    "chess": _chess,
    "connect_four": _connect_four,
    "go": _go,
    "othello": _othello,
    "tic_tac_toe": _tic_tac_toe,
}
