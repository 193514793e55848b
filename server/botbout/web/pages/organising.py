"""The organiser's pages: a new contest, and managing one."""

from collections.abc import Callable
from functools import partial

from fastapi import Request
from starlette.responses import Response

from botbout.contest import contests, editions, games, inputs, private_rules, status
from botbout.contest.access import Visit
from botbout.contest.entries import entries
from botbout.contest.people import links, people
from botbout.contest.refusals import Refusal
from botbout.contest.results import reveals, room
from botbout.contest.tournaments import tournaments
from botbout.errors import HostError
from botbout.games.registry import BUILT_IN, DEFAULT_GAME
from botbout.pairing import DEFAULT_FORMAT
from botbout.web.pages import contest_form
from botbout.web.pages.entrant_list import entrant_list
from botbout.web.pages.forms import Form, attempt, new_router, see
from botbout.web.pages.handouts import still_shown
from botbout.web.parameters import Id, OptionalId, Visitor
from botbout.web.rendering import render
from botbout.web.statuses import HttpRefusal, status_of

router = new_router()


@router.get("/contests/new")
def new_contest_page(request: Request, visit: Visitor, game: str = "") -> Response:
    return _new_contest(request, visit, {"game": game})


@router.post("/contests")
def create_contest(request: Request, visit: Visitor, form: Form) -> Response:
    visit.need_organiser()
    rules = games.explained_rules(visit, form["game"] or DEFAULT_GAME)

    def create() -> Response:
        contest = contests.create(visit, contest_form.new_contest(form, rules))
        return see(f"/contests/{contest.id}/manage")

    def again(refusal: Refusal) -> Response:
        message = contest_form.in_the_forms_words(str(refusal), rules)
        return _new_contest(request, visit, form.fields, HttpRefusal(status_of(refusal), message))

    return attempt(create, again)


@router.get("/contests/{contest}/manage")
def manage_page(request: Request, visit: Visitor, contest: Id) -> Response:
    return _manage(request, visit, contest, {})


@router.post("/contests/{contest}/settings")
def change_settings(request: Request, visit: Visitor, contest: Id, form: Form) -> Response:
    def change() -> Response | None:
        contests.change(visit, contest, contest_form.contest_change(form))
        return see(f"/contests/{contest}/manage?saved#save") if "name" in form.fields else None

    return from_manage_page(request, contest, change, form.fields)


@router.post("/contests/{contest}/delete")
def delete_contest(visit: Visitor, contest: Id, _form: Form) -> Response:
    contests.delete(visit, contest)
    return see("/")


@router.post("/contests/{contest}/editions")
def start_edition(request: Request, visit: Visitor, contest: Id, form: Form) -> Response:
    def start() -> None:
        offer = editions.next_edition(visit, contest)
        new = inputs.NewEdition(rules=contest_form.chosen_rules(form, offer.rules if offer else {}))
        editions.begin(visit, contest, new, keeps_rules=False)

    return from_manage_page(request, contest, start, form.fields)


@router.post("/contests/{contest}/final")
def start_final(request: Request, visit: Visitor, contest: Id, form: Form) -> Response:
    def start() -> Response:
        given = {
            "house_bots": bool(form["house_bots"]),
            "wait_for_checks": not form["without_waiting"],
            "known_rules": bool(form["known_rules"]),
        }
        new = inputs.NewFinal.model_validate(given | form.filled("reveal"))
        contests.start_final(visit, contest, new)
        return see(f"/contests/{contest}/manage#room" if new.reveal else f"/contests/{contest}")

    return from_manage_page(request, contest, start)


@router.post("/contests/{contest}/final/stop")
def stop_final(
    request: Request, visit: Visitor, contest: Id, _form: Form, tournament: OptionalId = None
) -> Response:
    return from_manage_page(
        request, contest, partial(contests.stop_final, visit, contest, tournament)
    )


@router.post("/contests/{contest}/house-bots")
def add_house_bot(request: Request, visit: Visitor, contest: Id, form: Form) -> Response:
    def add() -> None:
        if form["sample"]:
            entries.add_sample(visit, contest, inputs.NewSampleBot(sample=form["sample"]))
        else:
            entries.add_house_bot(visit, contest, *form.file())

    return from_manage_page(request, contest, add)


@router.post("/entrants/{entrant}/standing")
def change_standing(visit: Visitor, entrant: Id, form: Form) -> Response:
    wanted = inputs.EntrantChange(disqualified=bool(form["disqualified"]))
    contest = people.change(visit, entrant, wanted).contest
    listed = entrant_list(visit, contest, form.fields)
    return see(f"/contests/{contest}/manage{listed.query(listed.page)}#entrant-{entrant}")


@router.post("/entrants/{entrant}/remove")
def remove_entrant(request: Request, visit: Visitor, entrant: Id, _form: Form) -> Response:
    visit.need_organiser()
    contest = people.get(visit, entrant).contest
    return from_manage_page(request, contest, lambda: people.remove(visit, entrant))


def from_manage_page(
    request: Request,
    contest: int,
    action: Callable[[], Response | None],
    typed: dict[str, str] | None = None,
) -> Response:
    """Leads back to that page, unless the action has an answer of its own."""
    visit: Visit = request.state.visit
    visit.need_organiser()
    return attempt(
        lambda: action() or see(f"/contests/{contest}/manage"),
        partial(_manage, request, visit, contest, typed or {}),
    )


def _new_contest(
    request: Request, visit: Visit, typed: dict[str, str], refusal: Refusal | None = None
) -> Response:
    visit.need_organiser()
    offered = games.offered(visit)
    game = next((game for game in offered if game.name == typed.get("game")), None)
    game = game or next((each for each in offered if each.name not in BUILT_IN), offered[0])
    usual = {
        "format": DEFAULT_FORMAT,
        "repeats": game.repeats,
        "team_size": inputs.USUAL_TEAM_SIZE,
        **inputs.Limits().model_dump(),
    }
    return render(
        request,
        "new_contest.html",
        refusal=refusal,
        games=offered,
        game=game,
        rules=games.explained_rules(visit, game.name),
        limit_titles=contest_form.LIMIT_TITLES,
        typed=usual | typed,
    )


def _manage(
    request: Request,
    visit: Visit,
    number: int,
    typed: dict[str, str],
    refusal: Refusal | None = None,
) -> Response:
    listed = entrant_list(visit, number, request.query_params)
    contest = contests.get(visit, number)
    stored = inputs.settings_of(contest)
    stored["deadline"] = f"{contest.deadline:%Y-%m-%dT%H:%M}" if contest.deadline else ""
    if (offer := editions.next_edition(visit, number)) and "edition" not in typed:
        stored |= contest_form.as_typed(offer.chosen)
    try:
        programme, damage = reveals.programme(visit, number), ""
    except HostError as error:  # this page has the buttons that mend it
        programme, damage = None, str(error)
    return render(
        request,
        "manage.html",
        refusal=refusal,
        contest=contest,
        typed=stored | typed,
        was=contest_form.as_shown(contest),
        unfinished=[
            each
            for each in tournaments.every(visit, number)
            if each.state != "finished" and not each.final
        ],
        active_bots=status.active_bots(visit, number),
        status=status.status(visit, number),
        entrants=people.of_contest(visit, number),
        latest=entries.latest(visit, number),
        listed=listed,
        joinable=links.has_join_link(visit, number),
        made_no_links="no-links" in request.query_params,
        handouts=still_shown(request, number),
        samples=games.sample_names(visit, number),
        programme=programme,
        damage=damage,
        offer=offer,
        failing=entries.failing_since_edition(visit, number),
        known_rules=private_rules.known(visit, number),
        projector=room.get(visit, number),
    )
