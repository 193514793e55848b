"""Where a stored tournament is built and played: on this machine, or on a cluster."""

from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple

import trio

from botbout.admission.settings import Settings
from botbout.commands.reusing import say_what_was_reused
from botbout.errors import GameError, HostError, InputError, main_cause
from botbout.games.loading.copies import hidden_from_bots
from botbout.model.plan import Plan
from botbout.pairing import FORMATS
from botbout.pairing.repeating import Repeating
from botbout.runners import Admitter, Runner
from botbout.runners.local import open_local_runner
from botbout.runners.machine import open_machine
from botbout.store import Store, StoredTournament
from botbout.store.database import LockLost
from botbout.support.notices import notify
from botbout.support.systems import require_system_for
from botbout.support.text import counted, shell_command
from botbout.tournament.playing import OnProgress, play_tournament
from botbout.tournament.progress import Progress


class Hosts(NamedTuple):
    """Where bots are built and matches played: on this machine, or on a cluster."""

    admitter: Admitter
    runner: Runner
    description: str
    on_progress: OnProgress = lambda done, total: None


def check_hosts(settings: Settings) -> None:
    if settings.cluster and not settings.database:
        raise InputError("--cluster needs PostgreSQL. Give --database, or set BOTBOUT_DATABASE.")
    if settings.cluster and settings.trace:
        raise InputError("--trace shows only matches on this machine. Leave out --cluster.")
    if not (settings.cluster or settings.resume):
        require_system_for(settings.sandbox)


async def open_hosts(
    settings: Settings,
    plan: Plan,
    paths: list[Path],
    store: Store,
    stack: AsyncExitStack,
    earlier: StoredTournament | None = None,
) -> Hosts:
    """No bot sees `paths`. A cluster prefers workers with the runtimes that `earlier` had."""
    level, runtimes = settings.sandbox or plan.sandbox, plan.runtimes | settings.runtimes
    if settings.database:
        from botbout.runners.cluster import install_queue
        from botbout.runners.cluster.coordinator import open_cluster_runner

        install_queue(store.database)
        if settings.cluster:
            liked = earlier.plan.terms.installations.values() if earlier else ()
            cluster = await stack.enter_async_context(
                open_cluster_runner(
                    store.database,
                    sandbox=level,
                    chosen_runtimes=runtimes,
                    liked=liked,
                    packages=settings.package_limits,
                )
            )
            description = f"on workers with sandbox {cluster.sandbox} or stronger"
            return Hosts(cluster, cluster, description, cluster.on_progress)
    machine = await stack.enter_async_context(
        open_machine(
            level,
            runtimes,
            [Path(settings.out), *paths, *hidden_from_bots(plan.terms.game_ref)],
            settings.package_limits,
            fetch=lambda digest: trio.to_thread.run_sync(store.bundle, digest),
            trace=settings.trace,
        )
    )
    runner = await stack.enter_async_context(open_local_runner(machine, settings.jobs))
    return Hosts(machine, runner, f"sandbox {machine.sandbox.level}")


async def play_on(
    store: Store,
    tournament: StoredTournament,
    hosts: Hosts,
    settings: Settings,
    on_progress: OnProgress,
    *,
    reusing: bool = True,
) -> Progress:
    number, plan = tournament.id, tournament.plan
    bots = counted(len(plan.bots) - plan.baselines, "bot")
    bots += f" and {counted(plan.baselines, 'baseline')}" if plan.baselines else ""
    notify(
        f"Tournament {number}: {plan.terms.game_name}, {plan.format}, {bots}, {hosts.description}."
    )
    go_on = "To go on, run the same command again." if plan.baselines else _how_to_resume(settings)

    def tell_both(done: int, total: int) -> None:
        hosts.on_progress(done, total)
        on_progress(done, total)

    try:
        progress = await play_tournament(
            store, tournament, hosts.runner, tell_both, reusing=reusing
        )
    except LockLost:
        raise
    except HostError as error:
        advice = go_on
        if isinstance(error.__cause__, GameError) and plan.terms.game_digest:
            # --resume would run the stored copy, and fail again.
            can_update = issubclass(FORMATS.get(plan.format, object), Repeating)
            advice = f"Mend the game, then {'add --update' if can_update else 'run it again'}."
        gap = "" if str(error).endswith("\n") else " "
        raise HostError(f"{error}{gap}Any finished matches are stored. {advice}") from error
    except (KeyboardInterrupt, BaseExceptionGroup) as error:
        if isinstance(main_cause(error), LockLost):
            raise
        notify(go_on)
        raise
    say_what_was_reused(progress)
    return progress


def _how_to_resume(settings: Settings) -> str:
    """The database is not spelt out, since its address may hold a password."""
    words = ["--out", settings.out, *["--cluster"] * settings.cluster]
    database = " with the same database" if settings.database else ""
    return f"To go on{database}: {shell_command('botbout', 'run', '--resume', *words)}"
