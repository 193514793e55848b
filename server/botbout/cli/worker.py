"""`botbout worker`."""

from botbout.cli.flags import PlayFlags, Switch, cluster_url, given_settings
from botbout.cli.terminal import run_quietly
from botbout.errors import InputError
from botbout.model.records import Level


def worker(
    *,
    database: str | None = None,
    jobs: int | None = None,
    game: list[str] | None = None,
    trust_game: Switch = False,
    runtime: list[str] | None = None,
    packages: str | None = None,
    without: list[str] | None = None,
    sandbox: Level | None = None,
    lease: float = 30,
) -> None:
    """Play matches for a cluster, until SIGTERM.

    Parameters
    ----------
    database
        The cluster's postgresql:// URL. Or set BOTBOUT_DATABASE.
    jobs
        Matches at a time. By default, one for each usable core.
    game
        A game's file or folder, to offer beside the built-in and installed games. May be repeated.
    trust_game
        Run any game that a coordinator sends. A game is Python code, and is not sandboxed.
    runtime
        NAME=PATH of an interpreter or compiler, such as python=venv/bin/python. May be repeated.
    packages
        off fetches none, so a bot whose packages are not in the cache must play elsewhere.
    without
        A runtime whose bots this worker is not to take, such as java. May be repeated.
    sandbox
        By default, the strongest that works here.
    lease
        Seconds of silence after which this worker's matches go to others.
    """
    from botbout.admission.settings import read_settings
    from botbout.store.opening import open_postgres

    if not 1 <= lease <= 3600:
        raise InputError(f"--lease can't be {lease:g}. Give from 1 to 3600 seconds.")
    settings = read_settings(
        given_settings(
            PlayFlags(runtime=runtime, packages=packages, sandbox=sandbox),
            jobs=jobs,
            trust_game=trust_game,
        )
    )
    with open_postgres(cluster_url(database)) as opened:
        from botbout.commands.worker import work

        run_quietly(lambda: work(opened, settings, game or [], without or [], lease))
