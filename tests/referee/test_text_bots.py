"""Real bots that read a game's own lines, in the real sandbox."""

import re
from pathlib import Path
from textwrap import dedent

import pytest

from botbout.commands.debugging import run_on_inputs
from tests.helpers import botbout, play, python_bot, shell_bot, write
from tests.referee.punctual import punctually
from tests.sweeps import slow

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
    fault = punctually(lambda: seat_of(slow, move_ms=100, match_ms=200), within_ms=100).fault
    assert (fault.kind, fault.round, fault.sent) == ("timeout", 3, "3 0\nTAKE 1")


def test_a_first_move_that_outlasts_the_start_up_time_is_charged_the_rest(seat_of):
    late = f"sleep 0.4; {TAKER}"
    seat = punctually(lambda: seat_of(late, startup_ms=100, move_ms=5000), within_ms=100)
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


UNCHANGED = {
    "helpers.py": """
        import sys
        def make_move(stones): return "TAKE 1"
        def choose_move(stones): return make_move(stones)
        while True:
            stones, _ = sys.stdin.readline().split()
            sys.stdin.readline()
            print(choose_move(stones))
    """,
    "globals.js": """
        function makeMove() { return "TAKE 1"; }
        while (true) {
            const [stones] = readline().split(" ");
            printErr(stones, readline());
            print(makeMove());
        }
    """,
    "unflushed.c": r"""
        #include <stdio.h>
        int main() {
            char last[20];
            while (1) {
                scanf("%*d%*d\n");
                fgets(last, 20, stdin);
                printf("TAKE 1\n");
            }
        }
    """,
    "Answer.java": """
        import java.util.*;
        class Player {
            public static void main(String args[]) {
                Scanner in = new Scanner(System.in);
                while (true) {
                    in.nextInt();
                    in.nextInt();
                    if (!in.next().equals("NONE")) in.nextInt();
                    System.out.println("TAKE 1");
                }
            }
        }
    """,
}


@pytest.mark.parametrize("file", [*list(UNCHANGED)[:3], slow("Answer.java")])
def test_a_bot_for_codingame_plays_unchanged(seat_of, file):
    seat = seat_of(dedent(UNCHANGED[file]).replace("\n", "\r\n"), file)
    assert (seat.fault, seat.score) == (None, 1)


def test_a_json_bot_in_a_text_game_is_told_so(tmp_path, taker):
    for bot in (python_bot(tmp_path / "wire.py"), write(tmp_path / "any.sh", "echo '{\"a\":1}'")):
        fault = play(bot, taker, game=HEAP).seats[0].fault
        assert fault.author_hint.count("written for JSON") == 1


def test_a_text_bot_in_a_json_game_is_told_so(tmp_path):
    bot = write(tmp_path / "bot.py", "while True:\n    print(int(input()))\n")
    hint = play(bot, shell_bot(tmp_path / "rock.sh")).seats[0].fault.author_hint
    assert hint.startswith("It seems to be written for plain text")


def test_a_debug_print_is_taken_for_the_move_and_the_hint_says_so(seat_of):
    fault = seat_of(f"{READ} echo thinking; echo TAKE 1").fault
    assert (fault.kind, fault.reply) == ("invalid_move", "thinking")
    assert "stderr" in fault.hint and "JSON" not in fault.hint


def test_each_bot_can_be_debugged_on_the_lines_that_it_was_sent(tmp_path, capfd):
    lines = write(tmp_path / "lines.js", UNCHANGED["globals.js"])
    function = write(tmp_path / "function.py", 'def choose_move(view):\n    return "TAKE 2"\n')
    botbout("match", lines, function, "--game", HEAP, "--out", (out := tmp_path / "out"))
    inputs = [botbout("replay", 1, "--inputs", seat, "--out", out).stdout for seat in (0, 1)]
    assert inputs[0] == "5 0\nNONE\n2 0\nTAKE 2\n"
    assert run_on_inputs(str(lines), write(tmp_path / "0.txt", inputs[0]), {}) == 0
    assert capfd.readouterr().out == "TAKE 1\nTAKE 1\n"
    run_on_inputs(str(function), write(tmp_path / "1.txt", inputs[1]), {})
    assert '"TAKE 2"' in capfd.readouterr().out
