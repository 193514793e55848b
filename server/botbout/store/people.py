"""The queries on those who sign in: organisers, and the members of entrants."""

from collections import defaultdict
from typing import NamedTuple

import sqlalchemy as sa

from botbout.store.site_tables import entrants, people


class Person(NamedTuple):
    """An organiser, or a member of an entrant."""

    id: int
    entrant_id: int | None  # None for an organiser
    name: str
    email: str
    student_id: str


_PEOPLE = sa.select(*(people.c[name] for name in Person._fields)).order_by(people.c.id)
_OF_CONTEST = _PEOPLE.join(entrants).where(entrants.c.contest_id == sa.bindparam("contest"))


def add(
    connection: sa.Connection,
    entrant: int | None,
    name: str,
    email: str = "",
    student_id: str = "",
    *,
    is_host: bool = False,
) -> Person:
    insert = people.insert().values(
        entrant_id=entrant, name=name, email=email, student_id=student_id, is_host=is_host
    )
    number = connection.execute(insert.returning(people.c.id)).scalar_one()
    return Person(number, entrant, name, email, student_id)


def find(connection: sa.Connection, person: int) -> Person | None:
    row = connection.execute(_PEOPLE.where(people.c.id == person)).first()
    return Person(*row) if row else None


def host(connection: sa.Connection) -> Person | None:
    """The organiser whose link the command line prints."""
    row = connection.execute(_PEOPLE.where(people.c.is_host)).first()
    return Person(*row) if row else None


def organisers(connection: sa.Connection) -> list[Person]:
    return [Person(*row) for row in connection.execute(_PEOPLE.filter_by(entrant_id=None))]


def of_entrant(connection: sa.Connection, entrant: int) -> list[Person]:
    """In the order in which they joined."""
    return [Person(*row) for row in connection.execute(_PEOPLE.filter_by(entrant_id=entrant))]


def of_contest(connection: sa.Connection, contest: int) -> list[Person]:
    return [Person(*row) for row in connection.execute(_OF_CONTEST, {"contest": contest}).all()]


def teams(connection: sa.Connection, contest: int) -> defaultdict[int, list[Person]]:
    """By entrant. A house bot has nobody."""
    found = defaultdict(list)
    for person in of_contest(connection, contest):
        found[person.entrant_id or 0].append(person)
    return found


def change(connection: sa.Connection, person: int, **columns: object) -> None:
    if columns:
        connection.execute(people.update().filter_by(id=person).values(**columns))


def author_of(table: sa.Table) -> sa.Label[str]:
    """The name of whoever made a row of uploads or revisions, or null if that is not known."""
    return sa.select(people.c.name).where(people.c.id == table.c.author_id).label("author")
