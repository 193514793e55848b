"""Decides what runs next: first what entrants wait for, in turn among them, then the rest."""

import traceback
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from math import ceil
from typing import NamedTuple

import sqlalchemy as sa
import trio

from botbout.contest.engine import beginning
from botbout.contest.engine.jobs import Jobs
from botbout.contest.engine.ladder import Ladder, Table
from botbout.contest.engine.shares import Share
from botbout.contest.engine.supervisor import WHOLE_SITE, Troubles
from botbout.contest.rating_book import RatingBook
from botbout.errors import BotboutError, HostError, main_cause
from botbout.store import contest_matches, contest_tournaments, contests, erasures, tries, uploads
from botbout.store.contest_tournaments import Tournament
from botbout.store.contests import Contest
from botbout.store.database import DatabaseFailure
from botbout.store.erasures import Erasure
from botbout.store.ladders import LadderKey
from botbout.store.uploads import Waiting
from botbout.support.notices import notify
from botbout.support.text import one_line, shorten

_POLL_SECONDS = 0.2
_MOST_FETCHING = 32  # each holds its upload in memory
_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 1, 60  # the pause doubles with each failure
# However busy entrants keep the machine, a ladder gets a match this often.
_LADDER_PATIENCE_SECONDS = 5


class Key(NamedTuple):
    kind: str
    id: int


class Failure(NamedTuple):
    """Of a job that is still to be done."""

    contest: int
    times: int  # in a row
    retry_at: float
    sentence: str
    cant_store: bool


_ERASURE = Key("erasure", 0)
_TOURNAMENTS = ("final", "tournament")  # kinds of job


class Dispatcher:
    """The engine's loop. It reads the waiting work from the database, and starts it."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._urgent: dict[str, Callable[[Contest, int], Awaitable[None]]] = {
            "check": jobs.check,
            "practice match": jobs.practise,
            "try": jobs.try_draft,
        }
        self._share = Share(jobs.bulk)  # of all the tournaments that are not finals
        self._wake = trio.Event()
        self._running: Counter[Key] = Counter()
        self._ended: list[Key] = []
        self._failures: dict[Key, Failure] = {}  # the latest last
        self._scopes: dict[trio.CancelScope, tuple[Key, int]] = {}  # each job's, with its contest
        self._erasing: list[Erasure] = []
        self._editions: dict[int, int] = {}  # by contest
        self.troubles = Troubles()
        self._started_at: dict[Key, float] = {}  # for entrants and ladders
        self._practised_at = 0.0  # when the latest practice match started
        # A ladder comes with the contest's `changes`.
        self._ladders: dict[LadderKey, tuple[int, Ladder]] = {}
        self._tables: dict[LadderKey, list[Table]] = defaultdict(list)

    async def run(self) -> None:
        async with trio.open_nursery() as self._nursery:
            while True:
                self._wake = trio.Event()
                # Only before a fresh read, or a job could be started again from a stale one.
                self._running -= Counter(self._ended)
                self._ended.clear()
                await self._dispatch()
                with trio.move_on_after(_POLL_SECONDS):
                    await self._wake.wait()

    async def _dispatch(self) -> None:
        await trio.to_thread.run_sync(self._jobs.store.database.check_locks)
        erasing, urgent, every, tournaments = await self._jobs.read(_read_work)
        self._drop_unwanted(erasing, urgent, every, tournaments)
        # A job that is being stopped may yet leave files.
        is_quiet = not any(scope.cancel_called for scope in self._scopes)
        if erasing and is_quiet and not self._running[_ERASURE] and self._may_try(_ERASURE):
            self._start(_ERASURE, WHOLE_SITE, partial(self._jobs.erase, erasing))
        self._start_urgent(urgent, {contest.id: contest for contest in every})
        for tournament in tournaments:
            self._start_tournament(tournament)
        for contest in sorted(every, key=lambda each: self._last_start(Key("ladder", each.id))):
            if contest.plays_ladder and self._may_try(Key("ladder", contest.id)):
                await self._start_ladder(contest)
        spare = self._spare_capacity() - self._count("ladder")
        self._share.allow(min(spare, self._jobs.short_queue()))
        self._forget_ladders(every)
        await self._report(every)

    def _drop_unwanted(
        self,
        erasing: list[Erasure],
        urgent: list[tuple[str, Waiting]],
        every: list[Contest],
        tournaments: list[Tournament],
    ) -> None:
        """Stops the jobs, and forgets the failures, that have been overtaken."""
        # Any job but a tournament may use an erased bot. Those that didn't simply start again.
        erased = {each.contest for each in erasing if each not in self._erasing}
        moved_on = {each.id for each in every if each.edition != self._editions.get(each.id)}
        self._erasing, self._editions = erasing, {each.id: each.edition for each in every}
        unplayed = set(map(_key_of, tournaments))
        for scope, (key, contest) in self._scopes.items():
            if key not in unplayed if key.kind in _TOURNAMENTS else contest in erased:
                scope.cancel()
        wanted = {Key(kind, waiting.id) for kind, waiting in urgent} | unplayed
        wanted |= {Key("ladder", each.id) for each in every if each.plays_ladder}
        wanted |= {_ERASURE} if erasing else set()
        self._failures = {
            key: failure
            for key, failure in self._failures.items()
            if key in wanted and failure.contest not in erased | moved_on
        }

    async def _report(self, every: list[Contest]) -> None:
        """Also in the database, if that can be written to, for any other `serve`."""

        def store(connection: sa.Connection, contest: int, problem: str) -> None:
            if set(erasures.waiting(connection)) <= set(self._erasing):  # or it may name them
                contests.change(connection, contest, problem=problem)

        problems = {each.contest: each.sentence for each in self._failures.values()}
        self.troubles = Troubles(problems, any(each.cant_store for each in self._failures.values()))
        for contest in every:
            if (problem := problems.get(contest.id, "")) != contest.problem:
                with suppress(HostError):
                    await self._jobs.write(
                        None, partial(store, contest=contest.id, problem=problem)
                    )

    def _start_urgent(self, urgent: list[tuple[str, Waiting]], every: dict[int, Contest]) -> None:
        """One job at a time for each entrant, and first for whoever was served longest ago."""
        urgent.sort(key=lambda job: self._last_start(Key("entrant", job[1].entrant)))
        for kind, waiting in urgent:
            # One more than there are cores, so that a slow build can't hold up everybody.
            fetching = min(len(self._jobs.machine.fetching), _MOST_FETCHING)  # those hardly use one
            if self._count("entrant") - fetching > self._jobs.local.capacity:
                return
            key, entrant = Key(kind, waiting.id), Key("entrant", waiting.entrant)
            # Its contest may have been deleted between the two reads.
            if waiting.contest in every and not self._running[entrant] and self._may_try(key):
                contest = every[waiting.contest]
                job = partial(self._urgent[kind], contest, waiting.id)
                self._start(key, contest.id, job, entrant)
                if kind == "practice match":
                    self._practised_at = trio.current_time()

    def _start_tournament(self, tournament: Tournament) -> None:
        key, jobs = _key_of(tournament), self._jobs
        if self._running[key] or not self._may_try(key):
            return
        if tournament.stored_id is None:
            job = partial(jobs.begin_tournament, tournament)
        else:
            runner = jobs.bulk if tournament.is_final else self._share
            job = partial(jobs.play_tournament, tournament.stored_id, runner)
        self._start(key, tournament.contest_id, job)

    def _spare_capacity(self) -> int:
        """What finals and entrants leave for the ladders and the other tournaments."""
        jobs = self._jobs
        spare = 0 if self._count("final") else jobs.bulk.capacity
        return spare - self._count("entrant") if jobs.bulk is jobs.local else spare

    async def _start_ladder(self, contest: Contest) -> None:
        key, spare = Key("ladder", contest.id), self._spare_capacity()
        room = (ceil(spare / 2) if self._count("tournament") else spare) - self._count("ladder")
        overdue = trio.current_time() - self._last_start(key) > _LADDER_PATIENCE_SECONDS
        overdue |= self._practised_at > self._last_start(key)  # so the two take turns
        if overdue and not self._running[key]:
            room = max(room, 1)
        if room <= 0:
            return
        book, playing = await self._jobs.book(contest), self._tables[_edition_of(contest)]
        ladder = await self._ladder(contest, book)
        if not book.lock.acquire(blocking=False):
            return  # a result is being stored, and the end of its job wakes the loop
        try:
            tables = ladder.next_tables(room, playing)
        finally:
            book.lock.release()
        for table in tables:
            playing.append(table)
            self._start(key, contest.id, partial(self._rate, contest, table))
        if ladder.is_resting:
            self._failures.pop(key, None)

    async def _ladder(self, contest: Contest, book: RatingBook) -> Ladder:
        changes, ladder = self._ladders.get(book.ladder, (0, None))
        is_sound = ladder is not None and ladder.tally is book.tally
        # Its field still holds if nothing but its own matches has been written.
        own = {each for each in book.own_changes.copy() if each <= contest.changes}
        book.own_changes -= own
        if not (ladder and is_sound and own.issuperset(range(changes + 1, contest.changes + 1))):
            field = await self._jobs.read(partial(uploads.active, contest=contest.id))
            if ladder and is_sound:
                ladder = ladder.with_field(field)
            else:
                ladder = Ladder(field, contest.terms, book.tally)
        self._ladders[book.ladder] = contest.changes, ladder
        return ladder

    async def _rate(self, contest: Contest, table: Table) -> None:
        key = _edition_of(contest)
        try:
            await self._jobs.rate(contest, table)
        except HostError:
            ladder = self._ladders[key][1]
            ladder.record_failure(table)
            self._ladders[key] = 0, ladder  # another's write may take the place of the failed one
            raise
        else:
            self._ladders[key][1].record(table)
        finally:
            self._tables[key].remove(table)

    def _forget_ladders(self, every: list[Contest]) -> None:
        """Those that have ended, since a large one takes much memory."""
        wanted = {_edition_of(each) for each in every if each.plays_ladder}
        for key in self._jobs.books.keys() - wanted:
            if not self._tables[key]:
                del self._jobs.books[key]
                self._ladders.pop(key, None)

    def _start(
        self,
        key: Key,
        contest: int,
        job: Callable[[], Awaitable[None]],
        entrant: Key | None = None,
    ) -> None:
        held, scope = [key, entrant] if entrant else [key], trio.CancelScope()

        async def run() -> None:
            try:
                with scope:
                    await job()
                self._failures.pop(key, None)
            except Exception as error:
                if not scope.cancel_called:
                    self._put_off(key, contest, main_cause(error))
            del self._scopes[scope]
            self._ended += held
            self._wake.set()

        self._scopes[scope] = key, contest
        self._running.update(held)
        self._started_at[entrant or key] = trio.current_time()
        self._nursery.start_soon(run)

    def _put_off(self, key: Key, contest: int, cause: BaseException) -> None:
        """The failure is ours, so the job stays queued and no bot pays for it."""
        times = self._failures.pop(key).times + 1 if key in self._failures else 1
        retry_at = trio.current_time() + min(_RETRY_SECONDS * 2**times, _LONGEST_RETRY_SECONDS)
        if not isinstance(cause, BotboutError | OSError):
            notify("".join(traceback.format_exception(cause)))
        job = "An erasure" if key == _ERASURE else f"A {key.kind}"
        problem = one_line(shorten(f"{job} failed, and will be tried again: {cause}", 1000))
        notify(problem if contest == WHOLE_SITE else f"Contest {contest}: {problem}")
        # An erasure needs room for a copy of the database, and the site works without that.
        cant_store = isinstance(cause, DatabaseFailure) and key != _ERASURE
        self._failures[key] = Failure(contest, times, retry_at, problem, cant_store)

    def _may_try(self, key: Key) -> bool:
        return key not in self._failures or self._failures[key].retry_at <= trio.current_time()

    def _last_start(self, key: Key) -> float:
        return self._started_at.get(key, 0)

    def _count(self, kind: str) -> int:
        return sum(count for key, count in self._running.items() if key.kind == kind)


def _edition_of(contest: Contest) -> LadderKey:
    return LadderKey(contest.id, contest.edition)


def _key_of(tournament: Tournament) -> Key:
    return Key("final" if tournament.is_final else "tournament", tournament.id)


def _read_work(
    connection: sa.Connection,
) -> tuple[list[Erasure], list[tuple[str, Waiting]], list[Contest], list[Tournament]]:
    erasing = erasures.waiting(connection)  # first, so that the rest shows what these have removed
    urgent = [("check", each) for each in uploads.waiting(connection)]
    urgent += [("practice match", each) for each in contest_matches.waiting(connection, ready=True)]
    urgent += [("try", each) for each in tries.waiting(connection)]
    every = contests.every(connection)
    return erasing, urgent, every, _ready(connection, {each.id: each for each in every})


def _ready(connection: sa.Connection, every: dict[int, Contest]) -> list[Tournament]:
    """The tournaments that are running, and those that can begin."""

    def is_ready(each: Tournament) -> bool:
        if each.stored_id is not None:
            return True
        contest = every[each.contest_id]
        return beginning.is_due(each) and not beginning.obstacle(connection, contest, each)

    unplayed = contest_tournaments.unplayed(connection)
    return [each for each in unplayed if each.contest_id in every and is_ready(each)]
