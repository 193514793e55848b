"""The members of a team, and the organisers: inviting, correcting and removing one."""

from botbout.contest import inputs, models
from botbout.contest.access import Visit
from botbout.contest.people import links
from botbout.contest.people.people import (
    active_versions,
    add_member,
    check_may_join,
    invitation,
    shown_person,
)
from botbout.contest.refusals import Conflict, Forbidden, NotSignedIn
from botbout.store import entrants, erasures, people, tokens


def get(visit: Visit, number: int) -> models.Person:
    with visit.database.reading() as connection:
        return shown_person(visit, visit.own_person(connection, number))


def of_entrant(visit: Visit, entrant: int) -> list[models.Person]:
    with visit.database.reading() as connection:
        visit.own_entrant(connection, entrant)
        return [shown_person(visit, each) for each in people.of_entrant(connection, entrant)]


def organisers(visit: Visit) -> list[models.Person]:
    visit.need_organiser()
    with visit.database.reading() as connection:
        return [shown_person(visit, each) for each in people.organisers(connection)]


def invite_member(visit: Visit, number: int, new: inputs.NewPerson) -> models.Invitation:
    with visit.database.writing() as connection:
        entrant = visit.own_entrant(connection, number)
        contest = visit.contest_to_write(connection, entrant.contest_id)
        if entrant.house:
            raise Conflict("A house bot has no members. The organiser uploads for it.")
        if entrant.disqualified:
            raise Forbidden(f"{entrant.name} is disqualified from this contest.")
        check_may_join(visit, connection, contest, new)
        person = add_member(connection, contest, entrant, new)
        link = links.issue(visit, connection, tokens.holder_for(person))
        return invitation(visit, person, entrant, active_versions(connection, contest.id), link)


def invite_organiser(visit: Visit, new: inputs.NewPerson) -> models.Invitation:
    visit.need_organiser()
    with visit.database.writing() as connection:
        taken = {entrants.name_key(each.name) for each in people.organisers(connection)}
        if entrants.name_key(new.name) in taken:
            raise Conflict(f"An organiser is called {new.name!r} already. Choose another name.")
        person = people.add(connection, None, new.name, new.email, new.student_id)
        link = links.issue(visit, connection, tokens.holder_for(person))
        return invitation(visit, person, None, {}, link)


def links_for_everyone(visit: Visit, contest: int, *, replace: bool) -> list[models.Invitation]:
    """One more for each member whose links were not revoked, or else one in place of those."""
    invitations = []
    with visit.organising(contest) as (connection, _):
        versions, teams = active_versions(connection, contest), people.teams(connection, contest)
        linked = tokens.subjects_with_links(connection, "entrant")
        for entrant in entrants.of_contest(connection, contest):
            for person in (each for each in teams[entrant.id] if each.id in linked):
                if replace:
                    tokens.revoke(connection, tokens.holder_for(person))
                link = links.issue(visit, connection, tokens.holder_for(person))
                invitations.append(invitation(visit, person, entrant, versions, link))
    return invitations


def change(visit: Visit, number: int, wanted: inputs.PersonChange) -> models.Person:
    visit.need_organiser()
    with visit.database.writing() as connection:
        visit.own_person(connection, number)
        people.change(connection, number, **wanted.model_dump(exclude_none=True))
    return get(visit, number)


def remove(visit: Visit, number: int) -> None:
    """The site always keeps an organiser, and an entrant a member."""
    visit.need_organiser()
    with visit.database.writing() as connection:
        person, contest = visit.own_person(connection, number), None
        if number == visit.person_id:
            raise Conflict("You can't remove yourself. Ask another organiser to.")
        if people.find(connection, visit.person_id or 0) is None:  # two are removing each other
            raise NotSignedIn()
        if person.entrant_id:
            entrant = visit.own_entrant(connection, person.entrant_id)
            if people.of_entrant(connection, entrant.id) == [person]:
                raise Conflict(
                    f"{person.name} is the only member of {entrant.name}. Remove that entrant."
                )
            if entrants.name_key(entrant.name) == entrants.name_key(person.name):
                raise Conflict(f"The team is named after {person.name}. Rename it first.")
            contest = entrant.contest_id
        erasures.begin_of_person(connection, number, contest)
    erasures.try_to_wipe(visit.database)
