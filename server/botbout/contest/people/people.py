"""A contest's entrants: who they are, and how one joins, changes and is removed."""

import sqlalchemy as sa

from botbout.contest import inputs, models
from botbout.contest.access import Visit
from botbout.contest.options import MOST_ENTRANTS
from botbout.contest.people import links
from botbout.contest.refusals import Conflict, NotFound
from botbout.errors import InputError
from botbout.store import contest_tournaments, entrants, erasures, people, tokens, uploads
from botbout.store.contests import Contest
from botbout.store.entrants import Entrant
from botbout.store.people import Person

_GETTING_BACK_IN = "open your sign-in link. If you have lost it, ask the organiser for another."


def me(visit: Visit) -> models.Me:
    if visit.holder is None:
        return models.Me(role="stranger")
    if not visit.is_person:
        return models.Me(role="joiner", contest=visit.holder.subject)
    if visit.entrant_id is None:
        return models.Me(role="organiser", person=visit.person_id)
    with visit.database.reading() as connection:
        contest = visit.own_entrant(connection, visit.entrant_id).contest_id
    return models.Me(
        role="entrant", person=visit.person_id, entrant=visit.entrant_id, contest=contest
    )


def of_contest(visit: Visit, contest: int) -> list[models.Entrant]:
    with visit.database.reading() as connection:
        visit.contest(connection, contest)
        versions, field = (
            active_versions(connection, contest),
            entrants.of_contest(connection, contest),
        )
        if visit.is_organiser:
            teams = dict(people.teams(connection, contest))
        else:
            teams = {own: people.of_entrant(connection, own)} if (own := visit.entrant_id) else {}
    return [_shown(visit, each, versions, teams.get(each.id, [])) for each in field]


def opponents(visit: Visit, contest: int) -> list[models.Entrant]:
    """The house bots that can play a try."""
    return [each for each in of_contest(visit, contest) if each.house and each.active_version]


def get(visit: Visit, number: int) -> models.Entrant:
    with visit.database.reading() as connection:
        entrant = entrants.find(connection, number)
        if entrant is None:
            raise NotFound(f"There is no entrant {number}.")
        visit.contest(connection, entrant.contest_id)
        active = uploads.active_of(connection, entrant.contest_id, number)
        versions = {number: active.version} if active else {}
        return _shown(visit, entrant, versions, people.of_entrant(connection, number))


def invite(visit: Visit, number: int, new: inputs.NewEntrant) -> models.Invitation:
    """The organiser invites someone, or someone joins by the join link or an open sign-up."""
    with visit.database.writing() as connection:
        visit.need_welcome(connection, number)
        contest = visit.contest_to_write(connection, number)
        if contest.hidden and not visit.is_organiser:
            raise Conflict("The organiser has hidden this contest, so nobody can join.")
        if not (new.email or visit.is_invited_to(number)):
            raise InputError("Give your email to sign up. Only the organisers see it.")
        check_may_join(visit, connection, contest, new)
        name = new.team or new.name
        if not visit.is_organiser and entrants.named(connection, number, name):
            raise Conflict(
                f"The name {name!r} is taken in this contest. If that is you, {_GETTING_BACK_IN} "
                "If it is your team, ask a member to invite you. Otherwise, choose another."
            )
        if not (visit.is_organiser or new.email) and _has_member(connection, number, new.name):
            raise Conflict(
                f"Someone called {new.name!r} has joined this contest. If that is you, "
                f"{_GETTING_BACK_IN} Otherwise, give your email or a fuller name."
            )
        entrant = add_entrant(connection, contest, name, house=False)
        person = add_member(connection, contest, entrant, new)
        link = links.issue(visit, connection, tokens.holder_for(person))
        return invitation(visit, person, entrant, {}, link)


def change(visit: Visit, number: int, wanted: inputs.EntrantChange) -> models.Entrant:
    visit.need_organiser()
    with visit.database.writing() as connection:
        entrant = visit.own_entrant(connection, number)
        visit.contest_to_write(connection, entrant.contest_id)
        if wanted.name:
            _check_free(connection, entrant.contest_id, wanted.name, apart_from=number)
        columns = wanted.model_dump(exclude_none=True)
        details = {key: columns.pop(key) for key in ("email", "student_id") if key in columns}
        entrants.change(connection, number, **columns)
        if team := people.of_entrant(connection, number):
            people.change(connection, team[0].id, **details)
        elif any(details.values()):
            raise InputError("A house bot has no email or ID.")
    return get(visit, number)


def remove(visit: Visit, number: int) -> None:
    visit.need_organiser()
    with visit.database.writing() as connection:
        entrant = visit.own_entrant(connection, number)
        contest = visit.contest_to_write(connection, entrant.contest_id)
        for each in contest_tournaments.unplayed(connection):
            if number in each.field:
                raise Conflict(
                    f"{entrant.name} is playing in {each.title}. Stop it, or let it finish, and "
                    "then remove them."
                )
        erasures.begin(connection, contest.id, number)
    erasures.try_to_wipe(visit.database)


def check_may_join(
    visit: Visit, connection: sa.Connection, contest: Contest, new: inputs.NewPerson
) -> None:
    """Only an organiser can give two people one email, as siblings may have."""
    check_open(contest)
    if visit.is_organiser or not new.email:
        return
    if "@" not in new.email[1:-1] or " " in new.email:
        raise InputError(f"{new.email!r} is not an email. Write it as in ada@example.org.")
    emails = {each.email.casefold() for each in people.of_contest(connection, contest.id)}
    if new.email.casefold() in emails:
        raise Conflict(
            f"Someone has joined this contest with that email. If that is you, {_GETTING_BACK_IN} "
            "To change teams, ask the organiser."
        )


def check_open(contest: Contest) -> None:
    if contest.state != "open":
        raise Conflict("Entries are frozen, so nobody can join.")


def add_entrant(connection: sa.Connection, contest: Contest, name: str, *, house: bool) -> Entrant:
    """Call it with the contest held for writing."""
    _check_free(connection, contest.id, name)
    if entrants.count(connection, contest.id) >= MOST_ENTRANTS:
        raise Conflict(f"A contest holds at most {MOST_ENTRANTS:,} entrants.")
    return entrants.add(connection, contest.id, name, house=house)


def add_member(
    connection: sa.Connection, contest: Contest, entrant: Entrant, new: inputs.NewPerson
) -> Person:
    """Call it with the contest held for writing."""
    if len(people.of_entrant(connection, entrant.id)) >= contest.team_size:
        raise Conflict(f"{entrant.name} is full: this contest's team size is {contest.team_size}.")
    return people.add(connection, entrant.id, new.name, new.email, new.student_id)


def _has_member(connection: sa.Connection, contest: int, name: str) -> bool:
    names = (each.name for each in people.of_contest(connection, contest))
    return entrants.name_key(name) in map(entrants.name_key, names)


def _check_free(connection: sa.Connection, contest: int, name: str, apart_from: int = 0) -> None:
    if (known := entrants.named(connection, contest, name)) and known.id != apart_from:
        raise Conflict(f"The name {name!r} is taken in this contest. Choose another.")


def active_versions(connection: sa.Connection, contest: int) -> dict[int, int]:
    return {player.entrant: player.version for player in uploads.active(connection, contest)}


def invitation(
    visit: Visit,
    person: Person,
    entrant: Entrant | None,
    versions: dict[int, int],
    link: models.Link | None,
) -> models.Invitation:
    return models.Invitation(
        person=shown_person(visit, person),
        entrant=entrant and _shown(visit, entrant, versions, [person]),
        link=link,
    )


def shown_person(visit: Visit, person: Person) -> models.Person:
    return models.Person(
        id=person.id,
        entrant=person.entrant_id,
        name=person.name,
        email=person.email if visit.knows(person.id) else None,
        student_id=person.student_id if visit.knows(person.id) else None,
    )


def _shown(
    visit: Visit, entrant: Entrant, versions: dict[int, int], team: list[Person]
) -> models.Entrant:
    known = next((each for each in team if visit.knows(each.id)), None)
    unknown = "" if visit.speaks_for(entrant.id) else None
    return models.Entrant(
        id=entrant.id,
        contest=entrant.contest_id,
        name=entrant.name,
        house=entrant.house,
        disqualified=entrant.disqualified,
        active_version=versions.get(entrant.id),
        email=known.email if known else unknown,
        student_id=known.student_id if known else unknown,
    )
