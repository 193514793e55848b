"""The pages of the organisers and of one person, and the forms on them."""

from collections.abc import Callable
from functools import partial

from fastapi import Request
from starlette.responses import Response

from botbout.contest import contests, inputs
from botbout.contest.access import Visit
from botbout.contest.people import links, members, people
from botbout.contest.refusals import Refusal
from botbout.web.pages.accounts import hand_out_own_link
from botbout.web.pages.forms import Form, attempt, new_router, see
from botbout.web.pages.handouts import hand_out, still_shown
from botbout.web.parameters import Id, Visitor
from botbout.web.rendering import render

router = new_router()


@router.get("/organisers")
def organisers_page(request: Request) -> Response:
    return _organisers(request, {})


@router.post("/organisers")
def invite_organiser(request: Request, form: Form) -> Response:
    def invite(visit: Visit) -> object:
        return members.invite_organiser(visit, inputs.NewPerson(name=form["person"]))

    request.state.visit.need_organiser()
    again = partial(_organisers, request, form.fields)
    return attempt(partial(hand_out, request, form, invite), again)


@router.get("/people/{person}")
def person_page(request: Request, person: Id) -> Response:
    return _person(request, person, {})


@router.post("/people/{person}/details")
def change_person(request: Request, visit: Visitor, person: Id, form: Form) -> Response:
    def change() -> Response:
        wanted = inputs.PersonChange.model_validate(form.given(*inputs.PersonChange.model_fields))
        members.change(visit, person, wanted)
        return see(f"/people/{person}?saved#save")

    visit.need_organiser()
    return _from_their_page(request, person, change, form.fields)


@router.post("/people/{person}/remove")
def remove_person(request: Request, visit: Visitor, person: Id, _form: Form) -> Response:
    def remove() -> Response:
        entrant = members.get(visit, person).entrant
        members.remove(visit, person)
        return see(f"/entrants/{entrant}#team" if entrant else "/organisers")

    return _from_their_page(request, person, remove)


@router.post("/people/{person}/links")
def add_link(request: Request, person: Id, form: Form) -> Response:
    add = partial(hand_out, request, form, partial(links.add, person=person))
    return _from_their_page(request, person, add)


@router.post("/people/{person}/link")
def replace_links(request: Request, visit: Visitor, person: Id, form: Form) -> Response:
    replace = partial(links.replace, person=person)
    if person == visit.person_id:
        return hand_out_own_link(request, visit, form, replace)
    return hand_out(request, form, replace)


@router.post("/people/{person}/link/revoke")
def revoke_links(visit: Visitor, person: Id, _form: Form) -> Response:
    links.revoke(visit, person)
    return see(f"/people/{person}")


def _from_their_page(
    request: Request,
    person: int,
    action: Callable[[], Response],
    typed: dict[str, str] | None = None,
) -> Response:
    return attempt(action, partial(_person, request, person, typed or {}))


def _organisers(
    request: Request, typed: dict[str, str], refusal: Refusal | None = None
) -> Response:
    return render(
        request,
        "organisers.html",
        refusal=refusal,
        organisers=members.organisers(request.state.visit),
        handouts=still_shown(request, None),
        typed=typed,
    )


def _person(
    request: Request, number: int, typed: dict[str, str], refusal: Refusal | None = None
) -> Response:
    visit: Visit = request.state.visit
    person = members.get(visit, number)
    values: dict[str, object] = {"person": person, "typed": person.model_dump() | typed}
    if person.entrant:
        entrant = people.get(visit, person.entrant)
        values |= {
            "entrant": entrant,
            "contest": contests.get(visit, entrant.contest),
            "is_alone": len(members.of_entrant(visit, entrant.id)) == 1,
            "is_revoked": visit.is_organiser and number not in links.members_with_links(visit),
        }
    return render(request, "person.html", refusal=refusal, **values)
