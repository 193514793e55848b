"""What entrants write in the editor. A save only ever appends a revision, which names its parent.

A draft's newest revision is the one that was typed last, however late the others arrived.
"""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from botbout.bots.packing.archives import is_archive
from botbout.bots.packing.bundle import ARCHIVE_SUFFIX
from botbout.contest import options
from botbout.contest.access import Visit
from botbout.contest.entries import entries, models
from botbout.contest.models import Upload
from botbout.contest.refusals import NotFound, TooLarge
from botbout.errors import InputError
from botbout.store import drafts, entrants
from botbout.store.drafts import Place, Revision
from botbout.support.text import decode


class Save(NamedTuple):
    """A text to keep."""

    filename: str
    data: bytes
    parent: Place | None = None
    key: str | None = None  # by which it is known if it is sent again
    age: timedelta = timedelta()  # since it was typed. Unlike a time, it needs no clock to be right


def of_entrant(visit: Visit, entrant: int) -> list[models.Draft]:
    with visit.database.reading() as connection:
        visit.own_entrant(connection, entrant)
        return [_shown(visit, each) for each in drafts.of_entrant(connection, entrant)]


def get(visit: Visit, number: int, revision: int | None = None) -> models.DraftText:
    with visit.database.reading() as connection:
        found, data = own_revision(visit, connection, number, revision)
    return models.DraftText(**_shown(visit, found).model_dump(), text=decode(data))


def history(visit: Visit, number: int) -> list[models.Draft]:
    with visit.database.reading() as connection:
        _own_newest(visit, connection, number)
        return [_shown(visit, each) for each in drafts.history(connection, number)]


def save(visit: Visit, entrant: int, new: Save) -> models.Draft:
    """With no parent, or if its draft was deleted, the text begins a new draft."""
    visit.need_owner(entrant)
    new = new._replace(filename=entries.plain_filename(new.filename))
    if len(new.data) > (most := visit.site.options.max_text_mb) * options.MIB:
        raise TooLarge(f"A draft can be {most} MiB at most. Leave out what the bot doesn't need.")
    text_of(new.filename, new.data)
    with visit.database.writing() as connection:
        entrants.hold(connection, entrant)
        visit.own_entrant(connection, entrant)
        sent_before = drafts.with_key(connection, entrant, new.key) if new.key else None
        return _shown(visit, sent_before or _append(visit, connection, entrant, new))


def delete(visit: Visit, number: int) -> None:
    with visit.database.writing() as connection:
        entrants.hold(connection, _own_newest(visit, connection, number).entrant)
        drafts.delete(connection, number)


def enter(visit: Visit, number: int, use: models.DraftUse) -> Upload:
    with visit.database.writing() as connection:
        found, data = own_revision(visit, connection, number, use.revision)
        upload = entries.submit_if_changed(visit, connection, found.entrant, found.filename, data)
        drafts.mark(connection, found.place, upload_id=upload.id)
    return upload


def own_revision(
    visit: Visit, connection: sa.Connection, number: int, revision: int | None
) -> tuple[Revision, bytes]:
    """By default the newest."""
    newest = _own_newest(visit, connection, number)
    place = Place(number, revision or newest.number)
    found, data = drafts.find(connection, place), drafts.data(connection, place)
    if found is None or data is None:
        raise NotFound(f"That draft has no revision {place.number}. It may have been thinned out.")
    return found, data


def may_be_text(filename: str) -> bool:
    return not (ARCHIVE_SUFFIX.search(filename) or filename.lower().endswith(".jar"))


def text_of(filename: str, data: bytes) -> str:
    if not may_be_text(filename) or is_archive(data) or "\0" in (text := decode(data)):
        raise InputError(f"{filename!r} is not one file of text, so the editor can't hold it.")
    return text


def _own_newest(visit: Visit, connection: sa.Connection, number: int) -> Revision:
    visit.need_person()
    if (found := drafts.newest(connection, number)) is None:
        raise NotFound(f"There is no draft {number}. It may have been deleted.")
    visit.need_owner(found.entrant)
    return found


def _append(visit: Visit, connection: sa.Connection, entrant: int, new: Save) -> Revision:
    saved_at, parent_number, forked = datetime.now(UTC) - new.age, None, False
    newest = drafts.newest(connection, new.parent.draft) if new.parent else None
    if new.parent is None or newest is None or newest.entrant != entrant:
        draft = _begin(connection, entrant)
    else:
        draft, parent_number = new.parent
        if parent_number > drafts.last_number(connection, draft):
            parent_number = None  # as after the site was put back to a backup
        if parent := drafts.find(connection, new.parent):
            if (parent.filename, drafts.data(connection, new.parent)) == (new.filename, new.data):
                return parent
            saved_at = max(saved_at, parent.saved_at)
        # A parent that was thinned out had a child too.
        if forked := parent is None or drafts.has_child(connection, new.parent):
            drafts.mark(connection, newest.place, forked=True)
    place = drafts.append(
        connection,
        draft,
        entrant_id=entrant,
        parent=parent_number,
        author_id=visit.person_id,
        saved_at=saved_at,
        filename=new.filename,
        size=len(new.data),
        save_key=new.key,
        forked=forked,
        data=new.data,
    )
    _make_room(visit, connection, entrant)
    added = drafts.find(connection, place)
    assert added
    return added


def _begin(connection: sa.Connection, entrant: int) -> int:
    if len(drafts.of_entrant(connection, entrant)) >= options.MOST_DRAFTS:
        raise TooLarge(
            f"An entrant can keep {options.MOST_DRAFTS} drafts. Delete one that you don't need."
        )
    return drafts.begin(connection, entrant)


def _make_room(visit: Visit, connection: sa.Connection, entrant: int) -> None:
    """What was typed over soonest goes first, so that the texts at which people paused stay."""
    room = options.FULL_SIZE_UPLOADS_KEPT * visit.site.options.max_text_mb * options.MIB
    count, size = drafts.totals(connection, entrant)
    if count <= options.UNMARKED_REVISIONS and size <= room:
        return
    spares = drafts.spares(connection, entrant)
    recent, old = spares[: options.RECENT_REVISIONS], spares[options.RECENT_REVISIONS :]
    most = min(options.MOST_REVISIONS, count - len(spares) + options.UNMARKED_REVISIONS)
    for spare in [*sorted(old, key=lambda each: each.lasted), *reversed(recent)]:
        if count <= most and size <= room:
            break
        drafts.thin_out(connection, spare.place)
        count, size = count - 1, size - spare.size
    if count > most or size > room:
        raise TooLarge(
            f"An entrant can keep {options.MOST_REVISIONS:,} revisions and {room // options.MIB} "
            "MiB in all, and yours were tried, entered or in conflict, so none can be thinned out. "
            "Delete a draft that you don't need."
        )


def _shown(visit: Visit, revision: Revision) -> models.Draft:
    fields = revision._asdict()
    own = fields.pop("author_id") == visit.person_id
    return models.Draft(id=fields.pop("draft"), revision=fields.pop("number"), own=own, **fields)
