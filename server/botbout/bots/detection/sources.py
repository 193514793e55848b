"""A bot's files, read as source code."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from botbout.bots.code import UTF16_STARTS, has, interpreter_of, suffix_of
from botbout.bots.dialects import RUNNER_FILE
from botbout.bots.language import Language
from botbout.bots.languages import LANGUAGES
from botbout.bots.languages.c import HEADERS
from botbout.bots.languages.javascript_packages import is_typescript
from botbout.bots.outline import Outline
from botbout.bots.packing.files import MIB, Files
from botbout.bots.packing.leftovers import made_by_tools
from botbout.support.text import decode

BINARY, SHELL, SCRIPT = (LANGUAGES[name] for name in ("binary", "sh", "script"))
MOST_MODULES = 100  # that are searched for one bot
_MOST_PARSED = 2 * MIB  # of one bot's source. The files after that are read roughly

_SUPPORTING = re.compile(
    r"(^|/)(\.[^/]*|node_modules|vendor|site-packages|CMakeFiles|tests?|__tests__)/"
    r"|(^|/)(test_[^/]*|[^/]*[._](test|spec|config)\.\w+|setup\.py|build\.(rs|sh)|\.[^/]*)$"
    rf"|(^|/)({RUNNER_FILE}|gradlew|mvnw|(gradle|maven)-wrapper\.jar)$"
)
_LIBRARY = re.compile(r"\.(o|so(\.\d+)*|dll|dylib|node|pyd)$")
_BY_INTERPRETER = {name: each for each in LANGUAGES.values() for name in each.interpreters}
_OTHER_TEXT = {"makefile", "gnumakefile", ".mk"}.union(
    *(each.other_text for each in LANGUAGES.values())
)


def language_of(path: str, data: bytes) -> Language | None:
    claimed = next((each for each in LANGUAGES.values() if each.claims(path, data)), None)
    if claimed is BINARY:
        return None if _LIBRARY.search(path) else BINARY
    if claimed in (None, SHELL) and (interpreter := interpreter_of(data)):
        return _BY_INTERPRETER.get(interpreter.rstrip("0123456789."), SCRIPT)
    return claimed


class Sources:
    """Answers what detection and the languages ask about one bot's files."""

    def __init__(self, files: Files, *, is_text: bool = False) -> None:
        self.files, self.is_text = files, is_text  # whether the game's bots speak plain text
        self._outlines: dict[str, Outline | None] = {}
        self._parsed = 0
        self._named: dict[str, list[str]] = {}
        self._reads_stdin: dict[str, bool] = {}

    def of(self, files: Files) -> "Sources":
        """Other files, for the same game."""
        return Sources(files, is_text=self.is_text)

    def language(self, path: str) -> Language | None:
        return language_of(path, self.files[path])

    @cached_property
    def own(self) -> dict[str, Language]:
        """The language of each file that could run, leaving out tests and libraries."""
        every = {path: language for path in self.files if (language := self.language(path))}
        main = {path: each for path, each in every.items() if not is_supporting(path)}
        made = made_by_tools(self.files)  # an earlier release stored those too
        compiled = {stem_of(path) for path in main if is_typescript(path)}
        made |= {path for path in main if path.endswith("js") and stem_of(path) in compiled}
        return {path: each for path, each in main.items() if path not in made} or main or every

    def opening(self, path: str) -> str:
        """As much as is worth searching. What is left out is the middle: data, as a rule."""
        text = _text(path, self.files[path])
        return text if len(text) <= MIB else f"{text[: MIB // 2]}\n{text[-MIB // 2 :]}"

    def code(self, path: str, *, strings: bool = True) -> str:
        language = self.language(path) or (LANGUAGES["c"] if suffix_of(path) in HEADERS else SCRIPT)
        return language.code(self.opening(path), strings=strings)

    def has_main_function(self, path: str) -> bool:
        pattern = (self.language(path) or SCRIPT).main_function
        return bool(pattern and re.search(pattern, self.code(path, strings=False)))

    def with_siblings(self, entry: str, *languages: str) -> list[str]:
        """The entry and the other sources, but no second program and nothing that is #included."""
        paths = [path for path, language in self.own.items() if language.name in languages]
        included = {
            posixpath.basename(name)
            for path in paths
            for name in re.findall(r'# ?include ?"([^"\n]{1,200})"', self.opening(path))
        }
        others = [
            path for path in paths if path != entry and posixpath.basename(path) not in included
        ]
        return [entry, *(path for path in others if not self.has_main_function(path))]

    def outline(self, path: str) -> Outline | None:
        """None in a language that botbout has no parser for."""
        if path not in self._outlines:
            language = self.language(path) or SCRIPT
            read = (self._parsed > _MOST_PARSED and language.rough_outline) or language.outline
            text = self.opening(path) if read else ""
            self._outlines[path] = read and read(text)
            self._parsed += len(text)
        return self._outlines[path]

    def words(self, path: str) -> set[str]:
        """In lower case, and without "main": a main function names no file."""
        return set(re.findall(r"[\w$]+", self.code(path).lower())) - {"main"}

    def imported_by(self, entry: str) -> list[str]:
        """The bot's own modules that the entry imports, directly or not."""
        return self.used_by(entry) if self.outline(entry) else []

    def used_by(self, entry: str) -> list[str]:
        """Its modules. With no outline to list them, the sources whose names its code has."""
        return [path for path in _reached(entry, self._named_by) if path in self.own]

    def reads_stdin(self, entry: str) -> bool:
        """By itself, or through a file that it uses and that is no program of its own."""
        for path in (entry, *_reached(entry, self._named_by)):
            if path not in self._reads_stdin:
                outline, pattern = self.outline(path), (self.language(entry) or SCRIPT).stdin
                reads = (
                    outline.reads_stdin if outline else pattern and has(pattern, self.code(path))
                )
                self._reads_stdin[path] = bool(reads)
            if self._reads_stdin[path] and (path == entry or not self.has_main_function(path)):
                return True
        return False

    def _named_by(self, path: str) -> list[str]:
        if path not in self._named:
            outline = self.outline(path)
            names = self._by_name.keys() & (outline.imports if outline else self.words(path))
            paths = sorted({each for name in names for each in self._by_name[name]})
            own = self.language(path)
            self._named[path] = [each for each in paths if not outline or self.own.get(each) is own]
        return self._named[path]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The sources and headers, by the word with which code would name each."""
        by_name = defaultdict(list)
        for path in self.files:
            if (path in self.own and suffix_of(path) != ".ipynb") or suffix_of(path) in HEADERS:
                by_name[module_name(path)].append(path)
                if path.endswith(".go") and "/" in path:  # a package goes by its folder's name
                    by_name[path.lower().split("/")[-2]].append(path)
        return by_name


def _reached(start: str, neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    found = [start]
    for path in found:
        if len(found) < MOST_MODULES:
            found += [each for each in neighbours(path) if each not in found]
            del found[MOST_MODULES:]
    return found[1:]


def is_supporting(path: str) -> bool:
    """Whether it is a test, a library or a tool."""
    return _SUPPORTING.search(path) is not None


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def module_name(path: str) -> str:
    is_package = stem_of(path) in ("__init__", "index") and "/" in path
    return (path.split("/")[-2] if is_package else stem_of(path)).lower()


def cleaned(files: Files) -> Files:
    """The files with their sources in UTF-8, with no BOM and LF endings. Data is left alone."""
    return {
        path: _text(path, data).encode(errors="replace") if _is_source(path, data) else data
        for path, data in files.items()
    }


def _text(path: str, data: bytes) -> str:
    language = language_of(path, data)
    return language.text(path, data) if language else decode(data)


def _is_source(path: str, data: bytes) -> bool:
    if suffix_of(path) == ".ipynb" or (b"\0" in data and not data.startswith(UTF16_STARTS)):
        return False
    if (language := language_of(path, data)) and language.is_source:
        return True
    return not _OTHER_TEXT.isdisjoint((suffix_of(path), posixpath.basename(path).lower()))
