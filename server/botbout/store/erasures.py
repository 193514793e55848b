"""Erases a removed person or entrant, or a deleted contest, down to the database's free pages.

`begin` takes them off the site. `wipe` then does the slow part, and may fail and be called again.
An erasure stays queued until the engine has cleared away its own copies too.
"""

import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa
from msgspec.structs import replace

from botbout.errors import HostError
from botbout.model.plan import Plan
from botbout.model.problems import Problem
from botbout.model.records import BotRef
from botbout.model.terms import Terms
from botbout.store import tokens, tries
from botbout.store.database import Database
from botbout.store.details import DAMAGE, decode_detail, encode_detail
from botbout.store.entrants import REMOVED_NAME
from botbout.store.match_rows import StoredMatch, read_row
from botbout.store.site_tables import (
    announcements,
    bout_seats,
    bouts,
    contest_tournaments,
    contests,
    drafts,
    entrants,
    erasures,
    ladders,
    past_editions,
    people,
    ratings,
    revisions,
    rosters,
    uploads,
)
from botbout.store.site_tables import tokens as token_rows
from botbout.store.site_tables import tries as try_rows
from botbout.store.tables import bundles, matches, tournaments

_WIPING_LOCK = -2
_POLL_SECONDS = 0.05
_PAGE = 200
_WAITING = sa.select(erasures.c.id, erasures.c.contest_id, erasures.c.entrant_id)
_PRESENT = sa.select(entrants.c.id).where(~entrants.c.removed)
_NO_OPPONENT = Problem("Its opponent was removed before it could play.", "Try it against another.")


class Erasure(NamedTuple):
    """One that is not finished."""

    id: int
    contest: int | None  # None for a person, whose row is gone already
    entrant: int | None  # None for the whole contest


def begin(connection: sa.Connection, contest: int, entrant: int | None = None) -> None:
    """With no entrant, of the whole contest. Emptied rows stay where others refer to them."""
    who = _entrants_of(contest, entrant)
    connection.execute(
        entrants.update()
        .where(entrants.c.id.in_(who))
        .values(
            removed=True,
            name=REMOVED_NAME,
            name_key=sa.literal("\n") + sa.cast(entrants.c.id, sa.Text),  # no name has this key
        )
    )
    _delete_people(connection, people.c.entrant_id.in_(who))
    connection.execute(rosters.delete().filter_by(contest_id=contest))
    emptied = uploads.update().values(state="failed", filename="", steps="[]", data=b"", size=0)
    connection.execute(emptied.values(entry_point=None).where(uploads.c.entrant_id.in_(who)))
    for table in (revisions, drafts, try_rows, ratings):
        connection.execute(table.delete().where(table.c.entrant_id.in_(who)))
    columns: dict[str, object] = {"problem": ""}  # it may name a bot
    if entrant is None:
        tokens.revoke(connection, tokens.Holder("joiner", contest))
        connection.execute(announcements.delete().filter_by(contest_id=contest))
        columns |= {"deleted": True, "name": "", "description": "", "join_code": ""}
    connection.execute(contests.update().filter_by(id=contest).values(**columns))
    connection.execute(
        erasures.insert().values(contest_id=contest, entrant_id=entrant, wiped=False)
    )


def begin_of_person(connection: sa.Connection, person: int, contest: int | None) -> None:
    """What they handed in stays with their team. An organiser has no contest."""
    _delete_people(connection, people.c.id == person)
    connection.execute(rosters.delete().filter_by(contest_id=contest))
    connection.execute(erasures.insert().values(wiped=False))


def waiting(connection: sa.Connection) -> list[Erasure]:
    return [Erasure(*row) for row in connection.execute(_WAITING)]


def wipe(database: Database) -> None:
    """Finishes the database's part of every erasure that has begun."""
    with ExitStack() as held:
        while not database.try_lock(_WIPING_LOCK, held):  # or the file would be rewritten twice
            time.sleep(_POLL_SECONDS)
        with database.writing() as connection:
            due = [Erasure(*row) for row in connection.execute(_WAITING.where(~erasures.c.wiped))]
            for each in due:
                if each.contest:
                    _wipe(connection, each.contest, each.entrant)
        if due:
            database.rewrite()
            with database.writing() as connection:
                connection.execute(erasures.update().where(_among(due)).values(wiped=True))


def try_to_wipe(database: Database) -> None:
    with suppress(HostError, OSError):  # the engine goes on trying, and reports the cause
        wipe(database)


def end(connection: sa.Connection, done: Collection[Erasure]) -> None:
    connection.execute(erasures.delete().where(_among(done)))


def _among(wanted: Collection[Erasure]) -> sa.ColumnElement[bool]:
    return erasures.c.id.in_([each.id for each in wanted])


def _delete_people(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    who = sa.select(people.c.id).where(which)
    connection.execute(
        token_rows.delete().where(token_rows.c.role != "joiner", token_rows.c.subject.in_(who))
    )
    for table in (uploads, revisions):
        connection.execute(table.update().where(table.c.author_id.in_(who)).values(author_id=None))
    connection.execute(people.delete().where(which))


def _entrants_of(contest: int, entrant: int | None) -> sa.Select[int]:
    query = sa.select(entrants.c.id).filter_by(contest_id=contest).correlate(None)
    return query if entrant is None else query.filter_by(id=entrant)


def _wipe(connection: sa.Connection, contest: int, entrant: int | None) -> None:
    digests = _bots_of(connection, _entrants_of(contest, entrant))
    for number, plan, places in list(_tournaments_with(connection, contest, entrant)):
        digests |= {plan.terms.game_digest, *(each.bot.digest for each in plan.bots)}
        if places is None:
            connection.execute(matches.delete().filter_by(tournament_id=number))
            connection.execute(tournaments.update().filter_by(id=number).values(plan=""))
        else:
            _unname_tournament(connection, number, plan, places)
    if entrant is None:
        digests |= _games_of(connection, contests.c.id == contest)
        for table in (past_editions, ladders, contest_tournaments):
            connection.execute(table.delete().filter_by(contest_id=contest))
        emptied = contests.update().values(terms="", public_rules="", older_games="[]", problem="")
        connection.execute(emptied.filter_by(id=contest))
        played = bouts.update().filter_by(contest_id=contest)
        connection.execute(played.values(queued=False, report=None, detail=None))
    else:
        _wipe_others_matches(connection, entrant)
    for digest in digests - _bundles_in_use(connection):
        connection.execute(bundles.delete().filter_by(digest=digest))


def _wipe_others_matches(connection: sa.Connection, entrant: int) -> None:
    versions = sa.select(uploads.c.id).filter_by(entrant_id=entrant)
    seated = bouts.c.id.in_(
        sa.select(bout_seats.c.bout_id).where(bout_seats.c.upload_id.in_(versions))
    )
    connection.execute(bouts.delete().where(seated, bouts.c.queued))
    _unname_matches(connection, bouts.c.id, seated, {entrant})
    opposed = try_rows.c.opponent_id.in_(versions)
    for number in connection.scalars(sa.select(try_rows.c.id).where(opposed)).all():
        tries.reject(connection, number, _NO_OPPONENT)  # if it is still queued
    _unname_matches(connection, try_rows.c.id, opposed, {entrant})


def _tournaments_with(
    connection: sa.Connection, contest: int, entrant: int | None
) -> Iterator[tuple[int, Plan, set[int] | None]]:
    """Each with the entrant's places in its plan, or with None if all of it is to go."""
    claims = {
        row.stored_id: (row.contest_id, msgspec.json.decode(row.field))
        for row in connection.execute(contest_tournaments.select())
    }
    present = _bots_of(connection, _PRESENT)
    field = _bots_of(connection, _entrants_of(contest, None))
    own = _bots_of(connection, _entrants_of(contest, entrant))
    for number, plan, finished in _plans(connection):
        bots = [each.bot.digest for each in plan.bots]
        if number in claims:
            owner, players = claims[number]
            if owner == contest and entrant in (None, *players):
                yield number, plan, None if entrant is None else {players.index(entrant)}
        # No contest claims one that was stopped, or that schema 0003 replaced. Its bots tell.
        elif plan.is_a_sites:
            gone = set(bots) - present
            is_its = set(bots) <= field | gone
            gone |= own if is_its else set()
            if places := {place for place, bot in enumerate(bots) if bot in gone}:
                stays = finished and len(places) < len(bots)
                yield number, plan, places if stays else None


def _unname_tournament(
    connection: sa.Connection, number: int, plan: Plan, places: set[int]
) -> None:
    bots = list(plan.bots)
    for place in places:  # numbered, since a report tells bots apart by their names
        unnamed = BotRef(f"{REMOVED_NAME} {place + 1}", bots[place].bot.digest)
        bots[place] = replace(bots[place], bot=unnamed)
    text = msgspec.json.encode(replace(plan, bots=bots)).decode()
    connection.execute(tournaments.update().filter_by(id=number).values(plan=text))
    _unname_matches(connection, matches.c.number, matches.c.tournament_id == number, places)


def _unname_matches(
    connection: sa.Connection, key: sa.Column[Any], which: sa.ColumnElement[bool], gone: set[int]
) -> None:
    """`gone` are as the matches' `table` has them. The moves and the scores stay."""
    table, after = key.table, 0
    query = sa.select(key, table.c.report).where(which, table.c.report.is_not(None))
    query = query.order_by(key).limit(_PAGE)
    while page := connection.execute(query.where(key > after)).all():
        for after, report in page:
            match = read_row(after, report)
            if not isinstance(match, StoredMatch):  # it is damaged, so nobody knows whom it names
                columns = {"report": "", "detail": b""}
            elif seats := {seat for seat, bot in enumerate(match.table) if bot in gone}:
                detail = connection.scalar(sa.select(table.c.detail).where(which, key == after))
                columns = {"report": _unnamed(match, seats), "detail": _unlogged(detail, seats)}
            else:
                continue
            connection.execute(table.update().where(which, key == after).values(**columns))


def _unnamed(match: StoredMatch, gone: set[int]) -> str:
    seats = [
        each.published(REMOVED_NAME) if seat in gone else each
        for seat, each in enumerate(match.seats)
    ]
    return msgspec.json.encode(replace(match, seats=seats)).decode()


def _unlogged(data: Any, gone: set[int]) -> bytes:
    with suppress(*DAMAGE):
        detail = decode_detail(data)
        logs = ["" if seat in gone else each for seat, each in enumerate(detail.logs)]
        notes = [None if seat in gone else each for seat, each in enumerate(detail.notes)]
        return encode_detail(replace(detail, logs=logs, notes=notes))
    return b""


def _bundles_in_use(connection: sa.Connection) -> set[str]:
    used = _bots_of(connection, _PRESENT)
    used |= _games_of(connection, ~contests.c.deleted)
    for _, plan, _ in _plans(connection):
        used |= set() if plan.is_a_sites else {each.bot.digest for each in plan.bots}
        used |= {plan.terms.game_digest, *(each.digest for each in plan.students)}
    return used


def _bots_of(connection: sa.Connection, who: sa.Select[int]) -> set[str]:
    query = sa.select(uploads.c.digest).where(uploads.c.entrant_id.in_(who))
    return set(filter(None, connection.scalars(query)))


def _games_of(connection: sa.Connection, which: sa.ColumnElement[bool]) -> set[str]:
    found: set[str] = set()
    for older in connection.scalars(sa.select(contests.c.older_games).where(which)):
        found.update(msgspec.json.decode(older))
    for query in (sa.select(contests.c.terms), sa.select(past_editions.c.terms).join(contests)):
        for terms in filter(None, connection.scalars(query.where(which))):
            found.add(msgspec.json.decode(terms, type=Terms).game_digest)
    return found


def _plans(connection: sa.Connection) -> list[tuple[int, Plan, bool]]:
    """Each tournament that can be read, and whether it is finished."""
    found = []
    for row in connection.execute(tournaments.select()):
        with suppress(*DAMAGE):
            found.append((row.id, msgspec.json.decode(row.plan, type=Plan), row.finished))
    return found
