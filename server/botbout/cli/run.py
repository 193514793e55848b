"""`botbout run`."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TextIO

from botbout.cli.flags import PlayFlags, database_url, given_settings
from botbout.cli.terminal import as_data, progress, run_quietly
from botbout.errors import BotboutError, InputError, main_cause
from botbout.model.ordering import Order
from botbout.pairing import FormatName
from botbout.support.notices import notify

_Given = dict[str, Any]


def run(
    *bots: str,
    flags: PlayFlags | None = None,
    format: FormatName | None = None,
    order: Order | None = None,
    repeats: int | None = None,
    swiss_rounds: int | None = None,
    settle: bool | None = None,
    max_repeats: int | None = None,
    jobs: int | None = None,
    out: str | None = None,
    resume: bool | None = None,
    update: bool | None = None,
    watch: bool | None = None,
    logs: bool | None = None,
    database: str | None = None,
    cluster: bool | None = None,
    trust_game: bool | None = None,
) -> None:
    """Play a tournament.

    Parameters
    ----------
    bots
        A folder of bots, a class's download, a tournament.toml, or several bots. With none, the
        samples play.
    format
        round-robin by default. In a gauntlet the first bot meets each of the rest.
    order
        What orders a round robin: wins, points (draws and second places count too) or the mean
        score. By default, the game's own order.
    repeats
        Matches for each pairing, seats rotated (1, unless the game needs more). In a two-seat
        knockout, best of this many.
    swiss_rounds
        By default, about log2 of the number of bots.
    settle
        Play on the pairs of a round robin that can decide first place, until it is settled.
    max_repeats
        Where --settle gives up (100, or ten times the game's own number of repeats).
    jobs
        Matches at a time. By default, one for each usable core.
    out
        The folder for the database, standings.csv, and the pages in public/ (results).
    resume
        Finish the last unfinished tournament in --out.
    update
        Reuse the latest tournament's matches in which nothing has changed, and play the rest.
    watch
        Do --update again whenever a bot is saved, until Ctrl-C. The open report follows.
    logs
        Also write a report in --out/private, with the bots' stderr and raw replies.
    database
        A postgresql:// URL, in place of the SQLite file in --out. Or set BOTBOUT_DATABASE.
    cluster
        Send the matches to the workers of that database.
    trust_game
        With --resume or --update: use the stored game, runtimes and sandbox level, though you have
        not used them before. They may run outside the sandbox.
    """
    flags = flags or PlayFlags()
    has_parameters = (
        len(bots) == 1 and "=" in bots[0].partition("@")[2] and not Path(bots[0]).exists()
    )
    if len(bots) == 1 and bots[0].lower().endswith((".toml", ".toml.txt")) and not has_parameters:
        if flags.config:
            raise InputError("Give the TOML file once: as the argument, or with --config.")
        flags, bots = replace(flags, config=Path(bots[0])), ()
    read_given = partial(
        given_settings,
        flags,
        bots=bots[0] if len(bots) == 1 else list(bots) or None,
        format=format,
        order=order,
        repeats=repeats,
        swiss_rounds=swiss_rounds,
        settle=settle,
        max_repeats=max_repeats,
        jobs=jobs,
        out=out,
        resume=resume,
        update=update,
        watch=watch,
        logs=logs,
        database=database,
        cluster=cluster,
        trust_game=trust_game,
    )
    run_quietly(partial(_run, read_given, flags.config, sys.stdout))


async def _run(read_given: Callable[[], _Given], config: Path | None, stdout: TextIO) -> None:
    from botbout.commands.earlier_settings import completed

    def settings_now() -> _Given:
        given = read_given()
        given["database"] = database_url(given.get("database"))
        return given if config else completed(given)  # a file says all that it means

    if (given := settings_now()).get("watch"):
        await _watch(given, settings_now, config, stdout)
    await _play(given, stdout)


async def _watch(
    given: _Given, settings_now: Callable[[], _Given], config: Path | None, stdout: TextIO
) -> NoReturn:
    from botbout.admission.settings import read_settings
    from botbout.commands.planning import draft_plan
    from botbout.commands.watching import Watcher
    from botbout.report.following import announce_failure, stop_announcing

    settings = read_settings(given)
    if settings.resume:
        raise InputError("--watch goes on from an unfinished league by itself. Leave out --resume.")
    if (
        isinstance(settings.bots, str)
        and Path(settings.bots).resolve() == Path(settings.out).resolve()
    ):
        raise InputError("--watch would take its own report for a bot's save. Give another --out.")
    draft_plan(settings)  # a wrong call ends here. Later mistakes wait for the next save
    try:
        while True:
            watcher = Watcher(read_settings(given), [config] if config else [])
            try:
                await _play(given := settings_now() if config else given, stdout)
            except (BotboutError, ExceptionGroup) as error:
                if not isinstance(cause := main_cause(error), BotboutError):
                    raise
                notify(f"botbout: {cause}")
                announce_failure(Path(settings.out))
            notify("Watching. Save a bot to play its matches again, or press Ctrl-C to stop.")
            await watcher.wait_for_a_save()
    finally:
        stop_announcing(Path(settings.out))


async def _play(given: _Given, stdout: TextIO) -> None:
    began = time.monotonic()

    from botbout.admission.settings import read_settings
    from botbout.commands.publishing import publish
    from botbout.commands.run import advise_openings, run_tournament
    from botbout.tournament.export import tournament_json
    from botbout.tournament.stored_game import GameChoice

    settings = read_settings(given)
    with ExitStack() as bar:
        async with run_tournament(given, bar.enter_context(progress())) as results:
            bar.close()
            out = Path(settings.out)
            written = publish(
                results,
                out,
                logs=settings.logs,
                followed=settings.watch,
                game=GameChoice(trusted=settings.trust_game),
            )
            timing = results.timing(time.monotonic() - began)
            with redirect_stdout(stdout):
                if settings.json:
                    tournament_json(results, as_data(stdout), timing)
                else:
                    from botbout.cli.output.results import show_results

                    show_results(results, timing)
            stdout.flush()
            advise_openings(results.plan.terms, results.tally)
            table = out / "standings.csv"
            notify(f"It took {timing.seconds:,.1f} s.")
            notify(f"Seed {results.public_seed}. Wrote {written.front_page} and {table}.")
