"""Signing in and out, and joining. A link's token arrives in a form, so a GET changes nothing."""

from collections.abc import Callable

from fastapi import Request
from starlette.responses import Response

from botbout.contest import contests, inputs, models
from botbout.contest.access import Visit
from botbout.contest.people import links, members, people
from botbout.contest.refusals import Refusal
from botbout.store.tokens import SESSION_LIFE
from botbout.web.gate import COOKIE
from botbout.web.pages.forms import (
    FormOfAnySession,
    OpenForm,
    Typed,
    attempt,
    new_router,
    see,
)
from botbout.web.pages.handouts import lead_to, new_handout, still_shown
from botbout.web.parameters import Id, Visitor
from botbout.web.rendering import render

router = new_router()


@router.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    return _link_page(request, "sign_in.html")


@router.post("/sign-in")
def sign_in(request: Request, visit: Visitor, form: OpenForm) -> Response:
    visit = _bearing(visit, form["token"])
    try:
        _begin_session(request, visit)
    except Refusal as refusal:
        return _link_page(request, "sign_in.html", refusal)
    return _with_cookie(request, see(f"/entrants/{visit.entrant_id}" if visit.entrant_id else "/"))


@router.post("/sign-out")
def sign_out(request: Request, visit: Visitor, _form: FormOfAnySession) -> Response:
    links.sign_out(visit, request.state.session)
    response = see("/")
    response.delete_cookie(COOKIE, httponly=True)
    return response


@router.get("/contests/{contest}/join")
def join_page(request: Request, visit: Visitor, contest: Id) -> Response:
    return _join_page(request, visit, contest, {})


@router.post("/contests/{contest}/join")
def join(request: Request, visit: Visitor, contest: Id, form: OpenForm) -> Response:
    joiner = _bearing(visit, form["token"])

    def enter(visit: Visit) -> models.Link | None:
        given = {"name": form["name"], **form.filled("email", "team")}
        return people.invite(visit, contest, inputs.NewEntrant.model_validate(given)).link

    def again(refusal: Refusal) -> Response:
        return _join_page(request, visit, contest, form.fields, refusal)

    try:
        with visit.database.reading() as connection:
            joiner.need_welcome(connection, contest)
    except Refusal as refusal:
        return _join_page(request, visit, contest, form.given("name", "email", "team"), refusal)
    return attempt(lambda: hand_out_own_link(request, joiner, form, enter), again)


def hand_out_own_link(
    request: Request, visit: Visit, form: Typed, make: Callable[[Visit], models.Link | None]
) -> Response:
    """Signs the browser in afresh with the link that `make` issues, and shows it."""
    handout = new_handout(request.state.next_session)
    link = make(visit._replace(handout=handout))
    assert link
    _begin_session(request, _bearing(visit, link.token))
    return _with_cookie(request, lead_to(request, form, handout))


def _join_page(
    request: Request,
    visit: Visit,
    contest: int,
    typed: dict[str, str],
    refusal: Refusal | None = None,
) -> Response:
    found, handouts = contests.get(visit, contest), still_shown(request, contest)
    return _link_page(request, "join.html", refusal, contest=found, typed=typed, handouts=handouts)


def _link_page(
    request: Request, template: str, refusal: Refusal | None = None, **values: object
) -> Response:
    """A page that takes a link says whom that would sign out."""
    visit: Visit = request.state.visit
    entrant = people.get(visit, visit.entrant_id) if visit.entrant_id else None
    its_contest = entrant and contests.get(visit, entrant.contest)
    person = members.get(visit, visit.person_id) if visit.person_id else None
    return render(
        request, template, refusal=refusal, signed_in=person, signed_in_to=its_contest, **values
    )


def _bearing(visit: Visit, link_or_token: str) -> Visit:
    token = link_or_token.rpartition("#")[2].strip()
    return visit._replace(holder=visit.site.identify(token, session=False))


def _begin_session(request: Request, visit: Visit) -> None:
    links.sign_in(visit, request.state.next_session)
    request.state.session, request.state.visit = request.state.next_session, visit
    request.state.was_signed_out = False


def _with_cookie(request: Request, response: Response) -> Response:
    response.set_cookie(
        COOKIE,
        request.state.session,
        max_age=2 * int(SESSION_LIFE.total_seconds()),  # so that a page can say when it has run out
        httponly=True,
        samesite="lax",
        secure=request.state.visit.base_url.startswith("https:"),
    )
    return response
