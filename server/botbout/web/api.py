"""The JSON API. Its routes only name a call of the service, which checks the permissions."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import Response, StreamingResponse
from fastapi.security import HTTPBearer

from botbout.contest import contests, editions, games, inputs, models, status
from botbout.contest.access import Visit
from botbout.contest.entries import entries, practice
from botbout.contest.options import LARGEST_ID, MIB
from botbout.contest.people import enrolment, links, people
from botbout.contest.results import matches, reveals, room, standings
from botbout.web.downloads import attachment, download
from botbout.web.entries_zip import write_entries
from botbout.web.live import EventStream, Topic
from botbout.web.parameters import (
    Before,
    Id,
    OfEdition,
    OneFile,
    Only,
    OnlyEntrant,
    Public,
    Visitor,
    Whole,
)
from botbout.web.results_csv import standings_csv


def new_api_router() -> APIRouter:
    return APIRouter(
        prefix="/api",
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # for OpenAPI; the gate reads it
        responses={"4XX": {"model": models.Problem, "description": "Why it was refused."}},
        generate_unique_id_function=lambda route: route.name,
    )


router = new_api_router()


@router.get("/me")
def get_me(visit: Visitor) -> models.Me:
    return people.me(visit)


@router.get("/status")
def get_status(visit: Visitor) -> models.Status:
    return status.status(visit)


@router.get("/games")
def list_games(visit: Visitor) -> list[models.Game]:
    return games.offered(visit)


@router.get("/contests")
def list_contests(visit: Visitor) -> list[models.Contest]:
    return contests.every(visit)


@router.post("/contests", status_code=201)
def create_contest(visit: Visitor, new: inputs.NewContest) -> models.Contest:
    return contests.create(visit, new)


@router.get("/contests/{contest}")
def get_contest(visit: Visitor, contest: Id) -> models.Contest:
    return contests.get(visit, contest)


@router.patch("/contests/{contest}")
def change_contest(visit: Visitor, contest: Id, change: inputs.ContestChange) -> models.Contest:
    return contests.change(visit, contest, change)


@router.delete("/contests/{contest}", status_code=204)
def delete_contest(visit: Visitor, contest: Id) -> None:
    contests.delete(visit, contest)


@router.post("/contests/{contest}/editions", status_code=201)
def start_edition(
    visit: Visitor, contest: Id, new: inputs.NewEdition | None = None
) -> models.Contest:
    """It checks the game, checks the active bots again, and starts a fresh ladder."""
    return editions.begin(visit, contest, new or inputs.NewEdition())


@router.post("/contests/{contest}/final", status_code=202)
def start_final(visit: Visitor, contest: Id, new: inputs.NewFinal | None = None) -> models.Contest:
    return contests.start_final(visit, contest, new or inputs.NewFinal())


@router.delete("/contests/{contest}/final", status_code=204)
def stop_final(visit: Visitor, contest: Id) -> None:
    """The final that it replaced counts again. If there is none, entries stay frozen."""
    contests.stop_final(visit, contest)


@router.post("/contests/{contest}/reveal")
def reveal_final(
    visit: Visitor, contest: Id, new: inputs.NewReveal | None = None
) -> models.Contest:
    reveals.reveal(visit, contest, new or inputs.NewReveal())
    return contests.get(visit, contest)


@router.get("/contests/{contest}/projector")
def get_projector(visit: Visitor, contest: Id) -> models.Projector:
    return room.get(visit, contest)


@router.patch("/contests/{contest}/projector")
def change_projector(
    visit: Visitor, contest: Id, change: inputs.ProjectorChange
) -> models.Projector:
    return room.change(visit, contest, change)


@router.get("/contests/{contest}/starter", response_class=Response)
def download_starter(visit: Visitor, contest: Id, language: str = "python") -> Response:
    filename, text = games.starter_file(visit, contest, language)
    return download(filename, text.encode())


@router.get("/contests/{contest}/kit", response_class=Response)
def download_kit(visit: Visitor, contest: Id) -> Response:
    return download(*games.kit(visit, contest), "application/zip")


@router.post("/contests/{contest}/link", status_code=201)
def replace_join_link(visit: Visitor, contest: Id) -> models.Link:
    return links.replace_join_link(visit, contest)


@router.delete("/contests/{contest}/link", status_code=204)
def revoke_join_link(visit: Visitor, contest: Id) -> None:
    links.revoke_join_link(visit, contest)


@router.get("/contests/{contest}/entrants")
def list_entrants(visit: Visitor, contest: Id) -> list[models.Entrant]:
    return people.of_contest(visit, contest)


@router.post("/contests/{contest}/entrants", status_code=201)
def add_entrant(visit: Visitor, contest: Id, new: inputs.NewEntrant) -> models.Invitation:
    """With the organiser's token, or the token of the contest's join link."""
    return people.invite(visit, contest, new)


@router.post("/contests/{contest}/roster", status_code=201)
def add_roster(
    visit: Visitor, contest: Id, file: OneFile, given: Annotated[enrolment.RosterArguments, Query()]
) -> list[models.Invitation]:
    """A roster that is not clear is refused, and the refusal names the arguments that settle it."""
    return enrolment.invite_without_preview(visit, contest, file.data, given)


@router.post("/contests/{contest}/house-bots", status_code=202)
def upload_house_bot(visit: Visitor, contest: Id, file: OneFile) -> models.Upload:
    """It is named after the file. A name that is taken is refused."""
    return entries.add_house_bot(visit, contest, *file)


@router.post("/contests/{contest}/sample-bots", status_code=202)
def add_sample_bot(visit: Visitor, contest: Id, new: inputs.NewSampleBot) -> models.Upload:
    """Makes one of the game's samples a house bot."""
    return entries.add_sample(visit, contest, new)


@router.get("/contests/{contest}/entries.zip", response_class=Response)
def download_entries(visit: Visitor, contest: Id) -> Response:
    with ExitStack() as unless_sent:
        file = unless_sent.enter_context(tempfile.TemporaryFile())
        write_entries(visit, contest, file)
        sending = unless_sent.pop_all()

    def pieces() -> Iterator[bytes]:
        with sending:
            file.seek(0)
            while piece := file.read(MIB):
                yield piece

    headers = attachment(f"contest-{contest}-entries.zip")
    return StreamingResponse(pieces(), media_type="application/zip", headers=headers)


@router.get("/contests/{contest}/standings")
def get_standings(
    visit: Visitor,
    contest: Id,
    stage: models.RankedStage | None = None,
    whole: Whole = False,
    edition: OfEdition = None,
) -> models.Standings:
    """By default the final's once it has begun, and the ladder's until then."""
    return standings.current(visit, contest, stage, edition, whole=whole).shown


@router.get("/contests/{contest}/standings.csv", response_class=Response)
def download_standings(
    visit: Visitor,
    contest: Id,
    stage: models.RankedStage | None = None,
    whole: Whole = False,
    edition: OfEdition = None,
    public: Public = False,
) -> Response:
    live = standings.current(visit, contest, stage, edition, whole=whole)
    name = f"contest-{contest}-{live.shown.stage}"
    if edition and live.shown.stage == "ladder":
        name += f"-edition-{edition}"
    return standings_csv(visit, name, live, public=public)


@router.get("/contests/{contest}/standings/events", response_class=EventStream)
def watch_standings(
    visit: Visitor, contest: Id, stage: models.RankedStage | None = None
) -> Response:
    """A `standings` event with the JSON of the standings, at once and whenever they change."""
    standings.current(visit, contest, stage)
    return EventStream(visit, Topic(contest, stage, _as_json))


@router.get("/contests/{contest}/{stage}/matches")
def list_matches(
    visit: Visitor,
    contest: Id,
    stage: models.Stage,
    only: Only,
    entrant: OnlyEntrant = None,
    before: Before = LARGEST_ID,
    edition: OfEdition = None,
) -> list[models.Match]:
    """Up to 50, newest first."""
    return matches.newest(
        visit, contest, stage, entrant=entrant, only=only, before=before, edition=edition
    )


@router.get("/contests/{contest}/{stage}/matches/{match}")
def get_match(visit: Visitor, contest: Id, stage: models.Stage, match: Id) -> models.Match:
    return matches.get(visit, contest, stage, match)


@router.get("/contests/{contest}/{stage}/matches/{match}/replay")
def get_replay(visit: Visitor, contest: Id, stage: models.Stage, match: Id) -> models.Replay:
    return matches.replay(matches.recording(visit, contest, stage, match))


@router.get("/entrants/{entrant}")
def get_entrant(visit: Visitor, entrant: Id) -> models.Entrant:
    return people.get(visit, entrant)


@router.patch("/entrants/{entrant}")
def change_entrant(visit: Visitor, entrant: Id, change: inputs.EntrantChange) -> models.Entrant:
    return people.change(visit, entrant, change)


@router.delete("/entrants/{entrant}", status_code=204)
def remove_entrant(visit: Visitor, entrant: Id) -> None:
    people.remove(visit, entrant)


@router.post("/entrants/{entrant}/link", status_code=201)
def replace_link(visit: Visitor, entrant: Id) -> models.Link:
    """Ends one person's links: a member's own, or for an organiser the first member's."""
    return links.replace_in_entrant(visit, entrant)


@router.delete("/entrants/{entrant}/link", status_code=204)
def revoke_link(visit: Visitor, entrant: Id) -> None:
    links.revoke_in_entrant(visit, entrant)


@router.get("/entrants/{entrant}/uploads")
def list_uploads(visit: Visitor, entrant: Id) -> list[models.Upload]:
    return entries.versions(visit, entrant)


@router.post("/entrants/{entrant}/uploads", status_code=202)
def upload_bot(visit: Visitor, entrant: Id, file: OneFile) -> models.Upload:
    """Get the upload until its state is no longer `queued`."""
    return entries.submit(visit, entrant, *file)


@router.post("/entrants/{entrant}/practice", status_code=202)
def start_practice(visit: Visitor, entrant: Id, new: inputs.NewPractice) -> models.Match:
    return practice.start(visit, entrant, new)


@router.get("/uploads/{upload}")
def get_upload(visit: Visitor, upload: Id) -> models.Upload:
    return entries.get(visit, upload)


@router.get("/uploads/{upload}/source", response_class=Response)
def download_source(visit: Visitor, upload: Id) -> Response:
    return download(*entries.source(visit, upload))


def _as_json(visit: Visit, topic: Topic) -> str:
    return standings.current(visit, topic.contest, topic.stage).shown.model_dump_json()
