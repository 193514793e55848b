"""The pages of a contest's tournaments, and the organiser's forms for them."""

from functools import partial

from fastapi import Request
from markupsafe import Markup
from starlette.responses import Response

from botbout.contest import contests, games
from botbout.contest.access import Visit
from botbout.contest.options import LARGEST_ID
from botbout.contest.people import people
from botbout.contest.refusals import Refusal
from botbout.contest.results import history, matches, reveals, room, standings
from botbout.contest.tournaments import tournaments
from botbout.contest.tournaments.models import NewTournament
from botbout.web.live import EventStream, Topic
from botbout.web.pages import contest_form
from botbout.web.pages.forms import Form, attempt, new_router, see
from botbout.web.parameters import Before, Id, Only, OnlyEntrant, Visitor, Whole
from botbout.web.rendering import render, render_part, render_standings
from botbout.web.viewing import viewer_data

router = new_router()

_ONE = "/contests/{contest}/tournaments/{tournament}"


@router.get("/contests/{contest}/tournaments")
def tournament_list(request: Request, visit: Visitor, contest: Id) -> Response:
    return _list(request, visit, contest, {})


@router.post("/contests/{contest}/tournaments")
def create_tournament(request: Request, visit: Visitor, contest: Id, form: Form) -> Response:
    visit.need_organiser()

    def create() -> Response:
        given = {
            **form.filled("format", "repeats", "reveal"),
            "name": form["name"],
            "rules": contest_form.chosen_rules(form, tournaments.rules_on_offer(visit, contest)),
            "house_bots": bool(form["house_bots"]),
            "known_rules": bool(form["known_rules"]),
            "starts_at": contest_form.typed_time(form, "starts_at", "the time"),
        }
        made = tournaments.create(visit, contest, NewTournament.model_validate(given))
        return see(f"/contests/{contest}/tournaments/{made.id}")

    return attempt(create, partial(_list, request, visit, contest, form.fields))


@router.get(_ONE)
def tournament_page(
    request: Request, visit: Visitor, contest: Id, tournament: Id, whole: Whole = False
) -> Response:
    found, live = tournaments.get(visit, contest, tournament), None
    if found.state != "scheduled":
        live = standings.of_tournament(visit, contest, tournament, whole=whole)
    return render(
        request,
        "tournament.html",
        contest=contests.get(visit, contest),
        tournament=found,
        dealt=(live.contest.terms if live else games.guide(visit, contest)).dealt,
        whole=whole,
        live=live,
        table=render_standings(live) if live else _draw(visit, _topic(contest, tournament)),
        rules=tournaments.rules_on_offer(visit, contest),
        programme=reveals.programme(visit, contest, tournament) if visit.is_organiser else None,
        projector=room.get(visit, contest) if visit.is_organiser else None,
    )


@router.get(f"{_ONE}/live")
def live_tournament(visit: Visitor, contest: Id, tournament: Id) -> Response:
    tournaments.get(visit, contest, tournament)
    return EventStream(visit, _topic(contest, tournament), audible=True)


@router.post(f"{_ONE}/stop")
def stop_tournament(
    request: Request, visit: Visitor, contest: Id, tournament: Id, _form: Form
) -> Response:
    def stop() -> Response:
        tournaments.stop(visit, contest, tournament)
        return see(f"/contests/{contest}/tournaments")

    return attempt(stop, partial(_list, request, visit, contest, {}))


@router.get(f"{_ONE}/matches")
def tournament_matches(
    request: Request,
    visit: Visitor,
    contest: Id,
    tournament: Id,
    only: Only,
    entrant: OnlyEntrant = None,
    before: Before = LARGEST_ID,
) -> Response:
    page = matches.newest(
        visit,
        contest,
        "tournament",
        tournament=tournament,
        entrant=entrant,
        only=only,
        before=before,
    )
    return render(
        request,
        "tournament_matches.html",
        contest=contests.get(visit, contest),
        tournament=tournaments.get(visit, contest, tournament),
        entrant=entrant and people.get(visit, entrant),
        only=only,
        opponent=only.opponent and history.name_of(visit, contest, only.opponent),
        matches=page,
        older=page[-1].id if len(page) == matches.PAGE else None,
    )


@router.get(f"{_ONE}/matches/{{match}}")
def tournament_match(
    request: Request, visit: Visitor, contest: Id, tournament: Id, match: Id
) -> Response:
    seen = matches.recording(visit, contest, "tournament", match, tournament)
    return render(
        request,
        "match.html",
        contest=contests.get(visit, contest),
        tournament=tournaments.get(visit, contest, tournament),
        match=seen.shown,
        data=viewer_data(visit, seen),
    )


def _list(
    request: Request,
    visit: Visit,
    number: int,
    typed: dict[str, str],
    refusal: Refusal | None = None,
) -> Response:
    contest = contests.get(visit, number)
    usual = {"format": contest.format, "repeats": contest.repeats, "house_bots": "on"}
    return render(
        request,
        "tournaments.html",
        refusal=refusal,
        contest=contest,
        tournaments=tournaments.every(visit, number),
        rules=tournaments.rules_on_offer(visit, number) if visit.is_organiser else {},
        typed=typed or usual,
    )


def _topic(contest: int, tournament: int) -> Topic:
    return Topic(contest, None, _draw, tournament)


def _draw(visit: Visit, topic: Topic) -> Markup:
    assert topic.tournament
    found = tournaments.get(visit, topic.contest, topic.tournament)
    if found.state == "scheduled":
        return render_part("scheduled_tournament.html", tournament=found)
    return render_standings(standings.of_tournament(visit, topic.contest, found.id))
