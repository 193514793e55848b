"""The queries on drafts. A draft is a tree of revisions, and the text of none ever changes."""

from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from botbout.store.people import author_of
from botbout.store.site_tables import drafts, entrants, revisions, uploads
from botbout.store.uploads import State

Tried = Literal["queued", "rejected", "forfeited", "won", "drawn", "lost", "played"]


class Place(NamedTuple):
    """Names one revision."""

    draft: int
    number: int


class Revision(NamedTuple):
    """One save of a draft, without its text."""

    draft: int
    number: int
    entrant: int
    parent: int | None
    filename: str
    size: int
    saved_at: datetime
    author_id: int | None
    author: str | None
    conflict: bool
    tried: Tried | None
    opponent: str | None
    upload: int | None
    version: int | None
    check: State | None

    @property
    def place(self) -> Place:
        return Place(self.draft, self.number)


class Spare(NamedTuple):
    """A revision that has no mark, and that another was written from."""

    place: Place
    size: int
    lasted: timedelta  # until that other


_OTHER = revisions.alias()
_IS_CHILD = sa.and_(
    _OTHER.c.draft_id == revisions.c.draft_id, _OTHER.c.parent == revisions.c.number
)
_LATEST_FIRST = (revisions.c.saved_at.desc(), revisions.c.number.desc())


def _newest_of(draft: sa.Column[int]) -> sa.ScalarSelect[int]:
    query = sa.select(_OTHER.c.number).where(_OTHER.c.draft_id == draft)
    query = query.order_by(_OTHER.c.saved_at.desc(), _OTHER.c.number.desc())
    return query.limit(1).scalar_subquery()


_IS_LEFT_BEHIND = sa.and_(
    ~sa.exists().where(_IS_CHILD), revisions.c.number != _newest_of(revisions.c.draft_id)
)
_REVISIONS = (
    sa.select(
        *revisions.c["draft_id", "number", "entrant_id", "parent", "filename", "size"],
        *revisions.c["saved_at", "author_id"],
        author_of(revisions),
        revisions.c.forked | _IS_LEFT_BEHIND,
        revisions.c.tried,
        entrants.c.name,
        *uploads.c["id", "version", "state"],
    )
    .outerjoin_from(revisions, entrants, entrants.c.id == revisions.c.opponent_id)
    .outerjoin(uploads, uploads.c.id == revisions.c.upload_id)
)


def begin(connection: sa.Connection, entrant: int) -> int:
    """Give it its first revision in the same transaction."""
    insert = drafts.insert().values(entrant_id=entrant)
    return int(connection.execute(insert.returning(drafts.c.id)).scalar_one())


def append(connection: sa.Connection, draft: int, **columns: object) -> Place:
    place = Place(draft, last_number(connection, draft) + 1)
    connection.execute(revisions.insert().values(draft_id=draft, number=place.number, **columns))
    return place


def mark(connection: sa.Connection, place: Place, **columns: object) -> None:
    connection.execute(revisions.update().where(_at(place)).values(**columns))


def mark_result(connection: sa.Connection, try_id: int, tried: Tried) -> None:
    connection.execute(revisions.update().filter_by(try_id=try_id).values(tried=tried))


def last_number(connection: sa.Connection, draft: int) -> int:
    """That revision has no child, so it is never thinned out, and no number is used twice."""
    query = sa.select(sa.func.max(revisions.c.number)).where(revisions.c.draft_id == draft)
    return connection.scalar(query) or 0


def has_child(connection: sa.Connection, place: Place) -> bool:
    child = sa.exists().where(_OTHER.c.draft_id == place.draft, _OTHER.c.parent == place.number)
    return bool(connection.scalar(sa.select(child)))


def find(connection: sa.Connection, place: Place) -> Revision | None:
    return _first(connection, _REVISIONS.where(_at(place)))


def newest(connection: sa.Connection, draft: int) -> Revision | None:
    return _first(connection, _of_draft(draft).limit(1))


def with_key(connection: sa.Connection, entrant: int, key: str) -> Revision | None:
    query = _REVISIONS.where(revisions.c.entrant_id == entrant, revisions.c.save_key == key)
    return _first(connection, query)


def data(connection: sa.Connection, place: Place) -> bytes | None:
    found = connection.scalar(sa.select(revisions.c.data).where(_at(place)))
    return None if found is None else bytes(found)


def history(connection: sa.Connection, draft: int) -> list[Revision]:
    """Newest first."""
    return list(map(Revision._make, connection.execute(_of_draft(draft))))


def of_entrant(connection: sa.Connection, entrant: int) -> list[Revision]:
    """The newest of each draft, and the newest of those first."""
    places = sa.select(drafts.c.id, _newest_of(drafts.c.id)).where(drafts.c.entrant_id == entrant)
    query = _REVISIONS.where(sa.tuple_(revisions.c.draft_id, revisions.c.number).in_(places))
    query = query.order_by(revisions.c.saved_at.desc(), revisions.c.draft_id.desc())
    return list(map(Revision._make, connection.execute(query)))


def totals(connection: sa.Connection, entrant: int) -> tuple[int, int]:
    """How many revisions the entrant has, and their bytes."""
    query = sa.select(sa.func.count(), sa.func.sum(revisions.c.size))
    count, size = connection.execute(query.where(revisions.c.entrant_id == entrant)).one()
    return count, size or 0


def spares(connection: sa.Connection, entrant: int) -> list[Spare]:
    """Newest first."""
    replaced_at = sa.select(sa.func.min(_OTHER.c.saved_at)).where(_IS_CHILD).scalar_subquery()
    query = sa.select(*revisions.c["draft_id", "number", "size", "saved_at"], replaced_at).where(
        revisions.c.entrant_id == entrant,
        ~revisions.c.forked,
        revisions.c.tried.is_(None),
        revisions.c.upload_id.is_(None),
    )
    rows = connection.execute(query.order_by(*_LATEST_FIRST))
    return [Spare(Place(*at), size, end - start) for *at, size, start, end in rows if end]


def thin_out(connection: sa.Connection, place: Place) -> None:
    """Its children pass to its parent."""
    parent = connection.scalar(sa.select(revisions.c.parent).where(_at(place)))
    children = revisions.update().filter_by(draft_id=place.draft, parent=place.number)
    connection.execute(children.values(parent=parent))
    connection.execute(revisions.delete().where(_at(place)))


def delete(connection: sa.Connection, draft: int) -> None:
    connection.execute(revisions.delete().filter_by(draft_id=draft))
    connection.execute(drafts.delete().filter_by(id=draft))


def _at(place: Place) -> sa.ColumnElement[bool]:
    return sa.and_(revisions.c.draft_id == place.draft, revisions.c.number == place.number)


def _of_draft(draft: int) -> sa.Select[*tuple[Any, ...]]:
    return _REVISIONS.where(revisions.c.draft_id == draft).order_by(*_LATEST_FIRST)


def _first(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> Revision | None:
    row = connection.execute(query).first()
    return Revision(*row) if row else None
