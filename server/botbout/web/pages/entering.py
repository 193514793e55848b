"""An entrant's page: uploads, their checks, and practice."""

from collections.abc import Callable
from functools import partial

from fastapi import Request
from starlette.responses import Response

from botbout.contest import announcements, contests, inputs, models
from botbout.contest.access import Visit
from botbout.contest.advice import line_at_fault
from botbout.contest.entries import drafts, entries, practice
from botbout.contest.people import members, people
from botbout.contest.refusals import NotFound, Refusal
from botbout.contest.results import matches, standings
from botbout.web.pages.forms import Form, attempt, new_router, see
from botbout.web.pages.handouts import hand_out, still_shown
from botbout.web.pages.history import remembered
from botbout.web.parameters import Id, Visitor
from botbout.web.rendering import render

router = new_router()

_RECENT = 10


@router.get("/entrants/{entrant}")
def entrant_page(request: Request, visit: Visitor, entrant: Id) -> Response:
    return _page(request, visit, entrant)


@router.post("/entrants/{entrant}/uploads")
def upload(request: Request, visit: Visitor, entrant: Id, form: Form) -> Response:
    return _from_its_page(request, entrant, lambda: entries.submit(visit, entrant, *form.file()))


@router.post("/entrants/{entrant}/practice")
def practise(request: Request, visit: Visitor, entrant: Id, form: Form) -> Response:
    def queue() -> None:
        chosen = form["opponent"]  # one list has both entrants, such as 7, and versions, such as v2
        new = {"version": chosen[1:]} if chosen.startswith("v") else form.filled("opponent")
        practice.start(visit, entrant, inputs.NewPractice.model_validate(new))

    return _from_its_page(request, entrant, queue, "#practice")


@router.post("/entrants/{entrant}/details")
def change_details(request: Request, visit: Visitor, entrant: Id, form: Form) -> Response:
    def change() -> None:
        visit.need_organiser()
        wanted = inputs.EntrantChange.model_validate(form.given("name"))
        people.change(visit, entrant, wanted)

    return _from_its_page(request, entrant, change, "?saved#save")


@router.post("/entrants/{entrant}/members")
def invite_member(request: Request, visit: Visitor, entrant: Id, form: Form) -> Response:
    def invite(visit: Visit) -> object:
        new = inputs.NewPerson(name=form["person"], email=form["email"])
        return members.invite_member(visit, entrant, new)

    visit.need_owner(entrant)
    again = partial(_page, request, visit, entrant)
    return attempt(partial(hand_out, request, form, invite), again)


@router.post("/uploads/{upload}/restore")
def restore(request: Request, visit: Visitor, upload: Id, _form: Form) -> Response:
    entrant = entries.get(visit, upload).entrant
    return _from_its_page(request, entrant, partial(entries.restore, visit, upload))


@router.get("/uploads/{upload}")
def upload_page(request: Request, visit: Visitor, upload: Id) -> Response:
    found = entries.get(visit, upload)
    entrant = people.get(visit, found.entrant)
    contest = contests.get(visit, entrant.contest)
    failed = (step for step in found.steps if step.status == "failed")
    line = next((line_at_fault(step, found.filename) for step in failed), None)
    return render(request, "upload.html", contest=contest, entrant=entrant, upload=found, line=line)


def _from_its_page(
    request: Request, entrant: int, action: Callable[[], object], place: str = ""
) -> Response:
    """Does what a form on the entrant's page asks, and leads back to that place on it."""
    request.state.visit.need_owner(entrant)

    def act() -> Response:
        action()
        return see(f"/entrants/{entrant}{place}")

    return attempt(act, partial(_page, request, request.state.visit, entrant))


def _page(request: Request, visit: Visit, number: int, refusal: Refusal | None = None) -> Response:
    entrant = people.get(visit, number)
    contest = contests.get(visit, entrant.contest)
    live = standings.around(visit, contest.id, number)
    shown = live.shown
    stages: list[models.Stage] = ["final"] if shown.stage == "final" else []
    if contest.state != "finished":
        stages.append("ladder")
    own = visit.speaks_for(number)
    return render(
        request,
        "entrant.html",
        refusal=refusal,
        contest=contest,
        entrant=entrant,
        own=own,
        live=shown,
        paging=live.paging,
        history=remembered(visit, number),
        standing=next((row for row in shown.standings if row.entrant == number), None),
        team=members.of_entrant(visit, number) if own else [],
        handouts=still_shown(request, contest.id) if visit.entrant_id == number else [],
        matches={stage: _recent(visit, contest, stage, number) for stage in stages},
        uploads=entries.versions(visit, number) if own else [],
        drafts=drafts.of_entrant(visit, number) if own else [],
        may_be_text=drafts.may_be_text,
        practice=matches.latest_practice(visit, number, _RECENT) if own else [],
        challenges=matches.latest_practice(visit, number, _RECENT, as_rival=True) if own else [],
        choices=practice.choices(visit, number) if own else None,
        announcements=announcements.of_contest(visit, contest.id),
    )


def _recent(
    visit: Visit, contest: models.Contest, stage: models.Stage, entrant: int
) -> list[models.Match] | None:
    """None if they are not out. Like the record above them, they hold nothing that is held back."""
    reader = visit.as_spectator(contest.id) if stage == "final" and contest.reveal else visit
    try:
        return matches.newest(reader, contest.id, stage, entrant=entrant, limit=_RECENT)
    except NotFound:
        return None
