"""The editor's page. Its scripts do the rest through the API."""

from fastapi import Request
from starlette.responses import Response

from botbout.bots.detection.sources import language_of
from botbout.bots.languages import LANGUAGES
from botbout.contest import contests, games, models
from botbout.contest.access import Visit
from botbout.contest.entries import drafts, entries, tries
from botbout.contest.people import people
from botbout.contest.refusals import NotFound
from botbout.web.pages.forms import Form, new_router, see
from botbout.web.parameters import Id, OptionalId, Visitor
from botbout.web.rendering import render
from botbout.web.viewing import as_response, viewer_data

router = new_router()


@router.get("/entrants/{entrant}/editor")
def editor_page(
    request: Request,
    visit: Visitor,
    entrant: Id,
    draft: OptionalId = None,
    version: OptionalId = None,
    language: str = "",
) -> Response:
    """Unless it is told what to open, it opens the newest draft, or else a starter."""
    kept, person = drafts.of_entrant(visit, entrant), people.get(visit, entrant)
    versions = [
        each for each in entries.versions(visit, entrant) if drafts.may_be_text(each.filename)
    ]
    if not (version or language) and draft not in [each.id for each in kept]:
        draft = kept[0].id if kept else None
    opened = drafts.get(visit, draft) if draft and not (version or language) else None
    if opened:
        filename, text = opened.filename, opened.text
    elif version:
        filename, text = _text_of_version(visit, versions, version)
    else:
        filename, text = games.starter_file(visit, person.contest, language or "python", bare=True)
    contest = contests.get(visit, person.contest)
    written_in = language_of(filename, text.encode()) or LANGUAGES["python"]
    return render(
        request,
        "editor.html",
        contest=contest,
        entrant=person,
        guide=games.guide(visit, contest.id),
        opponents=people.opponents(visit, contest.id),
        drafts=kept,
        versions=versions,
        language=written_in,
        opened={
            "entrant": entrant,
            "draft": opened and opened.id,
            "revision": opened and opened.revision,
            "savedAt": opened and opened.saved_at,
            "author": opened and opened.author,
            "own": opened and opened.own,
            "filename": filename,
            "text": text,
        },
    )


@router.post("/drafts/{draft}/delete")
def delete_draft(visit: Visitor, draft: Id, _form: Form) -> Response:
    entrant = drafts.get(visit, draft).entrant
    drafts.delete(visit, draft)
    return see(f"/entrants/{entrant}#drafts")


@router.get("/tries/{number}/viewer")
def try_for_the_viewer(visit: Visitor, number: Id) -> Response:
    return as_response(viewer_data(visit, tries.recording(visit, number)))


def _text_of_version(visit: Visit, versions: list[models.Upload], number: int) -> tuple[str, str]:
    upload = next((each for each in versions if each.version == number), None)
    if upload is None:
        raise NotFound(f"There is no version {number} that is one file of text.")
    filename, data = entries.source(visit, upload.id)
    return filename, drafts.text_of(filename, data)
