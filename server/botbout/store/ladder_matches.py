"""An entrant's matches on a ladder: those that a filter admits, and its record against each rival.

They read only the seats. A match's row is long, since it holds the replay.
"""

from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from botbout.model.ordering import Result
from botbout.store import ladders
from botbout.store.ladders import LadderKey
from botbout.store.site_tables import bout_seats, uploads


class Narrowing(NamedTuple):
    """Which of an entrant's matches are wanted."""

    version: int | None = None
    opponent: int | None = None  # an entrant
    result: Result | None = None  # against the opponent, if there is one
    forfeits: bool = False


EVERY_MATCH = Narrowing()


class Rivalry(NamedTuple):
    """How often an entrant finished above, level with and below another."""

    rival: int
    wins: int
    draws: int
    losses: int


_OWN, _OTHER, _THEIRS = bout_seats.alias(), bout_seats.alias(), uploads.alias()
_BESIDE = sa.and_(_OTHER.c.bout_id == _OWN.c.bout_id, _OTHER.c.upload_id != _OWN.c.upload_id)
_ABOVE, _LEVEL = _OWN.c.rank < _OTHER.c.rank, _OWN.c.rank == _OTHER.c.rank
_BELOW = _OWN.c.rank > _OTHER.c.rank
_LIMIT = sa.bindparam("limit", type_=sa.Integer)


def newest(
    connection: sa.Connection,
    ladder: LadderKey,
    entrant: int,
    only: Narrowing,
    before: int,
    limit: int,
) -> list[int]:
    """Their ids."""
    query = _newest(bool(only.version), bool(only.opponent), only.result, only.forfeits)
    values = _span(connection, ladder, before) | only._asdict()
    return list(connection.scalars(query, values | {"entrant": entrant, "limit": limit}))


def rivalries(
    connection: sa.Connection, ladder: LadderKey, entrant: int, version: int | None
) -> list[Rivalry]:
    """Those who were met most come first."""
    values = _span(connection, ladder) | {"entrant": entrant, "version": version}
    return [Rivalry(*row) for row in connection.execute(_rivalries(bool(version)), values).all()]


def _span(connection: sa.Connection, ladder: LadderKey, before: int = 2**31) -> dict[str, object]:
    """A contest's editions come one after another, so their matches' ids do too."""
    last = min(ladders.last_match(connection, ladder), before - 1)
    return {"first": ladders.first_match(connection, ladder), "last": last}


def _seats(of_version: bool) -> sa.Select[int]:
    own = sa.select(uploads.c.id).where(uploads.c.entrant_id == sa.bindparam("entrant"))
    if of_version:
        own = own.where(uploads.c.version == sa.bindparam("version"))
    return sa.select(_OWN.c.bout_id).where(
        _OWN.c.upload_id.in_(own),
        _OWN.c.bout_id.between(sa.bindparam("first"), sa.bindparam("last")),
        _OWN.c.rank.is_not(None),  # as it is in practice
    )


@cache
def _newest(
    of_version: bool, of_opponent: bool, result: Result | None, forfeits: bool
) -> sa.Select[int]:
    query, other = _seats(of_version), sa.exists().where(_BESIDE)
    if forfeits:
        query = query.where(_OWN.c.forfeited)
    if of_opponent:
        theirs = sa.select(uploads.c.id).where(uploads.c.entrant_id == sa.bindparam("opponent"))
        met = sa.select(bout_seats.c.bout_id).where(bout_seats.c.upload_id.in_(theirs))
        query = query.where((_OWN.c.bout_id + 0).in_(met))  # + 0, or SQLite tries every pairing
        other = other.where(_OTHER.c.upload_id.in_(theirs))
        if result:
            query = query.where(
                other.where({"won": _ABOVE, "drawn": _LEVEL, "lost": _BELOW}[result])
            )
    elif result == "lost":
        query = query.where(_OWN.c.rank > 1)
    elif result:
        is_shared = other.where(_LEVEL)
        query = query.where(_OWN.c.rank == 1, is_shared if result == "drawn" else ~is_shared)
    return query.order_by(_OWN.c.bout_id.desc()).limit(_LIMIT)


@cache
def _rivalries(of_version: bool) -> sa.Executable:
    counts = (sa.func.sum(sa.case((each, 1), else_=0)) for each in (_ABOVE, _LEVEL, _BELOW))
    query = _seats(of_version).with_only_columns(_THEIRS.c.entrant_id, *counts).select_from(_OWN)
    query = query.join(_OTHER, _BESIDE).join(_THEIRS, _THEIRS.c.id == _OTHER.c.upload_id)
    query = query.group_by(_THEIRS.c.entrant_id)
    return query.order_by(sa.func.count().desc(), _THEIRS.c.entrant_id)
