"""Reads its options from stdin, says on stdout whether it could start, and ends with stdin."""

import sys
from contextlib import AsyncExitStack, ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import trio

from botbout.bots.languages import LANGUAGES
from botbout.bots.starters import STARTER_LANGUAGES
from botbout.contest.engine.dispatch import Dispatcher
from botbout.contest.engine.jobs import Jobs
from botbout.contest.engine.supervisor import Greeting
from botbout.contest.options import Options
from botbout.contest.organiser import open_site_database
from botbout.errors import BotboutError, HostError, InputError, main_cause
from botbout.games.loading.copies import hidden_from_bots
from botbout.games.programs.hosting import choose_hosting
from botbout.runners.local import open_local_runner
from botbout.runners.machine import Machine, open_machine
from botbout.store import Database, Store
from botbout.support.children import Link, link_to_parent
from botbout.support.notices import notify

if TYPE_CHECKING:
    from botbout.runners.cluster.coordinator import ClusterRunner

_ENGINE_LOCK = -1
_RUNTIME_SEARCH_SECONDS = 30
_RUNTIME_LOOK_SECONDS = 2
_NEWS_SECONDS = 0.2


async def _run(parent: Link[Options]) -> int:
    options = await parent.receive()
    if options is None:
        return 0
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_work, options, parent)
            await parent.receive()
            nursery.cancel_scope.cancel()
    except BaseExceptionGroup as group:
        cause = main_cause(group)
        if not isinstance(cause, BotboutError):
            raise
        await parent.send(Greeting(failure=str(cause), by_host=isinstance(cause, HostError)))
        return 1
    return 0


async def _work(options: Options, parent: Link[Options]) -> None:
    choose_hosting(None, options.sandbox, options.runtimes, options.packages)  # for starters
    private = [Path(options.data)]
    private += [path for game in options.games.values() for path in hidden_from_bots(game)]
    async with AsyncExitStack() as stack:
        database = stack.enter_context(open_site_database(options))
        store = Store(database)

        async def fetch(digest: str) -> bytes:
            return await trio.to_thread.run_sync(store.bundle, digest)

        machine = await stack.enter_async_context(
            open_machine(options.sandbox, options.runtimes, private, options.packages, fetch=fetch)
        )
        if options.sandbox is None and machine.sandbox.level not in ("full", "namespaces"):
            raise InputError(
                f"The strongest sandbox that works here is {machine.sandbox.level}, and a site "
                "needs namespaces or full. `botbout doctor` gives the fix. To run bots like this "
                f"all the same, add --sandbox {machine.sandbox.level}."
            )
        greeting = Greeting(sandbox=machine.sandbox.level, runtimes=await _runtimes(machine))
        await parent.send(greeting)
        await _take_turn(database, stack.enter_context(ExitStack()))
        local = await stack.enter_async_context(open_local_runner(machine, options.jobs))
        jobs = Jobs(store, machine, local, local, options)
        if options.cluster:
            from botbout.runners.cluster.coordinator import open_cluster_runner

            cluster = await stack.enter_async_context(
                open_cluster_runner(
                    database,
                    sandbox=options.sandbox or "namespaces",
                    chosen_runtimes=options.runtimes,
                )
            )
            jobs = Jobs(
                store, machine, local, cluster, options, cluster.on_progress, cluster.short_queue
            )
        async with trio.open_nursery() as nursery:
            if options.cluster:
                await nursery.start(_hold_workers_to, machine, cluster)
            dispatcher = Dispatcher(jobs)
            nursery.start_soon(dispatcher.run)
            while True:
                with trio.move_on_after(_RUNTIME_SEARCH_SECONDS):
                    while dispatcher.troubles == greeting.troubles:  # noqa: ASYNC110
                        await trio.sleep(_NEWS_SECONDS)
                if dispatcher.troubles == greeting.troubles:
                    greeting.runtimes = await _runtimes(machine)
                greeting.troubles = dispatcher.troubles
                await parent.send(greeting)


async def _hold_workers_to(
    machine: Machine, cluster: "ClusterRunner", task_status: trio.TaskStatus[None]
) -> None:
    """Bots are admitted on this machine, so workers must have its runtimes, also after a change."""
    cluster.ask_for(await machine.builder.installations())
    task_status.started()
    while True:
        await trio.sleep(_RUNTIME_LOOK_SECONDS)
        with suppress(BotboutError):  # it is being installed just now
            cluster.ask_for(await machine.builder.installations())


async def _runtimes(machine: Machine) -> list[str]:
    found: list[str] = []

    async def look_for(name: str) -> None:
        with suppress(BotboutError):  # a check that needs it will give the cause
            found.extend(each.name for each in await machine.builder.found_runtimes([name]))

    async with trio.open_nursery() as nursery:
        for language in STARTER_LANGUAGES:
            nursery.start_soon(look_for, LANGUAGES[language].runtimes[0].name)
    return found


async def _take_turn(database: Database, held: ExitStack) -> None:
    waited = 0
    while True:
        with ExitStack() as attempt:
            if await trio.to_thread.run_sync(database.try_lock, _ENGINE_LOCK, attempt):
                held.enter_context(attempt.pop_all())
                return
        if (waited := waited + 1) == 4:
            notify(
                "Another botbout serve plays this site's matches. This one takes over if it ends."
            )
        await trio.sleep(0.5)


if __name__ == "__main__":
    sys.exit(trio.run(_run, link_to_parent(Options)))
