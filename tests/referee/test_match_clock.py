"""The increment, and the clocks that bots are told."""

import json

import pytest

from botbout.model.records import Limits
from botbout.referee.clock import MS, Clock, Reading
from botbout.referee.match_clock import MatchClock
from tests.helpers import play, python_bot, shell_bot


def charge(clock, ms):
    """Gives the limit that this passes, if it does."""
    clock.begin(clock.last.at)
    after = clock.last._replace(at=clock.last.at + ms * MS, cpu=clock.last.cpu + ms * MS)
    return clock.advance(after._replace(referee_wait=after.cpu), answered=True)


def two_clocks():
    clocks = [Clock(1000, 100, Reading()) for _ in range(2)]
    return clocks, MatchClock(clocks, increment_ms=30)


def test_a_seat_gains_the_increment_after_each_of_its_own_moves():
    clocks, match = two_clocks()
    told = []
    for number, (seat, ms) in enumerate([(0, 90), (1, 5), (0, 35), (0, 35), (1, 0)], 7):
        told.append(match.for_turn(number, seat))
        assert charge(clocks[seat], ms) is None
    assert told == [[100, 100], [40, 100], [40, 125], [35, 125], [30, 125]]
    assert match.history(0) == [100, 40, 40, 35, 30]


def test_a_move_must_fit_in_the_time_that_was_left_before_it():
    clocks, match = two_clocks()
    match.for_turn(1, 0)
    assert charge(clocks[0], 101) == "match"


def test_no_seat_learns_how_long_another_took_in_the_same_round():
    clocks, match = two_clocks()
    match.for_turn(1, 0)
    charge(clocks[0], 50)
    assert match.for_turn(1, 1) == [100, 100]
    assert match.for_turn(2, 0) == [80, 130]


@pytest.mark.parametrize(
    ("limits", "expected"),
    [(Limits(), False), (Limits(increment_ms=1), True), (Limits(move_ms=30_000), True)],
)
def test_a_match_is_on_the_clock_with_an_increment_or_no_lower_limit_on_a_move(limits, expected):
    assert limits.is_on_the_clock is expected


def test_a_real_bot_lives_on_its_increment_and_sees_both_clocks(tmp_path):
    turn = "time.sleep(0.06); print(json.dumps([start['limits'], message]), file=sys.stderr)"
    bots = python_bot(tmp_path / "slow.py", turn), shell_bot(tmp_path / "quick.sh")
    result = play(*bots, game="rps", rules={"rounds": 12}, match_ms=200, increment_ms=1000)
    slow = result.seats[0]
    assert slow.fault is None and slow.time_ms > 200
    limits, last = json.loads(slow.log.splitlines()[-1])
    assert limits["increment_ms"] == 1000
    assert 10_000 < last["time_left_ms"] == last["clocks_ms"][0] < last["clocks_ms"][1] <= 11_200
    assert sum(ms for _, ms, _ in slow.notes.charges) == pytest.approx(slow.time_ms, abs=2)
