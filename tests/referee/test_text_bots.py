"""Real bots that read a game's own lines, in the real sandbox."""

import re
from pathlib import Path

import pytest

from tests.helpers import botbout, play, write

HEAP = str(Path(__file__).parents[1] / "games/heap.py")
READ = "read stones seat; read last; "
TAKER = f"while :; do {READ} echo TAKE 1; done"


@pytest.fixture
def taker(tmp_path):
    return write(tmp_path / "taker.sh", TAKER)


@pytest.fixture
def seat_of(tmp_path, taker):
    def seat_of(script, file="bot.sh", **settings):
        return play(write(tmp_path / file, script), taker, game=HEAP, **settings).seats[0]

    return seat_of


def test_a_bot_is_sent_its_views_and_nothing_else(tmp_path, taker):
    other = write(tmp_path / "other.sh", TAKER)
    trace = botbout("match", taker, other, "--game", HEAP, "--rule", "stones=3", "--trace").stderr
    assert re.findall(r"^taker +(.*)$", trace, re.MULTILINE) == [
        *(">> 3 0", ">> NONE", "<< TAKE 1"),
        *(">> 1 0", ">> TAKE 1", "<< TAKE 1"),
    ]


@pytest.mark.parametrize("line", [r"TAKE 1 \r\n", r"\357\273\277 TAKE 1\n", r"\r\n\nTAKE 1\t\n"])
def test_a_move_is_its_line_without_the_space_around_it(seat_of, line):
    seat = seat_of(f"while :; do {READ} printf '{line}'; done", rules={"stones": 99})
    assert (seat.fault, seat.score) == (None, 1)


def test_a_bot_that_loops_for_ever_has_a_clean_log_at_the_end(seat_of):
    bot = 'while True:\n    input(), input()\n    print("TAKE 1")\n'
    seat = seat_of(bot, "bot.py", sandbox="none")
    assert (seat.fault, seat.score, seat.log) == (None, 1, "")


def test_the_first_move_has_the_start_up_time_and_no_other_has(seat_of):
    slow = f"while :; do {READ} sleep 0.3; echo TAKE 1; done"
    fault = seat_of(slow, move_ms=100, match_ms=200).fault
    assert (fault.kind, fault.round, fault.sent) == ("timeout", 3, "3 0\nTAKE 1")


def test_a_first_move_that_outlasts_the_start_up_time_is_charged_the_rest(seat_of):
    seat = seat_of(f"sleep 0.4; {TAKER}", startup_ms=100, move_ms=5000)
    assert seat.fault is None
    assert seat.startup_ms >= 100 and seat.time_ms > 0
    assert seat_of("sleep 99", startup_ms=100, move_ms=50).fault.round == 1


def test_a_bot_that_is_never_asked_is_not_blamed(tmp_path):
    broken = write(tmp_path / "broken.sh", "exit 3")
    first, second = play(broken, broken, game=HEAP).seats
    assert (first.fault.kind, first.fault.round) == ("crash", 1)
    assert (second.fault, second.time_ms) == (None, 0)


def test_a_function_is_given_the_text_and_returns_the_line(seat_of):
    bot = 'def choose_move(view):\n    return f"TAKE {int(view.split()[0]) % 3}"\n'
    seat = seat_of(bot, "bot.py")
    assert (seat.fault, seat.score) == (None, 1)
