"""A real turn of a game, to show its entrants what a bot is sent."""

import random
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from botbout.errors import GameError, InputError
from botbout.games.api import AnyGame, State
from botbout.games.blame import blaming
from botbout.games.builtin.base import BuiltIn
from botbout.games.registry import public_rules, read_rules, rules_as_data
from botbout.games.replays import start_match
from botbout.support.text import json_text, shorten

_ROUNDS_BEFORE = 3  # a first view is mostly empty
_MOST_FIELDS, _MOST_FIELD_CHARS = 40, 400


class ExampleTurn(NamedTuple):
    """It comes from a seed of its own and the public rules, and so tells of no real match."""

    view: list[str]  # as lines of JSON, in which long values are cut short
    legal: str | None  # as JSON, likewise, if the game shows its legal moves
    move: str | None  # one that is legal for this view, as JSON, if the game's moves are no secret
    move_schema: str  # the JSON Schema of any move
    # In a text game, `view` and `move` are plain text. Its first view may have lines of its own.
    first_view: list[str] | None = None

    @property
    def is_text(self) -> bool:
        return self.first_view is not None


def blank_turn(game: AnyGame) -> ExampleTurn:
    """What is known of a turn without playing."""
    return ExampleTurn(["{}"], "[]" if game.shows_legal_moves else None, None, move_schema(game))


def example_turn(game: AnyGame, rules: Any) -> ExampleTurn:
    """Raises GameError."""

    def public_turn() -> ExampleTurn:
        return _played_turn(game, read_rules(game, public_rules(game, rules)))

    given, defaults = rules_as_data(rules), rules_as_data(read_rules(game, {}))
    if all(given[name] == defaults[name] for name in game.private_rules):
        return public_turn()
    with suppress(InputError, GameError):
        return public_turn()
    usual_turn = _played_turn(game, read_rules(game, {}))
    with suppress(InputError, GameError):  # the game works now, so that failure may have passed
        return public_turn()
    return usual_turn  # the public rules don't go with the defaults of the private ones


def _played_turn(game: AnyGame, rules: Any) -> ExampleTurn:
    chance, shows_legal = random.Random(0), game.shows_legal_moves
    may_show_moves = shows_legal or isinstance(game, BuiltIn)
    decode = msgspec.json.Decoder(game.move_type).decode
    example = blank_turn(game)
    with blaming(game.name):
        state = start_match(game, rules, "example")
        if game.wire == "text":
            return _in_text(example, state, chance)
        for _ in range(1 + _ROUNDS_BEFORE * may_show_moves):
            if not state.to_move:
                break
            view = _lines(state.view(state.to_move[0]))
            if not may_show_moves:
                return example._replace(view=view)
            legal = [state.legal_moves(seat) for seat in state.to_move]
            moves = [json_text(chance.choice(each)) for each in legal]
            shown = _short(list(legal[0])) if shows_legal else None
            example = example._replace(view=view, legal=shown, move=json_text(legal[0][0]))
            state.apply(list(map(decode, moves)))
    return example


def move_schema(game: AnyGame) -> str:
    with suppress(TypeError):
        return _short(msgspec.json.schema(game.move_type))
    return "{}"


def _in_text(example: ExampleTurn, state: State[str], chance: random.Random) -> ExampleTurn:
    """Its move is one that was legal in each of these turns, if any was."""
    views: list[list[str]] = []
    steady: list[str] = []
    while state.to_move and len(views) <= _ROUNDS_BEFORE:
        views.append(_text_lines(str(state.view(state.to_move[0]))))
        if example.legal is None:
            break
        legal = [list(state.legal_moves(seat)) for seat in state.to_move]
        example = example._replace(legal=_short(legal[0]), move=legal[0][0])
        steady = legal[0] if len(views) == 1 else sorted({*steady} & {*legal[0]}, key=steady.index)
        state.apply([chance.choice(each) for each in legal])
    first, last = (views[0], views[-1]) if views else ([], [])
    return example._replace(view=last, first_view=first, move=steady[0] if steady else example.move)


def _text_lines(view: str) -> list[str]:
    """A line that could break out of a comment is shown as JSON."""
    lines = [
        shorten(line, _MOST_FIELD_CHARS)
        if line.isprintable() and "\\" not in line
        else _short(line)
        for line in view.removesuffix("\n").split("\n")
    ]
    return lines if len(lines) <= _MOST_FIELDS else [*lines[:_MOST_FIELDS], "..."]


def _lines(view: object) -> list[str]:
    data = msgspec.json.decode(msgspec.json.encode(view))
    if not isinstance(data, dict) or not data:
        return [_short(data)]
    fields = [f"  {_short(key)}: {_short(value)}," for key, value in data.items()]
    if len(fields) > _MOST_FIELDS:
        fields[_MOST_FIELDS:] = ["  ..."]
    return ["{", *fields[:-1], fields[-1].removesuffix(","), "}"]


def _short(value: object) -> str:
    return shorten(json_text(value), _MOST_FIELD_CHARS)
