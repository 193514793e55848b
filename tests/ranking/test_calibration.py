"""A small sample of benchmarks/calibration.py, with bounds that allow for its size."""

import pytest

from benchmarks.calibration import coverage, settling, verdicts
from benchmarks.hard_calibration import KINDS, compared, covered, settled
from tests.sweeps import slow


def test_intervals_cover_the_truth_and_narrow_as_repeats_grow():
    few, many = coverage(40, repeats=1), coverage(100, repeats=10)
    assert 0.93 <= many.ratings <= 0.97
    assert min(few.ranks, many.ranks) >= 0.93
    assert many.width < 0.6 * few.width


def test_rank_ranges_cover_the_truth_in_a_field_that_is_not_transitive():
    assert coverage(50, repeats=10, spread=50, quirk_elo=400).ranks >= 0.93


def test_rank_ranges_cover_the_truth_where_most_pairs_never_met():
    assert coverage(50, repeats=3, name="swiss").ranks >= 0.93


@pytest.mark.parametrize("runs", [60, slow(150)])
def test_looking_after_every_repeat_rarely_settles_on_one_of_two_equals(runs):
    assert settling(runs, [0, 0], max_repeats=60).wrong <= 0.05


def test_a_clear_best_is_settled():
    figures = settling(20, [200, 0, 0, 0], max_repeats=100)
    assert (figures.settled, figures.wrong) == (1, 0)


def test_settling_plays_far_fewer_matches_than_whole_repeats():
    now, whole = (settling(5, 20, 100, whole_repeats=each) for each in (False, True))
    assert now.wrong == 0
    assert whole.mean_matches > 2 * now.mean_matches


@pytest.mark.slow
@pytest.mark.parametrize(("bots", "runs", "gain"), [(20, 100, 3), (60, 30, 6)])
def test_settling_saves_more_in_a_larger_field(bots, runs, gain):
    now, whole = (settling(runs, bots, 100, whole_repeats=each) for each in (False, True))
    assert now.wrong <= 0.05
    assert whole.mean_matches >= gain * now.mean_matches


@pytest.mark.slow
def test_settling_rarely_errs_in_a_field_that_is_not_transitive_or_has_two_best():
    assert settling(40, 10, 100, spread=50, quirk_elo=400).wrong <= 0.05
    assert settling(60, [400, 400, 0, 0, 0], 100).wrong <= 0.05


def test_a_comparison_rarely_errs_at_either_bound():
    assert verdicts(150, gain=0, margin_elo=100).better <= 0.08
    assert verdicts(150, gain=100, margin_elo=100).better >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("order", ["wins", "points"])
def test_rank_ranges_cover_the_truth_when_the_tables_are_a_sample(order):
    assert coverage(1, repeats=60, bots=200, seats=3, order=order).ranks >= 0.92


def test_rank_ranges_hold_in_a_game_of_many_draws():
    assert coverage(50, repeats=10, draws=0.8, order="points").ranks >= 0.93


@pytest.mark.slow
def test_settling_holds_in_a_game_of_many_draws():
    assert settling(100, [0, 0], max_repeats=60, draws=0.8, order="points").wrong <= 0.05


@pytest.mark.parametrize("kind", ["deterministic", "a new game 20% of the time", "poker"])
def test_repeated_games_and_rare_big_pots_do_not_mislead(kind):
    assert compared(KINDS[kind], 40, gain=0, margin_elo=100).wrong <= 0.1
    assert settled(KINDS[kind], 20, [0, 0], max_repeats=30).wrong <= 0.05
    assert covered(KINDS[kind], 10, repeats=20) >= 0.9


@pytest.mark.slow
def test_a_run_of_small_pots_settles_nothing():
    assert settled(KINDS["poker"], 60, [0, 0], max_repeats=60).wrong <= 0.05


def test_openings_let_a_comparison_tell_deterministic_bots_apart():
    assert compared(KINDS["deterministic"], 20, 100, openings=True, margin_elo=100).right >= 0.85
