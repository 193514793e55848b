"""The API's routes for people and their links."""

from botbout.contest import inputs, models
from botbout.contest.people import links, members
from botbout.web.api import new_api_router
from botbout.web.parameters import Id, Visitor

router = new_api_router()


@router.get("/organisers")
def list_organisers(visit: Visitor) -> list[models.Person]:
    return members.organisers(visit)


@router.post("/organisers", status_code=201)
def add_organiser(visit: Visitor, new: inputs.NewPerson) -> models.Invitation:
    return members.invite_organiser(visit, new)


@router.get("/entrants/{entrant}/members")
def list_members(visit: Visitor, entrant: Id) -> list[models.Person]:
    return members.of_entrant(visit, entrant)


@router.post("/entrants/{entrant}/members", status_code=201)
def add_member(visit: Visitor, entrant: Id, new: inputs.NewPerson) -> models.Invitation:
    """Up to the contest's `team_size`, while entries are open."""
    return members.invite_member(visit, entrant, new)


@router.patch("/people/{person}")
def change_person(visit: Visitor, person: Id, change: inputs.PersonChange) -> models.Person:
    return members.change(visit, person, change)


@router.delete("/people/{person}", status_code=204)
def remove_person(visit: Visitor, person: Id) -> None:
    """Another organiser, or one of several members. What they handed in stays with the team."""
    members.remove(visit, person)


@router.post("/people/{person}/links", status_code=201)
def add_link(visit: Visitor, person: Id) -> models.Link:
    """Their other links go on working."""
    return links.add(visit, person)


@router.post("/people/{person}/link", status_code=201)
def replace_links(visit: Visitor, person: Id) -> models.Link:
    """Their other links stop working, and their browsers are signed out."""
    return links.replace(visit, person)


@router.delete("/people/{person}/link", status_code=204)
def revoke_links(visit: Visitor, person: Id) -> None:
    links.revoke(visit, person)


@router.post("/contests/{contest}/links", status_code=201)
def add_links_for_everyone(
    visit: Visitor, contest: Id, replace: bool = False
) -> list[models.Invitation]:
    """For each member whose links were not revoked. With `replace`, their others stop working."""
    return members.links_for_everyone(visit, contest, replace=replace)
