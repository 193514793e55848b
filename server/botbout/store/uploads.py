"""The queries on the versions of entrants' bots."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

import msgspec
import sqlalchemy as sa

from botbout.model.environments import EntryPoint
from botbout.model.records import BotRef
from botbout.store.people import author_of
from botbout.store.site_tables import contests, entrants, uploads

State = Literal["queued", "passed", "failed"]
Progress = Literal["", "fetching", "building", "playing"]  # of a check that is under way


class Upload(NamedTuple):
    """One version of an entrant's bot, without its file."""

    id: int
    entrant_id: int
    version: int
    filename: str
    size: int
    created_at: datetime
    state: State
    steps: str
    progress: Progress = ""
    digest: str | None = None  # set for good once it has passed a check
    edition: int = 1  # of its last check
    author: str | None = None


class Player(NamedTuple):
    """A version that passed its check, under its entrant's name."""

    entrant: int
    upload: int
    version: int
    name: str
    digest: str
    house: bool
    entry_point: str | None = None  # as JSON

    @property
    def bot(self) -> BotRef:
        entry_point = msgspec.json.decode(self.entry_point or "null", type=EntryPoint | None)
        return BotRef(self.name, self.digest, entry_point=entry_point)


class Waiting(NamedTuple):
    """An upload or a practice match that the engine has yet to do."""

    id: int
    entrant: int
    contest: int


PLAYERS = sa.select(
    entrants.c.id,
    uploads.c.id,
    uploads.c.version,
    entrants.c.name,
    uploads.c.digest,
    entrants.c.house,
    uploads.c.entry_point,
).join_from(uploads, entrants)
_UPLOADS = sa.select(*(uploads.c[name] for name in Upload._fields[:-1]), author_of(uploads))
_NEWEST = (
    sa.select(sa.func.max(uploads.c.id))
    .join_from(uploads, entrants)
    .where(entrants.c.contest_id == sa.bindparam("contest"))
    .group_by(uploads.c.entrant_id)
    .correlate(None)
)
_EDITION = sa.select(contests.c.edition).where(contests.c.id == sa.bindparam("contest"))
_GOOD = uploads.alias()
_NEWEST_GOOD = sa.select(sa.func.max(_GOOD.c.id)).where(
    _GOOD.c.entrant_id == entrants.c.id,
    _GOOD.c.state == "passed",
    _GOOD.c.edition == _EDITION.scalar_subquery(),
)
# For a query of entrants with their uploads, which is given a `contest`.
IS_ACTIVE = sa.and_(
    entrants.c.contest_id == sa.bindparam("contest"),
    ~entrants.c.disqualified,
    uploads.c.id == _NEWEST_GOOD.correlate(entrants).scalar_subquery(),
)
_ONCE_GOOD = uploads.c.digest.is_not(None) & ~entrants.c.removed
_ACTIVE = PLAYERS.where(IS_ACTIVE).order_by(entrants.c.id)
_ACTIVE_OF_ONE = _ACTIVE.where(entrants.c.id == sa.bindparam("entrant"))
_PASSED_IN = sa.case((uploads.c.state == "passed", uploads.c.edition))
_ONCE_PASSED = (
    sa.select(uploads.c.id, uploads.c.version, uploads.c.created_at, _PASSED_IN)
    .where(uploads.c.entrant_id == sa.bindparam("entrant"), uploads.c.digest.is_not(None))
    .order_by(uploads.c.version)
)


def add(
    connection: sa.Connection,
    entrant: int,
    version: int,
    filename: str,
    data: bytes,
    author: int | None = None,
) -> Upload:
    upload = Upload(0, entrant, version, filename, len(data), datetime.now(UTC), "queued", "[]")
    row = upload._asdict() | {"data": data, "author_id": author}
    del row["id"], row["author"]
    number = connection.execute(uploads.insert().returning(uploads.c.id), row).scalar_one()
    return Upload(*connection.execute(_UPLOADS.where(uploads.c.id == number)).one())


def finish(
    connection: sa.Connection,
    upload: int,
    *,
    passed: bool,
    digest: str | None,
    steps: str,
    edition: int = 1,
    entry_point: EntryPoint | None = None,
) -> bool:
    """False if it was not waiting for that."""
    update = uploads.update().where(uploads.c.id == upload, uploads.c.state == "queued")
    state = "passed" if passed else "failed"
    kept = sa.func.coalesce(uploads.c.digest, digest if passed else None)  # a final names it so
    if entry_point:
        update = update.values(entry_point=msgspec.json.encode(entry_point).decode())
    update = update.values(state=state, digest=kept, steps=steps, progress="", edition=edition)
    return bool(connection.execute(update).rowcount)


def check_again(connection: sa.Connection, contest: int) -> None:
    """Queues each entrant's newest version that has ever passed."""
    wanted = connection.scalars(_NEWEST.where(_ONCE_GOOD), {"contest": contest}).all()
    update = uploads.update().where(uploads.c.id.in_(wanted))
    connection.execute(update.values(state="queued", steps="[]", progress=""))


def note_progress(connection: sa.Connection, upload: int, progress: Progress) -> None:
    update = uploads.update().where(uploads.c.id == upload, uploads.c.state == "queued")
    connection.execute(update.values(progress=progress))


def has_successor(connection: sa.Connection, upload: int) -> bool:
    owner = sa.select(uploads.c.entrant_id).where(uploads.c.id == upload).correlate(None)
    newer = sa.exists().where(uploads.c.entrant_id.in_(owner), uploads.c.id > upload)
    newer = newer.where(uploads.c.state == "queued")
    return bool(connection.scalar(sa.select(newer)))


def find(connection: sa.Connection, upload: int) -> Upload | None:
    row = connection.execute(_UPLOADS.where(uploads.c.id == upload)).first()
    return Upload(*row) if row else None


def file(connection: sa.Connection, upload: int) -> tuple[str, bytes]:
    query = sa.select(uploads.c.filename, uploads.c.data).where(uploads.c.id == upload)
    filename, data = connection.execute(query).one()
    return filename, bytes(data)


def stored_bot(connection: sa.Connection, upload: int) -> BotRef | None:
    """As it plays, if it has ever passed a check."""
    query = PLAYERS.where(uploads.c.id == upload, uploads.c.digest.is_not(None))
    return Player(*row).bot if (row := connection.execute(query).first()) else None


def of_entrant(connection: sa.Connection, entrant: int) -> list[Upload]:
    """Newest first."""
    query = _UPLOADS.where(uploads.c.entrant_id == entrant).order_by(uploads.c.version.desc())
    return [Upload(*row) for row in connection.execute(query)]


def latest(connection: sa.Connection, contest: int) -> dict[int, Upload]:
    """By entrant, whatever its check said."""
    query = _UPLOADS.where(uploads.c.id.in_(_NEWEST))
    return {row.entrant_id: Upload(*row) for row in connection.execute(query, {"contest": contest})}


def active(connection: sa.Connection, contest: int) -> list[Player]:
    """Of each entrant who is not disqualified, the last version to pass in this edition."""
    return [Player(*row) for row in connection.execute(_ACTIVE, {"contest": contest}).all()]


def active_of(connection: sa.Connection, contest: int, entrant: int) -> Player | None:
    row = connection.execute(_ACTIVE_OF_ONE, {"contest": contest, "entrant": entrant}).first()
    return Player(*row) if row else None


def once_passed(
    connection: sa.Connection, entrant: int
) -> list[tuple[int, int, datetime, int | None]]:
    """Oldest first: each one's id, version and time, and the edition if its last check passed."""
    return list(connection.execute(_ONCE_PASSED, {"entrant": entrant}).all())


def players(connection: sa.Connection, wanted: list[int]) -> list[Player]:
    """These uploads, in the order of `active`, but for those whose entrant was removed."""
    query = PLAYERS.where(uploads.c.id.in_(wanted), _ONCE_GOOD).order_by(entrants.c.id)
    return [Player(*row) for row in connection.execute(query)]


def passed(connection: sa.Connection, contest: int, before: datetime) -> list[Player]:
    """Every version that has passed in some edition, also of the disqualified, oldest first."""
    query = PLAYERS.where(entrants.c.contest_id == contest, _ONCE_GOOD)
    query = query.where(uploads.c.created_at <= before).order_by(uploads.c.id)
    return [Player(*row) for row in connection.execute(query)]


_WAITING = (
    sa.select(uploads.c.id, entrants.c.id, entrants.c.contest_id)
    .join_from(uploads, entrants)
    .where(uploads.c.state == "queued")
    .order_by(uploads.c.id)
)


def waiting(connection: sa.Connection) -> list[Waiting]:
    """Those that are still to be checked, oldest first."""
    return [Waiting(*row) for row in connection.execute(_WAITING)]
