"""The queries on a contest's ladder and practice matches, which the schema calls bouts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from botbout.model.records import MatchResult, Pairing
from botbout.store.details import DAMAGE, Detail, decode_detail
from botbout.store.ladders import ELO_BEFORE
from botbout.store.match_rows import StoredMatch, encode_match
from botbout.store.site_tables import bout_seats, bouts, contests, uploads
from botbout.store.tables import matches
from botbout.store.uploads import PLAYERS, Player, Waiting

PRACTICE_KEPT = 50
_PAGE = 200
_decode = msgspec.json.Decoder(StoredMatch).decode


class ContestMatch(NamedTuple):
    """A ladder match or a practice match."""

    id: int
    contest: int
    owner: int | None  # None on the ladder
    match: StoredMatch | None  # None until it is played. Its `table` holds entrants' ids
    played_at: datetime | None
    edition: int
    rival: int | None  # whom the owner challenged
    is_queued: bool  # one that is not, and has no `match`, was cancelled


_MATCHES = sa.select(
    bouts.c.id,
    bouts.c.contest_id,
    bouts.c.owner_id,
    bouts.c.report,
    bouts.c.played_at,
    bouts.c.edition,
    bouts.c.rival_id,
    bouts.c.queued,
)
_BY_IDS = _MATCHES.where(bouts.c.id.in_(sa.bindparam("matches"))).order_by(bouts.c.id.desc())
_LADDER_SEAT = bout_seats.insert().values(elo_before=ELO_BEFORE)
_VERSIONS = (
    sa.select(bout_seats.c.bout_id, bout_seats.c.seat, uploads.c.version)
    .join(uploads)
    .where(bout_seats.c.bout_id.in_(sa.bindparam("matches")))
)


def queue_practice(
    connection: sa.Connection, contest: int, owner: int, rival: int | None, table: Sequence[int]
) -> int:
    """Seats these uploads. It drops the owner's oldest matches, so they can't fill the disk."""
    played = sa.select(bouts.c.id).where(
        bouts.c.contest_id == contest, bouts.c.owner_id == owner, ~bouts.c.queued
    )
    oldest = played.order_by(bouts.c.id.desc()).offset(PRACTICE_KEPT - 1)
    connection.execute(bouts.delete().where(bouts.c.id.in_(oldest)))
    match_id = _add(connection, contest, owner, [{"upload_id": each} for each in table])
    connection.execute(bouts.update().filter_by(id=match_id).values(rival_id=rival))
    return match_id


def cancel_practice(connection: sa.Connection, upload: int) -> None:
    """Takes off the queue the matches that were waiting for this upload to pass."""
    seated = sa.select(bout_seats.c.bout_id).filter_by(upload_id=upload)
    update = bouts.update().where(bouts.c.queued, bouts.c.id.in_(seated))
    connection.execute(update.values(queued=False))


def add_ladder_match(
    connection: sa.Connection, contest: int, table: Sequence[Player], result: MatchResult
) -> None:
    seats = [
        {
            "upload_id": player.upload,
            "rank": seat.rank,
            "difference": seat.score_difference,
            "forfeited": seat.fault is not None,
        }
        for player, seat in zip(table, result.seats, strict=True)
    ]
    finish(connection, _add(connection, contest, None, seats), table, result)


def finish(
    connection: sa.Connection, match_id: int, table: Sequence[Player], result: MatchResult
) -> None:
    columns = encode_match(
        match_id, Pairing(tuple(each.entrant for each in table), match_id), result
    )
    columns["course"], columns["is_short"] = result.course or (None, None)
    update = bouts.update().where(bouts.c.id == match_id, bouts.c.queued)
    connection.execute(update.values(queued=False, played_at=datetime.now(UTC), **columns))


_WAITING = (
    sa.select(bouts.c.id, bouts.c.owner_id, bouts.c.contest_id)
    .where(bouts.c.queued)
    .order_by(bouts.c.id)
)
_READY = _WAITING.where(
    ~sa.select(bout_seats)
    .join(uploads)
    .where(bout_seats.c.bout_id == bouts.c.id, uploads.c.state == "queued")
    .exists()
)


def waiting(connection: sa.Connection, *, ready: bool = False) -> list[Waiting]:
    """With `ready`, only those that wait for no upload's check."""
    return [Waiting(*row) for row in connection.execute(_READY if ready else _WAITING)]


def latest_practice(
    connection: sa.Connection, contest: int, entrant: int, *, as_rival: bool, limit: int
) -> list[ContestMatch]:
    """Those that the entrant asked for, or else those in which they were challenged."""
    asked = (bouts.c.contest_id == contest) & (bouts.c.owner_id == entrant)
    query = _MATCHES.where(bouts.c.rival_id == entrant if as_rival else asked)
    rows = connection.execute(query.order_by(bouts.c.id.desc()).limit(limit))
    return list(map(_contest_match, rows))


def table(connection: sa.Connection, match_id: int) -> list[Player]:
    query = PLAYERS.join(bout_seats).where(bout_seats.c.bout_id == match_id)
    return [Player(*row) for row in connection.execute(query.order_by(bout_seats.c.seat))]


def versions(connection: sa.Connection, match_ids: Sequence[int]) -> dict[int, dict[int, int]]:
    """By match, and then by seat."""
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for match_id, seat, version in connection.execute(_VERSIONS, {"matches": match_ids}).all():
        found[match_id][seat] = version
    return found


def find(connection: sa.Connection, match_id: int) -> ContestMatch | None:
    row = connection.execute(_MATCHES.where(bouts.c.id == match_id)).first()
    return _contest_match(row) if row else None


def with_ids(connection: sa.Connection, match_ids: Sequence[int]) -> list[ContestMatch]:
    """Newest first."""
    return list(map(_contest_match, connection.execute(_BY_IDS, {"matches": match_ids}).all()))


def detail(connection: sa.Connection, match_id: int) -> Detail | None:
    data = connection.scalar(sa.select(bouts.c.detail).where(bouts.c.id == match_id))
    return decode_detail(data) if data else None


def latest_played(
    connection: sa.Connection, contest: int, count: int
) -> list[tuple[StoredMatch, Detail]]:
    query = sa.select(bouts.c.report, bouts.c.detail).filter_by(contest_id=contest)
    query = query.where(bouts.c.report.is_not(None)).order_by(bouts.c.id.desc()).limit(count)
    sound = []
    for report, data in connection.execute(query):
        with suppress(*DAMAGE):
            sound.append((_decode(report), decode_detail(data)))
    return sound


def newest(
    connection: sa.Connection,
    contest: int,
    *,
    practice: bool,
    owner: int | None,
    entrant: int | None,
    edition: int,
    before: int,
    limit: int,
) -> list[ContestMatch]:
    """Of the ladder, only those of this edition."""
    query = _newest(
        practice=practice,
        of_owner=owner is not None,
        of_entrant=entrant is not None,
    )
    values = {"contest": contest, "owner": owner, "entrant": entrant, "before": before}
    values |= {"limit": limit, "edition": edition}
    return list(map(_contest_match, connection.execute(query, values).all()))


@cache
def _newest(*, practice: bool, of_owner: bool, of_entrant: bool) -> sa.Executable:
    query = _MATCHES.where(
        bouts.c.contest_id == sa.bindparam("contest"),
        bouts.c.id < sa.bindparam("before"),
        bouts.c.owner_id.is_not(None) if practice else bouts.c.owner_id.is_(None),
    )
    if not practice:
        query = query.where(bouts.c.edition == sa.bindparam("edition"))
    if of_owner:
        query = query.where(sa.bindparam("owner").in_([bouts.c.owner_id, bouts.c.rival_id]))
    if of_entrant:
        seated = sa.select(bout_seats.c.bout_id).join(uploads)
        seated = seated.where(uploads.c.entrant_id == sa.bindparam("entrant"))
        query = query.where(bouts.c.id.in_(seated))
    return query.order_by(bouts.c.id.desc()).limit(sa.bindparam("limit", type_=sa.Integer))


def newest_of_tournament(
    connection: sa.Connection, stored_id: int, before: int
) -> Iterator[StoredMatch]:
    query = sa.select(matches.c.report).where(matches.c.tournament_id == stored_id)
    query = query.order_by(matches.c.number.desc()).limit(_PAGE)
    while page := connection.scalars(query.where(matches.c.number < before)).all():
        for match in map(_decode, page):
            before = match.number
            yield match


def _add(
    connection: sa.Connection, contest: int, owner: int | None, seats: Sequence[dict[str, Any]]
) -> int:
    edition = sa.select(contests.c.edition).filter_by(id=contest).scalar_subquery()
    insert = bouts.insert().values(contest_id=contest, owner_id=owner, queued=True, edition=edition)
    match_id: int = connection.execute(insert.returning(bouts.c.id)).scalar_one()
    rows = [{"bout_id": match_id, "seat": number, **seat} for number, seat in enumerate(seats)]
    if owner is None:
        rows = [row | {"contest": contest, "seated": row["upload_id"]} for row in rows]
    connection.execute(_LADDER_SEAT if owner is None else bout_seats.insert(), rows)
    return match_id


def _contest_match(row: Any) -> ContestMatch:
    number, contest, owner, report, *rest = row
    match = _decode(report) if report else None
    return ContestMatch(number, contest, owner, match, *rest)
