"""Matches and replays, with what a visitor may not see taken out."""

from itertools import islice
from typing import NamedTuple

import msgspec
import sqlalchemy as sa
from msgspec.structs import asdict, replace

from botbout.errors import InputError
from botbout.games.api import AnyGame
from botbout.games.registry import load_game
from botbout.records import Fault, Replay
from botbout.store import Store, StoredMatch, bouts
from botbout.store.contests import Contest
from botbout.tournament.audit import rounds_of
from botbout.web import models
from botbout.web.service.access import LARGEST_ID, Refusal, Visit

PAGE = 50


class Recording(NamedTuple):
    game: AnyGame
    match: StoredMatch  # its `entrants` are entrants' ids
    replay: Replay
    logs: list[str | None]


def newest(
    visit: Visit,
    number: int,
    stage: models.Stage,
    *,
    entrant: int | None = None,
    before: int = LARGEST_ID,
    limit: int = PAGE,
) -> list[models.Match]:
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        if stage == "final":
            final = _finished_final(contest)
            if entrant not in (None, *contest.finalists):  # or every match would be searched
                return []
            stored = bouts.newest_of_final(connection, final, before)
            found = (_with_ids(contest, match) for match in stored)
            wanted = (match for match in found if entrant in (None, *match.entrants))
            return [_shown(visit, stage, match.number, match) for match in islice(wanted, limit)]
        owner = None
        if stage == "practice":
            visit.need_person()
            owner = visit.entrant_id
        page = bouts.newest(
            connection,
            number,
            practice=stage == "practice",
            owner=owner,
            entrant=entrant,
            before=before,
            limit=limit,
        )
    return [_shown(visit, stage, bout.id, bout.match) for bout in page]


def get(visit: Visit, number: int, stage: models.Stage, match: int) -> models.Match:
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        if stage != "final":
            return _shown(
                visit, stage, match, _bout(visit, connection, contest, stage, match).match
            )
    return _shown(visit, stage, match, recording(visit, number, stage, match).match)


def recording(visit: Visit, number: int, stage: models.Stage, match: int) -> Recording:
    stored = detail = None
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        if stage != "final":
            stored = _bout(visit, connection, contest, stage, match).match
            detail = bouts.detail(connection, match)
    if stage == "final":
        try:
            stored, detail = Store(visit.database).match(_finished_final(contest), match)
        except InputError:
            raise Refusal(404, f"The final has no match {match}.") from None
        stored = _with_ids(contest, stored)
    if stored is None or detail is None:
        raise Refusal(409, "That match has not been played yet.")
    logs = [
        log if visit.speaks_for(entrant) else None
        for entrant, log in zip(stored.entrants, detail.logs, strict=True)
    ]
    return Recording(load_game(contest.terms.game), _censored(visit, stored), detail.replay, logs)


def replay(visit: Visit, number: int, stage: models.Stage, match: int) -> models.Replay:
    found = recording(visit, number, stage, match)
    rounds = (msgspec.to_builtins(each._asdict()) for each in rounds_of(found.game, found.replay))
    return models.Replay(history=[models.Round(**each) for each in rounds], logs=found.logs)


def _bout(
    visit: Visit, connection: sa.Connection, contest: Contest, stage: models.Stage, number: int
) -> bouts.Bout:
    bout = bouts.find(connection, number)
    if not bout or bout.contest != contest.id or (bout.owner is None) != (stage == "ladder"):
        raise Refusal(404, f"This contest has no {stage} match {number}.")
    if bout.owner is not None:
        visit.need_owner(bout.owner)
    return bout


def _finished_final(contest: Contest) -> int:
    if contest.final_id is None or contest.state != "finished":
        raise Refusal(404, "The final's matches are shown when it is over.")
    return contest.final_id


def _with_ids(contest: Contest, match: StoredMatch) -> StoredMatch:
    return replace(match, entrants=tuple(contest.finalists[place] for place in match.entrants))


def _censored(visit: Visit, match: StoredMatch) -> StoredMatch:
    seats = [
        seat
        if visit.speaks_for(entrant)
        else replace(
            seat, fault=seat.fault and Fault(seat.fault.kind, seat.fault.round, ""), unasked=None
        )
        for entrant, seat in zip(match.entrants, match.seats, strict=True)
    ]
    return replace(match, seats=seats)


def _shown(
    visit: Visit, stage: models.Stage, number: int, match: StoredMatch | None
) -> models.Match:
    if match is None:
        return models.Match(id=number, stage=stage, state="queued")
    seats = [
        models.Seat(
            entrant=entrant,
            bot=seat.bot,
            score=seat.score,
            rank=seat.rank,
            fault=models.Fault(**asdict(seat.fault)) if seat.fault else None,
        )
        for entrant, seat in zip(match.entrants, _censored(visit, match).seats, strict=True)
    ]
    return models.Match(
        id=number, stage=stage, state="played", seed=match.seed, rounds=match.rounds, seats=seats
    )
