"""The clock alone, on scripted readings. The limit is 100 ms a move, so a tick is 2 ms."""

import pytest

from botbout.referee.clock import MS, Clock, Reading


class Script:
    def __init__(self, match_ms=30_000, overage_ms=0):
        self.reading = Reading(MS)
        self.clock = Clock(100, match_ms, self.reading, overage_ms)

    def after(
        self, wall, cpu=0, wait=0, referee_wait=0, referee_cpu=0, ended=0, awake=False, unseen=0
    ):
        steps = (wall, cpu, wait, referee_wait, referee_cpu, ended)
        totals = (round(old + step * MS) for old, step in zip(self.reading, steps, strict=False))
        self.reading = Reading(*totals, awake, unseen=self.reading.unseen + unseen * MS)
        return self.reading

    def move(self, ticks, **each):
        """A late reply that comes at the last of so many like readings."""
        self.clock.begin(self.reading.at)
        for tick in range(1, ticks + 1):
            if overrun := self.clock.advance(self.after(**each), answered=tick == ticks):
                return overrun
        return None


@pytest.mark.parametrize(
    ("each", "charged_ms"),
    [
        ({"wall": 2, "cpu": 2, "awake": True}, 40),
        ({"wall": 2}, 40),
        ({"wall": 18, "cpu": 2, "wait": 16, "referee_wait": 16, "awake": True}, 40),
        ({"wall": 9, "cpu": 1, "referee_wait": 8, "awake": True}, 20),
    ],
    ids=["computing", "sleeping", "on a busy host", "in a wait that is not counted yet"],
)
def test_a_move_is_charged_its_wall_time_less_its_waits(each, charged_ms):
    script = Script()
    assert script.move(20, **each) is None
    assert script.clock.spent == charged_ms * MS


def test_waits_summed_over_many_threads_do_not_erase_cpu_time():
    assert Script().move(60, wall=2, cpu=2, wait=30, awake=True) == "move"


def test_sleep_counts_while_the_referee_waits_for_a_cpu():
    assert Script().move(13, wall=20, referee_wait=18) == "move"


def test_thinking_out_of_turn_is_charged_to_the_next_move():
    script = Script()
    assert script.clock.settle(script.after(70, cpu=70, referee_wait=70)) is None
    assert script.move(20, wall=2, cpu=2, awake=True) == "move"


def test_thinking_out_of_turn_is_charged_once():
    script = Script()
    script.clock.settle(script.after(70, cpu=70, referee_wait=70))
    assert [script.move(10, wall=2, cpu=2, awake=True) for _ in range(2)] == [None, None]
    assert (script.clock.spent, script.clock.slowest) == (110 * MS, 90 * MS)


def test_quick_replies_are_charged_their_wall_time_or_their_cpu():
    script = Script()
    for cpu in (0.1, 1.5):
        script.clock.quick = MS
        script.clock.answered_at = script.reading.at + 2 * MS
        script.clock.settle(script.after(2, cpu=cpu))
    assert script.clock.spent == 2.5 * MS


def test_a_stalled_referee_charges_at_most_a_tick():
    script = Script()
    assert script.move(1, wall=5000, cpu=3000) is None
    assert script.clock.settle(script.after(5000, cpu=5000)) is None
    assert script.clock.spent <= 4 * MS


@pytest.mark.parametrize("stall", [15, 500, 999])
def test_a_brief_stall_is_forgiven_wherever_it_falls(stall):
    in_a_move, between_moves, in_a_reading, before_a_pause = scripts = [Script() for _ in range(4)]
    in_a_move.move(1, wall=stall, cpu=stall)
    between_moves.clock.settle(between_moves.after(stall, cpu=stall))
    in_a_reading.clock.settle(in_a_reading.after(1, cpu=stall)._replace(took=stall * MS))
    paused = before_a_pause.after(stall, cpu=stall)
    before_a_pause.clock.settle(before_a_pause.after(2000, referee_wait=1990), paused)
    assert max(script.clock.spent for script in scripts) <= 4 * MS


@pytest.mark.parametrize(("referee_cpu", "charged_ms"), [(30, 42), (0, 0)], ids=["slow", "stopped"])
def test_only_a_stop_in_a_reading_forgives_what_the_next_one_shows(referee_cpu, charged_ms):
    script = Script()
    script.clock.settle(script.after(2, cpu=2, referee_cpu=referee_cpu)._replace(took=30 * MS))
    script.clock.settle(script.after(70, cpu=40, referee_wait=40))
    assert script.clock.spent == charged_ms * MS


def test_a_frozen_virtual_machine_is_forgiven_in_turn_and_out_of_it():
    freeze = {"wall": 304, "cpu": 303, "unseen": 300, "referee_wait": 303}
    answered, then_asleep, between_moves, before_a_pause = scripts = [Script() for _ in range(4)]
    answered.move(1, **freeze)
    then_asleep.clock.begin(then_asleep.reading.at)
    then_asleep.clock.advance(then_asleep.after(**freeze), answered=False)
    between_moves.clock.settle(between_moves.after(**freeze))
    paused = before_a_pause.after(**freeze)
    before_a_pause.clock.settle(before_a_pause.after(2000), paused)
    assert [script.clock.spent / MS for script in scripts] == [3, 4, 3, 3]


@pytest.mark.parametrize(
    "each",
    [
        {"wall": 30, "unseen": 2, "referee_wait": 30},
        {"wall": 40, "unseen": 30, "referee_wait": 19, "referee_cpu": 11},
        {"wall": 60, "unseen": 30, "referee_wait": 30, "referee_cpu": 30},
        {"wall": 30, "unseen": 19, "referee_wait": 30},
    ],
    ids=["the timer saw it", "the referee hardly waited", "the referee worked too", "it was brief"],
)
def test_cpu_that_lacks_a_sign_of_a_freeze_is_charged(each):
    script = Script()
    script.move(1, cpu=30, awake=True, **each)
    assert script.clock.move_cpu == 30 * MS


def test_a_wait_of_the_referee_during_a_pause_makes_no_freeze_of_earlier_cpu():
    script = Script()
    paused = script.after(5, cpu=5, unseen=5)
    script.clock.settle(script.after(500, cpu=25, unseen=25, referee_wait=400), paused)
    assert script.clock.spent == 30 * MS


def test_a_slow_reading_is_no_stall():
    assert Script().move(1, wall=1500, cpu=900, referee_wait=900, referee_cpu=600) == "move"


@pytest.mark.parametrize(("referee_wait", "charged_ms"), [(0, 3), (4, 1)], ids=["idle", "busy"])
def test_an_ended_childs_unknown_time_is_sleep_only_on_an_idle_host(referee_wait, charged_ms):
    script = Script()
    script.move(1, wall=3 + referee_wait, cpu=1, referee_wait=referee_wait, ended=1)
    assert script.clock.spent == charged_ms * MS


@pytest.mark.parametrize(
    ("crowded_ms_ago", "ended", "charged_ms"),
    [(100, 1, 0), (100, 0, 20), (300, 1, 20)],
    ids=["children end on a busy host", "no child ends", "the host is idle again"],
)
def test_time_that_an_ended_child_may_have_waited_is_not_sleep(crowded_ms_ago, ended, charged_ms):
    script = Script()
    script.move(1, wall=10, referee_wait=10)
    script.clock.settle(script.after(crowded_ms_ago))
    assert script.move(10, wall=2, ended=ended) is None
    assert script.clock.spent == charged_ms * MS


def test_cpu_used_during_a_pause_is_never_forgiven():
    script = Script()
    paused = script.after(1)
    assert script.clock.settle(script.after(5000, cpu=500), paused) == "move"


def test_the_match_limit_adds_up_the_moves():
    script = Script(match_ms=100)
    assert [script.move(20, wall=2) for _ in range(3)] == [None, None, "match"]
    assert script.clock.time_left_ms == 0


def test_the_backstop_ends_a_wait_that_is_never_charged():
    script = Script()
    assert script.move(1000, wall=20, awake=True) == "backstop"
    assert script.clock.move_wall == 6020 * MS


@pytest.mark.parametrize(("waits", "overrun", "charged"), [(True, None, 70), (False, "move", 102)])
def test_the_manuals_example(waits, overrun, charged):
    clock, cpu, wait = Clock(100, 30_000, Reading()), 0, 0
    clock.begin(0)
    for now in range(2, 191, 2):
        cpu += 2 * (now <= 40)
        wait += 2 * (waits and now > 70)
        if found := clock.advance(Reading(now * MS, cpu * MS, wait * MS), answered=now == 190):
            break
    assert (found, clock.move // MS, clock.time_left_ms) == (overrun, charged, 30_000 - charged)


def test_overage_pays_for_the_part_of_each_move_that_is_over_the_limit():
    script = Script(overage_ms=100)
    for left_ms in (60, 20):
        assert script.move(70, wall=2) is None
        assert script.clock.overage_left_ms == left_ms
    assert script.move(50, wall=2) is None
    assert script.move(61, wall=2) == "move"


def test_overage_does_not_lift_the_match_limit():
    assert Script(match_ms=200, overage_ms=1000).move(101, wall=2) == "match"


def test_thinking_out_of_turn_draws_on_the_overage_once():
    script = Script(overage_ms=100)
    for _ in range(70):
        assert script.clock.settle(script.after(2, cpu=2)) is None
    assert script.move(5, wall=2, cpu=2, awake=True) is None
    assert script.clock.overage_left_ms == 50


@pytest.mark.parametrize(("worked_ms", "charged_ms"), [(200, 204), (0, 4)])
def test_sleep_counts_during_a_slow_reading_but_not_during_a_stall(worked_ms, charged_ms):
    clock = Clock(100, 1000, Reading(took=200 * MS))
    clock.begin(0)
    clock.advance(Reading(210 * MS, referee_cpu=worked_ms * MS, took=200 * MS), answered=False)
    assert clock.move == charged_ms * MS
