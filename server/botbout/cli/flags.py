"""The flags that several commands share. None means not given, so that the file can decide."""

import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from botbout.errors import InputError
from botbout.games.registry import BUILT_IN, DEFAULT_GAME
from botbout.model.records import Level
from botbout.model.terms import Terms

GAME_HELP = (
    f"{', '.join(BUILT_IN)}, a name from botbout games, or a .py file or folder ({DEFAULT_GAME})."
)

Switch = Annotated[bool, Parameter(negative=(), show_default=False)]


@Parameter(name="*")
@dataclass(kw_only=True)
class PlayFlags:
    """
    Parameters
    ----------
    rule
        KEY=VALUE, in place of one of the game's defaults. May be repeated.
    seed
        Any text. The same seed gives the same results. Random by default.
    openings
        The referee plays each match's first N rounds at random. Or a FILE with a JSON list of
        moves on each line, or one such list. Each repeat has an opening, played from every seat.
        For chess, FILE may be a book in .epd or .pgn.
    move_ms
        Each bot's time for a move (1000).
    match_ms
        Each bot's time for a whole match (30000).
    increment_ms
        Added to a bot's --match-ms after each of its moves (0).
    startup_ms
        Each bot's time to start (10000).
    memory_mb
        Each bot's memory, all its processes together (512).
    overage_ms
        Each bot's bank, which pays for its moves over --move-ms (0).
    bot_mb
        The largest bot, packed (50). Unpacked, it may be four times that.
    main
        The file to start from, such as bot.py, in each bot that has one and names no other.
    starter
        Code that you handed out. Each bot starts from its author's own file in place of that.
    log_kb
        How much of each bot's stderr is kept, in KiB: its start and its end (64).
    runtime
        NAME=PATH of an interpreter or compiler, such as python=venv/bin/python. May be repeated.
    packages
        off fetches none of the packages that bots ask for. Or limits for each bot, in place of
        mb=2000,count=1000,seconds=600.
    sandbox
        By default, the strongest that works here.
    config
        A tournament.toml. A flag beats the file.
    json
        Print the result alone on stdout, as JSON.
    trace
        Log every line to and from the bots on stderr.
    """

    game: Annotated[str | None, Parameter(help=GAME_HELP)] = None
    rule: list[str] | None = None
    seed: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    openings: str | None = None
    move_ms: int | None = None
    match_ms: int | None = None
    increment_ms: int | None = None
    startup_ms: int | None = None
    memory_mb: int | None = None
    overage_ms: int | None = None
    bot_mb: int | None = None
    main: str | None = None
    starter: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None
    log_kb: int | None = None
    runtime: list[str] | None = None
    packages: str | None = None
    sandbox: Level | None = None
    config: Path | None = None
    json: bool | None = None
    trace: bool | None = None


@Parameter(name="*")
@dataclass(kw_only=True)
class StoredFlags:
    """
    Parameters
    ----------
    out
        The folder that botbout run wrote.
    database
        A postgresql:// URL, in place of the SQLite file in --out. Or set BOTBOUT_DATABASE.
    tournament
        A tournament's id. By default, the latest.
    """

    out: Path = Path("results")
    database: str | None = None
    tournament: int | None = None


def database_url(flag: str | None) -> str | None:
    return flag or os.environ.get("BOTBOUT_DATABASE") or None


def cluster_url(flag: str | None) -> str:
    if url := database_url(flag):
        return url
    raise InputError("Name the PostgreSQL database: give --database URL, or set BOTBOUT_DATABASE.")


def given_settings(flags: PlayFlags | None, **more: object) -> dict[str, Any]:
    """What the user chose, by the keys of `Settings`: the file's values, and then the flags'."""
    flags = flags or PlayFlags()
    given: dict[str, Any] = {}
    if flags.config:
        from botbout.commands.config_file import read_config

        given = read_config(flags.config)
    values: dict[str, Any] = {field.name: getattr(flags, field.name) for field in fields(flags)}
    values |= more
    del values["config"]
    for flag, form in (("rule", "KEY=VALUE"), ("runtime", "NAME=PATH")):
        for pair in values.pop(flag) or ():
            key, equals, value = pair.partition("=")
            if not equals:
                raise InputError(f"--{flag} takes {form}, not {pair!r}.")
            given.setdefault(f"{flag}s", {})[key.strip()] = value.strip()
    return given | {key: value for key, value in values.items() if value is not None}


def terms_for(game: str, rule: list[str] | None) -> Terms:
    """For a command that takes --rule, and plays no bot."""
    from botbout.admission.settings import agree_terms, read_settings

    return agree_terms(read_settings(given_settings(None, game=game, rule=rule)))
