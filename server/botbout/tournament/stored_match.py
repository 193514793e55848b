"""One match of a stored tournament, as `botbout replay` and `load_replay` give it."""

from collections.abc import Collection, Iterator
from typing import Any, Self

from msgspec.structs import asdict

from botbout.errors import GameError, InputError
from botbout.games.api import AnyGame, State
from botbout.games.replays import Replayer
from botbout.model import summaries
from botbout.model.notes import charges_by_round
from botbout.model.parameters import with_parameters
from botbout.model.plan import Plan
from botbout.store import Store, StoredMatch
from botbout.store.details import Detail
from botbout.store.tournaments import LostMatches
from botbout.support.notices import notify
from botbout.tournament.audit import difference, positions_of
from botbout.tournament.inputs import lines_sent
from botbout.tournament.progress import trace_progress
from botbout.tournament.results import Results, is_published, summarise_stored
from botbout.tournament.stored_game import GameChoice, stored_game


class OpenedMatch:
    """A stored match, with the game that played it."""

    def __init__(self, plan: Plan, match: StoredMatch, detail: Detail, game: AnyGame) -> None:
        if wrong := difference(game, match, detail.replay):
            advice = "If the game has changed, put the old one back."
            if plan.terms.game_digest:  # a stored copy can't have changed
                advice = "botbout check-game says if the game takes chance from outside its seed."
            raise GameError(
                f"Match {match.number} does not follow from its moves. {wrong} {advice}"
            )
        self._match, self.detail, self._game = match, detail, game
        self.summary = summarise_stored(plan, match)
        self._bots, self._limits = plan.bots, plan.terms.limits

    @classmethod
    def find(cls, store: Store, tournament: int | None, number: int, game: GameChoice) -> Self:
        found = store.tournament(tournament)
        try:
            match, detail = store.match(found.id, number)
        except InputError:
            if number in trace_progress(store, found)[1]:
                raise LostMatches(found.id, [number]) from None
            raise
        if not is_published(store, found, match):
            raise InputError(f"Match {number} has cards that are still to be played. Use --resume.")
        return cls(found.plan, match, detail, stored_game(store, found.plan.terms, game))

    def rounds(self, *, logs: bool, views: bool = False) -> Iterator[summaries.Round]:
        return _rounds(self._game, self.detail, logs=logs, views=views)

    def whole(self, *, logs: bool, views: bool = False) -> summaries.Replay:
        rules = self.detail.replay.rules
        return with_rounds(self.summary, self._game, self.detail, rules, logs=logs, views=views)

    def states(self) -> Iterator[State[Any]]:
        return Replayer(self._game, self.detail.replay).states()

    def inputs(self, seat: int) -> list[bytes]:
        seats = [each.bot for each in self._match.seats]
        if not 0 <= seat < len(seats):
            known = ", ".join(f"{place} for {name}" for place, name in enumerate(seats))
            raise InputError(f"The match has no seat {seat}. Give {known}.")
        if self.detail.notes_of(seat) is None:
            notify("Warning: an older botbout stored this match, so time_left_ms is not as it was.")
        bot = self._bots[self._match.table[seat]].bot
        if (parameters := bot.parameters) and not bot.is_uci:
            notify(f"It had parameters, so give them again: {with_parameters('BOT', parameters)}")
        return lines_sent(self._game, self._limits, self._match, self.detail, seat, bot)


def replays_of(results: Results, choice: GameChoice) -> Iterator[summaries.Replay]:
    """Each match of a tournament, with its views. Only one is held at a time."""
    store, plan = results.store, results.plan
    game = stored_game(store, plan.terms, choice)
    for each in results.stored_matches():
        detail = store.match(results.tournament.id, each.number)[1]
        opened = OpenedMatch(plan, each, detail, game)
        yield with_rounds(opened.summary, game, detail, plan.terms.rules)


def with_rounds(
    summary: summaries.Match,
    game: AnyGame,
    detail: Detail,
    shown_rules: Collection[str],
    *,
    logs: bool = False,
    views: bool = True,
) -> summaries.Replay:
    replay = detail.replay
    return summaries.Replay(
        **asdict(summary),
        rules={name: value for name, value in replay.rules.items() if name in shown_rules},
        history=list(_rounds(game, detail, logs=logs, views=views))[1:],
        logs=detail.logs if logs else None,
        library=replay.library or None,
        chance=replay.chance,
    )


def _rounds(game: AnyGame, detail: Detail, *, logs: bool, views: bool) -> Iterator[summaries.Round]:
    """The start, as round 0, and then each round."""
    charges = [charges_by_round(notes) for notes in detail.notes if notes]
    if len(charges) < len(detail.notes):  # a removed entrant's are gone, and the list is by seat
        charges = []
    texts = detail.logs_by_round() if logs else []
    for number, moves, scores, picture, seen in positions_of(game, detail.replay, views=views):
        yield summaries.Round(
            round=number,
            moves=moves,
            scores=list(scores),
            views=seen,
            picture=picture,
            times_ms=[each.get(number, (0,))[0] for each in charges] or None,
            logs=[None if each is None else each.get(number, "") for each in texts] or None,
        )
