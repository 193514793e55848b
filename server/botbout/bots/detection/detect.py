"""Decides how a bot is to be built and started, from its files alone."""

import shlex

from msgspec.structs import replace

from botbout.bots.description import Description
from botbout.bots.detection.commands import read_command, runtimes_started_by
from botbout.bots.detection.dialect import likely_dialect, shown_dialect
from botbout.bots.detection.entry import (
    defines_a_bot,
    find_entry,
    has_main_name,
    named_entry,
    nothing_runs,
)
from botbout.bots.detection.sources import BINARY, MOST_MODULES, SHELL, Sources, language_of
from botbout.bots.dialects import DIALECTS, Dialect
from botbout.bots.errors import BotError, rejecting
from botbout.bots.language import CompiledLanguage
from botbout.bots.languages import LANGUAGES, RUNTIMES
from botbout.bots.languages.binary import check_binary_runs_here
from botbout.bots.packing.archives import read_archive
from botbout.bots.packing.bundle import find_manifest
from botbout.bots.packing.files import MIB, Files, quoted
from botbout.bots.packing.notebooks import is_notebook, submitted_file, written_files
from botbout.model.environments import EntryPoint
from botbout.model.problems import Problem
from botbout.model.uci import UCI
from botbout.support.text import one_line

_MAX_SOURCE_MIB = 32


@rejecting()
def describe(
    data: bytes, game: str, recorded: EntryPoint | None = None, is_text: bool = False
) -> Description:
    return detect(read_archive(data), game, recorded, is_text=is_text)


@rejecting()
def holds_a_bot(files: Files) -> bool:
    """Whether one of the files defines a bot, for whichever game."""
    sources = within_bounds(Sources(files))
    paths = sorted(sources.own, key=lambda path: not has_main_name(path))[:MOST_MODULES]
    return any(defines_a_bot(path, sources) for path in paths)


def detect(
    files: Files,
    game: str,
    recorded: EntryPoint | None = None,
    before_build: Files | None = None,
    is_text: bool = False,
) -> Description:
    """`game` is its name. Give `before_build` when `files` is what a `build` command left."""
    bot = _detect(within_bounds(Sources(files, is_text=is_text)), game, recorded, before_build)
    names = runtimes_started_by(bot.run) | runtimes_started_by(bot.build)
    names |= {bot.runtime} if bot.runtime else set()
    is_compiled = isinstance(LANGUAGES.get(bot.language), CompiledLanguage)
    return replace(
        bot,
        runtimes=frozenset(names).union(*(RUNTIMES[name].needs for name in names)),
        needs_build=is_compiled or bool(bot.build),
    )


def within_bounds(sources: Sources) -> Sources:
    """Reading code is slow, and a stranger must not keep the host busy with it for minutes."""
    if sum(min(len(sources.files[path]), MIB) for path in sources.own) > _MAX_SOURCE_MIB * MIB:
        raise BotError(
            f"It has more than {_MAX_SOURCE_MIB} MiB of source. Move libraries to a vendor folder."
        )
    return sources


def _detect(
    sources: Sources, game: str, recorded: EntryPoint | None, before_build: Files | None
) -> Description:
    files = sources.files
    manifest = find_manifest(before_build or files)
    is_made = bool(manifest and manifest.build)  # a release recorded what it saw before the build
    kept = recorded if recorded and recorded.file in files and not is_made else None
    if manifest is None:
        entry = kept.file if kept else find_entry(sources, game)
        return _describe_file(entry, sources, game, None, kept)
    if not manifest.plays(game):
        games = one_line(", ".join(manifest.game_names()))
        raise BotError(f"Its bot.toml says that it plays {games}, but the game is {game}.")
    if manifest.mix is not None:
        shares = tuple(manifest.probabilities().values())
        return Description("bot.toml", "mix", runtime="python", mix=shares)
    build = read_command(manifest.build or [], "build") if before_build is None else ()
    name = UCI if manifest.format == UCI else "wire"  # no other dialect does without its source
    _check_game(DIALECTS[name], game)
    if manifest.run:
        run = read_command(manifest.run, "run")
        return Description(shlex.join(run), "command", name, run=run, build=build)
    if build and manifest.main not in files:
        language = language_of(manifest.main or "", b"") or BINARY
        entry = manifest.main or "what the build makes"
        # Which shell or compiler it takes is known only once the file is there.
        is_known = not isinstance(language, CompiledLanguage) and language is not SHELL
        runtime = language.runtime_for(b"") if is_known else None
        return Description(entry, language.name, name, runtime, build=build)
    if kept:
        entry = kept.file
    elif manifest.main:
        entry = named_entry(manifest.main, sources)
    else:
        made = sources.of(
            {p: data for p, data in files.items() if data != (before_build or files).get(p)}
        )
        entry = find_entry(made if made.own else sources, game)
    if build and sources.language(entry) is BINARY:
        return Description(entry, BINARY.name, name, build=build)  # the build will replace it
    return replace(_describe_file(entry, sources, game, manifest.format, kept), build=build)


def _describe_file(
    entry: str, sources: Sources, game: str, declared: str | None, recorded: EntryPoint | None
) -> Description:
    """The files that a notebook writes are chosen among as a folder's are."""
    if not (written := is_notebook(entry) and written_files(entry, sources.files[entry])):
        return _describe_entry(entry, sources, game, declared, recorded)
    cure = f"{quoted(entry)} writes them. Rename the right one to main.py."
    if recorded:
        path = recorded.written_file or submitted_file(written)  # a release named only the notebook
    else:
        path = find_entry(sources.of(written), game, cure=cure)
    bot = _describe_entry(path, sources.of(sources.files | written), game, declared, recorded)
    return replace(bot, entry=entry, written_file=path)


def _describe_entry(
    entry: str, sources: Sources, game: str, declared: str | None, recorded: EntryPoint | None
) -> Description:
    language, data = sources.language(entry), sources.files[entry]
    if language is None:
        raise nothing_runs([entry])
    if language is BINARY:
        check_binary_runs_here(entry, data)
    name = recorded.dialect if recorded else declared or _dialect(entry, sources, game)
    dialect = DIALECTS[name]
    if dialect.language not in (None, language.name):
        raise BotError(
            f"bot.toml has format = {name!r}, which is for {dialect.language}, "
            f"but {quoted(entry)} is {language.name}. Correct or remove the format."
        )
    _check_game(dialect, game)
    # An adapter is written for one runtime, whatever the bot's #! line says.
    runtime = dialect.runtime or language.runtime_for(b"" if dialect.adapter else data)
    is_guess = bool(dialect.faint_sign) and not (declared or shown_dialect(entry, sources, game))
    return Description(entry, language.name, name, runtime, is_guess=is_guess)


def _check_game(dialect: Dialect, game: str) -> None:
    if dialect.game not in (None, game):
        raise BotError(
            Problem(
                f"It is a {dialect.title} bot, which plays {dialect.game}, but the game is {game}.",
                operator_hint=f"Play it with --game {dialect.game}.",
            )
        )


def _dialect(entry: str, sources: Sources, game: str) -> str:
    if sources.outline(entry) and not sources.opening(entry).strip():
        raise BotError(f"{quoted(entry)} holds no code. Save the bot and hand it in again.")
    return likely_dialect(entry, sources, game) or "wire"
