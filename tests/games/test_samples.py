"""The Python samples, played in this process. Other tests run every sample through the referee."""

import json
import random
import runpy
import subprocess
import sys
from collections import Counter
from functools import cache

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botbout.games.builtin.dynamite import DynamiteRules
from botbout.games.registry import load_game, public_rules, read_rules, rules_as_data
from tests.games.playing import ROOT, start
from tests.sweeps import slow

SAMPLES = ROOT / "sample_bots/botbout_samples"
Champion = runpy.run_path(str(SAMPLES / "dynamite/champion.py"))["Champion"]
RpsChampion = runpy.run_path(str(SAMPLES / "rps/champion.py"))["Champion"]
BEATEN_BY = {"R": "P", "P": "S", "S": "R", "D": "W", "W": "R"}

RULES = {
    "dynamite": st.fixed_dictionaries(
        {
            "target": st.integers(1, 30),
            "dynamite": st.integers(0, 3) | st.just(500),
            "max_draws": st.integers(1, 9),
            "max_rounds": st.none() | st.integers(1, 30),
        }
    ),
    "rps": st.fixed_dictionaries({"rounds": st.integers(1, 30)}),
    "highest-card": st.fixed_dictionaries(
        {"n_players": st.integers(2, 7), "m_cards": st.integers(1, 9), "deals": st.just(2)}
    ),
}
BOTS = [
    pytest.param(name, path, id=f"{name}/{path.stem}")
    for name in RULES
    for path in sorted((SAMPLES / name.replace("-", "_")).glob("*.py"))
]


@cache
def compiled(path):
    return compile(path.read_text(), path, "exec")


def play_script(path, name, given_rules, seed):
    """Runs the file as seat 0 against random moves. Gives its moves and the outcome."""
    game, chance = load_game(name), random.Random(seed)
    rules = read_rules(game, given_rules)
    state, replies = game.start(rules, seed), []

    def referee():
        table = {"rules": public_rules(game, rules), "players": game.seats(rules), "seat": 0}
        yield json.dumps({"type": "start", "entropy": f"{seed:032x}", **table})
        while state.to_move:
            view = msgspec.to_builtins(state.view(0))
            yield json.dumps({"type": "turn", "round": len(replies), "view": view})
            move = replies[-1]["move"]
            assert type(move) is game.move_type and state.check(0, move) is None
            state.apply([move, *(chance.choice(state.legal_moves(s)) for s in state.to_move[1:])])
        yield json.dumps({"type": "end"})

    def answer(line, flush):
        assert flush
        replies.append(json.loads(line))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", referee())
        exec(compiled(path), {"print": answer, "__name__": "__main__"})
    assert state.to_move == ()
    return replies, state.outcome()


@pytest.mark.parametrize(("name", "path"), BOTS)
@settings(max_examples=15)
@given(data=st.data(), seed=st.integers(0, 2**128 - 1))
def test_a_sample_plays_legally_and_repeatably_under_any_rules(name, path, data, seed):
    rules = data.draw(RULES[name])
    assert play_script(path, name, rules, seed) == play_script(path, name, rules, seed)


def test_least_penalty_beats_a_fixed_bet_which_beats_a_random_one():
    least, fixed, at_random = (
        play_script(SAMPLES / f"highest_card/{bot}.py", "highest-card", {}, 1)[1].scores[0]
        for bot in ("least_penalty", "fixed_bet", "random_bet")
    )
    assert least < fixed < at_random


def plain(view, seen, chance):
    return chance.choice("RPS")


def anything(view, seen, chance):
    return chance.choice("RPSWD" if view.my_dynamite else "RPSW")


def dynamite_after_a_draw(view, seen, chance):
    return "D" if view.pot > 1 and view.my_dynamite else chance.choice("RPS")


def counter_at_this_pot(view, seen, chance):
    return BEATEN_BY[max("RPSDW", key=lambda move: seen[view.pot, move])]


@pytest.mark.parametrize("opponent", [plain, anything, dynamite_after_a_draw, counter_at_this_pot])
def test_champion_wins_by_a_margin_that_luck_would_not_give(opponent):
    state, chance, seen = start("dynamite"), random.Random(1), Counter()
    champion = Champion(rules_as_data(DynamiteRules()), "2")
    while state.to_move:
        view = state.view(1)
        moves = [champion.choose(msgspec.to_builtins(state.view(0))), opponent(view, seen, chance)]
        assert state.check(0, moves[0]) is None
        seen[view.pot, moves[0]] += 1
        state.apply(moves)
        champion.learn(*moves)
    mine, theirs = state.outcome().scores
    assert mine - theirs > 150  # between equals, the difference has a deviation of about 55


@pytest.mark.parametrize(
    "rival", ["markov.py", *map(slow, ["beat_last.py", "cycle.py", "rock.sh"])]
)
def test_the_rps_champion_beats_each_sample_that_is_not_random(rival):
    state, champion = start("rps"), RpsChampion("1")
    command = [sys.executable if rival.endswith(".py") else "sh", SAMPLES / "rps" / rival]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bot:

        def ask(**message):
            print(json.dumps(message), file=bot.stdin, flush=True)
            return json.loads(bot.stdout.readline())

        ask(type="start", entropy="2")
        for number in range(1, 1001):
            reply = ask(type="turn", round=number, view=msgspec.to_builtins(state.view(1)))
            moves = [champion.choose(), reply["move"]]
            state.apply(moves)
            champion.learn(*moves)
    mine, theirs = state.outcome().scores
    assert mine - theirs > 150  # between equals, the difference has a deviation of about 26


def test_the_rps_champion_leaves_it_to_chance_when_its_every_answer_is_foreseen():
    state, champion = start("rps"), RpsChampion("1")
    while state.to_move:
        moves = [champion.choose(), BEATEN_BY["RPS"[champion.answer]]]
        state.apply(moves)
        champion.learn(*moves)
    mine, theirs = state.outcome().scores
    assert theirs - mine < 100
