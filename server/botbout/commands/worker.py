"""`botbout worker`, without its terminal: this machine's sandbox, runtimes, games and cores."""

import os
import platform
import signal
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import trio
from msgspec.structs import replace

from botbout.admission.settings import Settings
from botbout.bots import BotError, MissingRuntime
from botbout.bots.languages import RUNTIMES
from botbout.errors import BotboutError, HostError, InputError
from botbout.games import openspiel
from botbout.games.loading.plugins import installed_names
from botbout.games.registry import BUILT_IN, find_game
from botbout.model.records import GameRef
from botbout.runners.cluster.messages import (
    Build,
    NamedGame,
    Needs,
    Offer,
    PackedResult,
    Task,
    TaskResult,
)
from botbout.runners.cluster.worker import Worker
from botbout.runners.local import LocalRunner, open_local_runner
from botbout.runners.machine import Machine, open_machine
from botbout.sandbox.workspace import remove_tree
from botbout.store import Database, Store
from botbout.support.notices import notify
from botbout.support.text import suggest

_LOOK_SECONDS = 2  # between looks for a changed runtime

Games = Mapping[NamedGame, GameRef]


def _offered_games(own: Sequence[str]) -> Games:
    games = {}
    for given in (*BUILT_IN, *openspiel.playable_names(), *installed_names(), *own):
        try:
            found = find_game(given)
            games[NamedGame.of(found)] = found
        except InputError as error:
            if given in own:
                raise
            notify(f"Warning: {error}")
    return games


def _runtimes_except(withheld: Collection[str]) -> list[str]:
    for name in withheld:
        if name not in RUNTIMES:
            raise InputError(f"There is no runtime {name!r}. {suggest(name, RUNTIMES)}")
    return [name for name in RUNTIMES if name not in withheld]


async def work(
    database: Database,
    settings: Settings,
    own_games: Sequence[str],
    withheld_runtimes: Collection[str],
    lease_seconds: float,
) -> None:
    """Works until SIGTERM. It takes the settings that `botbout worker` has flags for."""
    one_connection = trio.CapacityLimiter(1)
    games, runtimes = (_offered_games(own_games), _runtimes_except(withheld_runtimes))

    async def fetch(digest: str) -> bytes:
        return await trio.to_thread.run_sync(Store(database).bundle, digest, limiter=one_connection)

    async with (
        open_machine(
            settings.sandbox, settings.runtimes, [], settings.package_limits, fetch=fetch
        ) as machine,
        open_local_runner(machine, settings.jobs) as runner,
    ):
        found = await machine.builder.installations(runtimes)
        offer = Offer(
            name=f"{platform.node()}:{os.getpid()}",
            jobs=runner.capacity,
            lease_seconds=lease_seconds,
            sandbox=machine.sandbox.level,
            games=frozenset(games),
            trusts_games=settings.trust_game,
            installations=frozenset(found.values()),
            chosen_runtimes=frozenset(settings.runtimes),
            machine=platform.machine(),
        )
        performer = _Performer(machine, runner, games, settings.trust_game)
        worker = Worker(database, offer, performer.perform)

        async def keep_the_offer_true() -> None:
            while True:
                await trio.sleep(_LOOK_SECONDS)
                with suppress(BotboutError, BotError):  # it is being installed just now
                    worker.offer((await machine.builder.installations(found)).values())

        async with trio.open_nursery() as nursery:
            await nursery.start(_drain_on_sigterm, worker)
            nursery.start_soon(keep_the_offer_true)
            nursery.start_soon(_follow_erasures, machine, Store(database), one_connection)
            await worker.run(lambda: notify(_greeting(offer)))
            nursery.cancel_scope.cancel()


class _Performer:
    def __init__(
        self, machine: Machine, runner: LocalRunner, games: Games, trusts_games: bool
    ) -> None:
        self._machine, self._runner = machine, runner
        self._games, self._trusts_games = games, trusts_games

    async def perform(self, task: Task, needs: Needs) -> TaskResult:
        if isinstance(task, Build):
            return await self._build(task, needs.game)
        game = task.spec.game
        own = next((own for named, own in self._games.items() if needs.game.is_met_by(named)), None)
        if not (self._trusts_games and game.digest):
            game = own or await self._machine.sandboxed_game(game)
        result = await self._runner.try_once(replace(task.spec, game=game))
        return TaskResult(PackedResult.of(result))

    async def _build(self, task: Build, game: NamedGame) -> TaskResult:
        bundle = replace(await self._machine.stored(task.bot), packages=task.packages)
        try:
            admission = await self._machine.build(bundle, game.name, task.memory_mb, game.is_text)
        except MissingRuntime as error:  # no worker lists this one, so others get their try
            return TaskResult(
                rejection=error.problem, missing_runtime=error.runtime, failure=str(error)
            )
        except BotError as error:
            self._machine.builder.forget(bundle.digest)  # the next run may find a library more
            return TaskResult(rejection=error.problem)
        return TaskResult(admission=admission)


async def _follow_erasures(machine: Machine, store: Store, limiter: trio.CapacityLimiter) -> None:
    """Clears away this machine's copies of the bots that a site has erased."""
    while True:
        await trio.sleep(_LOOK_SECONDS)
        with suppress(HostError):  # the database is away just now
            erased = await trio.to_thread.run_sync(
                store.erased_among, machine.digests, limiter=limiter
            )
            for folder in [folder for each in erased for folder in machine.forget(each)]:
                await trio.to_thread.run_sync(remove_tree, Path(folder))
            if erased:
                await machine.erase_builds()


async def _drain_on_sigterm(worker: Worker, task_status: trio.TaskStatus[None]) -> None:
    """A second SIGTERM finds the usual handler, and stops the worker at once."""
    with trio.open_signal_receiver(signal.SIGTERM) as signals:
        task_status.started()
        await anext(signals)
    worker.drain()
    notify("Draining: finishing the matches in play.")


def _greeting(offer: Offer) -> str:
    names = sorted(game.name for game in offer.games if not game.name.startswith(openspiel.PREFIX))
    names += ["OpenSpiel's"] * (len(names) < len(offer.games))
    games = ", ".join(names + ["any that it is sent"] * offer.trusts_games)
    return (
        f"Worker {offer.name} is ready: {offer.jobs} at a time, sandbox {offer.sandbox}, "
        f"runtimes {', '.join(sorted(offer.runtimes)) or 'none'}; games {games}."
    )
