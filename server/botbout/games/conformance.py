"""Plays a game at random to see that it keeps the promises that the referee relies on."""

import math
import os
import random
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import msgspec
from msgspec import Struct

from botbout.errors import GameError, InputError
from botbout.games.api import AnyGame, Outcome, State, Violation
from botbout.games.blame import blaming
from botbout.games.display.drawing import drawings_of, picture_of
from botbout.games.loading.outside_files import refusing_outside_files
from botbout.games.loading.plugins import as_game
from botbout.games.pictures import AnyPicture
from botbout.games.players import InProcessPlayer, Offence
from botbout.games.programs.game import ProgramGame
from botbout.games.programs.state import NoLegalMoves
from botbout.games.registry import find_game, load_game, read_rules
from botbout.games.replays import Replayer, start_match
from botbout.games.round_loop import Finished, play_in_process
from botbout.games.wires import is_one_line
from botbout.model.records import GameRef

_MOVES_TO_TRY = 10  # for each seat in each round, of the legal ones and of those played earlier
_DARING = 0.2
_ODD_MOVES = (-1, 10**9, "", "?")
# No type need stand between a bot and a program, and a move that crashed it would void the match.
_ODD_JSON: tuple[Any, ...] = (*_ODD_MOVES, 0.5, True, '"}\\é', [], [None], {}, {"?": 1})


class _BrokenPromise(GameError):
    pass


def check_game(
    game: AnyGame | type[AnyGame] | str | os.PathLike[str],
    rules: Mapping[str, Any] | None = None,
    *,
    matches: int = 20,
) -> None:
    """Plays random matches, half with forfeits, and raises GameError at the first broken promise.

    `game` is a Game, its class, its name or its path. Every call plays the same matches.
    """
    if isinstance(game, str | os.PathLike):
        check_and_draw(find_game(os.fspath(game)), rules or {}, matches)
    else:
        loaded = as_game(game, f"The game {getattr(game, '__name__', type(game).__name__)}")
        _check_loaded(loaded, rules or {}, matches)


def check_and_draw(game: GameRef, rules: Mapping[str, Any], matches: int) -> AnyPicture | None:
    """As `check_game`. Gives the last picture of the first match."""
    with refusing_outside_files(game):
        return _check_loaded(load_game(game), rules, matches)


def _check_loaded(loaded: AnyGame, rules: Mapping[str, Any], matches: int) -> AnyPicture | None:
    if matches < 1:
        raise InputError(f"matches is {matches}. It must be 1 or more.")
    read, picture = read_rules(loaded, rules), None
    finished: list[Finished] = []
    for number in range(1, matches + 1):
        try:
            with blaming(loaded.name):
                state = _WatchedState(loaded, read, str(number))
                finished.append(_check_match(state, with_forfeits=number % 2 == 0))
                picture = state.last_picture if number == 1 else picture
        except _BrokenPromise as broken:
            raise GameError(f"The game {loaded.name} fails in match {number}: {broken}") from None
    played_out = [each.outcome for each in finished if not each.replay.forfeits]
    if loaded.order == "score" and played_out:
        _check_forfeits_cost_most(loaded, finished, played_out)
    # Ranks need not follow the scores. But if they always run against them, it is a slip.
    if _lower_was_ahead(played_out) == {not loaded.lower_wins}:
        raise GameError(
            f"The game {loaded.name} always ranks the {'higher' if loaded.lower_wins else 'lower'} "
            f"score first, but has lower_wins = {loaded.lower_wins}, which turns the tie-break on "
            f"score difference upside down. Set lower_wins = {not loaded.lower_wins} in its Game."
        )
    return picture


def play_at_random(
    game: AnyGame, rules: Mapping[str, Any], rounds: int | None = None, seed: str = "trial"
) -> tuple[State[Any], int]:
    """One match, or its first `rounds`. Gives its last state and its length. Raises GameError."""
    chance, read = random.Random(seed), read_rules(game, rules)
    decode = msgspec.json.Decoder(game.move_type).decode
    with blaming(game.name):
        state, played = start_match(game, read, seed), 0
        while state.to_move and played < (rounds or game.max_turns(read)):
            for seat in state.to_move:
                state.view(seat)
            moves = [chance.choice(state.legal_moves(seat)) for seat in state.to_move]
            state.apply([decode(msgspec.json.encode(move)) for move in moves])
            played += 1
    return state, played


def lists_moves(game: AnyGame, rules: Mapping[str, Any]) -> bool:
    with suppress(NoLegalMoves):
        play_at_random(game, rules, 1)
        return True
    return False


def _fits(move: object, move_type: Any) -> bool:
    with suppress(msgspec.ValidationError):
        msgspec.convert(move, move_type)
        return True
    return False


def _require(promise: object, complaint: str) -> None:
    if not promise:
        raise _BrokenPromise(complaint)


def _check_match(state: "_WatchedState", *, with_forfeits: bool) -> Finished:
    game, chance = state.game, state.chance
    # Bounds are often loose, so the odds range from "at once" to "once in the longest match".
    odds = max(2, state.bound) ** -chance.random() if with_forfeits else 0
    players = [_RandomPlayer(state, seat, odds) for seat in state.seats]
    finished = play_in_process(game, state.rules, state.seed, state, players)
    outcome, replay, _ = finished
    try:
        replayed, replayer = Replayer(game, replay).outcome(), Replayer(game, replay)
        seen = [state.observe(replayer.state)]
        seen += [state.observe(replayer.state) for _ in replayer.steps()]
    except GameError as error:
        raise _BrokenPromise(f"its replay does not play. {error}") from None
    _require(
        (list(replayed.scores), list(replayed.ranks))
        == (list(outcome.scores), list(outcome.ranks)),
        "its replay ends with another outcome. Let only apply and forfeit change the state.",
    )
    _require(
        seen == state.seen,
        "its replay has other views or scores. Let start begin afresh, whatever came before it.",
    )
    return finished


def _lower_was_ahead(outcomes: Sequence[Outcome]) -> set[bool]:
    """For each two seats that differ in rank and in score, whether the lower score was ahead."""
    return {
        score < other_score
        for outcome in outcomes
        for (rank, score), (other_rank, other_score) in combinations(
            sorted(zip(outcome.ranks, outcome.scores, strict=True)), 2
        )
        if rank != other_rank and score != other_score
    }


def _check_forfeits_cost_most(
    game: AnyGame, finished: Sequence[Finished], played_out: Sequence[Outcome]
) -> None:
    worse, better = (max, min) if game.lower_wins else (min, max)
    worst = worse(score for outcome in played_out for score in outcome.scores)
    for outcome, replay, _ in finished:
        for seat in (seat for forfeit in replay.forfeits for seat in forfeit.seats):
            if better(outcome.scores[seat], worst) != worst:
                raise GameError(
                    f"The game {game.name} is played for score, so a bot could gain by crashing: "
                    f"a seat that forfeited scored {outcome.scores[seat]:g}, and one that played "
                    f"on scored {worst:g}. Let forfeit give the worst score that the rules allow."
                )


class _WatchedState(State[Any]):
    """A state beside a twin that gets the same moves but is never asked to check one."""

    def __init__(self, game: AnyGame, rules: Any, seed: str) -> None:
        self.game, self.rules, self.seed = game, rules, seed
        self.chance = random.Random(seed)
        self.last_picture: AnyPicture | None = None
        self.seats = range(game.seats(rules))
        self.bound = game.max_turns(rules)
        self.state = start_match(game, rules, seed)
        self.twin = start_match(game, rules, seed)
        self.decoder = msgspec.json.Decoder(game.move_type)
        self.is_program = isinstance(game, ProgramGame)
        self.listing = '"legal"' if self.is_program else "legal_moves"
        self.odd_moves = [
            each
            for each in (_ODD_JSON if self.is_program else _ODD_MOVES)
            if type(each) is game.move_type or (self.is_program and _fits(each, game.move_type))
        ]
        self.also_accepted: list[Any] = []  # by `check`, in the last call of `legal_moves`
        self.played: list[list[Any]] = []
        self.forfeited: set[int] = set()
        self._compare()
        self.seen = [self.observe(self.state)]  # at the start, and after each round

    def view(self, seat: int) -> Struct | str:
        return self.state.view(seat)

    def legal_moves(self, seat: int) -> Sequence[Any]:
        """Some of them, in a random order, once `check` has accepted each."""
        try:
            legal = self.state.legal_moves(seat)
            _require(len(legal), f"seat {seat} is to move, but legal_moves gives it no move.")
        except NoLegalMoves:
            legal = []
        sample = self.chance.sample(legal, min(len(legal), _MOVES_TO_TRY))
        earlier = self.chance.choice(self.played) if self.played else []
        before, attributes = self.observe(self.state), repr(vars(self.state))
        check = getattr(self.state, "ask_about" if self.is_program else "check")
        for move in self._decode(sample):
            _require(
                self.game.wire != "text" or is_one_line(move),
                f"{self.listing} gives {move!r}, which no text bot can play. "
                "A move is one line that is not blank, with no space around it.",
            )
            if violation := check(seat, move):
                raise _BrokenPromise(
                    f"{self.listing} gives {move!r}, but check refuses it: {violation.message}."
                )
        self.also_accepted = []
        for move in (*self._decode(earlier[:_MOVES_TO_TRY]), *self.odd_moves):  # often illegal
            if not (answer := self.state.check(seat, move)):
                self.also_accepted.append(move)
            _require(
                not answer or isinstance(answer, Violation),
                f"check gives {answer!r} for {move!r}. Return None, or a Violation.",
            )
        _require(
            attributes == repr(vars(self.state)) and before == self.observe(self.state),
            "check changed the state. Leave every change to apply.",
        )
        return self._decode(sample)

    def check(self, seat: int, move: Any) -> Violation | None:
        return self.state.check(seat, move)

    def apply(self, moves: Sequence[Any]) -> None:
        self.played.append(self._decode(list(moves)))
        self.state.apply(moves)
        self.twin.apply(self._decode(self.played[-1]))
        self._compare()
        self.seen.append(self.observe(self.state))

    def forfeit(self, seats: Collection[int]) -> None:
        self.forfeited.update(seats)
        self.state.forfeit(seats)
        self.twin.forfeit(seats)
        self._compare()

    def outcome(self) -> Outcome:
        return self.state.outcome()

    def _decode(self, moves: list[Any]) -> list[Any]:
        """The moves as they would arrive from bots."""
        try:
            return [self.decoder.decode(msgspec.json.encode(move)) for move in moves]
        except (TypeError, msgspec.ValidationError) as error:
            raise _BrokenPromise(
                f"{self.listing} gives a move that does not fit move_type: {error}."
            ) from None

    def _compare(self) -> None:
        to_move = self.to_move = self.state.to_move
        _require(
            isinstance(to_move, tuple) and len(set(to_move) & set(self.seats)) == len(to_move),
            f"to_move is {to_move!r}. Make it a tuple of different seats below {len(self.seats)}.",
        )
        _require(
            self.forfeited.isdisjoint(to_move),
            f"to_move is {to_move} after a forfeit by {sorted(self.forfeited)}. "
            "Leave those seats out, or end the match.",
        )
        self._check_outcome(self.state.outcome())
        _require(
            self.observe(self.state) == self.observe(self.twin),
            "the same seed and moves gave two different matches. "
            "Take all chance from the seed, and let matches share nothing that changes."
            + " Let start reset everything, and check change nothing."
            * self.is_program,
        )
        self._check_picture()
        _require(
            not to_move or len(self.played) < self.bound,
            f"it is not over after {self.bound} rounds. End it, or raise max_turns.",
        )

    def _check_picture(self) -> None:
        if getattr(self.state.picture, "__func__", None) is State.picture:
            return
        attributes = repr(vars(self.state))
        picture = self.last_picture = picture_of(self.game, self.state, len(self.seats))
        _require(
            attributes == repr(vars(self.state)),
            "picture changed the state. Leave every change to apply.",
        )
        _require(
            picture == picture_of(self.game, self.twin, len(self.seats)),
            "the same seed and moves gave two different pictures. Draw from the state alone.",
        )
        if picture is not None and not self.played:
            drawings_of(self.game)

    def observe(self, state: State[Any]) -> tuple[object, ...]:
        views = [state.view(seat) for seat in state.to_move]
        _require(
            self.game.wire != "text" or all(isinstance(view, str) for view in views),
            'a view is not a string, as it must be with wire = "text".',
        )
        try:
            return state.to_move, *map(msgspec.json.encode, (views, state.outcome()))
        except TypeError as error:
            raise _BrokenPromise(f"a view does not encode as JSON: {error}.") from None

    def _check_outcome(self, outcome: Outcome) -> None:
        _require(
            isinstance(outcome, Outcome)
            and len(outcome.scores) == len(outcome.ranks) == len(self.seats)
            and all(type(score) in (int, float) for score in outcome.scores)
            and all(map(math.isfinite, outcome.scores))
            and Outcome.from_scores(outcome.ranks, lower_wins=True).ranks == tuple(outcome.ranks),
            f"the outcome is {outcome!r}. Give each of the {len(self.seats)} seats an int or "
            "float score, and a rank as in 1, 1, 3.",
        )


class _RandomPlayer(InProcessPlayer):
    """It plays legal moves, and gives up at the start or in a round with these odds."""

    def __init__(self, state: _WatchedState, seat: int, odds: float) -> None:
        self._state, self._seat, self._odds = state, seat, odds
        self._giving_up = Offence("crash", "it gave up")

    async def start(self) -> None:
        self._maybe_give_up()

    def choose(self, round_number: int) -> Any:
        with blaming(self._state.game.name):
            legal = self._state.legal_moves(self._seat)
        if not legal:  # a program need not list any
            raise self._giving_up
        move = legal[0]
        # What `check` lets through, `apply` must cope with.
        if self._odds and self._state.also_accepted and self._state.chance.random() < _DARING:
            move = self._state.chance.choice(self._state.also_accepted)
        self._maybe_give_up()
        return move

    def forfeit(self, offence: Offence, round_number: int) -> None:
        _require(
            offence is self._giving_up,
            f"the referee refuses a move that {self._state.listing} gives: {offence.message}.",
        )
        super().forfeit(offence, round_number)

    def _maybe_give_up(self) -> None:
        if self._state.chance.random() < self._odds:
            raise self._giving_up
