"""One turn as a person is asked it: what their seat may see, and the move that they type."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from botbout.errors import GameError
from botbout.games.api import AnyGame, State
from botbout.games.builtin.base import BuiltIn
from botbout.games.display.drawing import picture_of
from botbout.games.display.picture_text import picture_lines
from botbout.games.examples import move_schema
from botbout.games.library_state import LibraryState
from botbout.games.replays import as_json_data
from botbout.support.parsing import check_bounds
from botbout.support.text import json_text, one_line, printable, shorten

HELP = "?"
_MOST_LISTED, _WIDTH = 100, 78


class Slip(NamedTuple):
    """Why what was typed is no legal move."""

    reason: str


class Question:
    """What `seat` is to answer now. `names` are those of all the seats."""

    def __init__(self, game: AnyGame, state: State[Any], seat: int, names: Sequence[str]) -> None:
        self._game, self._state, self._seat, self._names = game, state, seat, names
        self._view = as_json_data(state.view(seat))
        # Any other game's list may hold secrets, as its bots are not sent it.
        may_list = game.shows_legal_moves or isinstance(game, BuiltIn)
        legal = as_json_data(list(state.legal_moves(seat))) if may_list else []
        legal = list({json_text(move): move for move in legal}.values())  # as two equal cards are
        words = self._labels = [_plain(move) for move in legal]
        if isinstance(state, LibraryState):  # its moves are numbers, which the view names
            del self._view["legal"]
            words = [one_line(" ".join(name.split())) for name in self._view.pop("names")]
            self._labels = [f"{word} ({move})" for word, move in zip(words, legal, strict=True)]
        uses = Counter(words)
        self._by_word = {
            word: move for word, move in zip(words, legal, strict=True) if uses[word] == 1
        }

    def lines(self) -> list[str]:
        """A picture is a spectator's, and may show every hand, unless the game hides nothing."""
        is_open = self._game.perfect_information
        board = drawn_lines(self._game, self._state, self._names) if is_open else []
        return [*(board or _view_lines(self._view)), *self._move_lines(_MOST_LISTED)]

    def all_lines(self) -> list[str]:
        return [*_view_lines(self._view), *self._move_lines(len(self._labels))]

    def read(self, typed: str) -> Any:
        """The move as JSON data, or else a Slip."""
        answer = self._checked(self._by_word.get(typed, self._as_data(typed)))
        if not isinstance(answer, Slip):
            return answer
        alike = [word for word in self._by_word if word.casefold() == typed.casefold()]
        if len(alike) == 1:
            return self._checked(self._by_word[alike[0]])
        if isinstance(self._state, LibraryState):
            with suppress(ValueError):
                return self._checked(self._state.read_move(typed))
        near = _nearest(shorten(typed, _WIDTH), self._by_word)
        return Slip(f"{answer.reason} Did you mean {near}?") if near else answer

    def _as_data(self, typed: str) -> Any:
        """Text needs no quotes, and in a text game they would be part of the move."""
        if self._game.wire == "text":
            return typed
        with suppress(ValueError, RecursionError):
            data = msgspec.json.decode(typed)
            check_bounds(data)
            if isinstance(data, str) or (data is not None and self._game.move_type is not str):
                return data
        return typed

    def _checked(self, data: Any) -> Any:
        try:
            move = msgspec.json.decode(msgspec.json.encode(data), type=self._game.move_type)
        except msgspec.ValidationError as error:
            cause = str(error).replace("`", "").replace("Expected", "expected")
            why = "" if isinstance(data, str) and self._labels else f" ({cause})"
            return Slip(f"{shorten(_plain(data), 40)} is not a legal move{why}.")
        if violation := self._state.check(self._seat, move):
            return Slip(f"Not allowed: {violation.message}.")
        return data

    def _move_lines(self, most: int) -> list[str]:
        if not self._labels:
            if self._game.wire == "text":
                return ["A move is one line, as a bot would print it."]
            return [f"This game lists no moves. A move fits the schema {move_schema(self._game)}."]
        left = len(self._labels) - most
        more = [f"and {left:,} more, which {HELP} lists"] * (left > 0)
        return _wrapped(["Moves:", *self._labels[:most], *more])


def drawn_lines(game: AnyGame, state: State[Any], names: Sequence[str]) -> list[str]:
    """The spectator's picture. As in a replay, one that fails is left out, and the match stands."""
    with suppress(GameError):
        if (picture := picture_of(game, state, len(names))) is not None:
            return picture_lines(picture, names)
    return []


def _nearest(typed: str, words: Iterable[str]) -> str | None:
    """None unless one is near, and nearer than all the others."""
    near = difflib.get_close_matches(typed, words, 2, 0.8)
    likeness = {difflib.SequenceMatcher(None, word, typed).ratio() for word in near}
    return near[0] if near and len(likeness) == len(near) else None


def _view_lines(view: Any) -> list[str]:
    if not isinstance(view, dict):
        return _value_lines(view)
    lines = []
    for key, value in view.items():
        shown = _value_lines(value)
        if len(shown) == 1:
            lines.append(f"{one_line(key)}: {shown[0]}")
        else:
            lines += [f"{one_line(key)}:", *(f"  {line}" for line in shown)]
    return lines


def _value_lines(value: Any) -> list[str]:
    if isinstance(value, str):
        return printable(value).rstrip("\n").split("\n")
    if len(text := json_text(value)) > _WIDTH and isinstance(value, list):
        rows = [json_text(each) for each in value]
        return rows if isinstance(value[0], str | list | dict) else _wrapped(rows)
    return [text]


def _plain(move: Any) -> str:
    """As it is typed."""
    is_bare = isinstance(move, str) and move not in ("", HELP) and move == one_line(move).strip()
    return move if is_bare else json_text(move)


def _wrapped(words: Iterable[str]) -> list[str]:
    """Two spaces apart, since a word may hold one."""
    lines: list[str] = []
    for word in words:
        if lines and len(lines[-1]) + len(word) + 2 <= _WIDTH:
            lines[-1] += f"  {word}"
        else:
            lines.append(word)
    return lines
