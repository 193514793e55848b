"""A league's matches meet kept sandboxes, in an order that suits them, and show their times."""

import json
import re
from collections import deque
from itertools import combinations

import pytest

from botbout.model.records import Pairing
from botbout.runners import match_order
from botbout.store import Store, open_database
from tests.helpers import botbout, python_bot, shell_bot
from tests.programs import need


def round_robin(bots):
    return list(enumerate((Pairing(seats, 0) for seats in combinations(range(bots), 2)), 1))


def shared_out(pairings, workers, bots):
    """What each worker plays, if all are as quick."""
    lanes = match_order.lanes(pairings, workers, bots)
    played = [[] for _ in lanes]
    for _ in pairings:
        for lane, matches in zip(lanes, played, strict=True):
            matches += filter(None, [next(lane, None)])
    return played


def cold_starts(matches):
    kept, count = deque(maxlen=32), 0
    for bot in (bot for _, pairing in matches for bot in pairing.seats):
        if bot in kept:
            kept.remove(bot)
        else:
            count += 1
        kept.append(bot)
    return count


@pytest.mark.parametrize(("workers", "look_ahead"), [(1, 8192), (8, 8192), (3, 1000)])
def test_each_match_of_a_large_league_is_played_once_and_most_find_their_bots_warm(
    workers, look_ahead, monkeypatch
):
    monkeypatch.setattr(match_order, "_BOTS_AT_HAND", 24)
    monkeypatch.setattr(match_order, "_LOOK_AHEAD", look_ahead)
    pairings = round_robin(80)
    played = shared_out(pairings, workers, 80)
    assert sorted(match for matches in played for match in matches) == pairings
    assert max(map(len, played)) - min(map(len, played)) <= 1
    assert sum(map(cold_starts, played)) < cold_starts(pairings) / 3


def test_a_small_league_keeps_the_order_of_its_schedule():
    assert shared_out(round_robin(4), 1, 4) == [round_robin(4)]


def test_a_worker_keeps_a_bots_sandbox_and_the_run_shows_what_each_was_charged(tmp_path):
    need("bwrap")
    turn = "time.sleep(0.02); print(os.stat('/').st_ctime_ns, file=sys.stderr)"
    bots = python_bot(tmp_path / "slow.py", turn), shell_bot(tmp_path / "rock.sh")
    terms = *bots, "--game", "rps", "--rule", "rounds=1", "--sandbox", "namespaces"
    run = botbout("run", *terms, "--repeats", 3, "--jobs", 1, "--json", cwd=tmp_path)
    with open_database(tmp_path / "results", create=False) as database:
        matches = [Store(database).match(1, number) for number in (1, 2, 3)]
    assert len({"".join(details.logs) for _, details in matches} - {""}) == 1
    seats = [seat for match, _ in matches for seat in match.seats if seat.bot == "slow"]
    timing = json.loads(run.stdout)["timing"]
    (slow,) = (bot for bot in timing["bots"] if bot["bot"] == "slow")
    assert slow["matches"] == 3
    assert 0 < slow["time_ms"] == pytest.approx(sum(seat.time_ms for seat in seats))
    assert f"It took {timing['seconds']:.1f} s." in run.stderr


def test_a_match_shows_what_each_bot_was_charged(tmp_path):
    bots = shell_bot(tmp_path / "rock.sh"), shell_bot(tmp_path / "paper.sh", "P")
    words = "match", *bots, "--game", "rps", "--rule", "rounds=1"
    timing = json.loads(botbout(*words, "--json").stdout)["timing"]
    assert [(bot["bot"], bot["matches"]) for bot in timing["bots"]] == [("rock", 1), ("paper", 1)]
    said = botbout(*words).stderr
    assert re.search(r" s\. Charged for their moves: rock \d+ ms \(and \d+ ms to start\), ", said)
