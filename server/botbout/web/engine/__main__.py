"""Reads its options from stdin, says on stdout whether it could start, and ends with stdin."""

import os
import sys
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

import msgspec
import trio

from botbout.errors import BotboutError, HostError, InputError, main_cause
from botbout.runners.arena import open_arena
from botbout.runners.link import Receiver
from botbout.runners.local import open_local_runner
from botbout.store import Database, Store, open_database
from botbout.web.engine.dispatch import Dispatcher
from botbout.web.engine.jobs import Jobs, log
from botbout.web.engine.supervisor import Greeting
from botbout.web.options import Options

_ENGINE_LOCK = -1


async def _run(orders: trio.lowlevel.FdStream, greetings: int) -> None:
    options = await Receiver(orders, Options).receive()
    if options is None:
        return
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_work, options, greetings)
        await orders.receive_some()
        nursery.cancel_scope.cancel()


async def _work(options: Options, greetings: int) -> None:
    folder = Path(options.data)
    async with AsyncExitStack() as stack:
        database = stack.enter_context(open_database(folder, options.database, create=True))
        store = Store(database)

        async def fetch(digest: str) -> bytes:
            return await trio.to_thread.run_sync(store.bundle, digest)

        arena = await stack.enter_async_context(
            open_arena(options.sandbox, options.runtimes, [folder], log, fetch=fetch)
        )
        if options.sandbox is None and arena.sandbox.level not in ("full", "namespaces"):
            raise InputError(
                f"The strongest sandbox that works here is {arena.sandbox.level}, and a site needs "
                "namespaces or full. `botbout doctor` gives the fix. To run bots like this all "
                f"the same, add --sandbox {arena.sandbox.level}."
            )
        _greet(greetings, Greeting(sandbox=arena.sandbox.level))
        await _take_turn(database, stack.enter_context(ExitStack()))
        local = await stack.enter_async_context(open_local_runner(arena, options.jobs))
        jobs = Jobs(store, arena, local, local)
        if options.cluster:
            from botbout.runners.cluster import open_cluster_runner

            cluster = await stack.enter_async_context(
                open_cluster_runner(
                    database,
                    log,
                    sandbox=options.sandbox or "namespaces",
                    chosen_runtimes=options.runtimes,
                )
            )
            jobs = Jobs(store, arena, local, cluster, cluster.on_progress)
        await Dispatcher(jobs).run()


async def _take_turn(database: Database, held: ExitStack) -> None:
    waited = 0
    while True:
        with ExitStack() as attempt:
            if await trio.to_thread.run_sync(database.try_lock, _ENGINE_LOCK, attempt):
                held.enter_context(attempt.pop_all())
                return
        if (waited := waited + 1) == 4:
            log("Another botbout serve plays this site's matches. This one takes over if it ends.")
        await trio.sleep(0.5)


def _greet(descriptor: int, greeting: Greeting) -> None:
    os.write(descriptor, msgspec.json.encode(greeting) + b"\n")


def main() -> int:
    orders, greetings = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a game may print
    try:
        trio.run(_run, trio.lowlevel.FdStream(orders), greetings)
    except BaseExceptionGroup as group:
        cause = main_cause(group)
        if not isinstance(cause, BotboutError):
            raise
        _greet(greetings, Greeting(failure=str(cause), by_host=isinstance(cause, HostError)))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
