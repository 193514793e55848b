"""Tells when the rule may have chosen another file or dialect than was meant."""

import posixpath

from botbout.bots.code import suffix_of
from botbout.bots.detection.detect import detect
from botbout.bots.detection.dialect import likely_dialect
from botbout.bots.detection.entry import (
    defines_a_bot,
    has_main_name,
    mains_of,
    named_by_a_build_file,
    some_of,
    unused_by,
)
from botbout.bots.detection.sources import MOST_MODULES, Sources, cleaned, module_name
from botbout.bots.detection.unbuilt import how_to_hand_in
from botbout.bots.dialects import DIALECTS, function_of
from botbout.bots.errors import BotError, UnclearEntry, rejecting
from botbout.bots.languages.c_projects import build_file
from botbout.bots.outline import Outline
from botbout.bots.packing.archives import read_archive
from botbout.bots.packing.bundle import find_manifest
from botbout.bots.packing.chosen_entry import names_its_entry
from botbout.bots.packing.files import quoted
from botbout.bots.packing.notebooks import submitted_file, written_files
from botbout.model.problems import Problem


def doubt_about_entry(entry: str, sources: Sources, game: str) -> Problem | None:
    """A warning if nobody chose the entry, and the author's bot may be in code that it leaves out.

    The entry may then be an opponent or an example, whose results are not the author's.
    """
    if entry not in sources.own or names_its_entry(sources.files):
        return None
    start, file = f"It starts from {quoted(entry)}", posixpath.basename(entry)
    may_be_built = not sources.own[entry].is_source or suffix_of(entry).endswith("js")
    if not may_be_built and (advice := how_to_hand_in(sources.files)):
        return Problem(f"{start}. If the bot is in its other source: {advice}", file=file)
    if has_main_name(entry) or entry in mains_of(sources, game):
        return None
    left_out = [path for path in unused_by(entry, sources) if _may_be_work(path, entry, sources)]
    like_tests = _bots_named_like_tests(entry, sources)
    if not (left_out or like_tests) or named_by_a_build_file([entry], sources):
        return None
    if left_out:
        function = function_of(sources.own[left_out[0]].name)
        cure = f"make yours {f'define {function}' if function else 'read stdin'}"
    else:
        cure = "give yours a name that is not a test's"
    hint = (
        f"If {quoted(entry)} is your bot, rename it to main{suffix_of(entry)}, or name it in "
        f"bot.toml. If not, {cure}, and leave that one out."
    )
    flags = " For a class, name the bot's file with --main, or what you gave out with --starter."
    unused = some_of(left_out + like_tests)
    return Problem(f"{start}, which does not use {unused}.", hint, hint + flags, file)


def _bots_named_like_tests(entry: str, sources: Sources) -> list[str]:
    """A test imports what it tests."""
    folder, found = posixpath.dirname(entry), []
    beside = (path for path in sources.files if posixpath.dirname(path) == folder)
    for path in [each for each in beside if each not in sources.own][:MOST_MODULES]:
        language, outline = sources.language(path), sources.outline(path)
        defines = language and outline and function_of(language.name) in outline.globals
        if defines and outline and module_name(entry) not in outline.imports:
            found.append(path)
    return found


def _may_be_work(path: str, entry: str, sources: Sources) -> bool:
    """Not if it is compiled with the entry, nor if it is an editor's hello-world or a trial."""
    language = sources.own[path]
    if not (language.is_source and sources.own[entry].is_source and sources.code(path).strip()):
        return False
    if language.main_function and sources.own[entry].main_function:
        is_a_tool = build_file(entry, sources.files) is not None  # of a project with several
        return sources.has_main_function(path) and not (has_main_name(path) or is_a_tool)
    is_a_script = has_main_name(path) or entry in sources.used_by(path)
    return not is_a_script or (sources.outline(path) or Outline()).returns_a_value


def has_one_reading(data: bytes, game: str) -> bool:
    """Whether a stored bot has no other file or dialect that it could have been started in."""
    try:
        with rejecting():
            return _has_one_reading(Sources(cleaned(read_archive(data))), game)
    except BotError as error:
        return not isinstance(error, UnclearEntry)  # any other refusal speaks for itself


def _has_one_reading(sources: Sources, game: str) -> bool:
    bot, manifest = detect(sources.files, game), find_manifest(sources.files)
    if (entry := bot.entry) not in sources.own:
        return True
    if not (names_its_entry(sources.files) or named_by_a_build_file([entry], sources)):
        rivals = mains_of(sources, game) or [
            path
            for path in unused_by(entry, sources)
            if (sources.own[path].is_source or not bot.needs_build)
            and (defines_a_bot(path, sources) or likely_dialect(path, sources, game))
        ]
        if set(rivals) - {entry}:
            return False
    if written := bot.written_file and written_files(entry, sources.files[entry]):
        if bot.written_file != submitted_file(written):
            return False
        entry, sources = bot.written_file, Sources(sources.files | written)
    outline = sources.outline(entry)
    if outline is None or (manifest and manifest.format):
        return True
    # A release took any function in Kaggle's game for an agent, unless it was given our `view`.
    may_be_kaggle = (game, bot.language) == (DIALECTS["kaggle"].game, "python")
    if function := DIALECTS[bot.dialect].function:
        takes_view = outline.parameters.get(function, [])[:1] == ["view"]
        return (takes_view or not may_be_kaggle) and not sources.reads_stdin(entry)
    return not (may_be_kaggle and outline.functions) or bool(likely_dialect(entry, sources, game))
