"""`botbout run`, without its terminal: begins or resumes a tournament, and plays it out."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

import trio

from botbout.errors import HostError, InputError
from botbout.runners import Runner, Vetter
from botbout.runners.arena import Notify, open_arena
from botbout.runners.local import open_local_runner
from botbout.settings import Settings, read_settings
from botbout.store import Plan, Store, StoredTournament, open_database
from botbout.tournament.course import Course, OnProgress
from botbout.tournament.entry import check_resumable, draft_plan, enter_bots
from botbout.tournament.results import Results


class _Venue(NamedTuple):
    """Where bots are built and matches played: on this machine, or on a cluster."""

    vetter: Vetter
    runner: Runner
    description: str
    on_progress: OnProgress = lambda done, total: None


@asynccontextmanager
async def run_tournament(
    given: Mapping[str, Any], notify: Notify, on_progress: OnProgress
) -> AsyncIterator[Results]:
    """Plays with these settings. The results can be read while the block lasts."""
    settings = read_settings(given)
    if settings.cluster and not settings.database:
        raise InputError("--cluster needs PostgreSQL. Give --database, or set BOTBOUT_DATABASE.")
    if settings.cluster and settings.trace:
        raise InputError("--trace shows only matches on this machine. Leave out --cluster.")
    draft = None if settings.resume else draft_plan(settings)
    with ExitStack() as held:
        database = open_database(Path(settings.out), settings.database, create=bool(draft))
        store = Store(held.enter_context(database))
        async with AsyncExitStack() as stack:
            if draft:
                plan, paths = draft
                venue = await _open_venue(settings, plan, paths, store, notify, stack)
                plan = await enter_bots(plan, paths, venue.vetter, store, notify)
                course = Course(store, store.add_tournament(plan, held))
                await _play(course, venue, notify, on_progress)
            elif tournament := _hold_unfinished(store, held):
                plan, course = tournament.plan, Course(store, tournament)
                check_resumable(plan, given)
                paths = [Path(entrant.path) for entrant in plan.entrants if entrant.path]
                venue = await _open_venue(settings, plan, paths, store, notify, stack)
                await _play(course, venue, notify, on_progress)
            else:
                course = Course(store, store.tournament())
                notify(f"Nothing to resume: tournament {course.tournament.id} is finished.")
                course.read()
        yield Results(course)


def _hold_unfinished(store: Store, held: ExitStack) -> StoredTournament | None:
    unfinished = store.tournament_ids(finished=False)
    if not unfinished:
        return None
    try:
        locked = store.database.try_lock(unfinished[-1], held)
    except OSError as error:
        raise InputError(
            f"Can't write {error.filename}: {error.strerror}. Resume as the user who began it."
        ) from None
    if not locked:
        raise InputError(
            f"Tournament {unfinished[-1]} is being played by another botbout. Let it finish."
        )
    return store.tournament(unfinished[-1])


async def _open_venue(
    settings: Settings,
    plan: Plan,
    paths: list[Path],
    store: Store,
    notify: Notify,
    stack: AsyncExitStack,
) -> _Venue:
    level, runtimes = settings.sandbox or plan.sandbox, plan.runtimes | settings.runtimes
    if settings.database:
        from botbout.runners.cluster import install_queue, open_cluster_runner

        install_queue(store.database)
        if settings.cluster:
            cluster = await stack.enter_async_context(
                open_cluster_runner(store.database, notify, sandbox=level, chosen_runtimes=runtimes)
            )
            description = f"on workers with sandbox {cluster.sandbox} or stronger"
            return _Venue(cluster, cluster, description, cluster.on_progress)
    arena = await stack.enter_async_context(
        open_arena(
            level,
            runtimes,
            [Path(settings.out), *paths],
            notify,
            fetch=lambda digest: trio.to_thread.run_sync(store.bundle, digest),
            trace=settings.trace,
        )
    )
    runner = await stack.enter_async_context(open_local_runner(arena, settings.jobs))
    return _Venue(arena, runner, f"sandbox {arena.sandbox.level}")


async def _play(course: Course, venue: _Venue, notify: Notify, on_progress: OnProgress) -> None:
    number, plan = course.tournament.id, course.tournament.plan
    notify(
        f"Tournament {number}: {plan.terms.game_name}, {plan.format}, {len(plan.entrants)} bots, "
        f"{venue.description}."
    )

    def tell_both(done: int, total: int) -> None:
        venue.on_progress(done, total)
        on_progress(done, total)

    try:
        await course.play(venue.runner, tell_both)
    except HostError as error:
        raise HostError(f"{error} The other results are stored; --resume goes on.") from error
    except (KeyboardInterrupt, BaseExceptionGroup):
        notify("The finished matches are stored. Add --resume to go on.")
        raise
