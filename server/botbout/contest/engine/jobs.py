"""The kinds of work: a check, a try, a practice match, a ladder match, a tournament, an erasure."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

import msgspec
import sqlalchemy as sa
import trio
from msgspec.structs import replace

from botbout.admission.check import BUILDS, check_bot
from botbout.admission.mixes import check_mix
from botbout.admission.readmitting import readmitted
from botbout.admission.settings import check_still_installed
from botbout.bots import BotError, Bundle, Room, pack_upload
from botbout.bots.detection.given_code import Starters
from botbout.bots.errors import NotFetched, rejecting
from botbout.bots.packing.bundle import file_stem
from botbout.contest.engine.beginning import begin_if_ready
from botbout.contest.engine.unpacked import UnpackedBots
from botbout.contest.options import Options
from botbout.contest.rating_book import RatingBook
from botbout.errors import HostError, InputError
from botbout.games import openspiel
from botbout.model.checks import CheckResult, Step
from botbout.model.problems import Problem
from botbout.model.records import DEFAULT_BOT_MB, GameRef, Logging, MatchResult
from botbout.model.seeds import new_seed
from botbout.model.terms import Terms
from botbout.runners import Runner
from botbout.runners.machine import Machine
from botbout.store import (
    Store,
    contest_matches,
    contests,
    editions,
    entrants,
    erasures,
    tries,
    uploads,
)
from botbout.store.contest_tournaments import Tournament
from botbout.store.contests import Contest
from botbout.store.editions import Edition
from botbout.store.erasures import Erasure
from botbout.store.ladders import LadderKey
from botbout.store.tournaments import keep_bundle
from botbout.store.uploads import Player
from botbout.tournament.playing import OnProgress, play_tournament

_Result = TypeVar("_Result")

# A build that has run this long gives way to its owner's next upload.
_BUILD_PATIENCE_SECONDS = 10
# After that, a check fails for want of a registry, or one upload could hold up the final for ever.
_FETCH_PATIENCE_SECONDS = 3600
_POLL_SECONDS = 0.5
_GAVE_WAY = Problem(
    f"Its build was stopped after more than {_BUILD_PATIENCE_SECONDS} s, "
    "because a newer version was waiting.",
    "If it only needs more time, use this version again, and let it finish.",
)


class Jobs:
    """The engine's work. Someone is waiting for what `local` plays. `bulk` may be a cluster."""

    def __init__(
        self,
        store: Store,
        machine: Machine,
        local: Runner,
        bulk: Runner,
        options: Options,
        on_progress: OnProgress = lambda _stored, _expected: None,
        short_queue: Callable[[], int] | None = None,
    ) -> None:
        self.store, self.machine, self.local, self.bulk = store, machine, local, bulk
        self._on_progress = on_progress
        # A cluster's capacity is mostly queue, at whose end a ladder's match would wait.
        self.short_queue = short_queue or (lambda: bulk.capacity)
        self._ready: set[tuple[GameRef, int, str]] = set()  # games, with version and source
        self._bot_mb = max(options.max_upload_mb, DEFAULT_BOT_MB)
        self._unpacked = UnpackedBots(machine)
        self._unfetched_since: dict[str, float] = {}  # by digest
        self.books: dict[LadderKey, RatingBook] = {}

    async def read(self, query: Callable[[sa.Connection], _Result]) -> _Result:
        def run() -> _Result:
            with self.store.database.reading() as connection:
                return query(connection)

        return await trio.to_thread.run_sync(run)

    async def write(
        self,
        contest: int | None,
        statement: Callable[[sa.Connection], None] | None = None,
        **columns: object,
    ) -> int | None:
        """Gives the contest's new `changes`. Name no contest if none of its pages can change."""

        def run() -> int | None:
            with self.store.database.writing(durable=False) as connection:
                changes = contests.change(connection, contest, **columns) if contest else None
                if statement:
                    statement(connection)
                return changes

        return await trio.to_thread.run_sync(run)

    async def _write_in_edition(
        self, contest: Contest, statement: Callable[[sa.Connection], None]
    ) -> int | None:
        """As `write`, but the work is dropped if the contest has moved on since it began."""

        def unless_moved_on(connection: sa.Connection) -> None:
            if (now := contests.find(connection, contest.id)) and now.edition == contest.edition:
                statement(connection)

        return await self.write(contest.id, unless_moved_on)

    async def check(self, contest: Contest, upload: int) -> None:
        filename, data = await self.read(partial(uploads.file, upload=upload))
        terms = await self._open_terms(editions.present(contest))
        packed: Bundle | BotError
        if stored := await self.read(partial(uploads.stored_bot, upload=upload)):
            # A new edition checks what will play, which an earlier release may have packed.
            data = await trio.to_thread.run_sync(self.store.bundle, stored.digest)
            packed = Bundle(
                file_stem(filename),
                data,
                stored.digest,
                entry_point=stored.entry_point,
                packages=stored.locks,
            )
        else:
            try:
                packed = await self._pack(filename, data, terms)
            except BotError as error:
                packed = error

        def load() -> Bundle:
            if isinstance(packed, BotError):
                raise packed
            return packed

        async def note(progress: uploads.Progress) -> None:
            statement = partial(uploads.note_progress, upload=upload, progress=progress)
            await self.write(contest.id, statement)

        with self._unpacked.using([packed.digest] if isinstance(packed, Bundle) else []):
            await note("building")
            is_overtaken = partial(uploads.has_successor, upload=upload)
            if isinstance(packed, Bundle) and not await self._build(
                packed, terms, is_overtaken, note=note, waits_for_registry=True
            ):
                check = CheckResult(
                    filename, terms.game_name, False, [Step.of(BUILDS, "failed", _GAVE_WAY)]
                )
            else:
                await note("playing")
                check = await check_bot(filename, load, terms, self.machine, self.local)
            digest = entry_point = None
            if check.ok:
                digest = load().digest
                entry_point = (await self.machine.admit(load(), terms)).entry_point

        def finish(connection: sa.Connection) -> None:
            was_queued = uploads.finish(
                connection,
                upload,
                passed=check.ok,
                digest=digest,
                steps=msgspec.json.encode(check.steps).decode(),
                edition=contest.edition,
                entry_point=entry_point,
            )
            if was_queued and digest:  # and not if its entrant was removed meanwhile
                keep_bundle(connection, digest, load().data)
            if not check.ok:
                contest_matches.cancel_practice(connection, upload)

        await self._write_in_edition(contest, finish)
        await self._unpacked.tidy(keep=await self.read(_active_digests))

    async def try_draft(self, contest: Contest, number: int) -> None:
        if order := await self.read(partial(tries.order, number=number)):
            try:
                await self._play_draft(contest, order, number)
            except BotError as error:
                await self.write(None, partial(tries.reject, number=number, problem=error.problem))
            await self._unpacked.tidy(keep=await self.read(_active_digests))

    async def practise(self, contest: Contest, match_id: int) -> None:
        table = await self.read(partial(contest_matches.table, match_id=match_id))
        queued = await self.read(partial(contest_matches.find, match_id=match_id))
        if queued is None or queued.contest != contest.id:
            return  # one of its bots has just been removed
        edition = await self.read(partial(editions.find, contest=contest, number=queued.edition))
        if edition is None:
            return  # the contest has just moved on, and the next look at the queue will say so
        result = await self._play(self.local, edition, table)
        finish = partial(contest_matches.finish, match_id=match_id, table=table, result=result)
        await self.write(contest.id, _unless_removed(table, finish))
        await self._unpacked.tidy(keep=await self.read(_active_digests))

    async def book(self, contest: Contest) -> RatingBook:
        if (ladder := LadderKey(contest.id, contest.edition)) not in self.books:
            await self.read((book := RatingBook(ladder, contest.terms)).read)
            self.books.setdefault(ladder, book)
        return self.books[ladder]

    async def rate(self, contest: Contest, table: Sequence[Player]) -> None:
        """Plays a ladder match."""
        book = await self.book(contest)
        result = await self._play(self.bulk, editions.present(contest), table)

        def add(connection: sa.Connection) -> None:
            contest_matches.add_ladder_match(connection, contest.id, table, result)
            book.store(connection)
            book.own_changes.add(contests.changes_of(connection, contest.id))

        await self._write_in_edition(contest, _unless_removed(table, add))

    async def begin_tournament(self, tournament: Tournament) -> None:
        await self.write(tournament.contest_id, partial(begin_if_ready, number=tournament.id))

    async def play_tournament(self, stored_id: int, runner: Runner) -> None:
        with ExitStack() as held:
            if not await trio.to_thread.run_sync(self.store.database.try_lock, stored_id, held):
                raise HostError(f"Tournament {stored_id} is being played by another botbout.")
            tournament = await trio.to_thread.run_sync(self.store.tournament, stored_id)
            if not tournament.finished:
                await self._make_ready(tournament.plan.terms)
                with self._unpacked.using([each.bot.digest for each in tournament.plan.bots]):
                    tournament = await readmitted(self.store, tournament, self.machine)
                    await play_tournament(self.store, tournament, runner, self._on_progress)

    async def erase(self, due: Sequence[Erasure]) -> None:
        """Call it once the jobs that began before these erasures have ended."""
        await self._unpacked.tidy(keep=await self.read(_active_digests))
        await self.machine.erase_builds()
        await trio.to_thread.run_sync(erasures.wipe, self.store.database)
        await self.write(None, partial(erasures.end, done=due))

    async def _play_draft(self, contest: Contest, order: tries.Order, number: int) -> None:
        """Raises BotError if the draft is rejected."""

        def is_overtaken(connection: sa.Connection) -> bool:
            waiting = uploads.waiting(connection) + tries.waiting(connection)
            return sum(each.entrant == order.entrant for each in waiting) > 1

        terms = await self._open_terms(edition := editions.present(contest))
        bundle = await self._pack(order.filename, order.data, terms)
        check_mix(bundle, terms)
        own = Player(order.entrant, 0, 0, order.name, bundle.digest, house=False)
        table = [order.opponent or own] * terms.seats
        table[secrets.randbelow(terms.seats)] = own
        with self._unpacked.using([bundle.digest]):
            if not await self._build(bundle, terms, is_overtaken):
                raise BotError(_GAVE_WAY.cause)
            await self.machine.admit(bundle, terms)
            result = await self._play(self.local, edition, table, retraced=own)
        seated = [each.entrant for each in table]
        finish = partial(tries.finish, number=number, table=seated, result=result)
        await self.write(None, _unless_removed(table, partial(finish, edition=edition.number)))

    async def _pack(self, filename: str, data: bytes, terms: Terms) -> Bundle:
        """With the entry that `botbout check` would choose."""
        starters = Starters(replace(terms, bot_mb=self._bot_mb), [])
        bundle = await trio.to_thread.run_sync(pack_upload, filename, data, Room(self._bot_mb))
        with rejecting():
            return await trio.to_thread.run_sync(starters.with_own_entry, bundle)

    async def _build(
        self,
        bundle: Bundle,
        terms: Terms,
        is_overtaken: Callable[[sa.Connection], bool],
        *,
        note: Callable[[uploads.Progress], Awaitable[None]] | None = None,
        waits_for_registry: bool = False,
    ) -> bool:
        """False if it gave way. The builder remembers its answer, which the check then reports.

        `note` is told whether it is fetching or building. If it `waits_for_registry`, packages
        that can't be fetched just now put the job off, and do not count against the bot.
        """

        async def give_way() -> None:
            await trio.sleep(_BUILD_PATIENCE_SECONDS)
            while not await self.read(is_overtaken):  # noqa: ASYNC110
                await trio.sleep(_POLL_SECONDS)
            nursery.cancel_scope.cancel()

        async def tell_progress(note: Callable[[uploads.Progress], Awaitable[None]]) -> None:
            was_fetching = False
            while True:
                await trio.sleep(_POLL_SECONDS)
                if (is_fetching := bundle.digest in self.machine.fetching) != was_fetching:
                    await note("fetching" if (was_fetching := is_fetching) else "building")

        ended = False
        async with trio.open_nursery() as nursery:
            nursery.start_soon(give_way)
            if note:
                nursery.start_soon(tell_progress, note)
            try:
                await self.machine.admit(bundle, terms)
            except NotFetched as error:
                since = self._unfetched_since.setdefault(bundle.digest, trio.current_time())
                is_patient = trio.current_time() - since < _FETCH_PATIENCE_SECONDS
                if waits_for_registry and is_patient and not await self.read(is_overtaken):
                    raise HostError(str(error)) from None  # so it waits, and is tried again
            except BotError:
                pass
            self._unfetched_since.pop(bundle.digest, None)
            ended = True
            nursery.cancel_scope.cancel()
        return ended

    async def _play(
        self,
        runner: Runner,
        edition: Edition,
        table: Sequence[Player],
        retraced: Player | None = None,
    ) -> MatchResult:
        terms, bots = await self._open_terms(edition), tuple(player.bot for player in table)
        spec = terms.match(bots, terms.seed)
        with self._unpacked.using([bot.digest for bot in bots]):
            return await runner.play(spec.retracing(retraced.bot) if retraced else spec)

    async def _open_terms(self, edition: Edition) -> Terms:
        """For matches that entrants see before the final. Each has a seed of its own, and none uses
        the private rules, such as fixed hands, so a replay tells nothing about any other match.
        """
        await self._make_ready(edition.terms)
        logging = Logging(always_by_round=True)
        return replace(edition.terms, rules=edition.public_rules, seed=new_seed(), logging=logging)

    async def _make_ready(self, terms: Terms) -> None:
        if (game := (terms.game_ref, terms.game_version, terms.game_source)) not in self._ready:
            await trio.to_thread.run_sync(self.store.unpack_game, terms.game_ref)
            try:
                check_still_installed(terms)
            except InputError as error:
                raise HostError(f"{error} Put the old one back, or start a new edition.") from None
            try:
                openspiel.check_fair(terms.game)
            except InputError as error:
                raise HostError(str(error)) from None
            self._ready.add(game)


def _unless_removed(
    table: Sequence[Player], statement: Callable[[sa.Connection], None]
) -> Callable[[sa.Connection], None]:
    """A match that ends after an erasure would bring a name and a log back."""

    def guarded(connection: sa.Connection) -> None:
        if not entrants.any_removed(connection, [each.entrant for each in table]):
            statement(connection)

    return guarded


def _active_digests(connection: sa.Connection) -> set[str]:
    unfinished = [each for each in contests.every(connection) if each.state != "finished"]
    return {player.digest for each in unfinished for player in uploads.active(connection, each.id)}
