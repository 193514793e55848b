"""The API's routes for a contest's tournaments."""

from fastapi.responses import Response

from botbout.contest import inputs, models
from botbout.contest.options import LARGEST_ID
from botbout.contest.results import matches, reveals, standings
from botbout.contest.tournaments import tournaments
from botbout.contest.tournaments.models import NewTournament, Tournament
from botbout.web.api import new_api_router
from botbout.web.parameters import Before, Id, Only, OnlyEntrant, Public, Visitor, Whole
from botbout.web.results_csv import standings_csv

router = new_api_router()

_ONE = "/contests/{contest}/tournaments/{tournament}"


@router.get("/contests/{contest}/tournaments")
def list_tournaments(visit: Visitor, contest: Id) -> list[Tournament]:
    """Earliest first. A final is among them once it has begun."""
    return tournaments.every(visit, contest)


@router.post("/contests/{contest}/tournaments", status_code=201)
def create_tournament(visit: Visitor, contest: Id, new: NewTournament) -> Tournament:
    """Get it until its state is `finished`, or `held` if its results are to be revealed."""
    return tournaments.create(visit, contest, new)


@router.get(_ONE)
def get_tournament(visit: Visitor, contest: Id, tournament: Id) -> Tournament:
    return tournaments.get(visit, contest, tournament)


@router.delete(_ONE, status_code=204)
def stop_tournament(visit: Visitor, contest: Id, tournament: Id) -> None:
    """Takes away one that is scheduled or running."""
    tournaments.stop(visit, contest, tournament)


@router.post(f"{_ONE}/reveal")
def reveal_tournament(
    visit: Visitor, contest: Id, tournament: Id, new: inputs.NewReveal | None = None
) -> Tournament:
    """The projector turns to it."""
    reveals.reveal(visit, contest, new or inputs.NewReveal(), tournament)
    return tournaments.get(visit, contest, tournament)


@router.get(f"{_ONE}/standings")
def get_tournament_standings(
    visit: Visitor, contest: Id, tournament: Id, whole: Whole = False
) -> models.Standings:
    return standings.of_tournament(visit, contest, tournament, whole=whole).shown


@router.get(f"{_ONE}/standings.csv", response_class=Response)
def download_tournament_standings(
    visit: Visitor, contest: Id, tournament: Id, whole: Whole = False, public: Public = False
) -> Response:
    live = standings.of_tournament(visit, contest, tournament, whole=whole)
    return standings_csv(visit, f"contest-{contest}-tournament-{tournament}", live, public=public)


@router.get(f"{_ONE}/matches")
def list_tournament_matches(
    visit: Visitor,
    contest: Id,
    tournament: Id,
    only: Only,
    entrant: OnlyEntrant = None,
    before: Before = LARGEST_ID,
) -> list[models.Match]:
    """Up to 50, newest first."""
    return matches.newest(
        visit,
        contest,
        "tournament",
        tournament=tournament,
        entrant=entrant,
        only=only,
        before=before,
    )


@router.get(f"{_ONE}/matches/{{match}}")
def get_tournament_match(visit: Visitor, contest: Id, tournament: Id, match: Id) -> models.Match:
    return matches.get(visit, contest, "tournament", match, tournament)


@router.get(f"{_ONE}/matches/{{match}}/replay")
def get_tournament_replay(visit: Visitor, contest: Id, tournament: Id, match: Id) -> models.Replay:
    return matches.replay(matches.recording(visit, contest, "tournament", match, tournament))
