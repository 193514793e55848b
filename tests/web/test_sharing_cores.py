"""Tournaments leave cores to the ladder and to entrants."""

from collections import Counter

import trio
import trio.testing

from botbout.contest.engine import dispatch
from botbout.contest.engine.jobs import Jobs
from botbout.contest.entries import entries
from botbout.contest.tournaments import tournaments
from botbout.contest.tournaments.models import NewTournament
from botbout.store import Store
from tests.store.examples import finished_match
from tests.tournament.scripted import Hosts
from tests.web.test_finals import frozen_contest, organiser, until  # noqa: F401


class FourCores:
    """Counts the matches that it is asked for at once. They end only when they are let."""

    capacity = 4

    def __init__(self):
        self.playing, self._gate = Counter(), trio.Event()

    async def play(self, spec):
        kind = "tournament" if spec.rules["rounds"] == 9 else "ladder"
        self.playing[kind] += 1
        try:
            await self._gate.wait()
        finally:
            self.playing[kind] -= 1
        return finished_match(1)[2]

    async def settle_at(self, **wanted):
        with trio.fail_after(60):
            while self.playing != Counter(wanted):
                gate, self._gate = self._gate, trio.Event()
                gate.set()
                await trio.sleep(0.05)


async def test_all_tournaments_together_take_half_and_give_way_to_a_check(
    organiser,  # noqa: F811
    nursery,
    monkeypatch,
):
    contest, _ = frozen_contest(organiser, *"abcdefgh")
    for week in "123":
        new = NewTournament(name=week, repeats=1000, rules={"rounds": 9})
        tournaments.create(organiser, contest, new)
    cores, checking = FourCores(), trio.Event()

    async def check(_jobs, _contest, _upload):
        checking.set()
        await trio.sleep_forever()

    monkeypatch.setattr(Jobs, "check", check)
    monkeypatch.setattr(dispatch, "_POLL_SECONDS", 0.01)
    jobs = Jobs(Store(organiser.database), Hosts(), cores, cores, organiser.site.options)
    nursery.start_soon(dispatch.Dispatcher(jobs).run)
    await cores.settle_at(ladder=2, tournament=2)

    entries.add_house_bot(organiser, contest, "house.sh", b"")
    await until(checking.is_set)
    await cores.settle_at(ladder=2, tournament=1)


async def test_on_a_cluster_a_tournament_keeps_the_queue_short(organiser, nursery):  # noqa: F811
    contest, _ = frozen_contest(organiser, "a", "b")
    tournaments.create(
        organiser, contest, NewTournament(name="1", repeats=999, rules={"rounds": 9})
    )
    cluster, options = FourCores(), organiser.site.options
    cluster.capacity = 500
    jobs = Jobs(Store(organiser.database), Hosts(), None, cluster, options, short_queue=lambda: 8)
    nursery.start_soon(dispatch.Dispatcher(jobs).run)
    await until(lambda: cluster.playing["tournament"] >= 8 and cluster.playing["ladder"])
    await trio.testing.wait_all_tasks_blocked()
    assert cluster.playing["tournament"] == 8 and cluster.playing["ladder"]
