"""Turns a stored bot into a program that is ready to start."""

import hashlib
import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial

import trio
from msgspec.structs import replace

from botbout.bots.building.build import build
from botbout.bots.building.commands import lay_out_command, resolved
from botbout.bots.building.environment import Uses, mentioned_runtimes
from botbout.bots.building.packages import Packages, gather
from botbout.bots.building.runtime_finder import RuntimeFinder
from botbout.bots.building.text_bots import text_environment, text_files
from botbout.bots.description import Description
from botbout.bots.detection.detect import detect
from botbout.bots.detection.doubts import doubt_about_entry
from botbout.bots.detection.other_wire import other_wire_hint
from botbout.bots.detection.sources import Sources, cleaned
from botbout.bots.dialects import DIALECTS, function_of
from botbout.bots.errors import BotError, NotFetched, rejecting
from botbout.bots.fetching.fetcher import Fetcher
from botbout.bots.language import WARNINGS, CompiledLanguage, Language, Project, Recipe
from botbout.bots.languages import LANGUAGES, RUNTIMES
from botbout.bots.packing.archives import read_archive
from botbout.bots.packing.files import Files, write_files
from botbout.bots.packing.git_lfs import lfs_warning
from botbout.bots.runtime import Runtime, search_path, visible_folders
from botbout.errors import HostError
from botbout.model.environments import EntryPoint, Environment, Installation
from botbout.model.packages import USUAL_LIMITS, PackageChoice, PackageLimits
from botbout.model.problems import Problem
from botbout.model.records import Advice, Program
from botbout.model.uci import UCI
from botbout.sandbox import Sandbox
from botbout.support.text import decode, one_line, shorten

_Key = tuple[bytes, str, int, EntryPoint | None, bool, PackageChoice]


class Builder:
    """Builds bots for one sandbox. `runtimes` holds the organiser's choices, by name."""

    def __init__(
        self, sandbox: Sandbox, runtimes: Mapping[str, str], packages: PackageLimits = USUAL_LIMITS
    ) -> None:
        self._sandbox = sandbox
        self._finder = RuntimeFinder(sandbox, runtimes)
        self.fetcher = Fetcher(sandbox, packages, partial(self._finder.get, "python"))
        self._built: dict[_Key, Program | BotError] = {}
        self._uses: dict[str, Uses] = {}  # by a program's root
        self._locks: dict[_Key, trio.Lock] = defaultdict(trio.Lock)
        self._groundwork: dict[Runtime, Files] = {}
        self._groundwork_locks: dict[Runtime, trio.Lock] = defaultdict(trio.Lock)

    async def found_runtimes(self, names: Iterable[str] = RUNTIMES) -> list[Runtime]:
        """Every runtime that starts in the sandbox."""
        return await self._finder.those_present(names)

    async def packages(self, runtime: Runtime) -> dict[str, str]:
        """The versions of those that a bot can import, by name."""
        return dict((await self.installation(runtime.name)).packages)

    async def installation(self, runtime: str) -> Installation:
        """As it is now. Raises MissingRuntime."""
        return await self._finder.installation(runtime)

    async def installations(self, runtimes: Iterable[str] = RUNTIMES) -> dict[str, Installation]:
        """Of those runtimes that this machine has."""
        found = await self.found_runtimes(runtimes)
        return {each.name: await self.installation(each.name) for each in found}

    def environment(self, program: Program) -> Environment:
        return self._uses[program.root].environment()

    async def build(
        self,
        data: bytes,
        game: str,
        memory_mb: int,
        recorded: EntryPoint | None = None,
        is_text: bool = False,
        *,
        packages: PackageChoice = None,
    ) -> Program:
        """Raises BotError if the bot is rejected. Either answer is remembered, and a program
        for as long as its runtimes stay as they are.
        """
        key = (hashlib.sha256(data).digest(), game, memory_mb, recorded, is_text, packages)
        async with self._locks[key]:
            if key not in self._built or await self.is_outdated(self._built[key]):
                try:
                    with rejecting():
                        self._built[key] = await self._build(data, key)
                except NotFetched:
                    raise  # the registry may be back by the next time
                except BotError as error:
                    self._built[key] = type(error)(*error.args)  # its traceback holds the files
                except OSError as error:
                    raise HostError(f"Can't set up a bot's files: {error}") from error
        built = self._built[key]
        if isinstance(built, BotError):
            raise type(built)(*built.args)
        return built

    def forget(self, digest: str) -> None:
        """The next `build` of this bot starts afresh."""
        for key in [key for key in self._locks if key[0].hex() == digest]:
            del self._locks[key]
            self._built.pop(key, None)

    async def is_outdated(self, built: Program | BotError) -> bool:
        used = self._uses[built.root].installations if isinstance(built, Program) else ()
        return any([each != await self.installation(each.runtime) for each in used])

    async def _build(self, data: bytes, key: _Key) -> Program:
        digest, game, memory_mb, recorded, is_text, choice = key
        # In threads, since a large bot takes seconds, and matches may be running.
        files = await trio.to_thread.run_sync(lambda: cleaned(read_archive(data)))
        bot = await trio.to_thread.run_sync(detect, files, game, recorded, None, is_text)
        runtimes, sources = await self._runtimes(bot, files), Sources(files, is_text=is_text)
        packages = await gather(
            self.fetcher, digest.hex(), bot, sources, runtimes, self.installation, choice
        )
        if bot.build:
            recipe = Recipe(shlex.join(resolved(bot.build, "build", files, runtimes)), files)
            made = await build(
                self._sandbox, recipe, list(runtimes.values()), packages, result="bot"
            )
            bot = await trio.to_thread.run_sync(detect, made, game, recorded, files, is_text)
            files = made
            runtimes, sources = await self._runtimes(bot, files), Sources(files, is_text=is_text)
        project = Project(bot, sources, runtimes, memory_mb, packages.paths)
        language, operator_hint = LANGUAGES.get(bot.language), ""
        if language and (own := await trio.to_thread.run_sync(language.recipe, project)):
            if isinstance(language, CompiledLanguage):
                groundwork = await self._groundwork_of(language, project.runtime)
                own = own._replace(beside=own.beside | groundwork)
            built = await build(self._sandbox, own, list(runtimes.values()), packages)
            project, operator_hint = project._replace(built=built), own.operator_hint
        doubt = await trio.to_thread.run_sync(doubt_about_entry, bot.entry, sources, game)
        warnings = _warnings(project, operator_hint, doubt, packages.warning())
        used = [await self.installation(name) for name in project.runtimes]
        program = await trio.to_thread.run_sync(self._stage, project, packages, warnings)
        self._uses[program.root] = Uses.of(project, used, packages.locks)
        return program

    async def _groundwork_of(self, language: CompiledLanguage, runtime: Runtime) -> Files:
        async with self._groundwork_locks[runtime]:
            if runtime not in self._groundwork:
                made: Files = {}
                if recipe := language.groundwork(runtime):
                    with suppress(BotError):  # it is no bot's, and without it we only lose time
                        made = await build(self._sandbox, recipe, [runtime])
                self._groundwork[runtime] = made
        return self._groundwork[runtime]

    async def _runtimes(self, bot: Description, files: Files) -> dict[str, Runtime]:
        """Those that it needs, and those that its scripts may call."""
        runtimes = [await self._finder.get(name) for name in sorted(bot.runtimes)]
        runtimes += await self._finder.those_present(sorted(mentioned_runtimes(bot, files)))
        return {runtime.name: runtime for runtime in runtimes}

    def _stage(
        self, project: Project, packages: Packages, warnings: tuple[str | Problem, ...]
    ) -> Program:
        language = LANGUAGES.get(project.bot.language)
        layout = language.lay_out(project) if language else lay_out_command(project)
        root = self._sandbox.new_folder()
        beside = layout.beside | {f"built/{path}": data for path, data in project.built.items()}
        if project.sources.is_text:
            beside |= text_files(project.bot)
        try:
            write_files(layout.bot, root / "bot")
            write_files(beside, root)
            for path in packages.links:
                (root / path.name).symlink_to(path)
        except OSError:
            shutil.rmtree(root)  # or each try would leave more on a disk that is nearly full
            raise
        used = list(project.runtimes.values())
        if isinstance(language, CompiledLanguage) and not language.needs_toolchain_to_run:
            used = []
        env = {"PATH": search_path(used), **packages.environment, **layout.environment}
        for runtime in used:
            kind = RUNTIMES[runtime.name]
            env.update(kind.environment)
            env.update(kind.sized_environment(project.memory_mb) if kind.sized_environment else {})
        if project.sources.is_text:
            env |= text_environment(project.bot, env)
        return Program(
            str(root),
            tuple(layout.command),
            env,
            (*visible_folders(used), *packages.folders),
            None if packages.folders else layout.forking,
            layout.stack_mb,
            replace(_advice(project), other_wire=other_wire_hint(project)),
            warnings,
            EntryPoint(
                project.bot.entry, project.bot.dialect, project.bot.written_file, packages.locks
            ),
            _wire(project.bot),
            () if project.bot.dialect == UCI else tuple(layout.retrace_command),
        )


def _wire(bot: Description) -> str:
    if bot.dialect == UCI:
        return UCI
    return "json" if DIALECTS[bot.dialect].adapter or bot.mix else ""


def _warnings(
    project: Project, operator_hint: str, *more: Problem | None
) -> tuple[str | Problem, ...]:
    said = one_line(shorten(" ".join(decode(project.built.get(WARNINGS, b"")).split()), 500))
    from_build = Problem(said, "", operator_hint) if said else None
    return tuple(each for each in (from_build, *more, lfs_warning(project.files)) if each)


def _advice(project: Project) -> Advice:
    """A command, a script or a program may be in any language, or start one that is."""
    own, entry = LANGUAGES.get(project.bot.language), project.bot.entry
    if own and own.log_line and own.name != "sh":
        missing = _missing_function(project, own)
        guess = DIALECTS[project.bot.dialect].title if project.bot.is_guess else ""
        patterns, uncaught = own.error_patterns, own.uncaught
        return Advice(own.log_line, own.tips, patterns, missing, entry, guess, uncaught=uncaught)
    called = [
        each
        for each in LANGUAGES.values()
        if each.runtimes and each.runtimes[0].name in project.runtimes
    ]
    every = (pattern for each in LANGUAGES.values() for pattern in each.error_patterns)
    likely = next((each for each in (*called, own) if each and each.log_line), Language)
    return Advice(likely.log_line, likely.tips, tuple(dict.fromkeys(every)), entry=entry)


def _missing_function(project: Project, language: Language) -> str:
    bot, name = project.bot, function_of(language.name)
    is_deaf = name and bot.dialect == "wire" and not project.sources.reads_stdin(bot.entry)
    return name if is_deaf or bot.is_guess else ""
