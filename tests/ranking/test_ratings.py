import math

import numpy as np
import pytest

from benchmarks.fields import normal_field, result
from botbout.ranking import Tally, fit_ratings
from botbout.ranking.ratings import ELO_PER_LOGIT, MEAN_ELO, PRIOR_ELO
from tests.ranking.results import tally_of

PENALTY = (ELO_PER_LOGIT / PRIOR_ELO) ** 2 / 2  # our prior, as choix's `alpha`


def strengths(tally):
    return [(rating.elo - MEAN_ELO) / ELO_PER_LOGIT for rating in fit_ratings(tally)]


def random_league(seed, draws):
    """Its tally, and a winner and a loser for each half of a match."""
    field = normal_field(8, seed)
    field.draws = draws
    tally, halves = Tally(8), []
    for number in range(150):
        a, b = field.generator.choice(8, 2, replace=False).tolist()
        played = field.play(number, (a, b))
        tally.add(played)
        # choix knows no draws, so count every match twice and a draw as one win each.
        halves += {(1, 2): [(a, b)] * 2, (2, 1): [(b, a)] * 2, (1, 1): [(a, b), (b, a)]}[
            played.ranks
        ]
    return tally, halves


leagues = pytest.mark.parametrize(("seed", "draws"), [(0, 0), (1, 0), (2, 0.3)])


@leagues
def test_no_other_ratings_make_the_results_likelier(seed, draws):
    tally, halves = random_league(seed, draws)
    found = strengths(tally)
    slopes = [-4 * PENALTY * each for each in found]
    for winner, loser in halves:
        surprise = 1 / (1 + math.exp(found[winner] - found[loser]))
        slopes[winner] += surprise
        slopes[loser] -= surprise
    assert slopes == pytest.approx([0] * 8, abs=1e-4)


@pytest.mark.slow
@leagues
def test_ratings_agree_with_choix(seed, draws):
    import choix  # it takes a second, which each of pytest's workers would spend

    tally, halves = random_league(seed, draws)
    expected = choix.opt_pairwise(8, halves, alpha=2 * PENALTY, tol=1e-9)
    assert strengths(tally) == pytest.approx(expected, abs=1e-4)


def test_an_unbeaten_bot_has_a_finite_rating():
    tally = tally_of(30, {(bot, bot + 1): 1 for bot in range(29)})
    tally.above *= 1_000_000
    tally.met *= 1_000_000
    ratings = fit_ratings(tally)
    assert np.isfinite(ratings).all()
    assert ratings == sorted(ratings, reverse=True)


def test_three_wins_in_four_is_191_elo():
    first, second = fit_ratings(tally_of(2, {(0, 1): 3000, (1, 0): 1000}))
    assert first.elo - second.elo == pytest.approx(191, abs=1)


def test_every_place_at_a_table_counts():
    tally = Tally(3, seats=3)
    tally.add(result(1, (0, 1, 2), (3, 1, 2)))
    last, first, second = strengths(tally)
    assert first > second > last
