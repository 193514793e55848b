from itertools import combinations, permutations

from benchmarks.fields import make_field
from botbout.ranking import Tally, fit_ratings, next_table
from tests.ranking.results import tally_of


def test_a_newcomer_plays_first():
    tally = tally_of(5, dict.fromkeys(permutations(range(4), 2), 3))
    assert 4 in next_table(tally, fit_ratings(tally), seed="s")


def test_only_active_bots_are_seated():
    tally = Tally(5, seats=3)
    ratings = fit_ratings(tally)
    assert sorted(next_table(tally, ratings, seed="s", active=[0, 2, 4])) == [0, 2, 4]
    assert next_table(tally, ratings, seed="s", active=[0, 2]) is None


def test_tables_asked_for_in_a_row_spread_over_the_field():
    tally, pending = Tally(6), []
    for _ in range(3):
        pending.append(next_table(tally, fit_ratings(tally), seed="s", pending=pending))
    assert sorted(bot for table in pending for bot in table) == list(range(6))


def test_an_unbeaten_bot_does_not_starve_the_other_pairs():
    field, tally = make_field([3000, 0, 0, 0, 0, 0], seed=0), Tally(6)
    for number in range(300):
        tally.add(field.play(number, next_table(tally, fit_ratings(tally), seed="s")))
    assert all(tally.met[pair] >= 3 for pair in combinations(range(6), 2))
