"""Real bots, in the real sandbox."""

import json
import re
import tracemalloc
from pathlib import Path

import jsonschema
import pytest

from botbout_protocol.messages import json_schema
from tests.helpers import botbout, play, python_bot, shell_bot, write
from tests.sweeps import slow

VECTORS = Path(__file__).parents[1] / "vectors/dynamite.jsonl"
CASES = [json.loads(line) for line in VECTORS.read_text().splitlines()]
# tests/games/test_dynamite.py plays them all. These are the ways in which a match can end.
ENDINGS = {(*case["faults"], case["rounds"] == 0): case for case in reversed(CASES)}
TELLING = list(ENDINGS.values())
REST = [pytest.param(case, marks=pytest.mark.slow) for case in CASES if case not in TELLING]
SHORT = {"target": 5}


@pytest.fixture
def paper(tmp_path):
    return shell_bot(tmp_path / "paper.sh", "P")


@pytest.mark.parametrize("case", [*TELLING, *REST], ids=lambda case: case["name"])
def test_recorded_matches_come_out_the_same_through_real_processes(case, tmp_path):
    bots = [
        python_bot(tmp_path / f"{seat}.py", f"move = {moves!r}[(round - 1) % {len(moves)}]")
        for seat, moves in enumerate(case["moves"])
    ]
    result = play(*bots)
    assert [seat.score for seat in result.seats] == case["scores"]
    assert [seat.fault and seat.fault.kind for seat in result.seats] == case["faults"]
    assert result.rounds == case["rounds"]


def test_the_dialogue_is_the_contracts(tmp_path, paper):
    rock = shell_bot(tmp_path / "rock.sh")
    trace = botbout("match", rock, paper, "--rule", "target=1", "--seed", 1, "--trace").stderr
    dialogue = re.findall(r"^rock +(>>|<<) (.*)$", trace, re.MULTILINE)
    assert [direction for direction, _ in dialogue] == [">>", "<<", ">>", "<<", ">>"]
    start, turn, end = (json.loads(line) for direction, line in dialogue if direction == ">>")
    for message in (start, turn, end):
        jsonschema.validate(message, json_schema())
    assert re.fullmatch("[0-9a-f]{32}", start.pop("entropy"))
    assert 0 <= start.pop("seed") < 2**32
    assert start == {
        "type": "start",
        "protocol": 1,
        "game": "dynamite",
        "rules": {"target": 1, "dynamite": 100, "max_draws": 1000, "max_rounds": None},
        "players": 2,
        "seat": 0,
        "limits": {"move_ms": 1000, "match_ms": 30000, "memory_mb": 512},
    }
    assert (turn["round"], turn["view"]["pot"], turn["view"]["my_last"]) == (1, 1, None)
    assert end == {"type": "end", "scores": [0, 1], "ranks": [2, 1]}


def test_end_reaches_the_bot_and_then_its_stdin_closes(tmp_path, paper):
    record = f"""while read -r l; do echo "$l" >{tmp_path}/last; echo '{{"move":"R"}}'; done
        mv {tmp_path}/last {tmp_path}/end"""
    play(write(tmp_path / "bot.sh", record), paper, rules=SHORT, sandbox="none")
    assert json.loads((tmp_path / "end").read_text())["scores"] == [0, 5]


def test_each_seat_has_a_seed_of_its_own_that_follows_the_matchs(tmp_path):
    bot = python_bot(tmp_path / "bot.py", "print(start['entropy'], file=sys.stderr)")
    logs = [
        tuple(seat.log for seat in play(bot, bot, seed=seed, rules={"max_rounds": 1}).seats)
        for seed in ("a", "a", "b")
    ]
    assert logs[0] == logs[1]
    assert len({word for log in (*logs[0], *logs[2]) for word in log.split()}) == 4


LENIENT = {
    "in pieces": """while read l; do printf '{"mo'; sleep 0.01; printf 've":"S"}'; echo; done""",
    "with a BOM, CRLF and blank lines": (
        r"""while read l; do printf '\n \r\n\357\273\277{"move":"s"}\r\n'; done"""
    ),
    "ahead, and then exits": """for i in 0 1 2 3 4 5; do echo '{"move":"S"}'; done""",
    "in a line of 64 KiB": """while read l; do printf '{"move":"S"%65524s}\\n' ''; done""",
    "through /dev/stdin and /dev/stdout": (
        """while read l; do echo '{"move":"S"}' >/dev/stdout; done </dev/stdin"""
    ),
    "and misbehaves after the end": (
        """for i in 0 1 2 3 4 5; do read l; echo '{"move":"S"}'; done; read l; echo bye; sleep 99"""
    ),
}


@pytest.mark.parametrize("script", LENIENT.values(), ids=LENIENT)
def test_a_bot_may_answer(script, tmp_path, paper):
    seat = play(write(tmp_path / "bot.sh", script), paper, rules=SHORT).seats[0]
    assert (seat.fault, seat.score) == (None, 5)


READY = "read l; echo {}; read l; "
FAULTS = {
    "exit at once": ("exit 3", "crash", 0, "status 3"),
    "no reply to start": ("sleep 99", "timeout", 0, "no reply to start within 500 ms"),
    "greeting": ("echo Hello from my bot; sleep 99", "protocol_error", 0, "send it to stderr"),
    "signal": (READY + "kill -SEGV $$", "crash", 1, "signal SIGSEGV"),
    "closed stdout": (READY + "exec >&-; sleep 99", "crash", 1, "closed stdout"),
    "child keeps stdout": (READY + "sleep 99 & exit 0", "crash", 1, "status 0"),
    "child goes on alone": (
        READY
        + """exec 3<&0; (while echo '{"move":"P"}'; do read l <&3; sleep 0.001; done) & exit 0""",
        "crash",
        None,
        "status 0",
    ),
    "no newline": (READY + "printf {}; sleep 99", "timeout", 1, "newline"),
    "long line": (READY + "printf '{%65535s}\\n' ''; sleep 99", "protocol_error", 1, "64 KiB"),
    "endless line": (READY + "cat /dev/zero", "protocol_error", 1, "64 KiB"),
    "blank lines for ever": (READY + "yes ''", "timeout", 1, "within 200 ms"),
    "wrong round": (READY + """echo '{"move":"R","round":2}'""", "protocol_error", 1, "round 2"),
    "stops itself": (READY + "kill -STOP $$", "timeout", 1, "within 200 ms"),
}
# At landlock a bot's process is a child of ours, so its end is seen in another way.
ENDS = ("exit at once", "signal", "closed stdout", "child keeps stdout", "child goes on alone")


@pytest.mark.parametrize(
    ("name", "sandbox"),
    [
        *((name, None) for name in FAULTS),
        *((name, "landlock") if name in ENDS else slow(name, "landlock") for name in FAULTS),
    ],
)
def test_a_fault_explains_itself(name, sandbox, tmp_path, paper):
    script, kind, round, words = FAULTS[name]
    bot = write(tmp_path / "bot.sh", script)
    ours, theirs = play(bot, paper, move_ms=200, startup_ms=500, sandbox=sandbox).seats
    assert (ours.fault.kind, ours.fault.round) == (
        kind,
        ours.fault.round if round is None else round,
    )
    assert words in f"{ours.fault.message} {ours.fault.hint}"
    assert json.loads(ours.fault.sent)["type"] == ("start" if round == 0 else "turn")
    assert (theirs.fault, theirs.score, theirs.rank) == (None, 1000, 1)


def test_an_unflushed_reply_gets_the_hint_to_flush(tmp_path, paper):
    bot = write(tmp_path / "bot.py", "import sys\nfor line in sys.stdin:\n    print('{}')\n")
    assert "flush=True" in play(bot, paper, startup_ms=1000).seats[0].fault.hint


def test_a_missing_module_is_named_with_the_end_of_stderr(tmp_path, paper):
    fault = play(python_bot(tmp_path / "bot.py", "import nowhere"), paper).seats[0].fault
    assert (fault.kind, fault.exit) == ("crash", "status 1")
    assert "nowhere is missing" in fault.hint
    assert "No module named 'nowhere'" in fault.stderr


def test_a_bot_that_floods_and_never_reads_times_out_with_our_memory_flat(tmp_path, paper):
    bot = write(tmp_path / "bot.sh", """yes '{"move":"P"}'""")
    tracemalloc.start()
    try:
        fault = play(bot, paper, move_ms=300).seats[0].fault
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (fault.kind, "stopped reading" in fault.message) == ("timeout", True)
    assert peak < 8 << 20


def test_a_flood_of_stderr_blocks_nothing_and_keeps_its_start_and_end(tmp_path, paper):
    turn = "sys.stderr.write(f'<{round}>' + 'x' * 8_000_000 + f'</{round}>'); sys.stderr.flush()"
    bot = python_bot(tmp_path / "bot.py", turn)
    # Were it drained only once a tick, it would be charged 8 s of sleep.
    seat = play(bot, paper, rules={"target": 50}, match_ms=4000).seats[0]
    assert seat.fault is None
    assert (seat.log[:3], seat.log[-5:]) == ("<1>", "</50>")
    assert len(seat.log) <= 64 * 1024


def test_two_bots_that_both_fail_to_start_draw(tmp_path):
    bot = write(tmp_path / "bot.sh", "exit 1")
    seats = play(bot, bot).seats
    assert [(seat.rank, seat.fault.round) for seat in seats] == [(1, 0), (1, 0)]


@pytest.mark.parametrize("bet", [99, slow(-1), slow(1.5), slow(True)])
def test_after_an_invalid_bet_the_other_seats_finish(bet, tmp_path):
    wrong = python_bot(tmp_path / "wrong.py", f"move = {bet!r} if round == 3 else 1")
    steady = shell_bot(tmp_path / "steady.sh", 1)
    result = play(steady, wrong, steady, game="highest-card", rules={"deals": 10}, seed="s")
    clean = play(steady, steady, steady, game="highest-card", rules={"deals": 10}, seed="s")
    offender = result.seats[1]
    assert (offender.fault.kind, offender.fault.round, offender.rank) == ("invalid_move", 3, 3)
    assert result.rounds == 10
    assert [seat.score for seat in result.seats[::2]] == [seat.score for seat in clean.seats[::2]]


def test_nothing_sent_to_a_seat_depends_on_anothers_hand_or_bet(tmp_path):
    spy = python_bot(
        tmp_path / "spy.py",
        "move = 0; message.pop('time_left_ms'); print(start, message, file=sys.stderr)",
    )

    def heard(hands, bet):
        other = shell_bot(tmp_path / "other.sh", bet)
        rules = {"deals": 1, "cards_distribution": dict(zip("012", hands, strict=True))}
        return play(other, other, spy, game="highest-card", rules=rules, seed="s").seats[2].log

    first = heard([[0, 1], [4, 5], [2, 3]], 0)
    assert "'cards': [2, 3]" in first
    assert first == heard([[1, 5], [0, 4], [2, 3]], 2)


def test_a_syntax_error_shows_the_bots_line_and_none_of_ours(tmp_path, paper):
    fault = play(write(tmp_path / "bot.py", "import sys\nprint(sys.stdin"), paper).seats[0].fault
    assert (fault.kind, fault.round) == ("crash", 0)
    assert fault.stderr.lstrip().startswith('File "bot.py", line 2')
