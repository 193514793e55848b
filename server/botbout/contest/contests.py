"""Making a contest, changing it, and starting its final."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from msgspec.structs import asdict

from botbout.admission.settings import agree_terms, read_settings
from botbout.contest import games, inputs, models, private_rules
from botbout.contest.access import Visit
from botbout.contest.engine import beginning
from botbout.contest.refusals import Conflict
from botbout.contest.results.standings import reveal_of
from botbout.errors import GameError, InputError
from botbout.games.registry import (
    load_game,
    public_rules,
    read_rules,
    title_of,
)
from botbout.games.replays import start_trial
from botbout.model.records import GameRef
from botbout.model.terms import Terms
from botbout.pairing import DEFAULT_FORMAT, can_seat
from botbout.store import Store, contest_tournaments, contests, erasures
from botbout.store.contest_tournaments import Held, Tournament
from botbout.store.contests import Contest
from botbout.support.text import listed, shorten, suggest


def every(visit: Visit) -> list[models.Contest]:
    with visit.database.reading() as connection:
        found = [each for each in contests.every(connection) if visit.may_see(connection, each)]
    return [_shown(visit, contest) for contest in found]


def get(visit: Visit, number: int) -> models.Contest:
    return _shown(visit, visit.read_contest(number))


def create(visit: Visit, new: inputs.NewContest) -> models.Contest:
    visit.need_organiser()
    offered = visit.site.options.games
    if new.game not in offered:
        raise InputError(
            f"This site offers no game {shorten(new.game, 60)!r}. {suggest(new.game, offered)} "
            "Others are added with botbout serve --game."
        )
    terms, public = agreed_terms(offered[new.game], new.rules, new.limits.model_dump(), new.format)
    columns = inputs.settings_of(new) | {"repeats": new.repeats or terms.usual_repeats}
    with visit.database.writing() as connection:
        number = contests.add(connection, terms, public, **columns)
    return get(visit, number)


def agreed_terms(
    found: GameRef, rules: Mapping[str, Any], limits: Mapping[str, int], final_format: str
) -> tuple[Terms, dict[str, Any]]:
    """The terms of an edition, and its public rules. Raises InputError."""
    terms, game = agree_terms(read_settings({"rules": rules, **limits}), found), load_game(found)
    public = public_rules(game, read_rules(game, terms.rules))
    if game.seats(read_rules(game, public)) != terms.seats:
        raise InputError("A contest's private rules must not change the number of seats.")
    _check_format(final_format, terms.seats)
    try:
        start_trial(game, terms.rules)  # or a slip in a private rule would show only in the final
    except GameError as error:
        cause = " ".join(str(error).split())  # a refusal is one line, and a program's has several
        raise InputError(f"No match can start under these rules. {cause}") from None
    return terms, public


def change(visit: Visit, number: int, wanted: inputs.ContestChange) -> models.Contest:
    columns = wanted.model_dump(exclude_none=True)
    if "deadline" in wanted.model_fields_set:
        columns["deadline"] = wanted.deadline
    with visit.organising(number) as (connection, contest):
        if wanted.frozen is False and contest.final and contest.plays_ladder:
            _check_no_secret_was_shown(connection, contest)
            contests.let_stand(connection, number, None)
        elif contest.final and columns.keys() - {"name", "description", "hidden", "challenges"}:
            raise Conflict(
                "The final has begun, so only the name, description and challenges can change."
            )
        deadline = columns.get("deadline", contest.deadline)
        if wanted.frozen is False and deadline and deadline <= datetime.now(UTC):
            raise Conflict("The deadline has passed. Move it or remove it to reopen entries.")
        _check_format(wanted.format or contest.format, contest.terms.seats)
        contests.change(connection, number, **columns)
    return get(visit, number)


def start_final(visit: Visit, number: int, new: inputs.NewFinal) -> models.Contest:
    visit.need_organiser()
    order = games.of_contest(visit, number).order
    if not new.known_rules and (known := private_rules.known(visit, number)):
        raise Conflict(
            f"The final was not begun. {' '.join(known)} Give it another value in a new edition. "
            "To run the final as it is, tick “with rules that are no secret”, which is known_rules "
            "in the API."
        )
    with visit.organising(number) as (connection, contest):
        if contest.state == "open":
            raise Conflict("Freeze entries before you run the final.")
        _check_none_waiting(connection, contest, new.wait_for_checks)
        final = Tournament(
            contest_id=number,
            name="Final",
            is_final=True,
            format=contest.format,
            repeats=contest.repeats,
            ordered_by=order,
            house_bots=new.house_bots,
            starts_at=datetime.now(UTC),
            edition=contest.edition,
            rules=contest.terms.rules,
            given_rules={},
            held=Held(new.reveal) if new.reveal else None,
        )
        field, before = beginning.field_of(connection, final), contest.final
        entered = {player.entrant for player in field}
        if before and before.edition == contest.edition and entered == set(before.field):
            raise Conflict(
                "The same bots would play, so the final was not run again. It can be run again "
                "only under a new edition, or with another field, as after a disqualification."
            )
        if why := beginning.why_unseated(contest, final, field):
            raise Conflict(f"{why} Add house bots, or reopen entries.")
        if before and not before.is_played:
            contest_tournaments.drop(connection, before.id)
        final = contest_tournaments.add(connection, final)
        contests.let_stand(connection, number, beginning.begin(connection, contest, final))
    return get(visit, number)


def stop_final(visit: Visit, number: int, tournament: int | None = None) -> None:
    """With `tournament`, only if that is the one under way."""
    with visit.organising(number) as (connection, contest):
        final = contest.final
        if not final or final.is_played or tournament not in (None, final.stored_id):
            raise Conflict("Nothing was stopped, because that final is not under way.")
        contests.drop_tournament(connection, contest, final)


def delete(visit: Visit, number: int) -> None:
    visit.need_organiser()
    with visit.database.writing() as connection:
        visit.contest_to_write(connection, number)
        erasures.begin(connection, number)
    erasures.try_to_wipe(visit.database)


def _check_none_waiting(connection: sa.Connection, contest: Contest, waits: bool) -> None:
    if names := beginning.being_checked(connection, contest, datetime.now(UTC) if waits else None):
        raise Conflict(
            f"Some bots are still being checked: "
            f"{shorten(', '.join(names), 200)}. Try again in a moment."
            + " If a new upload's check is stuck, run the final without waiting for checks."
            * waits
        )


def _check_no_secret_was_shown(connection: sa.Connection, contest: Contest) -> None:
    """A bot that is written after a final's replays could be made for what they show."""
    finals = contest_tournaments.finals(connection, contest.id)
    if shown := sorted({name for each in finals for name in private_rules.shown_by(each, contest)}):
        raise Conflict(
            f"Entries stay frozen, because a final's replays have shown the private rule "
            f"{listed(shown)} at work. Give it another value in a new edition first."
        )


def _check_format(name: str, seats: int) -> None:
    if not can_seat(name, seats):
        raise InputError(f"A {name} can't play a game that seats {seats}. Choose {DEFAULT_FORMAT}.")


def _shown(visit: Visit, contest: Contest) -> models.Contest:
    seed = None
    if contest.state == "finished":
        seed = Store(visit.database).tournament(contest.final_id).plan.terms.seed
    # Not validated again, since an earlier release may have allowed other settings.
    return models.Contest.model_construct(
        **inputs.settings_of(contest),
        id=contest.id,
        game=contest.terms.game_name,
        game_title=title_of(contest.terms.game_name, games.stored(visit, contest.terms)),
        edition=contest.edition,
        final_edition=contest.final.edition if contest.final else None,
        seats=contest.terms.seats,
        rules=contest.terms.rules if visit.is_organiser else contest.public_rules,
        limits=inputs.Limits(**asdict(contest.terms.limits)),
        state=contest.state,
        frozen_by=contest.frozen_by,
        seed=seed,
        tournament=contest.final_id,
        hidden=contest.hidden,
        reveal=reveal_of(contest.final) if contest.final else None,
    )
