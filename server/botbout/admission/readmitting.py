"""Admits an unfinished tournament's bots again, so that its table never mixes two environments."""

from collections.abc import Collection

import trio
from msgspec.structs import replace

from botbout.bots import BotError, Bundle
from botbout.bots.detection.doubts import has_one_reading
from botbout.errors import InputError
from botbout.model.environments import Environment, changes_between
from botbout.model.plan import Plan
from botbout.runners import Admitter
from botbout.runners.game_programs import admit_game
from botbout.store import Store, StoredMatch, StoredTournament
from botbout.support.notices import notify
from botbout.support.text import counted, listed, listed_few, one_line
from botbout.tournament.progress import Progress


async def readmitted(
    store: Store, tournament: StoredTournament, admitter: Admitter, *, is_settled: bool = False
) -> StoredTournament:
    """The tournament without the matches of bots whose environment has changed.

    A release's run has recorded no environment, and goes on as it is. If the results are
    `is_settled`, as finished or reused ones are, a change is refused.
    """
    plan = tournament.plan
    played = await trio.to_thread.run_sync(store.count_matches, tournament.id)
    if plan.terms.is_older:
        await trio.to_thread.run_sync(_refuse_unclear_bots, store, tournament)
    found = await _environments(store, plan, admitter)
    if played and not plan.terms.environments:
        return tournament
    terms = plan.terms.with_environments(found).with_game(await admit_game(admitter, plan.terms))
    changed = {
        place
        for place, each in enumerate(plan.bots)
        if terms.environment_of(each.bot) != plan.terms.environment_of(each.bot)
        or terms.game_environment != plan.terms.game_environment
    }
    if not changed:
        return tournament
    cause = listed(list(changes_between(terms.installations, plan.terms.installations).values()))
    cause = cause or "a program that some bots call was installed or removed"
    if is_settled:
        raise InputError(
            f"Tournament {tournament.id} has lost a match, which can't be played as it was: "
            f"{cause}. Give the old runtime with --runtime, or play a new tournament with --update."
        )
    stale = await trio.to_thread.run_sync(_resting_on, store, tournament, changed)
    if stale:
        names = listed_few([plan.bots[place].bot.name for place in sorted(changed)])
        notify(
            one_line(
                f"Since tournament {tournament.id} began, {cause}. So {names} must start again, "
                f"and {counted(len(stale), 'stored match', 'stored matches')} no longer count."
            )
        )
    plan = replace(plan, terms=terms)
    if update := plan.update:
        kept = [None if place in changed else place for place in update.bots]
        plan = replace(plan, update=replace(update, bots=kept))
    await trio.to_thread.run_sync(store.reopen, tournament.id, stale, plan)
    return tournament._replace(plan=plan)


def _refuse_unclear_bots(store: Store, tournament: StoredTournament) -> None:
    """A release recorded no entry point, and our rule may not find the one that it started."""
    plan = tournament.plan
    unrecorded = [each.bot for each in plan.bots if each.bot.entry_point is None]
    game = plan.terms.game_name
    if names := [
        bot.name for bot in unrecorded if not has_one_reading(store.bundle(bot.digest), game)
    ]:
        raise InputError(
            one_line(
                f"Tournament {tournament.id} can't go on. An older botbout began it, and did not "
                f"record from which file and in which format it started {listed_few(names)}. "
                "Its results are kept. See that `botbout check` reads each such bot rightly, "
                "and play a new tournament with --update."
            )
        )


async def _environments(store: Store, plan: Plan, admitter: Admitter) -> dict[str, Environment]:
    """By digest. A bot that can't be built here is left out: its matches fail, and say why."""
    found: dict[str, Environment] = {}
    waiting = (each.bot for each in plan.bots)

    async def admit_some() -> None:
        for bot in waiting:
            data = await trio.to_thread.run_sync(store.bundle, bot.digest)
            bundle = Bundle(
                bot.name, data, bot.digest, entry_point=bot.entry_point, packages=bot.locks
            )
            try:
                admission = await admitter.admit(bundle, plan.terms)
            except BotError:
                continue
            found[bot.digest] = admission.environment

    async with trio.open_nursery() as nursery:
        for _ in range(admitter.admits_at_once):
            nursery.start_soon(admit_some)
    return found


def _resting_on(store: Store, tournament: StoredTournament, bots: Collection[int]) -> list[int]:
    """These bots' matches, and all those of later stages, whose pairings may follow from them."""
    numbers, own = [], set()
    for row in store.rows(tournament.id):
        numbers.append(row.number)
        if isinstance(row, StoredMatch) and any(bot in bots for bot in row.table):
            own.add(row.number)
    if not own:
        return []
    progress, first = Progress(store, tournament), min(own)
    while progress.scheduled < first and (stage := progress.next_stage()):
        if list(progress.unplayed(stage)):
            break
    return [number for number in numbers if number in own or number > progress.scheduled]
