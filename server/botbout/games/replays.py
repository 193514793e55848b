"""Starts a match from its seed, and plays a replay again."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

import msgspec

from botbout.errors import GameError
from botbout.games.api import AnyGame, Outcome, State
from botbout.games.blame import blaming
from botbout.games.library_state import LibraryState
from botbout.games.registry import read_rules
from botbout.model.records import Replay, Score
from botbout.model.seeds import derive_int


class Step(NamedTuple):
    """One round of a replay."""

    round: int
    moves: dict[int, Any]  # by seat, as JSON data


def start_match(game: AnyGame, rules: Any, match_seed: str) -> State[Any]:
    return game.start(rules, derive_int(match_seed, "game"))


def as_json_data(value: object) -> Any:
    """A copy, as a bot would read it."""
    return msgspec.json.decode(msgspec.json.encode(value))


def end_opening(state: State[Any]) -> None:
    if isinstance(state, LibraryState):
        state.end_opening()


def start_trial(game: AnyGame, rules: Mapping[str, Any]) -> State[Any]:
    """Starts a match that only shows whether the game works under these rules. Raises GameError."""
    with blaming(game.name):
        return start_match(game, read_rules(game, rules), "trial")


def score_differences(game: AnyGame, outcome: Outcome) -> list[Score]:
    """How much better each seat did than the mean of the others."""
    total, others = sum(outcome.scores), max(1, len(outcome.scores) - 1)
    sign = -1 if game.lower_wins else 1
    exact = [sign * (score - (total - score) / others) for score in outcome.scores]
    return [int(value) if value.is_integer() else value for value in exact]


class Replayer:
    """Plays a replay again. `state` is the position after the step last given."""

    def __init__(self, game: AnyGame, replay: Replay) -> None:
        if (game.name, game.version) != (replay.game, replay.version):
            raise GameError(
                f"The match was played under {replay.game} version {replay.version}, "
                f"but this is {game.name} version {game.version}."
            )
        self._game, self._replay = game, replay
        with blaming(game.name):
            self.state = start_match(game, read_rules(game, replay.rules), replay.seed)
            if replay.chance is not None and isinstance(self.state, LibraryState):
                self.state = self.state.again(replay.chance)
                if replay.position:
                    self.state.set_up(replay.position)

    def steps(
        self,
        on_asking: Callable[[int], None] = lambda number: None,
        before_moves: Callable[[], None] = lambda: None,
    ) -> Iterator[Step]:
        """Each resolved round. Raises GameError where the replay breaks the rules.

        `on_asking` is given the round wherever the round loop asked the seats of `to_move`.
        `before_moves` is called once a round, in the position to which its moves apply.
        """
        try:
            yield from self._steps(on_asking, before_moves)
        except GameError as error:
            then = self._replay.library
            if isinstance(self.state, LibraryState) and then not in ("", self.state.library):
                now = self.state.library
                raise GameError(f"{error} It was played with {then}, and this is {now}.") from None
            raise

    def _steps(
        self, on_asking: Callable[[int], None], before_moves: Callable[[], None]
    ) -> Iterator[Step]:
        state, opening_rounds = self.state, self._replay.opening_rounds
        forfeits = list(self._replay.forfeits)

        def begin(number: int) -> None:
            if number <= opening_rounds:
                return
            answered: set[int] = set()
            while True:
                due = forfeits[0] if forfeits and forfeits[0].round <= number else None
                if not (answered.issuperset(state.to_move) or (due and due.round < number)):
                    on_asking(number)
                    answered = set(state.to_move)
                if due is None:
                    return
                state.forfeit(forfeits.pop(0).seats)

        with blaming(self._game.name):
            move_type: Any = self._game.move_type
            # Through JSON, as from a bot, and so a copy that the game may change.
            rounds = msgspec.json.decode(
                msgspec.json.encode(self._replay.moves), type=list[list[move_type]]
            )
            for number, moves in enumerate(rounds, 1):
                begin(number)
                if len(moves) != len(state.to_move):
                    raise GameError(f"Round {number} of the replay has the wrong number of moves.")
                by_seat = dict(zip(state.to_move, self._replay.moves[number - 1], strict=True))
                for seat, move in zip(by_seat, moves, strict=True):
                    if violation := state.check(seat, move):
                        raise GameError(f"Round {number} of the replay: {violation.message}.")
                before_moves()
                state.apply(moves)
                if number == opening_rounds:
                    end_opening(state)
                yield Step(number, by_seat)
            begin(len(rounds) + 1)
            if state.to_move:
                raise GameError("The replay stops before the match is over.")

    def states(self) -> Iterator[State[Any]]:
        """A copy of the position in which each round's moves were made, and then of the last."""
        copies: list[State[Any]] = []
        for _ in self.steps(before_moves=lambda: copies.append(deepcopy(self.state))):
            yield copies.pop()
        yield self.state

    def unchecked_rounds(self) -> Iterator[None]:
        """Pauses after each round, like `steps` but several times as fast.

        It trusts the replay, so it is for showing a game whose moves are plain JSON, not for audit.
        """
        apply, moves, done = self.state.apply, self._replay.moves, 0
        for forfeit in self._replay.forfeits:
            before = max(self._replay.opening_rounds, forfeit.round - 1)
            yield from map(apply, moves[done:before])
            self.state.forfeit(forfeit.seats)
            done = before
        yield from map(apply, moves[done:])

    def outcome(self) -> Outcome:
        """Plays the whole replay."""
        for _ in self.steps():
            pass
        with blaming(self._game.name):
            return self.state.outcome()
