"""The secrets in links and cookies. Only their hashes are stored."""

import hashlib
import hmac
import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

import sqlalchemy as sa

from botbout.store.people import Person
from botbout.store.site_tables import people, tokens

SESSION_LIFE = timedelta(days=30)
_SESSIONS_KEPT = 20
_LENGTH = 40  # in hex, so that it never starts with a dash and a double click selects all of it

Role = Literal["organiser", "entrant", "joiner"]


class Holder(NamedTuple):
    """Whom a token stands for."""

    role: Role
    subject: int  # a person's id, or the contest that a joiner may join
    entrant: int | None = None  # that the person is a member of


ORGANISER = Holder("organiser", 0)  # nobody in particular, for code that has the database itself


class Handout(NamedTuple):
    """The links that one form makes. They follow from the secret of the browser that sent it,
    so any `serve` can show them to that browser again, and the database alone can't.
    """

    session: str
    key: str

    def token_of(self, holder: Holder) -> str:
        message = f"link {self.key} {holder.role} {holder.subject}".encode()
        return hmac.new(self.session.encode(), message, hashlib.sha256).hexdigest()[:_LENGTH]


class HandedOut(NamedTuple):
    """A link that still works."""

    handout: Handout
    holder: Holder
    made_at: datetime


_PERSON = (people.c.id == tokens.c.subject) & (tokens.c.role != "joiner")
_HOLDERS = sa.select(
    tokens.c.role, tokens.c.subject, people.c.entrant_id, tokens.c.handout, tokens.c.created_at
).outerjoin_from(tokens, people, _PERSON)
# Nearly every request asks this, and building a query takes longer than running it.
_HOLDER = _HOLDERS.where(
    tokens.c.digest == sa.bindparam("digest"), tokens.c.session == sa.bindparam("session")
)


def holder_for(person: Person) -> Holder:
    return Holder("entrant" if person.entrant_id else "organiser", person.id, person.entrant_id)


def new_token() -> str:
    return secrets.token_hex(_LENGTH // 2)


def add_link(connection: sa.Connection, holder: Holder, handout: Handout | None = None) -> str:
    """The holder's other links go on working."""
    if handout is None:
        return _issue(connection, holder, new_token(), session=False)
    shown = {"shown_to": _digest(handout.session), "handout": handout.key}
    return _issue(connection, holder, handout.token_of(holder), session=False, **shown)


def add_session(connection: sa.Connection, holder: Holder, token: str) -> None:
    sessions = sa.select(tokens.c.digest).where(_held_by(holder), tokens.c.session)
    oldest = sessions.order_by(tokens.c.created_at.desc()).offset(_SESSIONS_KEPT - 1)
    connection.execute(tokens.delete().where(tokens.c.digest.in_(oldest)))
    _issue(connection, holder, token, session=True)


def end_session(connection: sa.Connection, token: str) -> None:
    connection.execute(tokens.delete().where(tokens.c.digest == _digest(token), tokens.c.session))


def revoke(connection: sa.Connection, holder: Holder) -> None:
    """Ends all the holder's links, and the sessions that they began."""
    connection.execute(tokens.delete().where(_held_by(holder)))


def holder_of(connection: sa.Connection, token: str, *, session: bool) -> Holder | None:
    row = connection.execute(_HOLDER, {"digest": _digest(token), "session": session}).first()
    if row is None or (session and row.created_at <= datetime.now(UTC) - SESSION_LIFE):
        return None
    return Holder(*row[:3])


def subjects_with_links(connection: sa.Connection, role: Role) -> set[int]:
    query = sa.select(tokens.c.subject).where(tokens.c.role == role, ~tokens.c.session)
    return set(connection.scalars(query.distinct()))


def count_links(connection: sa.Connection, holder: Holder) -> int:
    query = sa.select(sa.func.count()).where(_held_by(holder), ~tokens.c.session)
    return connection.execute(query).scalar_one()


def handed_out(connection: sa.Connection, session: str) -> list[HandedOut]:
    """The links that this browser has made, oldest first."""
    query = _HOLDERS.where(tokens.c.shown_to == _digest(session))
    return [
        HandedOut(Handout(session, row.handout), Holder(*row[:3]), row.created_at)
        for row in connection.execute(query.order_by(tokens.c.created_at, tokens.c.subject)).all()
    ]


def _issue(connection: sa.Connection, holder: Holder, token: str, **columns: object) -> str:
    row = {"role": holder.role, "subject": holder.subject, "created_at": datetime.now(UTC)}
    connection.execute(tokens.insert(), row | {"digest": _digest(token)} | columns)
    return token


def _held_by(holder: Holder) -> sa.ColumnElement[bool]:
    return sa.and_(tokens.c.role == holder.role, tokens.c.subject == holder.subject)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
