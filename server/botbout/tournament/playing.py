"""Plays a stored plan. Nothing that only reads results imports this."""

from collections.abc import Callable, Iterable

import trio

from botbout.model.records import Numbered, Played
from botbout.runners import Runner
from botbout.runners.batch import Done, play_all
from botbout.store import Store, StoredTournament
from botbout.store.database import LockLost
from botbout.tournament.progress import Progress
from botbout.tournament.reuse import Reuse

OnProgress = Callable[[int, int], None]
"""Is given the number of matches stored, and the number expected in all."""


async def play_tournament(
    store: Store,
    tournament: StoredTournament,
    runner: Runner,
    on_progress: OnProgress,
    *,
    reusing: bool = True,
) -> Progress:
    """Plays and stores what is missing. After a HostError, the tournament can be resumed."""
    progress = await trio.to_thread.run_sync(Progress, store, tournament)
    stored = await trio.to_thread.run_sync(store.count_matches, tournament.id)
    retaken = store.database.locks_retaken

    async def keep(batch: list[Done]) -> None:
        nonlocal stored, retaken
        # A match that is played again may end otherwise, and so change who meets whom later.
        if stale := [done.number for done in batch if done.number in progress.unusable]:
            await trio.to_thread.run_sync(store.reopen, tournament.id, stale)
            stored -= len(stale)
        await trio.to_thread.run_sync(store.add_matches, tournament.id, batch)
        for done in batch:
            progress.record(Played.of(done.number, done.pairing.seats, done.result))
        stored += len(batch)
        if retaken != store.database.locks_retaken:
            retaken = store.database.locks_retaken
            if stored != await trio.to_thread.run_sync(store.count_matches, tournament.id):
                raise LockLost
        on_progress(stored, progress.schedule.expected_matches)

    bots = [each.bot for each in tournament.plan.bots]
    terms = tournament.plan.terms_in_play
    update = tournament.plan.update if reusing else None
    reuse = await trio.to_thread.run_sync(Reuse, progress, update) if update else None
    while stage := progress.next_stage():
        unplayed: Iterable[Numbered] = progress.unplayed(stage)
        if reuse:
            unplayed = await trio.to_thread.run_sync(reuse.take_over, unplayed)
            stored = await trio.to_thread.run_sync(store.count_matches, tournament.id)
        on_progress(stored, progress.schedule.expected_matches)
        await play_all(runner, terms, bots, unplayed, keep, in_any_order=True)
    if left_over := progress.beyond_the_end():
        await trio.to_thread.run_sync(store.reopen, tournament.id, left_over)
    on_progress(stored, stored)
    await trio.to_thread.run_sync(store.finish, tournament.id)
    progress.tournament = tournament._replace(finished=True)
    return progress
