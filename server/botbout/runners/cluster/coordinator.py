"""The runner that has workers build bots and play matches. It runs no bot itself."""

import os
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress

import trio
from msgspec.structs import replace

from botbout.bots import BotError, Bundle, MissingRuntime
from botbout.errors import HostError, main_cause
from botbout.model.environments import Admission, EntryPoint, Installation
from botbout.model.packages import USUAL_LIMITS, PackageLimits
from botbout.model.records import BotRef, GameRef, Level, MatchResult, MatchSpec
from botbout.model.terms import Terms
from botbout.runners.cluster.dispatcher import Dispatcher
from botbout.runners.cluster.fit import DEFAULT_SANDBOX, needs_of_bot, needs_of_match
from botbout.runners.cluster.messages import Build, NamedGame, Needs, Play
from botbout.runners.cluster.queue import open_queue
from botbout.runners.game_programs import program_bundle
from botbout.store import Database, Store

# Open calls of `play`. The least is enough for some hundreds of cores that join in mid-stage.
_LEAST_CAPACITY, _MOST_CAPACITY, _CAPACITY_A_CORE = 2048, 16_384, 32
_SHORT_QUEUE_A_CORE = 8
_Key = tuple[str, EntryPoint | None, GameRef]  # the first is a digest

_MOST_BUILDS = 10


class ClusterRunner:
    """A Runner and an Admitter whose work is done by a cluster's workers."""

    admits_at_once = 32  # each holds a bot's files in memory

    def __init__(
        self,
        store: Store,
        dispatcher: Dispatcher,
        sandbox: Level,
        chosen: Collection[str],
        packages: PackageLimits,
    ) -> None:
        self.packages = packages
        self.sandbox = sandbox  # the weakest level that a worker may use
        self._store, self._dispatcher, self._chosen = store, dispatcher, frozenset(chosen)
        self._needs: dict[_Key, Needs] = {}
        self._being_read: dict[_Key, trio.Event] = {}
        self._games: dict[GameRef, NamedGame] = {}
        self._game_needs: dict[GameRef, Needs] = {}  # of those that are programs
        self._readers = trio.CapacityLimiter(2)

    @property
    def capacity(self) -> int:
        return min(_MOST_CAPACITY, max(_LEAST_CAPACITY, _CAPACITY_A_CORE * self._cores()))

    def short_queue(self) -> int:
        """How many calls of `play` at once keep the workers going, yet let a later one in soon."""
        return _SHORT_QUEUE_A_CORE * self._cores()

    def _cores(self) -> int:
        return sum(offer.jobs for offer in self._dispatcher.offers)

    def on_progress(self, done: int, total: int) -> None:
        """Tells `cluster_status` of the matches that are still to come."""
        self._dispatcher.matches_left = total - done

    def ask_for(self, installations: Mapping[str, Installation]) -> None:
        """For bots that were admitted on this machine: workers must have what it has."""
        self._dispatcher.installations = dict(installations)

    async def admit(self, bundle: Bundle, terms: Terms) -> Admission:
        """Stores the bot and has a worker build it. Raises BotError if it is to be rejected.

        The first worker to admit a bot of some runtime fixes that runtime for all the others.
        """
        bot = BotRef(bundle.name, bundle.digest, entry_point=bundle.entry_point)
        needs = await self._needs_of(bot, terms.game_ref, bundle.data)
        await trio.to_thread.run_sync(self._store.add_bundle, bundle.digest, bundle.data)
        packages = self.packages if bundle.packages is None else bundle.packages
        task = Build(bot, terms.limits.memory_mb, packages)
        for _ in range(_MOST_BUILDS):
            answer = await self._dispatcher.submit(task, needs)
            if answer.rejection:
                if answer.missing_runtime:
                    raise MissingRuntime(answer.rejection, answer.missing_runtime)
                raise BotError(answer.rejection)
            assert answer.admission
            if self._dispatcher.fix(answer.admission.environment.installations):
                return answer.admission
            await trio.sleep(1)  # until the workers have heard what is fixed
        raise HostError(f"The workers keep building {bot.name} with other runtimes than the rest.")

    async def play(self, spec: MatchSpec) -> MatchResult:
        """The bots must be in the store. It waits for as long as there is no fit worker."""
        try:
            each = [await self._needs_of(bot, spec.game) for bot in spec.bots]
        except BotError as error:  # it was admitted once, so the fault is this machine's
            raise HostError(f"A stored bot can't be read here: {error}") from error
        needs = needs_of_match([*each, self._game_needs.get(spec.game, each[0])])
        game = spec.game._replace(place=os.path.basename(spec.game.place))
        answer = await self._dispatcher.submit(Play(replace(spec, game=game)), needs)
        if answer.packed is None:
            raise HostError("A worker sent no result.")
        return answer.packed.unpack()

    async def _needs_of(self, bot: BotRef, game: GameRef, data: bytes | None = None) -> Needs:
        key = bot.digest, bot.entry_point, game
        # Not a lock, which would let the waiting calls through one by one, in tiny batches.
        while key in self._being_read:
            await self._being_read[key].wait()
        if key not in self._needs:
            self._being_read[key] = trio.Event()
            try:
                self._needs[key] = await trio.to_thread.run_sync(
                    self._read_needs, bot, game, data, limiter=self._readers
                )
            finally:
                self._being_read.pop(key).set()
        return self._needs[key]

    def _read_needs(self, bot: BotRef, game: GameRef, data: bytes | None) -> Needs:
        if game not in self._games:
            self._store.add_game(game)
            self._games[game] = NamedGame.of(game)
        base = Needs(game=self._games[game], sandbox=self.sandbox, chosen_runtimes=self._chosen)
        if base.game.is_program and game not in self._game_needs:
            self._game_needs[game] = needs_of_bot(program_bundle(game).data, base)
        return needs_of_bot(data or self._store.bundle(bot.digest), base, bot.entry_point)


@asynccontextmanager
async def open_cluster_runner(
    database: Database,
    *,
    sandbox: Level | None = None,
    chosen_runtimes: Collection[str] = (),
    liked: Collection[Installation] = (),
    packages: PackageLimits = USUAL_LIMITS,
) -> AsyncIterator[ClusterRunner]:
    """Leaving the block withdraws the jobs that are left.

    `chosen_runtimes` are the names that the organiser gave with --runtime. A path means nothing on
    another machine, so a worker must have been given its own for each. Where workers differ, those
    with the `liked` installations admit the bots.
    """
    async with open_queue(database) as queue:
        dispatcher = Dispatcher(database, queue)
        dispatcher.liked = liked
        runner = ClusterRunner(
            Store(database), dispatcher, sandbox or DEFAULT_SANDBOX, chosen_runtimes, packages
        )
        try:
            await dispatcher.step()
            async with trio.open_nursery() as nursery:
                nursery.start_soon(dispatcher.run)
                yield runner
                nursery.cancel_scope.cancel()
        except BaseExceptionGroup as group:
            error = main_cause(group)
            raise error from error.__cause__
        finally:
            # If the server is down, the jobs lapse as those of a killed coordinator do.
            with trio.CancelScope(shield=True), suppress(HostError):
                await dispatcher.withdraw()
