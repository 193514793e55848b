"""A game as the Python API hands it out. The referee takes these precautions by itself."""

from collections.abc import Collection, Sequence
from copy import copy, deepcopy
from functools import partial
from typing import Any

from msgspec import Struct

from botbout.errors import InputError
from botbout.games.api import AnyGame, Outcome, State, Violation
from botbout.games.pictures import AnyPicture


class CheckedState(State[Any]):
    """It refuses an illegal move, and gives views that stay as they are. All else is the game's."""

    _unchecked: State[Any]

    def __init__(self, state: State[Any]) -> None:
        vars(self)["_unchecked"] = state

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # or `deepcopy` and `pickle` would take the game's own ways
            raise AttributeError(name)
        return getattr(self._unchecked, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._unchecked, name, value)

    def __copy__(self) -> "CheckedState":
        return CheckedState(copy(self._unchecked))

    def __repr__(self) -> str:
        return repr(self._unchecked)

    def view(self, seat: int) -> Struct | str:
        return deepcopy(self._unchecked.view(seat))

    def legal_moves(self, seat: int) -> Sequence[Any]:
        return copy(self._unchecked.legal_moves(seat))

    def check(self, seat: int, move: Any) -> Violation | None:
        return self._unchecked.check(seat, move)

    def apply(self, moves: Sequence[Any]) -> None:
        state = self._unchecked
        if not state.to_move:
            raise InputError("The match is over, and takes no more moves.")
        if len(moves) != len(state.to_move):
            raise InputError(f"apply takes one move for each seat of to_move, {state.to_move}.")
        for seat, move in zip(state.to_move, moves, strict=True):
            if violation := state.check(seat, move):
                raise InputError(f"Seat {seat} can't play {move!r}: {violation.message}.")
        state.apply(moves)

    def forfeit(self, seats: Collection[int]) -> None:
        self._unchecked.forfeit(seats)

    def outcome(self) -> Outcome:
        return self._unchecked.outcome()

    def picture(self) -> AnyPicture | None:
        return self._unchecked.picture()


def with_checked_states(game: AnyGame) -> AnyGame:
    checked = copy(game)
    vars(checked)["start"] = partial(_start_checked, game)
    return checked


def _start_checked(game: AnyGame, rules: Any, seed: int) -> CheckedState:
    return CheckedState(game.start(rules, seed))
