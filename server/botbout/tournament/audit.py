"""Computes stored results again from their moves."""

from collections.abc import Iterator
from heapq import merge
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from botbout.errors import GameError, HostError
from botbout.games.api import AnyGame
from botbout.games.blame import blaming
from botbout.games.display.drawing import picture_of
from botbout.games.pictures import AnyPicture
from botbout.games.programs.state import ProgramError
from botbout.games.replays import Replayer, Step, as_json_data, score_differences
from botbout.model.records import MatchRecord, Replay, Score
from botbout.store import Store, StoredTournament
from botbout.store.tournaments import LostMatches
from botbout.support.notices import notify
from botbout.tournament.progress import trace_progress


class RoundSummary(NamedTuple):
    """A round's moves, and the position after it."""

    round: int
    moves: list[Any]  # by seat; None for a seat that did not move
    scores: tuple[Score, ...]
    picture: AnyPicture | None = None
    views: list[Any] | None = None  # before the moves, by seat; None for a seat that was not asked


def rounds_of(game: AnyGame, replay: Replay) -> Iterator[RoundSummary]:
    return islice(positions_of(game, replay, drawn=False), 1, None)


def positions_of(
    game: AnyGame, replay: Replay, *, drawn: bool = True, views: bool = False
) -> Iterator[RoundSummary]:
    """The start, as round 0, and then each round."""
    replayer = Replayer(game, replay)
    sent: dict[int, Any] = {}

    def keep_views(number: int) -> None:
        for seat in replayer.state.to_move if views else ():
            sent[seat] = as_json_data(replayer.state.view(seat))

    for step in chain([Step(0, {})], replayer.steps(keep_views)):
        with blaming(game.name):
            scores = replayer.state.outcome().scores
        picture = None
        try:
            picture = picture_of(game, replayer.state, len(scores)) if drawn else None
        except GameError as error:
            notify(f"Warning: the pictures stop at round {step.round}. {error}")
            drawn = False
        moves = [step.moves.get(seat) for seat in range(len(scores))]
        seen = [sent.pop(seat, None) for seat in range(len(scores))] if views else None
        yield RoundSummary(step.round, moves, scores, picture, seen)


def damaged_matches(store: Store, tournament: int) -> Iterator[int]:
    """Those whose result or replay can't be read."""
    for row in store.rows(tournament):
        try:
            store.match(tournament, row.number)
        except LostMatches:
            yield row.number


def differing_matches(store: Store, tournament: int, game: AnyGame) -> Iterator[int]:
    """Those whose result does not follow from their moves, or can't be read."""
    numbers = (row.number for row in store.rows(tournament))
    return (number for number in numbers if _verify(store, tournament, game, number))


def verify_all(
    store: Store, tournament: StoredTournament, game: AnyGame, only: int | None = None
) -> Iterator[tuple[int, str | None]]:
    """Each match that is stored or should be, and what is wrong with it, if anything."""
    lost = set(trace_progress(store, tournament)[1])
    stored = (row.number for row in store.rows(tournament.id))
    for number, _ in groupby(merge(stored, sorted(lost)) if only is None else [only]):
        if number in lost:
            yield number, str(LostMatches(tournament.id, [number]))
        else:
            yield number, _verify(store, tournament.id, game, number)


def _verify(store: Store, tournament: int, game: AnyGame, number: int) -> str | None:
    try:
        match, detail = store.match(tournament, number)
    except HostError as error:
        return str(error)
    return difference(game, match, detail.replay)


def difference(game: AnyGame, match: MatchRecord, replay: Replay) -> str | None:
    """How the stored result differs from what its moves give, if it does.

    A program that fails here, or can't be run, says nothing about the match. That raises HostError.
    """
    try:
        outcome = Replayer(game, replay).outcome()
    except ProgramError:
        raise
    except GameError as error:
        return str(error)
    offenders = {seat for forfeit in replay.forfeits for seat in forfeit.seats}
    pairs: dict[str, tuple[object, object]] = {
        "scores": ([seat.score for seat in match.seats], list(outcome.scores)),
        "ranks": ([seat.rank for seat in match.seats], list(outcome.ranks)),
        "score differences": (
            [seat.score_difference for seat in match.seats],
            score_differences(game, outcome),
        ),
        "forfeits": ([i for i, seat in enumerate(match.seats) if seat.fault], sorted(offenders)),
        "rounds": (match.rounds, len(replay.moves)),
    }
    for what, (stored, computed) in pairs.items():
        if stored != computed:
            return f"The stored {what} are {stored}, but the moves give {computed}."
    return None
