"""Decides how a bot is to be built and started, from its files alone."""

import re
import shlex

from msgspec import Struct, structs

from botbout.bots.archives import read_archive
from botbout.bots.bundle import find_manifest
from botbout.bots.entry import find_entry, named_entry, nothing_runs, own_sources
from botbout.bots.errors import BotError
from botbout.bots.files import Files, quoted
from botbout.bots.formats import FORMATS, guess_format
from botbout.bots.runtimes import runtimes_named_in
from botbout.bots.sources import check_binary_runs_here, interpreter_of, language_of, opening
from botbout.text import one_line

COMPILERS = {"c": "cc", "cpp": "cxx", "rust": "rustc", "go": "go", "java": "java"}
_INTERPRETERS = {"python": "python", "javascript": "node", "jar": "java", "mix": "python"}
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~#\n]|^\w+=|^(cd|exec) ")
_MAX_SIBLINGS = 20


class Description(Struct, frozen=True):
    """What a bot is. `language` may also be jar, binary, script, command or mix."""

    entry: str  # its file, or its `run` command
    language: str
    format: str = "wire"
    runtime: str | None = None  # what builds or runs the entry
    run: tuple[str, ...] = ()
    build: tuple[str, ...] = ()

    @property
    def needs_build(self) -> bool:
        return bool(self.build) or self.language in COMPILERS

    @property
    def runtimes(self) -> set[str]:
        named = runtimes_named_in(" ".join(self.run + self.build))
        return named | {self.runtime} if self.runtime else named


def describe(data: bytes, game: str) -> Description:
    return detect(read_archive(data), game)


def needed_runtimes(data: bytes, game: str) -> set[str]:
    return describe(data, game).runtimes


def detect(files: Files, game: str, before_build: Files | None = None) -> Description:
    """Give `before_build` when `files` is what a `build` command left."""
    game = _game_name(game)
    manifest = find_manifest(before_build or files)
    if manifest is None:
        return _describe_entry(find_entry(files, game), files, game, None)
    if not manifest.plays(game):
        games = one_line(", ".join(manifest.game_names()))
        raise BotError(f"Its bot.toml says that it plays {games}, but the game is {game}.")
    if manifest.mix is not None:
        if game == "highest-card":
            raise BotError(f"A mix of moves plays rps or dynamite, but the game is {game}.")
        table = manifest.probabilities()
        return Description(
            "bot.toml", "mix", runtime="python", run=tuple(str(table[m]) for m in "RPS")
        )
    build = _words(manifest.build or [], "build") if before_build is None else ()
    if manifest.run:
        run = _words(manifest.run, "run")
        return Description(shlex.join(run), "command", run=run, build=build)
    if build and manifest.main not in files:
        language = language_of(manifest.main or "", b"") or "binary"
        entry = manifest.main or "what the build makes"
        return Description(entry, language, runtime=_INTERPRETERS.get(language), build=build)
    if manifest.main:
        entry = named_entry(manifest.main, files)
    else:
        made = {p: data for p, data in files.items() if data != (before_build or files).get(p)}
        entry = find_entry(made if own_sources(made) else files, game)
    if build and language_of(entry, files[entry]) == "binary":
        return Description(entry, "binary", build=build)  # the build will replace it
    return structs.replace(_describe_entry(entry, files, game, manifest.format), build=build)


def _game_name(game: str) -> str:
    if not game.lower().endswith(".py"):
        return game
    from botbout.games.registry import load_game

    return load_game(game).name


def _words(command: str | list[str], key: str) -> tuple[str, ...]:
    if isinstance(command, list):
        return tuple(command)
    if _SHELL_SYNTAX.search(command):
        return ("sh", "-c", command)
    try:
        return tuple(shlex.split(command))
    except ValueError as error:
        raise BotError(f"In bot.toml, {key} is not a whole command: {error}.") from None


def _describe_entry(entry: str, files: Files, game: str, declared: str | None) -> Description:
    language = language_of(entry, files[entry])
    if language is None:
        raise nothing_runs([entry])
    if language == "binary":
        check_binary_runs_here(entry, files[entry])
    name = declared or _guess(entry, language, files, game)
    form = FORMATS[name]
    if form.language not in (None, language):
        raise BotError(
            f"bot.toml has format = {name!r}, which is for {form.language}, "
            f"but {quoted(entry)} is {language}. Correct or remove the format."
        )
    if form.game not in (None, game):
        raise BotError(
            f"It is a {form.title} bot, which plays {form.game}, but the game is {game}. "
            f"Play it with --game {form.game}."
        )
    return Description(entry, language, name, _runtime(language, name, files[entry]))


def _guess(entry: str, language: str, files: Files, game: str) -> str:
    if language not in ("python", "javascript"):
        return "wire"
    source = opening(entry, files[entry])
    if not source.strip():
        raise BotError(f"{quoted(entry)} holds no code. Save the bot and hand it in again.")
    siblings = [
        path
        for path, other in own_sources(files).items()
        if other == language and path != entry and not path.endswith(".ipynb")
    ]
    texts = [opening(path, files[path]) for path in siblings[:_MAX_SIBLINGS]]
    return guess_format(source, language, game, texts) or "wire"


def _runtime(language: str, form: str, data: bytes) -> str | None:
    interpreter = interpreter_of(data) or ""
    if form == "rpscontest" or (form == "wire" and interpreter.startswith("python2")):
        return "python2"
    if language == "sh":
        return "sh" if interpreter in ("sh", "dash") else "bash"
    return COMPILERS.get(language) or _INTERPRETERS.get(language)
