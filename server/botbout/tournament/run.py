"""`botbout run`, without its terminal: begins or resumes a tournament, and plays it out."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import trio

from botbout.errors import HostError, InputError
from botbout.runners.arena import Arena, Notify, open_arena
from botbout.runners.local import open_local_runner
from botbout.settings import Settings, read_settings
from botbout.store import Plan, Store, StoredTournament, open_database
from botbout.tournament.course import Course, OnProgress
from botbout.tournament.entry import check_resumable, draft_plan, enter_bots
from botbout.tournament.results import Results


@asynccontextmanager
async def run_tournament(
    given: Mapping[str, Any], notify: Notify, on_progress: OnProgress
) -> AsyncIterator[Results]:
    """Plays with these settings. The results can be read while the block lasts."""
    settings = read_settings(given)
    draft = None if settings.resume else draft_plan(settings)
    with ExitStack() as held:
        database = open_database(Path(settings.out), settings.database, create=bool(draft))
        store = Store(held.enter_context(database))
        async with AsyncExitStack() as stack:
            if draft:
                plan, paths = draft
                arena = await _open_arena(settings, plan, paths, store, notify, stack)
                plan = await enter_bots(plan, paths, arena, store, notify)
                course = Course(store, store.add_tournament(plan, held))
                await _play(course, arena, settings, notify, on_progress)
            elif tournament := _hold_unfinished(store, held):
                plan, course = tournament.plan, Course(store, tournament)
                check_resumable(plan, given)
                paths = [Path(entrant.path) for entrant in plan.entrants if entrant.path]
                arena = await _open_arena(settings, plan, paths, store, notify, stack)
                await _play(course, arena, settings, notify, on_progress)
            else:
                course = Course(store, store.tournament())
                notify(f"Nothing to resume: tournament {course.tournament.id} is finished.")
                course.read()
        yield Results(course)


def _hold_unfinished(store: Store, held: ExitStack) -> StoredTournament | None:
    unfinished = store.tournament_ids(finished=False)
    if not unfinished:
        return None
    if not store.database.try_lock(unfinished[-1], held):
        raise InputError(
            f"Tournament {unfinished[-1]} is being played by another botbout. Let it finish."
        )
    return store.tournament(unfinished[-1])


async def _open_arena(
    settings: Settings,
    plan: Plan,
    paths: list[Path],
    store: Store,
    notify: Notify,
    stack: AsyncExitStack,
) -> Arena:
    arena = open_arena(
        settings.sandbox or plan.sandbox,
        plan.runtimes | settings.runtimes,
        [Path(settings.out), *paths],
        notify,
        fetch=lambda digest: trio.to_thread.run_sync(store.bundle, digest),
        trace=settings.trace,
    )
    return await stack.enter_async_context(arena)


async def _play(
    course: Course, arena: Arena, settings: Settings, notify: Notify, on_progress: OnProgress
) -> None:
    number, plan = course.tournament.id, course.tournament.plan
    notify(
        f"Tournament {number}: {plan.terms.game_name}, {plan.format}, {len(plan.entrants)} bots, "
        f"sandbox {arena.sandbox.level}."
    )
    async with open_local_runner(arena, settings.jobs) as runner:
        try:
            await course.play(runner, on_progress)
        except HostError as error:
            raise HostError(f"{error} The other results are stored; --resume goes on.") from error
