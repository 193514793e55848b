"""`botbout match`, without its terminal."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from botbout.admission.settings import Settings, agree_terms
from botbout.commands.admitting import admit_all, named_apart
from botbout.commands.locating import locate
from botbout.errors import InputError
from botbout.games.loading.copies import hidden_from_bots
from botbout.model import summaries
from botbout.model.parameters import HUMAN, Source
from botbout.model.plan import PERSON
from botbout.model.records import MatchResult, Pairing
from botbout.model.summaries import summarise
from botbout.pairing.unscheduled import SingleMatch
from botbout.referee.person import Console
from botbout.runners.batch import Done
from botbout.runners.machine import open_machine
from botbout.support.notices import notify
from botbout.tournament.rematch import match_command


async def play_single_match(
    bots: Sequence[str],
    settings: Settings,
    *,
    stored: bool = False,
    console: Console | None = None,
) -> tuple[summaries.Match, MatchResult]:
    """If `stored`, it is kept in `settings.out`. With a `console`, `human` is the person there."""
    logs = settings.logs or settings.trace or stored
    terms = agree_terms(replace(settings, logs=logs), is_one_match=True)
    own_seat = _seat_of_person(bots, settings) if console else None
    sources = [locate(bot, terms) for seat, bot in enumerate(bots) if seat != own_seat]
    if len(bots) != terms.seats:
        raise InputError(
            f"{terms.game_name} seats {terms.seats} bots under these rules, and you gave "
            f"{len(bots)}. The same bot may be given twice."
        )
    private = [*(source.place for source in sources), *hidden_from_bots(terms.game_ref)]
    keeper = None
    with ExitStack() as stack:
        if stored:
            from botbout.commands.store_matches import keeping  # the database is slow to import

            keeper = stack.enter_context(keeping(settings))
            private.append(Path(settings.out))
        async with open_machine(
            settings.sandbox,
            settings.runtimes,
            private,
            settings.package_limits,
            trace=settings.trace,
        ) as machine:
            seated = await admit_all(machine, sources, terms, keeper.keep_bot if keeper else None)
            planned = [each.planned() for each in seated]
            named: list[Source | None] = [each.source for each in sources]
            if own_seat is not None:
                planned = [each.planned() for each in named_apart(seated, taken=[HUMAN])]
                planned.insert(own_seat, PERSON)
                named.insert(own_seat, None)
            spec = terms.match((each.bot for each in planned), terms.seed)
            if console and own_seat is not None:
                result = await machine.play_with_person(spec, own_seat, console)
            else:
                result = await machine.play(spec)
        if keeper:
            keeper.begin(SingleMatch.name, terms, seated, planned)
            await keeper.keep_matches([Done(1, Pairing(tuple(range(terms.seats)), 1), result)])
    opening = result.replay.opening
    command = match_command(named, terms, settings.runtimes, settings.sandbox, terms.seed, opening)
    return summarise(result, opening, lambda: command, 1 if stored else None), result


def _seat_of_person(bots: Sequence[str], settings: Settings) -> int | None:
    if HUMAN not in bots:
        return None
    if bots.count(HUMAN) > 1:
        raise InputError(
            f"Only one seat can be {HUMAN}: two people at one terminal would see each other's "
            "views and moves."
        )
    if settings.trace:
        raise InputError(
            f"--trace would show {HUMAN} what the bots see and play. Use --logs, or --out and then "
            "botbout replay, which come after the match."
        )
    if os.path.lexists(HUMAN):
        notify(f"{HUMAN} means you. For the file or folder of that name, write ./{HUMAN}.")
    return bots.index(HUMAN)
