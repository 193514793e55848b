"""A game's program in a real sandbox: its failures, its limits and its time."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import botbout
from botbout.errors import GameError, HostError, InputError
from botbout.games.loading.copies import has_copy
from botbout.games.loading.packing import digest_of, zipped
from botbout.games.registry import find_game
from botbout.model.records import GameRef, MatchSpec
from botbout.referee import game_pool, game_process
from botbout.runners.machine import open_machine
from tests.helpers import botbout as command
from tests.helpers import play, processes_from_now, shell_bot, write
from tests.program_games.heaps import ENGINE, heaps, shell_game


@pytest.fixture
def bot(tmp_path):
    return shell_bot(tmp_path / "two.sh", 2)


FAILURES = {
    "crash": ("echo dying >&2; exit 3", "ended with status 3.*\n.*\n.*stderr:\n.*dying"),
    "hang": ("sleep 99", "no answer within 0.2 s. Flush"),
    "noise": ("yes >&2", "flooded stderr"),
    "flood": ("cat /dev/zero", "more than 4 MiB"),
    "blanks": ("yes ''", "more than 4 MiB"),
    "twice": (r"env printf '{}\n{}\n'; sleep 99", "more than one line"),  # in one write
    "print": ("echo Dealing", "not JSON.*\n.*\n  It answered: Dealing"),
}


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    cases = "".join(f"*{name}*) {code} ;;\n" for name, (code, _) in FAILURES.items())
    folder = shell_game(tmp_path_factory.mktemp("game"), check=f"case $line in\n{cases}esac")
    return botbout.load_game(folder)


@pytest.mark.parametrize("how", FAILURES)
def test_a_failure_is_the_games_and_the_next_match_has_a_sound_process(failing, monkeypatch, how):
    monkeypatch.setattr(game_process, "ANSWER_SECONDS", 0.2 if how == "hang" else 5)
    state = failing.start(failing.rules_type(), 1)
    with pytest.raises(GameError, match=FAILURES[how][1]) as failure:
        state.check(0, how)
    assert f'It was sent: {{"type":"check","seat":0,"move":"{how}"}}' in str(failure.value)
    assert failing.start(failing.rules_type(), 1).check(0, 2) is None


def test_an_answer_is_not_charged_for_the_earlier_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(game_process, "ANSWER_SECONDS", 0.2)
    burn = "while (Object.values(process.cpuUsage()).reduce((a, b) => a + b) < 250e3);"
    late = "if (message.type == 'check') for (const at = Date.now(); Date.now() < at + 5; );"
    engine = burn + ENGINE.replace("answer(message) {", f"answer(message) {{{late}")
    game = botbout.load_game(heaps(tmp_path, engine=engine))
    assert game.start(game.rules_type(), 1).check(0, 4)


def test_a_crash_in_a_match_is_no_forfeit(tmp_path, bot):
    game = shell_game(tmp_path / "game", apply="echo dying >&2; exit 3")
    with pytest.raises(GameError, match=r'(?s)"moves":\[2,2\].*dying'):
        botbout.play_match([bot, bot], game=game)


def test_a_program_that_can_not_start_is_refused_before_any_match(tmp_path, bot):
    (shell_game(tmp_path / "game") / "engine.sh").unlink()
    with pytest.raises(InputError, match=r"once can't run. game.toml has main = 'engine.sh'"):
        botbout.play_match([bot, bot], game=tmp_path / "game")


def test_its_time_is_charged_to_no_bot_and_the_bots_are_paused_meanwhile(tmp_path, bot):
    busy = """read -r _; echo '{}'; read -r _; echo '{"move":1}'; sleep 2; echo ran >&2; read"""
    game = shell_game(tmp_path / "game", apply="sleep 2.5")
    result = play(bot, write(tmp_path / "busy.sh", busy), game=str(game), move_ms=300, match_ms=300)
    assert [(seat.fault, seat.log) for seat in result.seats] == [(None, "")] * 2


def test_it_sees_its_private_files_and_neither_it_nor_a_bot_sees_the_others(tmp_path):
    secret = write(tmp_path / "game/private/map.txt", "the map")
    look = "cat {} /box/bot/private/* /tmp/botbout-*/*/*/private/* >&2"
    spy = write(tmp_path / "spy.sh", f"{look.format(secret)}\nread -r _; echo '{{}}'; exit")
    start = f'[ "$(cat private/map.txt)" = "the map" ] && ! cat {spy} || exit'
    result = play(spy, spy, game=str(shell_game(tmp_path / "game", start=start)))
    assert "No such file" in result.seats[0].log and "the map" not in result.seats[0].log


def test_one_process_serves_many_matches_and_outlives_the_thread_that_asked_first(tmp_path):
    counting = ENGINE.replace("{ stones }", "{ starts: ++starts }") + "var starts = 0;"
    game = botbout.load_game(heaps(tmp_path, engine=counting))

    def starts():
        return game.start(game.rules_type(), 1).view(0)["starts"]

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(starts).result() == 1
    assert [starts(), starts()] == [2, 3]


def test_a_program_that_ends_with_its_match_is_started_again(tmp_path):
    folder = shell_game(tmp_path, start='[ "$used" ] && exit; used=yes')
    game = botbout.load_game(folder)
    assert [game.start(game.rules_type(), 1).to_move for _ in range(2)] == [(0, 1)] * 2


@pytest.mark.parametrize("between", [0.8, 0], ids=["before start", "after it"])
def test_a_line_left_over_from_one_match_is_not_the_start_of_the_next(
    tmp_path, monkeypatch, between
):
    monkeypatch.delattr(game_pool.Lease, "__del__")  # as if the pause at the end came late
    end = """echo '{"to_move":[],"scores":[1,0]}'"""
    game = botbout.load_game(shell_game(tmp_path, start="sleep 0.1", apply=f"{end}; sleep 0.6;"))
    game.start(game.rules_type(), 1).apply([1, 1])
    time.sleep(between)
    assert game.start(game.rules_type(), 1).to_move == (0, 1)


def test_a_line_too_many_within_a_match_is_the_games_failure(tmp_path):
    twice = """echo '{"violation":null}'; sleep 0.01;"""
    game = botbout.load_game(shell_game(tmp_path, check=twice))
    state = game.start(game.rules_type(), 1)
    with pytest.raises(GameError, match="more than one line"):
        for _ in range(10):
            state.check(0, 2)
            time.sleep(0.05)


def test_many_matches_at_once_share_a_few_processes(tmp_path, monkeypatch):
    monkeypatch.setattr(game_pool, "MOST_PROCESSES", 2)
    game_pool.end_game_processes()
    game = botbout.load_game(heaps(tmp_path))
    states = [game.start(game.rules_type(stones), 1) for stones in (10, 20)]
    started = processes_from_now()
    states += [game.start(game.rules_type(stones), 1) for stones in (30, 40)]
    for move in (1, 2):
        for state in states:
            state.apply([move])
    assert [state.view(0)["stones"] for state in states] == [7, 17, 27, 37]
    assert started() == []


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_fork_leaves_its_parents_processes_alone(tmp_path):
    game = botbout.load_game(heaps(tmp_path))
    state = game.start(game.rules_type(), 1)
    if (child := os.fork()) == 0:
        try:
            state.apply([3])
            game_pool.end_game_processes()
        finally:
            os._exit(state.view(1)["stones"] if state.to_move == (1,) else 0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    state.apply([1])
    assert state.view(1) == {"stones": 9}


def test_check_game_finds_a_start_that_does_not_begin_afresh(tmp_path):
    stale = ENGINE.replace("0, [0, 0]]", "0, scores ?? [0, 0]]")
    checked = command("check-game", heaps(tmp_path, engine=stale), status=1)
    assert "Let start begin afresh" in checked.stderr


@pytest.mark.slow
def test_a_program_that_takes_too_much_memory_is_ended(tmp_path):
    hog = "for (var kept = []; kept.length < 13; ) kept.push(Buffer.alloc(1e8, 1));"
    game = botbout.load_game(heaps(tmp_path, engine=f"{hog}\nfor (;;);"))
    with pytest.raises(GameError, match="more than 1024 MiB of memory"):
        game.start(game.rules_type(), 1)


@pytest.mark.slow
def test_it_is_paused_while_a_bot_thinks(tmp_path):
    ticking = "(while sleep 0.02; do echo >>$TMPDIR/ticks; done) & echo >$TMPDIR/ticks"
    game = shell_game(tmp_path / "game", start=ticking, apply="wc -l <$TMPDIR/ticks >&2; exit")
    slow = write(tmp_path / "slow.sh", """while read -r _; do sleep 0.2; echo '{"move":1}'; done""")
    with pytest.raises(GameError, match=r"\| \d+") as failure:
        botbout.play_match([slow, slow], game=game)
    assert int(str(failure.value).split()[-1]) < 20  # the bots slept for 40


async def test_a_machine_refuses_another_environment_and_a_strangers_python(tmp_path):
    files = {"game.py": b"raise SystemExit"}
    python = GameRef("game", digest_of(files))
    spec = MatchSpec(find_game(str(shell_game(tmp_path))), {}, "1", (), game_environment=("sh 0",))

    async def fetch(digest):
        return zipped(files)

    async with open_machine(None, {}, [], fetch=fetch) as machine:
        with pytest.raises(HostError, match="The game once was admitted with another"):
            await machine.play(spec)
        assert await machine.sandboxed_game(spec.game) == spec.game
        with pytest.raises(HostError, match="--trust-game"):
            await machine.sandboxed_game(python)
    assert not has_copy(python)
