"""Bots: their uploads and versions, and house bots."""

import re
import zipfile
from datetime import UTC, datetime, timedelta

import msgspec
import sqlalchemy as sa

from botbout.bots import distinct_names
from botbout.contest import games, inputs, models, options
from botbout.contest.access import Visit
from botbout.contest.advice import step_for_entrant
from botbout.contest.fields import LONGEST_NAME
from botbout.contest.people.people import add_entrant
from botbout.contest.refusals import Conflict, Forbidden, Refusal, TooLarge, TooMany
from botbout.contest.results.finalists import finalists
from botbout.errors import InputError
from botbout.games.samples import sample_path
from botbout.model.checks import Step
from botbout.store import contest_matches, entrants, tries, uploads
from botbout.store.contests import Contest, State
from botbout.store.entrants import Entrant
from botbout.support.text import one_line, shorten

_LONGEST_FILENAME = 200


def submit(visit: Visit, number: int, filename: str, data: bytes) -> models.Upload:
    with visit.database.writing() as connection:
        entrant = visit.own_entrant(connection, number)
        contest = visit.contest_to_write(connection, entrant.contest_id)
        return _add_upload(visit, connection, contest, entrant, filename, data)


def submit_if_changed(
    visit: Visit, connection: sa.Connection, number: int, filename: str, data: bytes
) -> models.Upload:
    """A file that is the newest version that has not failed stays that."""
    entrant = visit.own_entrant(connection, number)
    contest = visit.contest_to_write(connection, entrant.contest_id)
    if is_open_to(contest.state, house=entrant.house) and not entrant.disqualified:
        earlier = uploads.of_entrant(connection, number)
        last = next((each for each in earlier if each.state != "failed"), None)
        stands = last and (last.state == "queued" or last.edition == contest.edition)
        if last and stands and uploads.file(connection, last.id) == (filename, data):
            return _shown(visit, last)
    return _add_upload(visit, connection, contest, entrant, filename, data)


def restore(visit: Visit, number: int) -> models.Upload:
    """Hands an earlier version in again, as the newest."""
    return submit(visit, get(visit, number).entrant, *source(visit, number))


def add_house_bot(visit: Visit, number: int, filename: str, data: bytes) -> models.Upload:
    visit.need_organiser()
    name = shorten(re.sub(r"(\.tar)?\.\w+$", "", plain_filename(filename)), LONGEST_NAME)
    with visit.organising(number) as (connection, contest):
        if (known := entrants.named(connection, number, name)) and known.house:
            raise Conflict(
                f"There is a house bot called {known.name!r} already. To have both, rename that "
                "one first. To replace it, upload a new version on its own page."
            )
        entrant = add_entrant(connection, contest, inputs.NewEntrant(name=name).name, house=True)
        return _add_upload(visit, connection, contest, entrant, filename, data)


def add_sample(visit: Visit, number: int, new: inputs.NewSampleBot) -> models.Upload:
    visit.need_organiser()
    path = sample_path(games.of_contest(visit, number), new.sample)
    return add_house_bot(visit, number, path.name, path.read_bytes())


def versions(visit: Visit, entrant: int) -> list[models.Upload]:
    with visit.database.reading() as connection:
        visit.own_entrant(connection, entrant)
        return [_shown(visit, each) for each in uploads.of_entrant(connection, entrant)]


def latest(visit: Visit, contest: int) -> dict[int, models.Upload]:
    visit.need_organiser()
    with visit.database.reading() as connection:
        return {
            who: _shown(visit, each) for who, each in uploads.latest(connection, contest).items()
        }


def failing_since_edition(visit: Visit, contest: int) -> list[Entrant]:
    """Those whose bot passed under an earlier edition, and who have none that passes now."""
    visit.need_organiser()
    with visit.database.reading() as connection:
        once = {each.entrant for each in uploads.passed(connection, contest, datetime.now(UTC))}
        failing = once - {each.entrant for each in uploads.active(connection, contest)}
        failing -= {each.entrant for each in uploads.waiting(connection)}
        field = entrants.of_contest(connection, contest)
    return [each for each in field if each.id in failing and not each.disqualified]


def get(visit: Visit, number: int) -> models.Upload:
    with visit.database.reading() as connection:
        return _shown(visit, visit.own_upload(connection, number))


def source(visit: Visit, number: int) -> tuple[str, bytes]:
    with visit.database.reading() as connection:
        return uploads.file(connection, visit.own_upload(connection, number).id)


def write_archive(visit: Visit, contest: int, archive: zipfile.ZipFile) -> dict[int, str]:
    """Writes a folder for each entrant, which holds one version as it was sent: the one that played
    in the final, or else their last good one, or else their last upload. Gives the folders by id.
    """
    visit.need_organiser()
    with visit.database.reading() as connection:
        found = visit.contest(connection, contest)
        chosen = {who: each.id for who, each in uploads.latest(connection, contest).items()}
        players = uploads.passed(connection, contest, datetime.now(UTC))
        if found.final:
            players += finalists(connection, found.final).players
        chosen |= {player.entrant: player.upload for player in players}
        people = entrants.of_contest(connection, contest)
        people = [each for each in people if each.id in chosen and not each.house]
        folders = distinct_names([_path_part(each.name).lower() for each in people])
        for person, folder in zip(people, folders, strict=True):
            filename, data = uploads.file(connection, chosen[person.id])
            archive.writestr(f"{folder}/{_path_part(filename)}", data, zipfile.ZIP_DEFLATED, 1)
    return dict(zip((each.id for each in people), folders, strict=True))


def house_bot(field: list[uploads.Player], entrant: int) -> uploads.Player:
    if found := next((each for each in field if each.house and each.entrant == entrant), None):
        return found
    raise InputError("The opponent must be one of this contest's house bots that can play.")


def is_open_to(state: State, *, house: bool) -> bool:
    """Practice goes on after the freeze, so a house bot may arrive until the final begins."""
    return state == "open" or (house and state == "frozen")


def too_large(visit: Visit) -> Refusal:
    limit = visit.site.options.max_upload_mb
    return TooLarge(f"An upload can be {limit} MiB at most. Leave out what the bot doesn't need.")


def _add_upload(
    visit: Visit,
    connection: sa.Connection,
    contest: Contest,
    entrant: Entrant,
    filename: str,
    data: bytes,
) -> models.Upload:
    if not is_open_to(contest.state, house=entrant.house):
        why = " because the deadline has passed" if "deadline" in contest.frozen_by else ""
        raise Conflict(f"Entries are frozen{why}, so this upload was not taken.")
    check_standing(connection, entrant)
    limit = visit.site.options.max_upload_bytes
    if len(data) > limit:
        raise too_large(visit)
    earlier = uploads.of_entrant(connection, entrant.id)
    minute_ago = datetime.now(UTC) - timedelta(minutes=1)
    if sum(each.created_at > minute_ago for each in earlier) >= options.UPLOADS_A_MINUTE:
        raise TooMany(f"The limit is {options.UPLOADS_A_MINUTE} uploads a minute. Wait a little.")
    room = options.FULL_SIZE_UPLOADS_KEPT * limit
    if (
        len(earlier) >= options.MOST_VERSIONS
        or sum(each.size for each in earlier) + len(data) > room
    ):
        raise TooLarge(
            f"An entrant can keep {options.MOST_VERSIONS} versions and {room // options.MIB} MiB "
            "in all, and this upload would pass that. Ask the organiser.",
        )
    filename = plain_filename(filename)
    added = uploads.add(connection, entrant.id, len(earlier) + 1, filename, data, visit.person_id)
    return _shown(visit, added)


def check_standing(connection: sa.Connection, entrant: Entrant) -> None:
    if entrant.disqualified:
        raise Forbidden(f"{entrant.name} is disqualified from this contest.")
    jobs = uploads.waiting(connection) + contest_matches.waiting(connection)
    jobs += tries.waiting(connection)
    if sum(job.entrant == entrant.id for job in jobs) >= options.MOST_QUEUED_JOBS:
        raise TooMany(
            f"You have {options.MOST_QUEUED_JOBS} checks, tries or practice matches waiting "
            "already. Let one finish first.",
        )


def plain_filename(given: str) -> str:
    filename = one_line(given.replace("\\", "/").rpartition("/")[2]).replace("\\", "_").strip()
    if not filename.strip(".") or len(filename) > _LONGEST_FILENAME:
        raise InputError(
            f"Choose a file with a name like my_bot.py, of {_LONGEST_FILENAME} characters at most."
        )
    return filename


def _path_part(text: str) -> str:
    """A name that is one harmless part of a path on any system."""
    return re.sub(r"[^\w.-]+", "_", text).strip("._-") or "_"


def _shown(visit: Visit, upload: uploads.Upload) -> models.Upload:
    steps = msgspec.json.decode(upload.steps, type=list[Step])
    steps = steps if visit.is_organiser else list(map(step_for_entrant, steps))
    fields = upload._asdict() | {"steps": msgspec.to_builtins(steps)}
    once_passed = fields.pop("digest") is not None
    return models.Upload(entrant=fields.pop("entrant_id"), once_passed=once_passed, **fields)
