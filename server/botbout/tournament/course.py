"""How far a tournament has come. It is worked out from the plan and the stored matches alone."""

from collections.abc import Callable, Iterator

import trio

from botbout.formats import RoundRobin, Schedule, Stage, make_schedule
from botbout.ranking import Tally, settled_winner
from botbout.records import Pairing, Played
from botbout.runners import Runner
from botbout.runners.batch import Done, play_all
from botbout.store import Plan, Store, StoredTournament

OnProgress = Callable[[int, int], None]
"""Is given the number of matches stored, and the number expected in all."""


def schedule_for(plan: Plan) -> Schedule:
    return make_schedule(
        plan.format,
        len(plan.entrants),
        seats=plan.terms.seats,
        dealt=plan.terms.dealt,
        repeats=plan.repeats,
        seed=plan.terms.seed,
        swiss_rounds=plan.swiss_rounds,
    )


class Course:
    """Call either `read` or `play`, once."""

    def __init__(self, store: Store, tournament: StoredTournament) -> None:
        self.store, self.tournament = store, tournament
        self.schedule = schedule_for(tournament.plan)
        self.tally = Tally(len(tournament.plan.entrants), tournament.plan.terms.seats)
        self._scheduled = 0
        self._stored = store.matches(tournament.id)
        self._next_stored = next(self._stored, None)

    def read(self) -> None:
        """Takes in the stored matches."""
        while self.tally.matches == self._scheduled and (stage := self._next_stage()):
            for _ in self._unplayed(stage):
                if self._next_stored is None:
                    return

    async def play(self, runner: Runner, on_progress: OnProgress) -> None:
        """Plays and stores what is missing. After a HostError, the tournament can be resumed."""
        number, plan = self.tournament.id, self.tournament.plan
        stored = self.store.count_matches(number)

        async def keep(batch: list[Done]) -> None:
            nonlocal stored
            await trio.to_thread.run_sync(self.store.add_matches, number, batch)
            for done in batch:
                self._record(Played.of(done.number, done.pairing.seats, done.result))
            stored += len(batch)
            on_progress(stored, self.schedule.expected_matches)

        bots = [entrant.bot for entrant in plan.entrants]
        while stage := self._next_stage():
            on_progress(stored, self.schedule.expected_matches)
            await play_all(runner, plan.terms, bots, self._unplayed(stage), keep)
        on_progress(stored, stored)
        await trio.to_thread.run_sync(self.store.finish, number)
        self.tournament = self.tournament._replace(finished=True)

    def _next_stage(self) -> Stage | None:
        stage = self.schedule.next_stage()
        if stage is None and isinstance(self.schedule, RoundRobin) and self._goes_on(self.schedule):
            self.schedule.add_repeat()
            return self.schedule.next_stage()
        return stage

    def _goes_on(self, schedule: RoundRobin) -> bool:
        # What is stored decides first, so that a changed stop rule can't drop old matches.
        if self._next_stored is not None:
            return True
        cap = self.tournament.plan.max_repeats
        if self.tournament.finished or cap is None or schedule.repeats >= cap:
            return False
        return settled_winner(self.tally) is None

    def _unplayed(self, stage: Stage) -> Iterator[tuple[int, Pairing]]:
        for pairing in stage.pairings:
            self._scheduled += 1
            stored = self._next_stored
            if stored is not None and stored.number == self._scheduled:
                self._record(Played.of(stored.number, stored.entrants, stored))
                self._next_stored = next(self._stored, None)
            else:
                yield self._scheduled, pairing

    def _record(self, played: Played) -> None:
        self.schedule.record(played)
        self.tally.add(played)
