"""The four kinds of work: a check, a practice match, a ladder match and a final."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

import msgspec
import sqlalchemy as sa
import trio
from msgspec.structs import replace

from botbout.bots import BotError, Bundle, pack_upload
from botbout.checking import check_bot
from botbout.errors import HostError
from botbout.records import MatchResult, MatchSpec
from botbout.runners import Runner
from botbout.runners.arena import Arena
from botbout.seeds import new_seed
from botbout.settings import Terms
from botbout.store import Store, bouts, contests, uploads
from botbout.store.contests import Contest
from botbout.store.uploads import Player
from botbout.text import printable
from botbout.tournament.course import Course, OnProgress
from botbout.web.engine.shelf import Shelf

_Result = TypeVar("_Result")


def log(message: str) -> None:
    print(printable(message), file=sys.stderr)


class Jobs:
    """Someone is waiting for what `local` plays. `bulk` may be a cluster, with its own queue."""

    def __init__(
        self,
        store: Store,
        arena: Arena,
        local: Runner,
        bulk: Runner,
        on_progress: OnProgress = lambda _stored, _expected: None,
    ) -> None:
        self.store, self.arena, self.local, self.bulk = store, arena, local, bulk
        self._on_progress = on_progress
        self._shelf = Shelf(arena)

    async def read(self, query: Callable[[sa.Connection], _Result]) -> _Result:
        def run() -> _Result:
            with self.store.database.reading() as connection:
                return query(connection)

        return await trio.to_thread.run_sync(run)

    async def write(
        self,
        contest: int,
        statement: Callable[[sa.Connection], None] | None = None,
        **columns: object,
    ) -> None:
        def run() -> None:
            with self.store.database.writing() as connection:
                contests.change(connection, contest, **columns)
                if statement:
                    statement(connection)

        await trio.to_thread.run_sync(run)

    async def check(self, contest: Contest, upload: int) -> None:
        filename, data = await self.read(partial(uploads.file, upload=upload))
        packed = await trio.to_thread.run_sync(_pack, filename, data)

        def load() -> Bundle:
            if isinstance(packed, BotError):
                raise packed
            return packed

        with self._shelf.using([packed.digest] if isinstance(packed, Bundle) else []):
            report = await check_bot(filename, load, _open_terms(contest), self.arena, self.local)
        digest = None
        if report.ok:
            digest = load().digest
            await trio.to_thread.run_sync(self.store.add_bundle, digest, load().data)
        steps = msgspec.json.encode(report.steps).decode()
        await self.write(
            contest.id,
            partial(uploads.finish, upload=upload, passed=report.ok, digest=digest, steps=steps),
        )
        await self._shelf.tidy(keep=await self.read(_active_digests))

    async def practise(self, contest: Contest, bout: int) -> None:
        table = await self.read(partial(bouts.table, bout=bout))
        result = await self._play(self.local, contest, table)
        await self.write(contest.id, partial(bouts.finish, bout=bout, table=table, result=result))

    async def rate(self, contest: Contest, table: Sequence[Player]) -> MatchResult:
        result = await self._play(self.bulk, contest, table)
        add = partial(bouts.add_ladder_match, contest=contest.id, table=table, result=result)
        await self.write(contest.id, add)
        return result

    async def play_final(self, contest: Contest, final: int) -> None:
        with ExitStack() as held:
            if not await trio.to_thread.run_sync(self.store.database.try_lock, final, held):
                raise HostError(f"Tournament {final} is being played by another botbout.")
            tournament = await trio.to_thread.run_sync(self.store.tournament, final)
            if not tournament.finished:
                course = await trio.to_thread.run_sync(Course, self.store, tournament)
                with self._shelf.using([each.bot.digest for each in tournament.plan.entrants]):
                    await course.play(self.bulk, self._on_progress)

    async def _play(self, runner: Runner, contest: Contest, table: Sequence[Player]) -> MatchResult:
        terms, bots = _open_terms(contest), tuple(player.bot for player in table)
        spec = MatchSpec(terms.game, terms.rules, terms.seed, bots, terms.limits)
        with self._shelf.using([bot.digest for bot in bots]):
            return await runner.play(spec)


def _active_digests(connection: sa.Connection) -> set[str]:
    unfinished = [each for each in contests.every(connection) if each.state != "finished"]
    return {player.digest for each in unfinished for player in uploads.active(connection, each.id)}


def _pack(filename: str, data: bytes) -> Bundle | BotError:
    try:
        return pack_upload(filename, data)
    except BotError as error:
        return error


def _open_terms(contest: Contest) -> Terms:
    """For matches that entrants see before the final. Each has a seed of its own, and none uses
    the private rules, such as fixed hands, so a replay tells nothing about any other match.
    """
    return replace(contest.terms, rules=contest.public_rules, seed=new_seed())
