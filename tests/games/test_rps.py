import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbout.games import Outcome
from tests.games.playing import play, start


@given(st.lists(st.text("RPSrps", min_size=2, max_size=2), min_size=1))
def test_a_score_is_the_rounds_won(rounds):
    state = play(start("rps", rounds=len(rounds)), *rounds)
    upper = [moves.upper() for moves in rounds]
    won = sum(moves in ("RS", "SP", "PR") for moves in upper)
    lost = sum(moves in ("SR", "PS", "RP") for moves in upper)
    view = state.view(1)
    assert (state.to_move, state.outcome().scores) == ((), (won, lost))
    assert (view.opponent_last + view.my_last, view.my_score) == (upper[-1], lost)


@pytest.mark.parametrize("move", ["D", "W", "", "RP"])
def test_only_rock_paper_and_scissors_are_moves(move):
    assert start("rps").check(0, move).kind == "invalid_move"


def test_a_forfeit_ranks_last_though_ahead_and_gives_away_the_rounds_left():
    state = play(start("rps", rounds=5), "PR", "PR", "PR")
    state.forfeit([0])
    assert (state.to_move, state.outcome()) == ((), Outcome((3, 2), (2, 1)))


def test_two_forfeits_at_once_are_a_draw():
    state = play(start("rps"), "PR")
    state.forfeit([0, 1])
    assert state.outcome() == Outcome((1, 0), (1, 1))
