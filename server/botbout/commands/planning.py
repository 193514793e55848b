"""From a user's settings to a tournament's plan: who may play, and under what terms."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from botbout.admission.openings import say_if_some_are_left
from botbout.admission.settings import Settings, agree_terms
from botbout.bots import MissingRuntime
from botbout.bots.errors import NotFetched, UnclearEntry
from botbout.commands.admitting import (
    Admitted,
    Refused,
    with_environments,
)
from botbout.commands.locating import Located, locate_all, locate_league, split_parameters
from botbout.errors import InputError
from botbout.games.loading.trust import with_lasting_paths
from botbout.games.registry import load_game
from botbout.games.samples import RANDOM_SAMPLE, SAMPLE_PREFIX, is_sample, sample_paths
from botbout.model.parameters import with_parameters
from botbout.model.plan import SCHEDULE_VERSION, Plan, PlannedBot, Student
from botbout.model.records import BotRef
from botbout.model.seeds import by_lot
from botbout.model.summaries import Rejection
from botbout.model.terms import Terms
from botbout.model.uci import UCI_PREFIX
from botbout.pairing import FORMATS, RoundRobin
from botbout.pairing.repeating import Repeating
from botbout.support.files import as_stored
from botbout.support.notices import notify
from botbout.support.text import listed_few, one_line
from botbout.tournament.progress import schedule_for

_MAX_REPEATS = 100


def draft_plan(settings: Settings) -> tuple[Plan, list[Located]]:
    """A plan that still lacks its bots, and where they are. Wrong input is refused here."""
    terms = agree_terms(settings)
    if settings.settle and settings.format != RoundRobin.name:
        raise InputError(f"--settle adds repeats to a round robin, not to a {settings.format}.")
    if settings.order and settings.format != RoundRobin.name:
        raise InputError(f"--order is for a round robin. The format {settings.format} has its own.")
    if (settings.update or settings.watch) and not issubclass(FORMATS[settings.format], Repeating):
        raise InputError(
            f"{'--watch' if settings.watch else '--update'} has no meaning for a {settings.format}"
            ", in which each result decides who meets next. Run a new one, or a round robin."
        )
    sources = _sources(settings, terms)
    if len(sources) < terms.seats:
        found = "only one bot" if len(sources) == 1 else f"only {len(sources)} bots"
        raise InputError(
            f"Found {found}, and {terms.game_name} needs at least {terms.seats}. Add more bots."
        )
    is_listed = isinstance(settings.bots, list) and len(settings.bots) == len(sources)
    if FORMATS[settings.format].is_bracket and not is_listed:
        # Nobody chose a folder's order, and the first seeds get the byes and the level ties.
        sources = by_lot(sources, terms.seed, lambda each: each.name)
        notify("The bracket is seeded by lot. To choose the seeding, list the bots in order.")
    max_repeats = settings.max_repeats or max(_MAX_REPEATS, 10 * terms.usual_repeats)
    plan = Plan(
        terms=terms,
        bots=[],
        format=settings.format,
        repeats=settings.repeats or terms.usual_repeats,
        swiss_rounds=settings.swiss_rounds,
        max_repeats=max_repeats if settings.settle else None,
        runtimes=lasting_runtimes(settings),
        sandbox=settings.sandbox,
        order=settings.order or load_game(terms.game_ref).order,
        schedule_version=SCHEDULE_VERSION,
        named=_lasting_names(settings.bots),
    )
    schedule_for(replace(plan, bots=[PlannedBot(BotRef("", ""))] * len(sources)))
    return plan, sources


def with_bots(
    plan: Plan, sources: Sequence[Located], admitted: Sequence[Admitted], refused: Sequence[Refused]
) -> Plan:
    """Raises InputError if those that were admitted can't play this plan."""
    plan = with_field(plan, admitted, refused)
    if len(admitted) < plan.terms.seats:
        raise InputError(
            f"Only {len(admitted)} of the {len(sources)} bots can play, and "
            f"{plan.terms.game_name} needs at least {plan.terms.seats}. Mend the rejected ones."
        )
    if FORMATS[plan.format].needs_first_bot and admitted[0].source != sources[0]:
        raise InputError(f"The first bot, which runs the {plan.format}, was rejected. Mend it.")
    if FORMATS[plan.format].needs_first_bot and not isinstance(plan.named, list):
        challenger = one_line(admitted[0].bot.name)
        notify(f"The challenger is {challenger}. To choose another, list the bots, with it first.")
    schedule_for(plan)
    say_if_some_are_left(plan.terms.openings, plan.max_repeats or plan.repeats)
    return plan


def with_field(plan: Plan, admitted: Sequence[Admitted], refused: Sequence[Refused]) -> Plan:
    """Says who was refused, and why."""
    rejected, left_out = [], {}
    unclear = [each.bot.name for each in refused if isinstance(each.error, UnclearEntry)]
    for bot, source, error in refused:
        if is_sample(source.path) and isinstance(error, MissingRuntime):
            left_out[bot.name] = error.runtime
        else:
            rejected.append(Rejection(bot=bot.name, message=str(error)))
            if not (source.student and bot.name in unclear[1:]):  # one reason may hold for all
                verdict = "Could not run" if isinstance(error, NotFetched) else "Rejected"
                notify(f"{verdict} {one_line(bot.name)}: {error}")
    if left_out:
        lacking = " and ".join(sorted(set(left_out.values())))
        notify(f"Left out, because {lacking} is not installed: {', '.join(left_out)}.")
    if unclear:
        notify(
            f"It is not clear which file is the bot of {one_line(listed_few(unclear))}. If you "
            "handed out one of their files, name it with --starter FILE. If you told them what to "
            "call the bot, add --main FILE: that file then plays, even beside a newer copy."
        )
    entries: list[Admitted | Refused] = [*admitted, *refused]
    not_run = {each.bot for each in refused if isinstance(each.error, MissingRuntime)}
    students = [
        Student(student.id, student.name, student.late, bot.name, bot.digest, bot in not_run)
        for bot, source in (each[:2] for each in entries)
        if (student := source.student)
    ]
    planned = [each.planned() for each in admitted]
    terms = with_environments(plan.terms, admitted)
    return replace(plan, terms=terms, bots=planned, rejected=rejected, students=students)


def _sources(settings: Settings, terms: Terms) -> list[Located]:
    if isinstance(settings.bots, str):
        return _as_league(locate_league(settings.bots, terms, Path(settings.out)))
    if settings.bots is not None:
        return _as_league(locate_all(settings.bots, terms))
    if terms.starters:
        raise InputError("No bots are named. Put them before --starter, which takes several paths.")
    if samples := sample_paths(load_game(terms.game_ref)):
        return list(map(Located, samples * terms.seats if samples == [RANDOM_SAMPLE] else samples))
    raise InputError(f"{terms.game_name} comes with no sample bots. Give a folder of bots.")


def _as_league(bots: list[Located]) -> list[Located]:
    return [each._replace(is_in_league=True) for each in bots]


def _lasting_names(bots: str | list[str] | None) -> str | list[str] | None:
    def lasting(bot: str) -> str:
        name, parameters = split_parameters(bot)
        place = name if name.startswith(SAMPLE_PREFIX) else as_stored(os.path.abspath(name))
        return with_parameters(UCI_PREFIX * bot.startswith(UCI_PREFIX) + place, parameters)

    return list(map(lasting, bots)) if isinstance(bots, list) else bots and lasting(bots)


def lasting_runtimes(settings: Settings) -> dict[str, str]:
    return with_lasting_paths(settings.runtimes)
