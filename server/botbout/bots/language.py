"""What botbout knows of a language. Each has a file in `languages/`, and an entry in its list."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple, Protocol

from botbout.bots.code import SLASH_COMMENTS, code_of, suffix_of
from botbout.bots.description import Description
from botbout.bots.ecosystem import Ecosystem
from botbout.bots.outline import Outline
from botbout.bots.packing.files import Files
from botbout.bots.runtime import Command, Runtime, RuntimeKind
from botbout.model.records import Forking, Tips
from botbout.support.text import decode

BUILT_PROGRAM = "../built/bot"
WARNINGS = "warnings"  # a recipe may leave this file in ../built, with a line for the author
# Each thread of a program that we did not build gets as much, and 64 must fit its data limit.
_STACK_MB_OF_ANY_PROGRAM = 128


class SourceFiles(Protocol):
    """What a language may ask about a bot's files. `detection/sources.py` answers."""

    files: Files
    is_text: bool

    @property
    def own(self) -> Mapping[str, "Language"]: ...
    def opening(self, path: str) -> str: ...
    def code(self, path: str, *, strings: bool = True) -> str: ...
    def has_main_function(self, path: str) -> bool: ...
    def with_siblings(self, entry: str, *languages: str) -> list[str]: ...
    def imported_by(self, entry: str) -> list[str]: ...
    def reads_stdin(self, entry: str) -> bool: ...


class Project(NamedTuple):
    """One bot, with all that its language needs to build and start it."""

    bot: Description
    sources: SourceFiles
    runtimes: Mapping[str, Runtime]  # by name
    memory_mb: int
    fetched: Sequence[str] = ()  # its packages' files, from the folder above its own
    built: Files = {}  # noqa: RUF012 (never changed). What its recipe made, once that has run

    @property
    def files(self) -> Files:
        return self.sources.files

    @property
    def runtime(self) -> Runtime:
        """The one that builds or runs its entry."""
        assert self.bot.runtime
        return self.runtimes[self.bot.runtime]

    @property
    def deep_stack_mb(self) -> int:
        """Short of the memory limit, so that an endless recursion shows as an overflow."""
        return max(8, self.memory_mb * 7 // 8)

    @property
    def safe_stack_mb(self) -> int:
        return min(self.deep_stack_mb, _STACK_MB_OF_ANY_PROGRAM)


class Recipe(NamedTuple):
    """A shell script that runs in a copy of the bot's folder. It leaves its result in ../built."""

    script: str
    files: Files
    beside: Files = {}  # noqa: RUF012 (never changed). Ours, read-only, in the folder $BESIDE
    operator_hint: str = ""  # for a build that fails or warns


class Layout(NamedTuple):
    """What a bot finds in its sandbox, and how it starts there."""

    command: Command  # it runs in the bot's folder
    bot: Files  # that folder
    beside: Files = {}  # noqa: RUF012 (never changed). In the folder above it
    environment: Mapping[str, str] = {}
    stack_mb: int | None = None
    retrace_command: Command = ()  # as in `Program`
    forking: Forking | None = None


class Language:
    """A language that its first runtime runs as `RUNTIME ./ENTRY`, unless a subclass says more."""

    name: ClassVar[str]
    title: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()  # in lower case. A starter gets the first
    spellings: ClassVar[tuple[str, ...]] = ()  # other names that `new --language` takes
    interpreters: ClassVar[tuple[str, ...]] = ()  # as a #! line names them, with no version
    runtimes: ClassVar[tuple[RuntimeKind, ...]] = ()
    ecosystems: ClassVar[tuple[Ecosystem, ...]] = ()  # each fetches with its first runtime

    is_source: ClassVar[bool] = True  # not machine code
    other_text: ClassVar[tuple[str, ...]] = ()  # suffixes and names of files that its tools read
    build_file: ClassVar[str | None] = None  # the name of the one that `declared_entry` reads
    comments: ClassVar[re.Pattern[str]] = SLASH_COMMENTS
    main_function: ClassVar[str | None] = None  # a pattern that only a program's entry has
    stdin: ClassVar[str | None] = None  # with a `main_function`, a pattern for code that reads it
    outline: Callable[[str], Outline] | None = None  # its parser, if it has dialects
    rough_outline: Callable[[str], Outline] | None = None  # a quicker one, if that is slow

    log_line: ClassVar[str] = ""  # these four are explained in `Advice`
    tips: ClassVar[Tips] = Tips()
    error_patterns: ClassVar[tuple[str, ...]] = ()
    uncaught: ClassVar[str] = ""

    def claims(self, path: str, data: bytes) -> bool:
        return suffix_of(path) in self.suffixes

    def text(self, path: str, data: bytes) -> str:
        return decode(data)

    def code(self, source: str, *, strings: bool = True) -> str:
        return code_of(source, self.comments, strings=strings)

    def stated_entry(self, sources: SourceFiles) -> str | None:
        """The file that the project names as the one to run, which beats all but bot.toml."""
        return None

    def declared_entry(self, sources: SourceFiles) -> str | None:
        """The file that the project's own build file makes the program of."""
        return None

    def optional_runtimes(self, entry: str, files: Files) -> set[str]:
        """Those that it uses for this bot, if the machine has them."""
        return set()

    def runtime_for(self, entry: bytes) -> str | None:
        return self.runtimes[0].name if self.runtimes else None

    def recipe(self, project: Project) -> Recipe | None:
        """None if there is nothing to build."""
        return None

    def lay_out(self, project: Project) -> Layout:
        return Layout((project.runtime.path, f"./{project.bot.entry}"), project.files)


class CompiledLanguage(Language):
    """A language whose recipe makes BUILT_PROGRAM, unless a subclass starts something else."""

    needs_toolchain_to_run: ClassVar[bool] = True

    def groundwork(self, runtime: Runtime) -> Recipe | None:
        """Built once for each toolchain, from no bot's files. Each recipe finds it in $BESIDE."""
        return None

    def recipe(self, project: Project) -> Recipe:
        raise NotImplementedError

    def lay_out(self, project: Project) -> Layout:
        return Layout((BUILT_PROGRAM,), project.files, stack_mb=project.deep_stack_mb)
