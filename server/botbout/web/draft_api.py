"""The JSON API's routes for drafts and their tries. The editor's scripts use these too."""

from datetime import timedelta
from typing import Annotated

import anyio
from fastapi import Query

from botbout.contest.entries import drafts, models, tries
from botbout.contest.models import Replay, Upload
from botbout.contest.results import matches
from botbout.errors import InputError
from botbout.store.drafts import Place
from botbout.web.api import new_api_router
from botbout.web.parameters import Id, OneFile, OptionalId, Visitor

router = new_api_router()

_POLL_SECONDS = 0.1
Wait = Annotated[float, Query(ge=0, le=30, description="Seconds to wait while it is queued.")]
SaveKey = Annotated[
    str | None, Query(pattern=r"^[\w-]{1,64}$", description="A save with a known key adds nothing.")
]
Age = Annotated[float, Query(ge=0, le=10**10, description="Seconds since the text was typed.")]


@router.get("/entrants/{entrant}/drafts")
def list_drafts(visit: Visitor, entrant: Id) -> list[models.Draft]:
    """Each at its newest revision. The newest of those comes first."""
    return drafts.of_entrant(visit, entrant)


@router.post("/entrants/{entrant}/drafts")
def save_draft(
    visit: Visitor,
    entrant: Id,
    file: OneFile,
    draft: OptionalId = None,
    revision: OptionalId = None,
    key: SaveKey = None,
    age: Age = 0,
) -> models.Draft:
    """Adds a revision whose parent is that one of that draft, unless it has this text already."""
    if (draft is None) != (revision is None):
        raise InputError("Give both the draft and its revision, or neither for a new draft.")
    parent = Place(draft, revision) if draft and revision else None
    new = drafts.Save(file.name, file.data, parent, key, timedelta(seconds=age))
    return drafts.save(visit, entrant, new)


@router.get("/drafts/{draft}")
def get_draft(visit: Visitor, draft: Id, revision: OptionalId = None) -> models.DraftText:
    """By default at its newest revision."""
    return drafts.get(visit, draft, revision)


@router.get("/drafts/{draft}/revisions")
def list_revisions(visit: Visitor, draft: Id) -> list[models.Draft]:
    """Newest first."""
    return drafts.history(visit, draft)


@router.delete("/drafts/{draft}", status_code=204)
def delete_draft(visit: Visitor, draft: Id) -> None:
    drafts.delete(visit, draft)


@router.post("/drafts/{draft}/uploads", status_code=202)
def enter_draft(visit: Visitor, draft: Id, use: models.DraftUse | None = None) -> Upload:
    """Hands it in as the entrant's next version, unless it is their present one."""
    return drafts.enter(visit, draft, use or models.DraftUse())


@router.post("/drafts/{draft}/tries", status_code=202)
def try_draft(visit: Visitor, draft: Id, new: models.NewTry | None = None) -> models.Try:
    return tries.start(visit, draft, new or models.NewTry())


@router.get("/tries/{number}")
async def get_try(visit: Visitor, number: Id, wait: Wait = 0) -> models.Try:
    with anyio.move_on_after(wait):
        while await anyio.to_thread.run_sync(tries.is_queued, visit, number):  # noqa: ASYNC110
            await anyio.sleep(_POLL_SECONDS)
    return await anyio.to_thread.run_sync(tries.get, visit, number)


@router.get("/tries/{number}/replay")
def get_replay_of_try(visit: Visitor, number: Id) -> Replay:
    return matches.replay(tries.recording(visit, number))
