"""Matches and replays, with what a visitor may not see taken out."""

from collections.abc import Mapping
from datetime import datetime
from itertools import islice
from typing import NamedTuple

import sqlalchemy as sa
from msgspec.structs import asdict, replace

from botbout.contest import games, models
from botbout.contest.access import Visit
from botbout.contest.advice import hint_for_entrant
from botbout.contest.game_turns import GameTurns
from botbout.contest.games import GAME_IS_GONE
from botbout.contest.older_games import edit_that_played
from botbout.contest.options import LARGEST_ID
from botbout.contest.refusals import Conflict, NotFound
from botbout.contest.results.finalists import finalists
from botbout.contest.results.match_filter import admits, check_filter
from botbout.errors import InputError
from botbout.games.api import AnyGame
from botbout.model.records import Limits, Replay, SeatResult
from botbout.store import Store, StoredMatch, contest_matches, entrants, ladder_matches
from botbout.store.contest_tournaments import Tournament
from botbout.store.contests import Contest
from botbout.store.details import Detail
from botbout.store.ladder_matches import EVERY_MATCH, Narrowing
from botbout.store.ladders import LadderKey
from botbout.tournament.audit import rounds_of

PAGE = 50
_HELD_BACK = "The organiser has not revealed that match yet."
_OF_A_TOURNAMENT = ("final", "tournament")


class _Facts(NamedTuple):
    """What a stored match does not say, or says as it was then."""

    names: dict[int, str]  # by entrant
    versions: dict[int, int]  # of a tournament, by entrant
    played_at: datetime | None
    seated: Mapping[int, int] = {}  # versions by seat, since an entrant can play their own
    is_queued: bool = False
    tournament: int | None = None


class Recording(NamedTuple):
    """A match, with all of its rounds and logs that one visitor may see."""

    shown: models.Match
    limits: Limits
    game: AnyGame | None  # None if the site no longer has it
    match: StoredMatch  # its `table` holds entrants' ids
    replay: Replay
    logs: list[str | None]
    logs_by_round: list[dict[int, str] | None]
    game_turns: GameTurns


def newest(
    visit: Visit,
    number: int,
    stage: models.AnyStage,
    *,
    entrant: int | None = None,
    before: int = LARGEST_ID,
    limit: int = PAGE,
    only: Narrowing = EVERY_MATCH,
    edition: int | None = None,
    tournament: int | None = None,
) -> list[models.Match]:
    """The ladder is that of the `edition`, by default the present one."""
    check_filter(entrant, only)
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        if stage in _OF_A_TOURNAMENT:
            event, stored_id, last_shown = _played(visit, connection, contest, stage, tournament)
            before = min(before, last_shown + 1)
            if entrant not in (None, *event.field):  # or every match would be searched
                return []
            stored = contest_matches.newest_of_tournament(connection, stored_id, before)
            found = (_with_ids(event, match) for match in stored)
            wanted = (match for match in found if entrant in (None, *match.table))
            facts = _facts_of_tournament(connection, event)
            shown = (_shown(visit, stage, each.number, each, facts) for each in wanted)
            return list(islice((each for each in shown if admits(each, entrant, only)), limit))
        owner = None
        if stage == "practice":
            visit.need_person()
            owner = visit.entrant_id
        ladder = LadderKey(number, visit.edition(connection, contest, edition).number)
        if stage == "ladder" and entrant:
            ids = ladder_matches.newest(connection, ladder, entrant, only, before, limit)
            page = contest_matches.with_ids(connection, ids)
        else:
            page = contest_matches.newest(
                connection,
                number,
                practice=stage == "practice",
                owner=owner,
                entrant=entrant,
                edition=ladder.edition,
                before=before,
                limit=limit if only == EVERY_MATCH or not entrant else LARGEST_ID,  # few are kept
            )
        by_match = _facts(connection, contest, page)
    shown = (_shown(visit, stage, each.id, each.match, by_match[each.id]) for each in page)
    return [each for each in shown if admits(each, entrant, only)][:limit]


def latest_practice(
    visit: Visit, entrant: int, limit: int, *, as_rival: bool = False
) -> list[models.Match]:
    """Those that the entrant asked for, or else those in which they were challenged."""
    with visit.database.reading() as connection:
        contest = visit.contest(connection, visit.own_entrant(connection, entrant).contest_id)
        page = contest_matches.latest_practice(
            connection, contest.id, entrant, as_rival=as_rival, limit=limit
        )
        by_match = _facts(connection, contest, page)
    return [_shown(visit, "practice", each.id, each.match, by_match[each.id]) for each in page]


def get(
    visit: Visit, number: int, stage: models.AnyStage, match: int, tournament: int | None = None
) -> models.Match:
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        if stage not in _OF_A_TOURNAMENT:
            found = _contest_match(visit, connection, contest, stage, match)
            facts = _facts(connection, contest, [found])[match]
            return _shown(visit, stage, match, found.match, facts)
    return recording(visit, number, stage, match, tournament).shown


def recording(
    visit: Visit, number: int, stage: models.AnyStage, match: int, tournament: int | None = None
) -> Recording:
    stored = detail = None
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        if stage in _OF_A_TOURNAMENT:
            event, stored_id, last_shown = _played(visit, connection, contest, stage, tournament)
            if match > last_shown:
                raise NotFound(_HELD_BACK)
            facts, edition = _facts_of_tournament(connection, event), event.edition
        else:
            found = _contest_match(visit, connection, contest, stage, match)
            stored, facts = found.match, _facts(connection, contest, [found])[match]
            detail, edition = contest_matches.detail(connection, match), found.edition
    if stage in _OF_A_TOURNAMENT:
        try:
            stored, detail = Store(visit.database).match(stored_id, match)
        except InputError:
            raise NotFound(f"There is no match {match} in {event.title}.") from None
        stored = _with_ids(event, stored)
    if stored is None or detail is None:
        raise Conflict("That match has not been played yet.")
    shown = _shown(visit, stage, match, stored, facts)
    return recording_of(visit, contest, edition, shown, stored, detail)


def recording_of(
    visit: Visit,
    contest: Contest,
    edition: int,
    shown: models.Match,
    stored: StoredMatch,
    detail: Detail,
) -> Recording:
    logs = [
        log if visit.speaks_for(entrant) else None
        for entrant, log in zip(stored.table, detail.logs, strict=True)
    ]
    by_round = [
        None if log is None else each
        for log, each in zip(logs, detail.logs_by_round(), strict=True)
    ]
    with visit.database.reading() as connection:
        terms = visit.edition(connection, contest, edition).terms
    game = None
    if edition == 1:
        game = edit_that_played(Store(visit.database), contest, terms, stored, detail.replay)
    game = game or games.stored(visit, terms)
    censored = _censored(visit, stored, shown.seats)
    turns = visit.site.game_turns
    return Recording(shown, terms.limits, game, censored, detail.replay, logs, by_round, turns)


def of_try(
    visit: Visit, connection: sa.Connection, contest: Contest, match: StoredMatch
) -> models.Match:
    facts = _Facts(entrants.names(connection, contest.id), {}, None)
    return _shown(visit, "practice", match.number, match, facts)


def latest_results(
    visit: Visit, contest: Contest, tournament: Tournament | None, count: int
) -> list[models.Match]:
    """For the projector, which shows a tournament's as they come, unless they are held back."""
    if tournament is None or tournament.stored_id is None:
        return newest(visit, contest.id, "ladder", limit=count)
    before = tournament.held.last_match + 1 if tournament.held else LARGEST_ID
    with visit.database.reading() as connection:
        facts = _Facts(entrants.names(connection, contest.id), {}, None, tournament=tournament.id)
        stored = contest_matches.newest_of_tournament(connection, tournament.stored_id, before)
        latest = [_with_ids(tournament, each) for each in islice(stored, count)]
    return [_shown(visit, "tournament", each.number, each, facts) for each in latest]


def replay(found: Recording) -> models.Replay:
    if found.game is None:
        raise Conflict(GAME_IS_GONE)
    with found.game_turns.turn_at(found.game):
        rounds = list(rounds_of(found.game, found.replay))
    history = [
        models.Round(
            round=each.round,
            moves=each.moves,
            scores=list(each.scores),
            logs=[None if log is None else log.get(each.round, "") for log in found.logs_by_round],
        )
        for each in rounds
    ]
    return models.Replay(history=history, logs=found.logs)


def _contest_match(
    visit: Visit, connection: sa.Connection, contest: Contest, stage: models.AnyStage, number: int
) -> contest_matches.ContestMatch:
    found = contest_matches.find(connection, number)
    if not found or found.contest != contest.id or (found.owner is None) != (stage == "ladder"):
        raise NotFound(f"This contest has no {stage} match {number}.")
    if found.owner is not None and not (found.rival and visit.speaks_for(found.rival)):
        visit.need_owner(found.owner)
    return found


def _played(
    visit: Visit, connection: sa.Connection, contest: Contest, stage: str, number: int | None
) -> tuple[Tournament, int, int]:
    """The tournament, its stored id, and the last of its matches that this visitor may see."""
    if stage == "tournament" and number is None:
        raise InputError("Say which tournament the match is of.")
    found = visit.tournament(connection, contest, number if stage == "tournament" else None)
    if found.stored_id is None or not found.is_played:
        raise NotFound(f"The matches of {found.title} are shown when it is over.")
    if found.held is None or visit.is_organiser:
        return found, found.stored_id, LARGEST_ID
    if not found.held.last_match:
        raise NotFound(_HELD_BACK)
    return found, found.stored_id, found.held.last_match


def _with_ids(tournament: Tournament, match: StoredMatch) -> StoredMatch:
    return replace(match, table=tuple(tournament.field[place] for place in match.table))


def _facts(
    connection: sa.Connection, contest: Contest, page: list[contest_matches.ContestMatch]
) -> dict[int, _Facts]:
    seated = {entrant for each in page if each.match for entrant in each.match.table}
    names = entrants.names_of(connection, seated)
    versions = contest_matches.versions(connection, [each.id for each in page])
    return {
        each.id: _Facts(names, {}, each.played_at, versions[each.id], each.is_queued)
        for each in page
    }


def _facts_of_tournament(connection: sa.Connection, tournament: Tournament) -> _Facts:
    players, began_at = finalists(connection, tournament)
    versions = {player.entrant: player.version for player in players}
    names = entrants.names(connection, tournament.contest_id)
    return _Facts(names, versions, began_at, tournament=tournament.id)


def _censored(visit: Visit, match: StoredMatch, shown: list[models.Seat]) -> StoredMatch:
    """Two versions of one bot are told apart by their numbers."""
    is_own_past = len({each.entrant for each in shown}) < len({each.version for each in shown})
    seats = [
        replace(
            _seen_by(visit, each.entrant, seat),
            bot=f"{each.bot} (v{each.version})" if is_own_past else each.bot,
        )
        for each, seat in zip(shown, match.seats, strict=True)
    ]
    return replace(match, seats=seats)


def _seen_by(visit: Visit, entrant: int, seat: SeatResult) -> SeatResult:
    fault = seat.fault
    if not visit.speaks_for(entrant):
        return seat.published(seat.bot)
    if fault and not visit.is_organiser:
        return replace(seat, fault=replace(fault, hint=hint_for_entrant(fault)))
    return seat


def _shown(
    visit: Visit, stage: models.AnyStage, number: int, match: StoredMatch | None, facts: _Facts
) -> models.Match:
    if match is None:
        return models.Match(
            id=number, stage=stage, state="queued" if facts.is_queued else "cancelled"
        )
    seats = [
        _shown_seat(visit, place, entrant, seat, facts)
        for place, (entrant, seat) in enumerate(zip(match.table, match.seats, strict=True))
    ]
    return models.Match(
        id=number,
        stage=stage,
        tournament=facts.tournament if stage == "tournament" else None,
        state="played",
        seed=match.seed,
        rounds=match.rounds,
        seats=seats,
        played_at=facts.played_at,
    )


def _shown_seat(
    visit: Visit, place: int, entrant: int, seat: SeatResult, facts: _Facts
) -> models.Seat:
    fault = seat.fault and _seen_by(visit, entrant, seat).fault
    return models.Seat(
        entrant=entrant,
        bot=facts.names.get(entrant, entrants.REMOVED_NAME),
        score=seat.score,
        rank=seat.rank,
        fault=models.Fault(**asdict(fault)) if fault else None,
        version=facts.seated.get(place) or facts.versions.get(entrant),
    )
