"""`botbout serve`."""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from botbout.cli.flags import Switch, database_url, given_settings
from botbout.cli.terminal import run_quietly, say
from botbout.errors import InputError
from botbout.model.records import DEFAULT_BOT_MB, LARGEST_BOT_MB, GameRef, Level
from botbout.support.text import suggest


def serve(
    *,
    data: Path = Path("site-data"),
    host: str = "127.0.0.1",
    port: int = 8000,
    url: str | None = None,
    game: list[str] | None = None,
    kit: list[str] | None = None,
    sandbox: Level | None = None,
    runtime: list[str] | None = None,
    packages: str | None = None,
    jobs: int | None = None,
    max_upload_mb: int = DEFAULT_BOT_MB,
    database: str | None = None,
    cluster: Switch = False,
    new_link: Switch = False,
) -> None:
    """Host contests on a web site.

    Parameters
    ----------
    data
        The folder for the site's database.
    host
        The address to listen on. 0.0.0.0 lets other machines in.
    port
        The port to listen on. 0 takes any free one.
    url
        The site's public address, such as https://bots.example.org, when it is behind a proxy.
    game
        A game's name, .py file or folder, to offer beside the built-in games. May be repeated.
    kit
        GAME or GAME=PATH. Anyone may download the game without its private folder, the starters,
        and that file or folder, such as sample bots. May be repeated.
    sandbox
        By default full or namespaces. A weaker level is used only if it is named here.
    runtime
        NAME=PATH of an interpreter or compiler, such as python=venv/bin/python. May be repeated.
    packages
        off fetches none of the packages that bots ask for. Or limits, as for botbout run.
    jobs
        Matches at a time. By default, one for each usable core.
    max_upload_mb
        The largest upload, in MiB. Unpacked, it may be four times that, and 200 at least.
    database
        A postgresql:// URL, in place of the SQLite file in --data. Or set BOTBOUT_DATABASE.
    cluster
        Send the ladder's and the finals' matches to the workers of that database.
    new_link
        Print a new sign-in link for the organiser, and exit. The old one stops working.
    """
    from botbout.admission.settings import read_settings
    from botbout.contest import organiser
    from botbout.contest.options import Options
    from botbout.games.programs.hosting import choose_hosting, host_named_game

    settings = read_settings(given_settings(None, runtime=runtime, jobs=jobs, packages=packages))
    games = _games(game or [])
    choose_hosting(
        None, sandbox, settings.runtimes, settings.package_limits
    )  # for earlier editions
    for offered in games.values():
        host_named_game(offered, sandbox, settings.runtimes, settings.package_limits)
    options = Options(
        data=str(data),
        database=database_url(database),
        host=host,
        port=_within("--port", port, 0, 65_535),
        url=url and _public_url(url),
        games=games,
        kits=_kits(kit or [], games, data),
        sandbox=sandbox,
        runtimes=settings.runtimes,
        packages=settings.package_limits,
        jobs=settings.jobs,
        cluster=cluster,
        max_upload_mb=_within("--max-upload-mb", max_upload_mb, 1, LARGEST_BOT_MB),
    )
    if cluster and not options.database:
        raise InputError("--cluster needs a PostgreSQL database. Give its URL with --database.")
    if new_link:
        return say(organiser.new_link(options))
    need_web_extra()
    from botbout.web.serving import serve_site

    stdout = sys.stdout
    return run_quietly(
        lambda: serve_site(options, lambda line: print(line, file=stdout, flush=True))
    )


def need_web_extra() -> None:
    if not all(map(find_spec, ("fastapi", "hypercorn", "python_multipart", "segno"))):
        raise InputError("The site needs the web extra. In a clone: pip install '.[web]'.")


def _within(flag: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:
        raise InputError(f"{flag} must be from {least} to {most}, not {value}.")
    return value


def _public_url(url: str) -> str:
    if not re.fullmatch(r"https?://[\w.:\[\]-]+/?", url, re.ASCII | re.IGNORECASE):
        raise InputError(
            f"--url takes an address with no path, such as https://bots.example.org, not {url!r}."
        )
    return url.rstrip("/").lower()


def _games(plug_ins: list[str]) -> dict[str, GameRef]:
    from botbout.games.registry import BUILT_IN, find_game, load_game

    games = {name: GameRef(name) for name in BUILT_IN}
    for found in map(find_game, plug_ins):
        name = load_game(found).name
        if games.setdefault(name, found) != found:
            raise InputError(f"Two games are named {name!r}. Rename one, or leave it out.")
    return games


def _kits(given: list[str], games: dict[str, GameRef], data: Path) -> dict[str, list[str]]:
    from botbout.contest.kits import check_extras

    kits: dict[str, list[str]] = {}
    for name, _, path in (each.partition("=") for each in given):
        if name not in games:
            raise InputError(
                f"--kit takes a game's name, and {name!r} is none. {suggest(name, games)}"
            )
        kits.setdefault(name, []).extend(
            [os.path.abspath(os.path.expanduser(path))] if path else []
        )
        check_extras(kits[name], games[name], data)
    return kits
