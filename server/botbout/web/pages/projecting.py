"""The projector, and the organiser's forms that steer it."""

from typing import Annotated, Any

from fastapi import Query, Request
from starlette.responses import Response

from botbout.contest import announcements, contests, inputs
from botbout.contest.access import Visit
from botbout.contest.refusals import NotFound
from botbout.contest.results import matches, reveals, room
from botbout.web import slides
from botbout.web.live import EventStream, Topic
from botbout.web.pages.forms import Form, new_router, see
from botbout.web.pages.organising import from_manage_page
from botbout.web.parameters import Id, OptionalId, Visitor
from botbout.web.rendering import links_to_entrants, render, render_part
from botbout.web.viewing import as_response, viewer_data

router = new_router()


@router.get("/contests/{contest}/projector")
def projector(request: Request, visit: Visitor, contest: Id) -> Response:
    """Strangers share a stream. The organiser's has more on it, and so fetches itself."""
    return render(
        request,
        "projector.html",
        contest=contests.get(visit, contest),
        screen=_draw(visit, Topic(contest, None, _draw)),
        **(_controls(visit, contest) if visit.is_organiser else {}),
    )


@router.get("/contests/{contest}/projector/live")
def live_projector(visit: Visitor, contest: Id) -> Response:
    contests.get(visit, contest)
    return EventStream(visit, Topic(contest, None, _draw), audible=True)


@router.get("/contests/{contest}/projector/match")
def projected_match(visit: Visitor, contest: Id) -> Response:
    screen = room.screen(visit, contest)
    if (shown := screen.match) is None:
        raise NotFound("No match is on the projector.")
    tournament = screen.contest.projected_tournament
    seen = matches.recording(visit, contest, shown.stage, shown.match, tournament)
    return as_response(viewer_data(visit, seen, with_evidence=False))


@router.post("/contests/{contest}/projector")
def change_projector(request: Request, contest: Id, form: Form) -> Response:
    def change() -> Response:
        wanted: dict[str, object] = {**form.filled("join")}
        visit, tournament = request.state.visit, None
        if "tournament" in form.fields:
            wanted["tournament"] = form["tournament"] or None
            tournament = inputs.ProjectorChange.model_validate(wanted).tournament
        if form["upcoming"]:
            number = reveals.upcoming_match(visit, contest, form["upcoming"], tournament)
            wanted["match"] = {"stage": "tournament" if tournament else "final", "id": number}
        elif "match" in form.fields:
            match = {"stage": form["stage"], "id": form["match"]}
            wanted["match"] = match if form["match"] else None
        room.change(visit, contest, inputs.ProjectorChange.model_validate(wanted))
        return see(f"/contests/{contest}/manage#room")

    return from_manage_page(request, contest, change)


@router.post("/contests/{contest}/reveal")
def reveal(
    request: Request,
    contest: Id,
    _form: Form,
    shown: Annotated[int | None, Query(ge=0)] = None,
    tournament: OptionalId = None,
) -> Response:
    def step() -> Response:
        reveals.reveal(request.state.visit, contest, inputs.NewReveal(shown=shown), tournament)
        if projected := room.get(request.state.visit, contest).tournament:
            return see(f"/contests/{contest}/tournaments/{projected}#reveal")
        return see(f"/contests/{contest}/manage#room")

    return from_manage_page(request, contest, step)


@router.get("/join/{code}")
def join_from_the_projector(visit: Visitor, code: str) -> Response:
    contest, token = room.invited_to(visit, code)
    return see(f"/contests/{contest}/join#{token}")


def _controls(visit: Visit, contest: int) -> dict[str, Any]:
    shown = room.get(visit, contest)
    return {"programme": reveals.programme(visit, contest, shown.tournament), "projector": shown}


def _draw(visit: Visit, topic: Topic) -> str:
    screen = room.screen(visit, topic.contest)
    return render_part(
        "screen.html",
        screen=screen,
        announcements=announcements.of_contest(visit, topic.contest),
        slide=slides.slide_of(screen),
        bot_link=links_to_entrants(screen.live),
    )
