import asyncio
import json
import textwrap
from _thread import interrupt_main
from pathlib import Path

import msgspec
import pytest
import trio

import botbout
from botbout.support.threads import run_in_own_thread
from tests.helpers import botbout as command
from tests.helpers import botbout_json, shell_bot


@pytest.fixture
def bots(tmp_path):
    return [shell_bot(tmp_path / "bots/rock.sh"), shell_bot(tmp_path / "bots/paper.sh", "P")]


def test_it_works_inside_a_running_asyncio_loop(bots, tmp_path):
    async def notebook_cell():
        match = botbout.play_match(bots, game="rps", rules={"rounds": 7}, seed=1)
        league = botbout.run_tournament(
            tmp_path / "bots", rules={"target": 3}, repeats=2, jobs=1, out=tmp_path / "out"
        )
        return match, league

    match, league = asyncio.run(notebook_cell())
    assert [(seat.bot, seat.score) for seat in match.seats] == [("rock", 0), ("paper", 7)]
    assert [(row.bot, row.wins) for row in league.standings] == [("paper", 2), ("rock", 0)]
    assert botbout.load_results(tmp_path / "out") == league
    assert (tmp_path / "out/index.html").exists()


def test_wrong_input_raises_input_error(bots, tmp_path):
    with pytest.raises(botbout.InputError, match="no file or folder"):
        botbout.play_match([bots[0], tmp_path / "nowhere.py"])
    with pytest.raises(botbout.InputError, match="move_time"):
        botbout.play_match(bots, move_time=5)
    with pytest.raises(botbout.InputError, match="no results"):
        botbout.load_results(tmp_path)


def test_a_tournament_has_every_field_of_the_json(bots, tmp_path):
    out = tmp_path / "out"
    league = botbout.run_tournament(bots, format="knockout", rules={"target": 3}, out=out)
    assert msgspec.to_builtins(league) == botbout_json("export", "--out", out)
    assert [(each.bot, each.wins) for each in league.head_to_head] == [("paper", 1), ("rock", 0)]
    assert [(each.name, each.ties[0].winner) for each in league.rounds] == [("Final", "paper")]


def test_training_code_gets_a_bot_s_own_view_and_the_terminal_s_picture(tmp_path):
    game, out = Path(__file__).parents[1] / "examples/connect_four.py", tmp_path / "out"
    players = [shell_bot(tmp_path / "ann.sh", 0), shell_bot(tmp_path / "bob.sh", 1)]
    botbout.play_match(players, game=game, out=out)
    *states, last = botbout.load_states(1, out)
    sent = command("replay", "1", "--inputs", "0", "--out", out).stdout.splitlines()[1:-1]
    views = [botbout.view_as_sent(state, 0) for state in states[::2]]
    assert views == [json.loads(line)["view"] for line in sent] and len(views) == 4

    text = botbout.picture_text(last.picture(), ["ann", "bob"])
    assert textwrap.indent(text, " " * 7) in command("replay", "1", "--out", out).stdout
    stored = botbout.picture_text(botbout.load_replay(1, out).history[-1].picture, ["ann"])
    assert stored == text.replace("B is bob", "B is seat 1") != text
    with pytest.raises(botbout.InputError, match="takes a picture"):
        botbout.picture_text(last)


def test_ctrl_c_ends_a_call_even_if_it_interrupts_no_system_call(usual_ctrl_c):
    finished = []

    async def job():
        await trio.sleep(0.05)  # by then, the caller is waiting
        interrupt_main()
        await trio.sleep(90)
        finished.append(True)

    with pytest.raises(KeyboardInterrupt):
        run_in_own_thread(job)
    assert not finished
