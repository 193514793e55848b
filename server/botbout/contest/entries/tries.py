"""Trying a draft: one match against a house bot, which changes nothing else."""

import sqlalchemy as sa
from msgspec.structs import replace

from botbout.contest.access import Visit
from botbout.contest.advice import line_at_fault, older_text_for_entrant
from botbout.contest.entries import entries, models
from botbout.contest.entries.drafts import own_revision
from botbout.contest.refusals import Conflict, NotFound
from botbout.contest.results import matches
from botbout.store import entrants, tries, uploads
from botbout.store.contests import Contest
from botbout.store.tries import Try
from botbout.support.error_places import place_of_error


def start(visit: Visit, number: int, new: models.NewTry) -> models.Try:
    with visit.database.writing() as connection:
        draft, data = own_revision(visit, connection, number, new.revision)
        entrants.hold(connection, draft.entrant)
        entrant = visit.own_entrant(connection, draft.entrant)
        entries.check_standing(connection, entrant)
        opponent = None
        if new.opponent is not None:
            field = uploads.active(connection, entrant.contest_id)
            opponent = entries.house_bot(field, new.opponent)
        number = tries.queue(connection, draft, data, opponent)
    return models.Try(
        id=number, entrant=entrant.id, state="queued", problem="", line=None, match=None
    )


def is_queued(visit: Visit, number: int) -> bool:
    with visit.database.reading() as connection:
        return _own_try(visit, connection, number).queued


def get(visit: Visit, number: int) -> models.Try:
    with visit.database.reading() as connection:
        found = _own_try(visit, connection, number)
        contest = _contest_of(visit, connection, found)
        match = matches.of_try(visit, connection, contest, found.match) if found.match else None
    seats = match.seats if match else []
    if fault := next((s.fault for s in seats if s.fault and s.entrant == found.entrant), None):
        cause = fault.cause or fault.message
        is_a_sentence = cause.partition(" ")[0].isalpha()  # and not a name, as in `re.error: ...`
        problem = cause[:1].upper() + cause[1:] if is_a_sentence else cause
        line = line_at_fault(fault, found.filename)
    elif isinstance(rejection := found.problem, str):
        problem = rejection if visit.is_organiser else older_text_for_entrant(rejection)
        line = place_of_error(rejection, [found.filename])[1]
    else:
        problem = str(rejection if visit.is_organiser else replace(rejection, operator_hint=""))
        line = rejection.line if rejection.file == found.filename else None
    return models.Try(
        id=found.id,
        entrant=found.entrant,
        state="queued" if found.queued else "played" if match else "rejected",
        problem=problem,
        line=line,
        match=match,
    )


def recording(visit: Visit, number: int) -> matches.Recording:
    with visit.database.reading() as connection:
        found = _own_try(visit, connection, number)
        detail = tries.detail(connection, number)
        if found.match is None or detail is None:
            raise Conflict("That try has played no match.")
        contest = _contest_of(visit, connection, found)
        shown = matches.of_try(visit, connection, contest, found.match)
    return matches.recording_of(visit, contest, found.edition, shown, found.match, detail)


def _own_try(visit: Visit, connection: sa.Connection, number: int) -> Try:
    visit.need_person()
    if (found := tries.find(connection, number)) is None:
        raise NotFound(f"There is no try {number}. Only the last {tries.KEPT} are kept.")
    visit.need_owner(found.entrant)
    return found


def _contest_of(visit: Visit, connection: sa.Connection, found: Try) -> Contest:
    return visit.contest(connection, visit.own_entrant(connection, found.entrant).contest_id)
