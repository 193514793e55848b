"""Starts a match from an opening: first rounds that the referee plays for every seat."""

import random
from collections import deque
from typing import Any, NamedTuple

import msgspec

from botbout.errors import GameError
from botbout.games.api import AnyGame, State
from botbout.games.blame import blaming
from botbout.games.library_state import LibraryState
from botbout.games.openspiel import CHESS
from botbout.games.replays import as_json_data, end_opening, start_match
from botbout.model.records import Opening
from botbout.model.seeds import derive_int
from botbout.support.text import json_text, shorten

_DRAWS = 50


class UnplayableOpening(GameError):
    """Given moves that can't open a match under this seed."""

    def __init__(self, moves: list[Any], reason: str) -> None:
        super().__init__(f"The opening {_shown(moves)} can't be played: {reason}.")


class OpenedState(NamedTuple):
    """A match in which the bots are next to move."""

    state: State[Any]
    rounds: list[list[Any]]  # the opening's, as a replay has them

    @property
    def position(self) -> str:
        """The FEN that those rounds start from, if the opening has one."""
        return self.state.position if isinstance(self.state, LibraryState) else ""

    @property
    def moves(self) -> list[Any]:
        return [move for moves in self.rounds for move in moves]

    @property
    def opening(self) -> list[Any]:
        return [self.position] * bool(self.position) + self.moves


def takes_openings(game: AnyGame) -> bool:
    """A text bot gets no `start`, so it would miss the opening and what its first view says."""
    return game.perfect_information is True and game.wire != "text"


def open_match(game: AnyGame, rules: Any, match_seed: str, opening: Opening) -> OpenedState:
    """Raises GameError."""
    with blaming(game.name):
        moves = _drawn(game, rules, match_seed, opening) if isinstance(opening, int) else opening
        state, left = start_match(game, rules, match_seed), deque(moves)
        rounds: list[list[Any]] = []
        if game.name == CHESS and left and isinstance(left[0], str):
            _set_up(state, left.popleft(), moves)
        while left and state.to_move:
            if len(left) < len(state.to_move):
                reason = f"it stops within round {len(rounds) + 1}, in which several seats move"
                raise UnplayableOpening(moves, reason)
            checked = [_checked(game, state, seat, left.popleft(), moves) for seat in state.to_move]
            rounds.append(as_json_data(checked))
            state.apply(checked)
        if moves and not state.to_move:
            raise UnplayableOpening(moves, f"the match is over after round {len(rounds)}")
        end_opening(state)
    return OpenedState(state, rounds)


def _set_up(state: State[Any], fen: str, opening: list[Any]) -> None:
    assert isinstance(state, LibraryState)
    try:
        state.set_up(fen)
    except ValueError as error:
        raise UnplayableOpening(opening, str(error)) from None


def _checked(game: AnyGame, state: State[Any], seat: int, data: Any, opening: list[Any]) -> Any:
    try:
        move = _as_from_a_bot(game, data)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`", "").replace("Expected", "expected")
        raise UnplayableOpening(opening, f"{_shown(data)} is not a move ({cause})") from None
    if violation := state.check(seat, move):
        raise UnplayableOpening(opening, violation.message)
    return move


def _drawn(game: AnyGame, rules: Any, match_seed: str, rounds: int) -> list[Any]:
    """Random moves that leave the match open. If no draw does, the longest stops short instead."""
    chance = random.Random(derive_int(match_seed, "opening"))
    longest: list[list[Any]] = []
    for _ in range(_DRAWS):
        if len(longest) == rounds:
            break
        state = start_match(game, rules, match_seed)
        played: list[list[Any]] = []
        while len(played) < rounds and state.to_move:
            moves = [chance.choice(state.legal_moves(seat)) for seat in state.to_move]
            played.append(as_json_data(moves))
            state.apply([_as_from_a_bot(game, move) for move in played[-1]])
        longest = max(longest, played if state.to_move else played[:-1], key=len)
    return [move for moves in longest for move in moves]


def _as_from_a_bot(game: AnyGame, data: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(data), type=game.move_type)


def _shown(data: Any) -> str:
    return shorten(json_text(data), 60)
