"""The organiser's forms that bring people in, and give or take their links."""

from collections.abc import Mapping
from urllib.parse import urlencode

from fastapi import Request
from starlette.responses import Response

from botbout.contest import contests, inputs
from botbout.contest.access import Visit
from botbout.contest.people import enrolment, links, members, people
from botbout.contest.people.roster import people_in
from botbout.contest.people.roster_layout import filled_columns
from botbout.contest.people.roster_sheet import Choices, Sheet, read_sheet
from botbout.contest.refusals import Refusal
from botbout.errors import InputError
from botbout.support.sheet_encodings import ENCODINGS
from botbout.web.pages.forms import Form, new_router, see
from botbout.web.pages.handouts import hand_out
from botbout.web.pages.organising import from_manage_page
from botbout.web.parameters import Id, Visitor
from botbout.web.rendering import render

router = new_router()


@router.post("/contests/{contest}/link")
def add_join_link(request: Request, contest: Id, form: Form) -> Response:
    make = links.replace_join_link if form["replace"] else links.add_join_link
    return hand_out(request, form, lambda visit: make(visit, contest))


@router.post("/contests/{contest}/link/revoke")
def revoke_join_link(request: Request, visit: Visitor, contest: Id, _form: Form) -> Response:
    return from_manage_page(request, contest, lambda: links.revoke_join_link(visit, contest))


@router.post("/contests/{contest}/links")
def add_links_for_everyone(request: Request, contest: Id, form: Form) -> Response:
    def make(visit: Visit) -> object:
        return members.links_for_everyone(visit, contest, replace=bool(form["replace"]))

    return hand_out(request, form, make, f"/contests/{contest}/manage?no-links#entrants")


@router.post("/contests/{contest}/entrants")
def invite(request: Request, contest: Id, form: Form) -> Response:
    def invite_one(visit: Visit) -> object:
        new = inputs.NewEntrant(name=form["person"], email=form["email"])
        return people.invite(visit, contest, new)

    return from_manage_page(
        request, contest, lambda: hand_out(request, form, invite_one), form.fields
    )


@router.post("/contests/{contest}/roster/preview")
def take_roster(request: Request, visit: Visitor, contest: Id, form: Form) -> Response:
    def take() -> Response:
        _, data = form.file()
        read_sheet(data, Choices())  # a file that is no CSV is refused on this page
        return see(f"/rosters/{enrolment.keep(visit, contest, data)}")

    return from_manage_page(request, contest, take)


@router.get("/rosters/{key}")
def roster_page(request: Request, visit: Visitor, key: str) -> Response:
    contest, data = enrolment.kept(visit, key)
    sheet, places, problem = read_sheet(data, _choices(request.query_params)), [], ""
    try:
        places = enrolment.preview(visit, contest, people_in(sheet))
    except (InputError, Refusal) as error:  # other columns may mend it
        problem = str(error)
    return render(
        request,
        "roster.html",
        contest=contests.get(visit, contest),
        key=key,
        sheet=sheet,
        columns=sorted({*filled_columns(sheet.rows), *sheet.layout[1:]} - {0}),
        encodings=ENCODINGS,
        shown=_as_query(sheet),
        places=places,
        problem=problem,
        is_changed="changed" in request.query_params,
    )


@router.post("/contests/{contest}/roster")
def invite_roster(request: Request, visit: Visitor, contest: Id, form: Form) -> Response:
    def invite_all() -> Response:
        sheet = read_sheet(enrolment.kept(visit, form["roster"]).data, _choices(form.fields))
        # Nobody is invited by a reading that the page has not shown.
        if form["preview"] or form["shown"] != _as_query(sheet):
            unasked = "" if form["preview"] else "&changed"
            return see(f"/rosters/{form['roster']}?{_as_query(sheet)}{unasked}")
        roster = people_in(sheet)
        overruled = {person.line for person in roster if form[f"overrule.{person.line}"]}

        def enrol(visit: Visit) -> bool:
            return any(each.link for each in enrolment.invite(visit, contest, roster, overruled))

        return hand_out(request, form, enrol, f"/contests/{contest}/manage?no-links#entrants")

    return from_manage_page(request, contest, invite_all)


def _choices(fields: Mapping[str, str]) -> Choices:
    return Choices.model_validate({name: fields.get(name) or None for name in Choices.model_fields})


def _as_query(sheet: Sheet) -> str:
    return urlencode(sheet.layout._asdict() | {"encoding": sheet.encoding or ""})
