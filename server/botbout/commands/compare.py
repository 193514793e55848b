"""`botbout compare`, without its terminal: plays until the test has an answer."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from botbout.admission.settings import Settings, agree_terms
from botbout.bots import find_bots
from botbout.commands.admitting import admit, admit_all, named_apart, with_environments
from botbout.commands.locating import Located, locate, students_in
from botbout.errors import InputError
from botbout.games.loading.copies import hidden_from_bots
from botbout.games.openings import takes_openings
from botbout.games.registry import load_game
from botbout.model import summaries
from botbout.model.records import BotRef, Played
from botbout.model.terms import Terms
from botbout.pairing.unscheduled import ComparedMatches
from botbout.ranking import Comparison
from botbout.runners import Runner
from botbout.runners.batch import Done, MatchesSetAside, play_all
from botbout.runners.local import open_local_runner
from botbout.runners.machine import open_machine
from botbout.support.notices import notify
from botbout.support.text import one_line

if TYPE_CHECKING:
    from botbout.commands.store_matches import Keeper


async def compare_bots(
    new: str,
    old: str,
    against: str | None,
    settings: Settings,
    *,
    stored: bool,
    margin_elo: float,
    max_matches: int,
    on_progress: Callable[[int, int], None],
) -> summaries.Comparison:
    """If `stored`, its matches are kept in `settings.out`."""
    terms = agree_terms(settings)
    terms = terms.with_openings_shuffled(terms.seed)
    pair = [locate(new, terms), locate(old, terms)]
    field = _field(against, terms, pair) if against else []
    make_test = partial(
        Comparison,
        seats=terms.seats,
        seed=terms.seed,
        margin_elo=margin_elo,
        max_matches=max_matches,
        by_score=terms.by_score,
        least_trials=terms.usual_repeats,
    )
    make_test(opponents=len(field))  # refuses wrong numbers before anything is built
    private = [*(source.place for source in pair + field), *hidden_from_bots(terms.game_ref)]
    keeper = None
    async with AsyncExitStack() as stack:
        if stored:
            from botbout.commands.store_matches import keeping  # the database is slow to import

            keeper = stack.enter_context(keeping(settings))
            private.append(Path(settings.out))
        machine = await stack.enter_async_context(
            open_machine(
                settings.sandbox,
                settings.runtimes,
                private,
                settings.package_limits,
                trace=settings.trace,
            )
        )
        compared = await admit_all(machine, pair, terms, keeper.keep_bot if keeper else None)
        opponents, refused = await admit(machine, field, terms, keeper.keep_bot if keeper else None)
        for bot, _, error in refused:
            notify(f"Rejected {one_line(bot.name)}: {error}")
        if against and not opponents:
            raise InputError(f"{against!r} holds no bot to play against. Put some in it.")
        admitted = named_apart(compared + opponents)
        bots, terms = [each.bot for each in admitted], with_environments(terms, admitted)
        runner = await stack.enter_async_context(open_local_runner(machine, settings.jobs))

        async def play(terms: Terms, *, can_vary: bool) -> Comparison:
            if keeper:
                keeper.begin(ComparedMatches.name, terms, admitted)
            test = make_test(opponents=len(opponents), can_vary=can_vary)
            await _play_until_finished(
                test, runner, terms, bots, keeper, lambda done: on_progress(done, max_matches)
            )
            return test

        can_vary = takes_openings(load_game(terms.game_ref)) and not terms.openings
        test, opening_rounds = await play(terms, can_vary=can_vary), 0
        if can_vary and test.is_repeating:
            opening_rounds = terms.usual_opening
            test = await play(replace(terms, openings=opening_rounds, dealt=True), can_vary=False)
    return summaries.Comparison(
        **asdict(test.result()), seed=terms.seed, opening_rounds=opening_rounds
    )


async def _play_until_finished(
    test: Comparison,
    runner: Runner,
    terms: Terms,
    bots: list[BotRef],
    keeper: "Keeper | None",
    on_progress: Callable[[int], None],
) -> None:
    played, forfeits = 0, Counter[str]()

    async def count(batch: list[Done]) -> None:
        nonlocal played
        for number, pairing, result in batch:
            test.add(Played.of(number, pairing.seats, result))
            forfeits.update(seat.bot for seat in result.seats if seat.fault)
        if keeper:
            await keeper.keep_matches(batch)
        played += len(batch)
        on_progress(played)

    try:
        await play_all(runner, terms, bots, enumerate(test.pairings(), 1), count, test.set_aside)
    except MatchesSetAside as error:
        if test.is_spoiled:
            raise
        notify(f"Warning: {error} The answer leaves those seeds out.")
    for name, times in forfeits.items():
        notify(f"Warning: {name} forfeited {times} of {played} matches. botbout check may say why.")


def _field(against: str, terms: Terms, pair: list[Located]) -> list[Located]:
    def key(bot: Located) -> object:
        return os.path.realpath(bot.path), bot.parameters

    place = locate(against, terms)
    is_folder = os.path.isdir(place.path)
    found = students_in(place, terms, is_plain=False if is_folder else None) or (
        [place._replace(path=path) for path in find_bots(place.path)] if is_folder else [place]
    )
    return [bot for bot in found if key(bot) not in map(key, pair)]
