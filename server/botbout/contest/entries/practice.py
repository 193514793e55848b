"""Unrated matches that an entrant asks for: against a house bot, a rival or their own past."""

import secrets
from typing import NamedTuple

import sqlalchemy as sa

from botbout.contest import inputs, models
from botbout.contest.access import Visit
from botbout.contest.entries.entries import check_standing
from botbout.contest.refusals import Conflict
from botbout.errors import InputError
from botbout.store import contest_matches, uploads
from botbout.store.contests import Contest
from botbout.store.uploads import Player, Upload


class Choices(NamedTuple):
    """What an entrant can play now."""

    versions: list[int]  # their own. The first is the one that plays
    house_bots: list[Player]
    rivals: list[Player]


def start(visit: Visit, number: int, new: inputs.NewPractice) -> models.Match:
    """It plays the entrant's newest version that has not failed, once that has been checked."""
    with visit.database.writing() as connection:
        entrant = visit.own_entrant(connection, number)
        contest = visit.contest_to_write(connection, entrant.contest_id)
        if (new.opponent is None) == (new.version is None):
            raise InputError("Give either an opponent or a version.")
        check_standing(connection, entrant)
        if not (own := _playable(connection, contest, number)):
            raise Conflict("Practice needs a bot that has passed its check. Upload one first.")
        if new.version is None:
            opponent = _active(uploads.active(connection, contest.id), new.opponent)
            upload, rival = opponent.upload, _rival(contest, opponent, number)
        else:
            upload, rival = _own_version(own, new.version), None
        table = [upload] * contest.terms.seats
        table[secrets.randbelow(len(table))] = own[0].id
        match_id = contest_matches.queue_practice(connection, contest.id, number, rival, table)
    return models.Match(id=match_id, stage="practice", state="queued")


def choices(visit: Visit, number: int) -> Choices:
    with visit.database.reading() as connection:
        contest = visit.contest(connection, visit.own_entrant(connection, number).contest_id)
        field = uploads.active(connection, contest.id)
        own = _playable(connection, contest, number)
    field.sort(key=lambda each: each.name.casefold())
    rivals = [each for each in field if not each.house and each.entrant != number]
    return Choices(
        [each.version for each in own],
        [each for each in field if each.house],
        rivals if contest.challenges else [],
    )


def _playable(connection: sa.Connection, contest: Contest, entrant: int) -> list[Upload]:
    """Newest first. One that passed only under another edition may not even start in this one."""
    return [
        each
        for each in uploads.of_entrant(connection, entrant)
        if each.state == "queued" or (each.state, each.edition) == ("passed", contest.edition)
    ]


def _active(field: list[Player], entrant: int | None) -> Player:
    if found := next((each for each in field if each.entrant == entrant), None):
        return found
    raise InputError("The opponent must be one of this contest's entrants with an active bot.")


def _rival(contest: Contest, opponent: Player, challenger: int) -> int | None:
    if opponent.house or opponent.entrant == challenger:
        return None
    if not contest.challenges:
        raise Conflict(
            "The organiser has turned challenges off. Play a house bot, or a version of your own."
        )
    return opponent.entrant


def _own_version(versions: list[Upload], number: int) -> int:
    if found := next((each for each in versions if each.version == number), None):
        return found.id
    raise InputError(f"Version {number} has not passed a check in this edition of the game.")
