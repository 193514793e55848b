"""One match of an OpenSpiel game. Chance moves by itself, so a round is the players' alone."""

import random
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy, deepcopy
from typing import Any

import pyspiel
from msgspec import Struct

from botbout.errors import GameError, InputError
from botbout.games.api import Outcome, Violation
from botbout.games.library_state import LibraryState
from botbout.games.openspiel import boards, cards, chess, version
from botbout.games.pictures import AnyPicture
from botbout.model.records import Score
from botbout.support.text import shorten

_Type = pyspiel.GameType
_SEEDS = 2**31  # its parameters are C ints
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


class View(Struct, omit_defaults=True):
    """What a seat is sent. The game's description explains the fields."""

    observation: str
    legal: list[int]
    names: list[str]
    # An observation is only the present. Each game has one of these for what went before.
    actions: list[int] | None = None
    information_state: str | None = None
    observations: list[str] | None = None


def history_field(kind: Any, parameters: Mapping[str, Any]) -> str:
    """The field of `View` that tells a seat what has happened."""
    is_open = kind.information == _Type.Information.PERFECT_INFORMATION
    # laser_tag claims perfect information even where a seat sees only what lies ahead of it.
    if is_open and parameters.get("fully_obs", True):
        return "actions"
    # Kriegspiel's information state only lists its observations, thousands of them at each turn.
    if kind.provides_information_state_string and kind.short_name != "kriegspiel":
        return "information_state"
    return "observations"


class SpielState(LibraryState[int]):
    """`load` gives the library's game. With `recorded`, chance has those outcomes."""

    library = version()

    def __init__(
        self,
        load: Callable[..., Any],
        most_rounds: int,
        seed: int,
        recorded: Sequence[int] | None = None,
    ) -> None:
        self._load, self._most_rounds, self._seed = load, most_rounds, seed
        self._random, self._recorded = random.Random(seed), recorded
        self.chance = []
        game = load()
        kind = game.get_type()
        if kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC:
            game = load(rng_seed=self._by_chance(range(_SEEDS)))
        self._game, self._state, self._name = game, game.new_initial_state(), kind.short_name
        self._history = history_field(kind, game.get_parameters())
        self._has_observation = kind.provides_observation_string
        self._seats = range(game.num_players())
        self._actions: list[int] = []
        self._told = [0 for _ in self._seats]  # how many of them each seat has been sent
        self._observed: list[list[str]] = [[] for _ in self._seats]  # since each was last asked
        self._forfeited: set[int] = set()
        self._legal: dict[int, list[int]] = {}  # of the seats that are to move
        self._rounds, self.last_moves = 0, {}
        self._advance()

    def again(self, chance: Sequence[int]) -> "SpielState":
        return SpielState(self._load, self._most_rounds, self._seed, chance)

    def __deepcopy__(self, memo: dict[int, Any]) -> "SpielState":
        # The library copies a game by way of its text, which it can't always read back.
        memo[id(self._game)], memo[id(self._state)] = self._game, self._state.clone()
        twin = copy(self)
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def set_up(self, position: str) -> None:
        if self._name != "chess":
            super().set_up(position)
        self._state = chess.at_position(self._game, position)
        self.position, self._actions = str(self._state), []
        self._advance()

    def read_move(self, text: str) -> int:
        if self._name != "chess":
            return super().read_move(text)
        return chess.read_uci(self._state, text, chess960=chess.is_chess960(self._game))

    def end_opening(self) -> None:
        if self._rounds and self._history != "actions":
            raise InputError(
                f"Under these rules {self._name} hides moves, and can't have openings."
            )
        self._told = [0 for _ in self._seats]

    def view(self, seat: int) -> View:
        state, legal = self._state, self._legal[seat]
        see = state.observation_string if self._has_observation else state.information_state_string
        names = [state.action_to_string(seat, action) for action in legal]
        if self._name == "dark_chess":  # a check mark would tell where the unseen king is
            names = [name.rstrip("+#") for name in names]
        view = View(self._without_folded_cards(see(seat)), legal, names)
        if self._history == "actions":
            view.actions = self._actions[self._told[seat] :]
        elif self._history == "information_state":
            view.information_state = self._without_folded_cards(
                state.information_state_string(seat)
            )
        else:
            view.observations = list(self._observed[seat])
        return view

    def legal_moves(self, seat: int) -> Sequence[int]:
        return self._legal.get(seat, [])

    def check(self, seat: int, move: int) -> Violation | None:
        if move not in self._legal[seat]:
            legal = shorten(", ".join(map(str, self._legal[seat])), 100)
            return Violation(f"{move} is not a legal action", hint=f"The legal ones were {legal}.")
        return None

    def apply(self, moves: Sequence[int]) -> None:
        for seat in self.to_move:
            self._told[seat], self._observed[seat] = len(self._actions), []
        by_seat = dict(zip(self.to_move, moves, strict=True))
        self.last_moves = {
            seat: self._state.action_to_string(seat, by_seat[seat]) for seat in by_seat
        }
        self._play(by_seat)
        self._advance()

    def forfeit(self, seats: Collection[int]) -> None:
        self._forfeited.update(seats)
        self._advance()

    def outcome(self) -> Outcome:
        scores = self._state.returns()
        for seat in self._seats:
            if seat in self._forfeited:
                scores[seat] = self._game.min_utility()
            elif self._is_abandoned():
                scores[seat] = self._game.max_utility()
        return Outcome.from_scores(list(map(_plain, scores)), last=self._forfeited)

    def picture(self) -> AnyPicture:
        if board := boards.BY_GAME.get(self._name):
            return board(self._state, ", ".join(self.last_moves.values()))
        if table := cards.BY_GAME.get(self._name):
            return table(self._state)
        return _COLOUR_CODE.sub("", str(self._state)).rstrip() or "Nothing has happened yet."

    def _without_folded_cards(self, seen: str) -> str:
        """Between the hands of repeated Leduc poker, the library shows even one that was folded."""
        if self._name == "repeated_leduc_poker" and "Fold" in seen:
            return re.sub(r"Cards \(public.*\n", "", seen)
        return seen

    def _is_abandoned(self) -> bool:
        return len(self._seats) - len(self._forfeited) < 2

    def _advance(self) -> None:
        """Plays for chance, and for seats that have forfeited, until a bot is to move."""
        state = self._state
        self.to_move = ()
        while not (state.is_terminal() or self._is_abandoned()):
            if state.is_chance_node():
                if not (outcomes := state.chance_outcomes()):
                    raise GameError(f"OpenSpiel's {self._name} leaves chance no outcome.")
                if self._name == "hearts" and not self._actions and self._recorded is None:
                    # The library offers every direction of passing, even without `pass_cards`.
                    outcomes = [each for each in outcomes if each[0] in state.legal_actions()]
                self._actions.append(self._by_chance(*zip(*outcomes, strict=True)))
                state.apply_action(self._actions[-1])
                continue
            if self._rounds == self._most_rounds:
                return
            movers = self._seats if state.is_simultaneous_node() else [state.current_player()]
            self._legal = {seat: legal for seat in movers if (legal := state.legal_actions(seat))}
            if not self._legal:
                raise GameError(f"OpenSpiel's {self._name} is not over, but has no legal action.")
            self.to_move = tuple(seat for seat in self._legal if seat not in self._forfeited)
            if self.to_move:
                return
            self._play({})

    def _play(self, moves: dict[int, int]) -> None:
        if self._history == "observations":
            for seat in set(self._seats) - moves.keys() - self._forfeited:
                self._observed[seat].append(self._state.observation_string(seat))
        for seat, legal in self._legal.items():
            if seat not in moves:
                moves[seat] = self._by_chance(legal)
        if self._state.is_simultaneous_node():
            actions = [moves.get(seat, pyspiel.INVALID_ACTION) for seat in self._seats]
            self._state.apply_actions(actions)
        else:
            actions = list(moves.values())
            self._state.apply_action(*actions)
        self._actions += actions
        self._rounds += 1

    def _by_chance(self, outcomes: Sequence[int], weights: Sequence[float] | None = None) -> int:
        if self._recorded is None:
            (outcome,) = self._random.choices(outcomes, weights)
        else:
            kept = self._recorded[len(self.chance) : len(self.chance) + 1]
            if not kept or (outcome := kept[0]) not in outcomes:
                raise GameError("The replay's outcomes of chance do not fit its moves.")
        self.chance.append(outcome)
        return outcome


def _plain(score: float) -> Score:
    return int(score) if score.is_integer() else score
