"""This machine's sandbox, with the bots that were built for it."""

import hashlib
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from itertools import zip_longest
from pathlib import Path

import trio
from msgspec.structs import replace

from botbout.bots import BotError, Builder, Bundle, MissingRuntime
from botbout.bots.building.build import empty_build_cache
from botbout.bots.building.engine_probe import engine_options
from botbout.errors import HostError
from botbout.games.loading.copies import add_stored_copy, has_copy, is_program
from botbout.games.loading.packing import MANIFEST, unzipped
from botbout.games.registry import load_game
from botbout.model.environments import Admission, EntryPoint, EnvironmentName, differing_parts
from botbout.model.packages import USUAL_LIMITS, PackageLimits
from botbout.model.records import BotRef, GameRef, Level, MatchResult, MatchSpec, Program
from botbout.model.terms import Terms
from botbout.model.uci import UCI
from botbout.referee import play
from botbout.referee.game_pool import end_game_processes
from botbout.referee.person import Console
from botbout.referee.trace import trace_to
from botbout.runners import game_host, with_tries
from botbout.runners.game_programs import build_game
from botbout.sandbox import Sandbox, open_sandbox
from botbout.sandbox.claims import usable_cores
from botbout.support.notices import notify
from botbout.support.text import listed

Fetch = Callable[[str], Awaitable[bytes]]
"""Gives the data of the bot or the game with this digest."""


class Machine:
    """The bots that are ready to start here. It admits more, and plays in this process."""

    capacity = 1

    def __init__(
        self, sandbox: Sandbox, builder: Builder, fetch: Fetch | None, trace: bool
    ) -> None:
        self.sandbox, self.builder, self.trace = sandbox, builder, trace
        self.packages = builder.fetcher.limits
        self.admits_at_once = usable_cores() + 1  # so that a slow fetch never holds up the rest
        self._fetch = fetch
        self._programs: dict[tuple[str, str, int, EntryPoint | None, bool], Program] = {}
        self._game_programs: dict[tuple[str, EntryPoint | None], Program] = {}

    async def build(
        self, bundle: Bundle, game_name: str, memory_mb: int, is_text: bool = False
    ) -> Admission:
        """Raises BotError if the bot is to be rejected."""
        program = await self._make_ready(bundle, game_name, memory_mb, is_text)
        options = None
        if program.wire == UCI:
            options = await engine_options(self.sandbox, program, memory_mb)
        environment = self.builder.environment(program)
        return Admission(program.warnings, environment, program.entry_point, options)

    async def _make_ready(
        self, bundle: Bundle, game_name: str, memory_mb: int, is_text: bool
    ) -> Program:
        try:
            program = await self.builder.build(
                bundle.data,
                game_name,
                memory_mb,
                bundle.entry_point,
                is_text,
                packages=bundle.packages,
            )
        except MissingRuntime:
            self.builder.forget(bundle.digest)  # it may be installed by the next time
            raise
        for entry_point in (bundle.entry_point, program.entry_point):
            self._programs[bundle.digest, game_name, memory_mb, entry_point, is_text] = program
        return program

    async def admit(self, bundle: Bundle, terms: Terms) -> Admission:
        return await self.build(bundle, terms.game_name, terms.limits.memory_mb, terms.is_text)

    async def stored(self, bot: BotRef) -> Bundle:
        assert self._fetch
        data = await self._fetch(bot.digest)
        if hashlib.sha256(data).hexdigest() != bot.digest:
            raise HostError(
                f"The stored bot {bot.digest[:12]} is damaged: it does not match its hash."
            )
        return Bundle(bot.name, data, bot.digest, entry_point=bot.entry_point, packages=bot.locks)

    async def unpack_game(self, game: GameRef) -> None:
        """Fetches a stored game that is not here yet. The caller must know that it may run."""
        if game.digest and not has_copy(game) and self._fetch:
            await trio.to_thread.run_sync(add_stored_copy, game, await self._fetch(game.digest))

    async def sandboxed_game(self, game: GameRef) -> GameRef:
        """Fetches a stored game that nobody here trusts. Raises HostError unless that is safe."""
        assert self._fetch
        if not has_copy(game):
            data = await self._fetch(game.digest)
            if MANIFEST in await trio.to_thread.run_sync(unzipped, data, game.digest):
                await trio.to_thread.run_sync(add_stored_copy, game, data)
        if not is_program(game) or self.sandbox.level == "none":
            raise HostError("This game would run outside the sandbox, and needs --trust-game.")
        return game

    def forget(self, digest: str) -> list[str]:
        """For a bot that nothing is using. Gives its folders, which can now be removed."""
        self.builder.forget(digest)
        keys = [key for key in self._programs if key[0] == digest]
        roots = {self._programs.pop(key).root for key in keys}
        return [*roots, *self.builder.fetcher.release(digest)]

    @property
    def digests(self) -> set[str]:
        """Of the bots that are ready."""
        return {digest for digest, *_ in self._programs}

    @property
    def fetching(self) -> list[str]:
        """The digests of the bots that wait for their packages."""
        return self.builder.fetcher.under_way

    async def erase_builds(self) -> None:
        await trio.to_thread.run_sync(empty_build_cache)

    async def programs(self, spec: MatchSpec) -> list[Program]:
        await self.unpack_game(spec.game)
        game, programs = load_game(spec.game), []
        is_text = game.wire == "text"
        for bot, admitted_in in zip_longest(spec.bots, spec.environments):
            try:
                programs.append(
                    await self._program(bot, game.name, spec.limits.memory_mb, is_text, admitted_in)
                )
            except BotError as error:  # it was admitted once, so the fault is this machine's
                self.builder.forget(bot.digest)  # or no later try could succeed
                raise HostError(f"{bot.name} can't be made ready here: {error}") from error
        return programs

    async def _program(
        self,
        bot: BotRef,
        game_name: str,
        memory_mb: int,
        is_text: bool,
        admitted_in: EnvironmentName,
    ) -> Program:
        key = bot.digest, game_name, memory_mb, bot.entry_point, is_text
        program = self._programs.get(key)
        if self._fetch and (program is None or await self.builder.is_outdated(program)):
            await self._make_ready(await self.stored(bot), game_name, memory_mb, is_text)
        self._check_environment(bot.name, self._programs[key], admitted_in)
        return self._programs[key]

    async def game_program(self, spec: MatchSpec) -> Program | None:
        """None unless the game is a program. Call `programs` first, which fetches the game."""
        if not is_program(game := spec.game):
            return None
        name, recorded = load_game(game).name, spec.game_entry_point
        program = self._game_programs.get((game.digest, recorded))
        if program is None or await self.builder.is_outdated(program):
            program = await build_game(self.builder, game, recorded)
            self._game_programs[game.digest, recorded] = program
        self._check_environment(f"The game {name}", program, spec.game_environment)
        return program

    def _check_environment(self, name: str, program: Program, admitted_in: EnvironmentName) -> None:
        here = self.builder.environment(program).name
        if admitted_in not in (None, here):
            raise HostError(
                f"{name} was admitted with another {listed(differing_parts(here, admitted_in))} "
                "than this machine has now, and one table must not mix two environments."
            )

    async def play(self, spec: MatchSpec) -> MatchResult:
        programs, game = await self.programs(spec), await self.game_program(spec)
        trace = trace_to(sys.stderr, spec) if self.trace else None
        return await with_tries(lambda: play(spec, programs, self.sandbox, trace, game))

    async def play_with_person(self, spec: MatchSpec, seat: int, console: Console) -> MatchResult:
        """It has one try: a second would begin again with a person who has seen the cards."""
        bots = replace(
            spec,
            bots=spec.bots[:seat] + spec.bots[seat + 1 :],
            environments=spec.environments[:seat] + spec.environments[seat + 1 :],
        )
        programs = await self.programs(bots)
        seated: list[Program | Console] = [*programs[:seat], console, *programs[seat:]]
        return await play(spec, seated, self.sandbox, None, await self.game_program(spec))


@asynccontextmanager
async def open_machine(
    level: Level | None,
    runtimes: Mapping[str, str],
    private: Sequence[Path],
    packages: PackageLimits = USUAL_LIMITS,
    *,
    fetch: Fetch | None = None,
    trace: bool = False,
) -> AsyncIterator[Machine]:
    async with open_sandbox(level, [*private, *game_host.workspaces()]) as sandbox:
        builder = Builder(sandbox, runtimes, packages)
        if sandbox.level == "none":
            notify("Warning: there is no sandbox. These bots can do whatever you can.")
        try:
            yield Machine(sandbox, builder, fetch, trace)
        finally:
            end_game_processes(sandbox.workspace)
