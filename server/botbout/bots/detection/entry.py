"""Finds the file that a bot starts from, by the rule in docs/submitting-a-bot.md."""

import posixpath
import re
from collections.abc import Callable

from botbout.bots.code import MOVE_KEY, has, suffix_of
from botbout.bots.detection.dialect import likely_dialect, shown_dialect
from botbout.bots.detection.sources import (
    MOST_MODULES,
    Sources,
    is_supporting,
    module_name,
    stem_of,
)
from botbout.bots.detection.unbuilt import how_to_hand_in
from botbout.bots.dialects import DIALECTS, function_of
from botbout.bots.errors import BotError, UnclearEntry
from botbout.bots.languages import LANGUAGES
from botbout.bots.languages.java import has_main_class
from botbout.bots.outline import Outline
from botbout.bots.packing.files import Files, parents, quoted, safe_path
from botbout.bots.packing.notebooks import without_exports
from botbout.support.parsing import read_json
from botbout.support.text import decode

_FUNCTIONS = {name for name, each in DIALECTS.items() if each.function}
_NEARLY_CHOOSE_MOVE = re.compile(r"c[hose]{3,6}_?m[ove]{2,4}s?", re.IGNORECASE)
_READS_A_LINE = r"(?i)\b(read|gets|stdin)\b"
_SAY_WHICH = (
    "Rename the right one to main with its own ending, such as main.py, or add a bot.toml "
    'that says main = "FILE".'
)


def named_entry(main: str, sources: Sources) -> str:
    """The file that bot.toml names, in the letter case that it really has."""
    wanted, files = safe_path(main), sources.files
    for path in (wanted, *files):
        if path in files and path.lower() == wanted.lower():
            return path
    raise BotError(
        f"bot.toml has main = {quoted(main)}, but there is no such file. "
        f"The bot has {some_of(list(sources.own or files))}."
    )


def find_entry(sources: Sources, game: str, *, cure: str = _SAY_WHICH) -> str:
    if not (candidates := _candidates(sources, game)):
        raise nothing_runs(list(sources.files))
    if named := named_by_a_build_file(candidates, sources):
        return named

    def keep(is_better: Callable[[str], bool]) -> list[str]:
        return list(filter(is_better, candidates)) or candidates

    mains = mains_of(sources, game)
    if 1 < len(candidates) <= MOST_MODULES:
        candidates = without_exports(candidates, sources.files)
        parts = _parts_of(candidates, sources, game)
        candidates = keep(lambda path: path not in parts)
        top = posixpath.commonpath([posixpath.dirname(path) for path in candidates])
        candidates = keep(lambda path: has_main_name(path) and posixpath.dirname(path) == top)
        imported = {each for main in mains for each in sources.imported_by(main)}
        candidates = keep(lambda path: path in imported)
    if len(candidates) > 1:
        raise UnclearEntry(f"It is not clear which file is the bot: {some_of(candidates)}. {cure}")
    if candidates[0] not in mains:
        _refuse_a_misnamed_rival(candidates[0], sources)
    return candidates[0]


def _parts_of(bots: list[str], sources: Sources, game: str) -> set[str]:
    """What they import. Of two that are each one function, either may be the other's opponent."""
    functions = {path for path in bots if shown_dialect(path, sources, game) in _FUNCTIONS}
    return {
        module
        for path in bots
        for module in sources.imported_by(path)
        if not {path, module} <= functions
    }


def unused_by(entry: str, sources: Sources) -> list[str]:
    used = {entry, *sources.used_by(entry)}
    paths = [path for path in sources.own if path not in used][:MOST_MODULES]
    return [path for path in without_exports([entry, *paths], sources.files) if path != entry]


def _refuse_a_misnamed_rival(entry: str, sources: Sources) -> None:
    """A wrong name must not let an opponent or an old version play in the author's place."""
    for path in unused_by(entry, sources):
        outline = sources.outline(path) or Outline()
        is_a_trial = entry in sources.imported_by(path)  # which may well define an opponent
        for name in (each for each in outline.globals if each in outline.functions):
            takes_view = outline.parameters.get(name) == ["view"] and not is_a_trial
            is_meant = takes_view or _NEARLY_CHOOSE_MOVE.fullmatch(name)
            if is_meant and not defines_a_bot(path, sources):
                raise UnclearEntry(
                    f"It is not clear which file is the bot: {some_of([path, entry])}. The first "
                    f"has {name}, where a bot has {function_of(sources.own[path].name)}. "
                    "Correct that name, or leave out that file."
                )


def defines_a_bot(path: str, sources: Sources) -> bool:
    """Whether one of `sources.own` is a bot for some game, and no mere helper, tool or trial."""
    language = sources.own[path]
    if not language.is_source:
        return suffix_of(path) != ".jar" or has_main_class(sources.files[path])
    if language.main_function:
        return sources.has_main_function(path) and (
            sources.reads_stdin(path) or has(MOVE_KEY, sources.code(path))
        )
    if sources.outline(path):
        return shown_dialect(path, sources, "", imported=False) is not None
    return has(_READS_A_LINE if sources.is_text else r"\bmoves?\b", sources.code(path))


def not_imported(paths: list[str], sources: Sources) -> list[str]:
    """Those that none of the others imports. A base class or a helper can look like a bot too."""
    imported = {module for path in paths for module in sources.imported_by(path)}
    return [path for path in paths if path not in imported]


def _candidates(sources: Sources, game: str) -> list[str]:
    """The files that define a bot. If none does, those that could at least be started."""
    own, mains = sources.own, mains_of(sources, game)
    if starting := [path for path in mains if _starts_a_bot(path, sources, game)]:
        return starting
    written = [path for path in own if own[path].is_source]
    compiled = [path for path in own if not own[path].is_source]
    written = written if len(written) <= MOST_MODULES else []
    bots = [path for path in written if defines_a_bot(path, sources)]
    if how_to_hand_in(sources.files):  # what lies around such source is for trying it out
        programs = [path for path in compiled if suffix_of(path) != ".exe"]
        found = [path for path in bots if not _is_a_script_in_a_folder(path, sources)]
        found = found or [path for path in programs if defines_a_bot(path, sources)]
        return [path for path in found if not is_supporting(path)]
    if bots:
        dialects = {shown_dialect(path, sources, game) for path in bots} - {None}
        rivals = [path for path in written if _signless_dialect(path, sources, game) in dialects]
        return [path for path in mains if path in rivals] or bots + rivals
    could_start = (
        path
        for path in written
        if sources.has_main_function(path) or likely_dialect(path, sources, game)
    )
    return mains or list(could_start) or compiled or list(own)


def mains_of(sources: Sources, game: str) -> list[str]:
    """The files at the top that are called main, or else what npm or Kaggle would start."""
    at_top = [path for path in sources.own if "/" not in path and has_main_name(path)]
    usual = [each.entry for each in DIALECTS.values() if each.game == game]
    others = [path for path in (_package_main(sources.files), *usual) if path in sources.own]
    written = [path for path in at_top if sources.own[path].is_source]
    return written or at_top or list(filter(None, others))[:1]


def _starts_a_bot(main: str, sources: Sources, game: str) -> bool:
    """A main may leave the work to its other files. The one that an IDE writes does not."""
    if defines_a_bot(main, sources):
        return True
    if sources.outline(main):
        words = set(re.findall(r"[\w.+-]+", sources.code(main)))
        named = [path for path in sources.own if posixpath.basename(path) in words]
        return shown_dialect(main, sources, game) not in (None, *_FUNCTIONS) or any(
            defines_a_bot(path, sources) and shown_dialect(path, sources, game) in (None, "wire")
            for path in named[:MOST_MODULES]
        )
    others = (path for path in sources.files if not (is_supporting(path) or how_to_hand_in([path])))
    return bool(sources.words(main) & {"move", *map(module_name, others)})


def _signless_dialect(path: str, sources: Sources, game: str) -> str | None:
    """A bot need show no clear sign. It must not lose to an example of its kind that does."""
    outline = sources.outline(path)
    if not outline or shown_dialect(path, sources, game):
        return None
    likely = likely_dialect(path, sources, game)
    return likely if likely != "wire" or outline.loops_over_stdin else None


def _is_a_script_in_a_folder(path: str, sources: Sources) -> bool:
    is_built = sources.own[path].main_function or suffix_of(path).endswith("js")  # as by tsc
    return not is_built and posixpath.dirname(path) not in ("", "src")


def named_by_a_build_file(candidates: list[str], sources: Sources) -> str | None:
    """One that lies beside only some of the candidates is a library's, or a tool's."""
    common = posixpath.commonpath([posixpath.dirname(path) for path in candidates])
    folders = ("", *parents(f"{common}/_")) if common else ("",)
    mains = [sources.own[path] for path in candidates if "/" not in path and has_main_name(path)]
    for language in dict.fromkeys(sources.own.values()):
        if stated := language.stated_entry(sources):
            return stated
        places = (posixpath.join(folder, language.build_file or "/") for folder in folders)
        # A main.py that starts a program in Rust is still the bot.
        is_wrapped = any(
            each.is_source and each.build_file != language.build_file for each in mains
        )
        governs = not is_wrapped and any(place in sources.files for place in places)
        if governs and (declared := language.declared_entry(sources)):
            return declared
    return None


def nothing_runs(paths: list[str]) -> BotError:
    if advice := how_to_hand_in(paths):
        return BotError(advice)
    if any(suffix_of(path) in (".rar", ".7z", ".xz", ".bz2") for path in paths):
        return BotError(f"{some_of(paths)} can't be unpacked. Hand in a .zip or a .tar.gz.")
    if hidden := [
        path for path in paths if re.search(r"\.(py|js|java|c|cpp|rs|go|sh)\.txt$", path)
    ]:
        return BotError(
            f"{some_of(hidden[:1])} ends in .txt, which Notepad adds and Windows hides. "
            f"Rename it to {quoted(hidden[0].removesuffix('.txt'))}."
        )
    *known, last = (each.suffixes[0] for each in LANGUAGES.values() if each.runtimes)
    return BotError(
        f"There is nothing to run in {some_of(paths)}. A bot is a {', '.join(known)} or {last} "
        "file, a notebook, a program, or a script with a #! line."
    )


def some_of(paths: list[str]) -> str:
    more = f" and {len(paths) - 10} more" if len(paths) > 10 else ""
    return ", ".join(map(quoted, paths[:10])) + more


def has_main_name(path: str) -> bool:
    stem = stem_of(path).lower()
    return stem in ("main", "__main__") or (
        stem == "index" and suffix_of(path).endswith(("js", "ts"))
    )


def _package_main(files: Files) -> str | None:
    try:
        main = posixpath.normpath(read_json(decode(files["package.json"]))["main"])
    except (LookupError, ValueError, TypeError):
        return None
    return next((path for path in (main, f"{main}.js") if path in files), None)
