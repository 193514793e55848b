"""The queries on tries: one match each, played by a draft."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from botbout.model.problems import Problem
from botbout.model.records import MatchResult, Pairing
from botbout.store import drafts
from botbout.store.details import Detail, decode_detail
from botbout.store.match_rows import StoredMatch, encode_match
from botbout.store.site_tables import entrants, tries, uploads
from botbout.store.uploads import PLAYERS, Player, Waiting

KEPT = 10  # for each entrant


class Try(NamedTuple):
    """A try, and what has come of it so far."""

    id: int
    entrant: int
    filename: str
    queued: bool
    problem: Problem | str  # why it was rejected, if it was. Schema 0005 stored only sentences
    match: StoredMatch | None  # its `table` holds entrants' ids
    edition: int


class Order(NamedTuple):
    """What it takes to play a try."""

    entrant: int
    name: str
    filename: str
    data: bytes
    opponent: Player | None


def queue(
    connection: sa.Connection, revision: drafts.Revision, data: bytes, opponent: Player | None
) -> int:
    """Also drops the entrant's oldest tries, so that they can't fill the disk."""
    entrant = revision.entrant
    done = sa.select(tries.c.id).where(tries.c.entrant_id == entrant, ~tries.c.queued)
    oldest = done.order_by(tries.c.id.desc()).offset(KEPT - 1)
    connection.execute(tries.delete().where(tries.c.id.in_(oldest)))
    row = {"entrant_id": entrant, "opponent_id": opponent and opponent.upload, "queued": True}
    insert = tries.insert().values(filename=revision.filename, data=data, problem="", **row)
    number = int(connection.execute(insert.returning(tries.c.id)).scalar_one())
    against = opponent and opponent.entrant
    drafts.mark(connection, revision.place, try_id=number, tried="queued", opponent_id=against)
    return number


_WAITING = (
    sa.select(tries.c.id, entrants.c.id, entrants.c.contest_id)
    .join_from(tries, entrants)
    .where(tries.c.queued)
    .order_by(tries.c.id)
)


def waiting(connection: sa.Connection) -> list[Waiting]:
    return [Waiting(*row) for row in connection.execute(_WAITING)]


def order(connection: sa.Connection, number: int) -> Order | None:
    """None if its entrant has been removed."""
    query = sa.select(
        entrants.c.id, entrants.c.name, tries.c.filename, tries.c.data, tries.c.opponent_id
    )
    row = connection.execute(query.join_from(tries, entrants).where(tries.c.id == number)).first()
    if row is None:
        return None
    opponent = connection.execute(PLAYERS.where(uploads.c.id == row.opponent_id)).first()
    return Order(
        row.id, row.name, row.filename, bytes(row.data), Player(*opponent) if opponent else None
    )


def finish(
    connection: sa.Connection, number: int, table: Sequence[int], result: MatchResult, edition: int
) -> None:
    columns = encode_match(number, Pairing(tuple(table), number), result)
    entrant = connection.scalar(sa.select(tries.c.entrant_id).filter_by(id=number))
    _end(connection, number, _verdict(result, table, entrant), edition=edition, **columns)


def reject(connection: sa.Connection, number: int, problem: Problem) -> None:
    text = json.dumps(msgspec.to_builtins(problem), ensure_ascii=False)
    text = text.encode(errors="replace").decode()  # a lone surrogate
    _end(connection, number, "rejected", problem=text)


def find(connection: sa.Connection, number: int) -> Try | None:
    columns = ("id", "entrant_id", "filename", "queued", "problem", "report", "edition")
    query = sa.select(*(tries.c[name] for name in columns)).where(tries.c.id == number)
    if (row := connection.execute(query).first()) is None:
        return None
    match = msgspec.json.decode(row.report, type=StoredMatch) if row.report else None
    problem = row.problem
    with suppress(msgspec.DecodeError):
        problem = msgspec.json.decode(problem, type=Problem)
    return Try(row.id, row.entrant_id, row.filename, row.queued, problem, match, row.edition)


def detail(connection: sa.Connection, number: int) -> Detail | None:
    data = connection.scalar(sa.select(tries.c.detail).where(tries.c.id == number))
    return decode_detail(data) if data else None


def _verdict(result: MatchResult, table: Sequence[int], entrant: int | None) -> drafts.Tried:
    own = [seat for seat, who in zip(result.seats, table, strict=True) if who == entrant]
    if any(seat.fault for seat in own):
        return "forfeited"
    if len(own) != 1:
        return "played"
    if own[0].rank > 1:
        return "lost"
    return "won" if sum(seat.rank == 1 for seat in result.seats) == 1 else "drawn"


def _end(connection: sa.Connection, number: int, tried: drafts.Tried, /, **columns: object) -> None:
    update = tries.update().where(tries.c.id == number, tries.c.queued)
    if connection.execute(update.values(queued=False, data=b"", **columns)).rowcount:
        drafts.mark_result(connection, number, tried)
