"""Gets a bot as many of its requirements as can be had, and the same versions ever after."""

import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from botbout.bots.ecosystem import (
    Ecosystem,
    Fetched,
    PastALimit,
    Requirement,
    Unavailable,
    Unreachable,
    Wanted,
)
from botbout.bots.errors import NotFetched
from botbout.bots.fetching.cache import Cache, CacheEntry, key_of
from botbout.bots.fetching.tools import SandboxedTools, Shared
from botbout.bots.packing.files import MIB
from botbout.bots.runtime import Runtime
from botbout.errors import HostError, main_cause
from botbout.model.environments import Installation
from botbout.model.packages import LeftOut, Lock, PackageLimits
from botbout.model.problems import Problem
from botbout.sandbox import Sandbox
from botbout.support.notices import notify
from botbout.support.text import counted, listed_few, one_line

_MOST_AT_ONCE = 8
_NEWS_SECONDS = 10
_DOUBT_SECONDS = 3600  # after which what could not be had is asked for again
_IS_OFF = "this machine fetches no packages"


class Request(NamedTuple):
    """What one bot wants in one language."""

    ecosystem: Ecosystem
    wanted: Wanted
    ranked: tuple[Requirement, ...]  # the same, in the order in which they are to be kept
    runtime: Runtime
    installation: Installation
    digest: str  # the bot's

    def key(self, *more: object) -> str:
        """All that the entry decides is in it, so no entry can change what another gets."""
        wanted = replace(self.wanted, refused=())
        return key_of(self.ecosystem.name, self.installation.name, wanted, more)

    def only(self, some: Iterable[Requirement]) -> Wanted:
        """In the entry's own order, which can decide between two versions."""
        kept = set(some)
        return replace(
            self.wanted, requirements=tuple(filter(kept.__contains__, self.wanted.requirements))
        )


class Supplied(NamedTuple):
    """A bot's packages in one language, ready to be shown to it."""

    lock: Lock
    folder: Path | None = None  # it is shared by all the bots that have the same files
    name: str = ""  # of those files
    paths: Collection[str] = ()


class Fetcher:
    """Fetches for one sandbox. `python` gives the runtime that opens a tool's door."""

    def __init__(
        self, sandbox: Sandbox, limits: PackageLimits, python: Callable[[], Awaitable[Runtime]]
    ) -> None:
        self.limits, self._python = limits, python
        self._shared = Shared(sandbox, Cache(), defaultdict(trio.Lock), {})
        self._slots = trio.CapacityLimiter(_MOST_AT_ONCE)
        self._folders: dict[str, Path] = {}
        self._users: dict[str, set[str]] = defaultdict(set)  # the digests that use each folder
        self.under_way: list[str] = []  # the digests of bots that wait for a registry

    async def supply(self, request: Request, lock: Lock | None, limits: PackageLimits) -> Supplied:
        """With the versions of `lock`, if there is one. Raises NotFetched."""
        found = await self._as_locked(request, lock) if lock else None
        found = found or await self._anew(request, limits)
        assert found.lock
        if not found.tree:
            return Supplied(found.lock)
        name = key_of(found.tree)
        self._users[name].add(request.digest)
        async with self._shared.turns[name]:
            if name not in self._folders:
                folder = self._shared.sandbox.new_folder()
                await trio.to_thread.run_sync(self._shared.cache.lay_out, found.tree, folder)
                self._folders[name] = folder
        return Supplied(found.lock, self._folders[name], name, found.tree.keys())

    def release(self, digest: str) -> list[str]:
        """For a bot that nothing is using. Gives the folders that no other bot needs."""
        for users in self._users.values():
            users.discard(digest)
        unused = [name for name in self._folders if not self._users[name]]
        return [str(self._folders.pop(name)) for name in unused]

    async def _as_locked(self, request: Request, lock: Lock) -> CacheEntry | None:
        """None if those versions are not to be had for a runtime that has changed since."""
        left_out = {each.requirement for each in lock.left_out}
        kept = (each for each in request.ranked[: lock.limits.count] if str(each) not in left_out)
        wanted = replace(request.only(kept), pins=lock.packages)
        if not (lock.packages or request.ecosystem.lacking(wanted, request.installation)):
            return CacheEntry({}, lock)
        async with self._cached(request, [key := request.key(lock)]) as found:
            if found:
                return found
            try:
                async with self._tools(request, lock.limits) as tools:
                    fetched = await _within_limits(request.ecosystem, wanted, tools)
                absent = set(lock.packages) - set(fetched.packages)
                exactly = Wanted(tuple(Requirement(name, f"=={each}") for name, each in absent))
                if lacking := request.ecosystem.lacking(exactly, request.installation):
                    raise Unavailable(f"{listed_few(sorted(map(str, lacking)))} did not come")
            except Unavailable as error:
                if lock.runtime_version != request.runtime.version:
                    return None
                cause = f"the versions that it was admitted with can't be had: {error}"
                raise _not_fetched(cause, "") from None
            await self._put(key, found := CacheEntry(fetched.tree, lock))
            return found

    async def _anew(self, request: Request, limits: PackageLimits) -> CacheEntry:
        wanted, ecosystem = request.wanted, request.ecosystem
        lock = Lock(ecosystem.name, request.runtime.version, limits=limits)
        if not (lacking := ecosystem.lacking(wanted, request.installation)) or limits.off:
            names = map(str, lacking[: limits.count])
            left_out = tuple(LeftOut(each, _IS_OFF, is_past_a_limit=True) for each in names)
            return CacheEntry({}, replace(lock, left_out=left_out))
        # Which are left out may depend on which come first.
        whole, partial = request.key(limits), request.key(limits, request.ranked)
        async with self._cached(request, [whole, partial]) as found:
            if found:
                return found
            async with self._tools(request, limits) as tools:
                fetched, left_out = await _most_of(request, tools, limits.count)
                await trio.to_thread.run_sync(tools.gateway.rule_out_a_wrong_address)
            lock = replace(lock, packages=tuple(sorted(set(fetched.packages))), left_out=left_out)
            await self._put(request.key(lock), found := CacheEntry(fetched.tree, lock))
            if left_out:
                await self._put(partial, replace(found, until=time.time() + _DOUBT_SECONDS))
            else:
                await self._put(whole, found)
            return found

    @asynccontextmanager
    async def _cached(self, request: Request, keys: list[str]) -> AsyncIterator[CacheEntry | None]:
        """What the cache has. Bots that want the same wait for the block to end."""
        self.under_way.append(request.digest)
        try:
            async with self._shared.turns[keys[0]]:
                found = [await trio.to_thread.run_sync(self._shared.cache.get, key) for key in keys]
                yield next(filter(None, found), None)
        finally:
            self.under_way.remove(request.digest)

    async def _put(self, key: str, entry: CacheEntry) -> None:
        await trio.to_thread.run_sync(self._shared.cache.put, key, entry)

    @asynccontextmanager
    async def _tools(
        self, request: Request, limits: PackageLimits
    ) -> AsyncIterator[SandboxedTools]:
        names = one_line(listed_few([each.name for each in request.wanted.requirements], 4))

        async def tell_progress() -> None:
            notify(f"Fetching {names} with {request.ecosystem.tool}.")
            while True:
                await trio.sleep(_NEWS_SECONDS)
                notify(f"Still fetching {names}: {tools.gateway.downloaded // MIB:,} MiB so far.")

        if self.limits.off:
            raise _not_fetched(_IS_OFF, "Leave out --packages off once.")
        runtimes = request.runtime, await self._python()
        try:
            with ExitStack() as stack:
                async with self._slots, trio.open_nursery() as nursery:
                    registries = await trio.to_thread.run_sync(
                        request.ecosystem.registries, request.runtime
                    )
                    if not all(re.match("https?://", each.url) for each in registries):
                        raise HostError("botbout asks a registry only by HTTP or HTTPS")
                    tools = SandboxedTools(
                        self._shared,
                        request.ecosystem,
                        registries,
                        runtimes,
                        request.installation,
                        limits,
                        stack,
                    )
                    nursery.start_soon(tell_progress)
                    yield tools
                    nursery.cancel_scope.cancel()
        except BaseExceptionGroup as group:
            error = main_cause(group)
            if isinstance(error, (Unreachable, HostError, OSError)):
                advice = "Try again when that is mended."
                cause = f"this machine's registry for {request.ecosystem.title} could not be used"
                raise _not_fetched(cause, f"{str(error).rstrip('.')}. {advice}") from None
            raise error from None


async def _most_of(
    request: Request, tools: SandboxedTools, most: int
) -> tuple[Fetched, tuple[LeftOut, ...]]:
    """Each requirement is kept if it can be had beside those that were kept before it."""
    fetched: dict[tuple[Requirement, ...], Fetched] = {(): Fetched([], {})}
    left_out: list[LeftOut] = []

    async def resolve(some: tuple[Requirement, ...]) -> None:
        await request.ecosystem.resolve(request.only(some), tools)

    async def fetch(some: tuple[Requirement, ...]) -> None:
        if some not in fetched:
            fetched[some] = await _within_limits(request.ecosystem, request.only(some), tools)

    kept = request.ranked[:most]
    if beyond := request.ranked[most:]:  # as one line, since an entry may list a million
        reason = f"the bot would have more than {counted(most, 'package')}"
        left_out.append(LeftOut(listed_few(list(map(str, beyond))), reason, is_past_a_limit=True))
    try:
        await fetch(kept)
    except Unavailable:
        for attempt in (resolve, fetch):
            tools.restart_clock()  # or what was chosen in time could not be fetched
            kept = await _grown((), kept, attempt, left_out)
    return fetched[kept], tuple(left_out)


async def _grown(
    kept: tuple[Requirement, ...],
    more: Sequence[Requirement],
    attempt: Callable[[tuple[Requirement, ...]], Awaitable[None]],
    left_out: list[LeftOut],
) -> tuple[Requirement, ...]:
    """By halves, so that a few failures among hundreds take few attempts."""
    try:
        if more:
            await attempt((*kept, *more))
        return (*kept, *more)
    except Unavailable as error:
        if len(more) == 1:
            left_out.append(LeftOut(str(more[0]), str(error), isinstance(error, PastALimit)))
            return kept
    kept = await _grown(kept, more[: len(more) // 2], attempt, left_out)
    return await _grown(kept, more[len(more) // 2 :], attempt, left_out)


async def _within_limits(ecosystem: Ecosystem, wanted: Wanted, tools: SandboxedTools) -> Fetched:
    fetched = await ecosystem.fetch(wanted, tools)
    tools.check_count(len(fetched.packages))
    tools.check_tree(fetched.tree)
    return fetched


def _not_fetched(cause: str, operator_hint: str) -> NotFetched:
    hint = "That is no fault of the bot's. Try it again later."
    problem = Problem(f"Its packages were not fetched: {cause}.", hint, operator_hint)
    return NotFetched(problem, "its packages")
