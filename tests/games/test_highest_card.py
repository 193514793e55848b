import random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbout.errors import InputError
from botbout.games import Outcome
from botbout.games.highest_card import HighestCard, HighestCardMovement, HighestCardRules
from botbout.games.registry import public_rules, read_rules, rules_as_data
from tests.games.playing import play, start, vectors

GAME = HighestCard()
DEALS = vectors("highest_card")
HANDS = {0: [0, 5], 1: [3, 4], 2: [1, 2]}  # the tricks are 1, 1 and 0


def bet_in_turn(rules, bets):
    position, hands = rules.first_position(), []
    for player, bet in enumerate(bets):
        assert (position.next_player(), rules.finished(position)) == (player, False)
        hands.append(position.get_cards())
        position = rules.next_position(HighestCardMovement(bet=bet), position)
    return position, hands


@pytest.mark.parametrize("case", DEALS)
def test_a_match_deals_and_scores_as_iarena_did(case):
    state = start(GAME.name, case["seed"], n_players=case["n_players"], m_cards=case["m_cards"])
    assert [state.view(seat).cards for seat in state.to_move] == case["hands"]
    assert list(play(state, case["bets"]).outcome().scores) == case["penalties"]


@pytest.mark.parametrize("case", DEALS)
def test_the_python_api_deals_and_scores_as_iarena_did(case):
    rules = HighestCardRules(
        n_players=case["n_players"], m_cards=case["m_cards"], seed=case["seed"]
    )
    position, hands = bet_in_turn(rules, case["bets"])
    assert rules.finished(position)
    assert (hands, rules.score(position)) == (case["hands"], case["penalties"])


@given(st.integers(2, 6), st.integers(1, 6), st.integers(0))
def test_every_deal_gives_out_the_whole_deck_and_every_trick(players, cards, seed):
    state = start(GAME.name, seed, n_players=players, m_cards=cards, deals=3)
    for _ in range(3):
        hands = [state.view(seat).cards for seat in state.to_move]
        assert sorted(card for hand in hands for card in hand) == list(range(players * cards))
        assert all(hand == sorted(hand) and len(hand) == cards for hand in hands)
        assert sum(play(state, [0] * players).view(0).last.tricks) == cards
    assert state.to_move == ()


def test_each_round_is_a_fresh_deal():
    state = start(GAME.name)
    assert len({tuple(play(state, [0, 0, 0]).view(0).cards) for _ in range(20)}) > 15


def test_the_lowest_penalty_wins():
    state = play(start(GAME.name, cards_distribution=HANDS, deals=1), [0, 1, 2])
    assert state.outcome() == Outcome((1, -5, 4), (2, 1, 3))


@pytest.mark.parametrize("bet", [99, 5, -1])
def test_a_bet_out_of_range_is_an_invalid_move(bet):
    assert start(GAME.name).check(0, bet).kind == "invalid_move"


@pytest.mark.parametrize("bet", ["1.5", "true", '"1"'])
def test_a_bet_that_is_no_whole_number_does_not_decode(bet):
    with pytest.raises(msgspec.ValidationError):
        msgspec.json.decode(bet, type=GAME.move_type)


@given(st.integers(0))
def test_a_forfeit_leaves_the_other_seats_as_they_would_have_been(seed):
    whole, broken = (play(start(GAME.name, seed, deals=4), [1, 1, 1]) for _ in range(2))
    before = broken.outcome().scores[1]
    broken.forfeit([1])
    play(whole, *[[1, 1, 2]] * 3)
    play(broken, *[[1, 2]] * 3)
    first, _, third = whole.outcome().scores
    assert broken.outcome().scores == (first, before + 3 * 8, third)
    assert broken.view(0).last.bets == [1, None, 2]


def test_a_forfeit_ranks_last_even_with_the_lowest_penalty():
    state = play(start(GAME.name, cards_distribution=HANDS, deals=2), [2, 1, 2])
    state.forfeit([1])
    assert play(state, [2, 2]).outcome() == Outcome((4, -1, 8), (1, 3, 2))


def test_when_all_forfeit_each_pays_for_every_deal_left():
    state = start(GAME.name, deals=10)
    state.forfeit([0])
    play(state, [0, 0]).forfeit([1, 2])
    assert (state.to_move, state.outcome().scores[0]) == ((), 80)


@given(st.permutations(range(12)), st.integers(0, 2), st.integers(0), st.integers(0))
def test_what_a_seat_is_told_does_not_depend_on_the_other_hands(deck, seat, one_seed, another):
    def told(seed):
        others = deck[4:]
        random.Random(seed).shuffle(others)
        hands = [others[:4], others[4:]]
        hands.insert(seat, deck[:4])
        rules = read_rules(GAME, {"cards_distribution": dict(enumerate(hands))})
        return msgspec.json.encode([public_rules(GAME, rules), GAME.start(rules, seed).view(seat)])

    assert told(one_seed) == told(another)


@given(st.integers(0), st.integers(-1, 5), st.integers(-1, 5))
def test_what_a_seat_is_told_does_not_depend_on_the_bets_of_the_present_deal(seed, first, second):
    state = play(start(GAME.name, seed), [1, 1, 1])
    before = msgspec.json.encode(state.view(2))
    state.check(0, first)
    state.check(1, second)
    assert msgspec.json.encode(state.view(2)) == before


@pytest.mark.parametrize(
    "hands", [{0: [1, 0], 1: [2, 3]}, {"1": [2, 3], "0": [1, 0]}, '{"0": [1, 0], "1": [2, 3]}']
)
def test_fixed_hands_come_as_a_table_or_as_json_and_set_the_size_of_the_game(hands):
    rules = read_rules(GAME, {"cards_distribution": hands})
    assert public_rules(GAME, rules) == {"n_players": 2, "m_cards": 2, "deals": 100}
    assert GAME.start(rules, 0).view(0).cards == [0, 1]
    assert read_rules(GAME, rules_as_data(rules)) == rules


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"cards_distribution": {}}, "two or more seats"),
        ({"cards_distribution": {1: [0], 2: [1]}}, "numbered from 0"),
        ({"cards_distribution": {0: [0], 1: [1, 2]}}, "one size"),
        ({"cards_distribution": {0: [], 1: []}}, "one size"),
        ({"cards_distribution": {0: [1], 1: [1]}}, "nobody has card 0"),
        ({"cards_distribution": {0: [0], 1: [7]}}, "nobody has card 1"),
        ({"cards_distribution": "{0: [0], 1: [1]}"}, "double quotes"),
        ({"cards_distribution": HANDS, "n_players": 4}, "3 hands of 2, not 4 of 2"),
        ({"n_players": 0}, "n_players = 0"),
        ({"m_cards": 10**9}, "from 1 to 1000"),
    ],
)
def test_impossible_rules_are_refused_with_the_cause(rules, cause):
    with pytest.raises(InputError, match=cause):
        read_rules(GAME, rules)


def test_the_python_api_has_three_players_and_four_cards_by_default():
    rules = HighestCardRules()
    bets = [movement.bet for movement in rules.possible_movements(rules.first_position())]
    assert (rules.n_players(), rules.m_cards(), bets) == (3, 4, [0, 1, 2, 3, 4])


def test_the_python_api_takes_two_fixed_hands_and_names_the_lowest_penalty_the_winner():
    rules = HighestCardRules(cards_distribution={0: [0, 1], 1: [2, 3]})
    score = rules.score(bet_in_turn(rules, [1, 2])[0])
    assert (score.get_score(0), score[1], score.winner()) == (2, -5, 1)


@pytest.mark.parametrize("bet", [99, -1, 1.5, 1.0, True, "1", None])
def test_the_python_api_refuses_an_impossible_bet(bet):
    with pytest.raises(ValueError, match="whole number from 0 to 4"):
        bet_in_turn(HighestCardRules(), [bet])


def test_a_position_holds_no_other_hand():
    swapped = HANDS | {1: HANDS[2], 2: HANDS[1]}
    one, another = (HighestCardRules(hands).first_position() for hands in (HANDS, swapped))
    assert vars(one) == vars(another)


def test_the_python_api_gives_no_early_score_and_takes_no_late_bet():
    rules = HighestCardRules()
    with pytest.raises(ValueError, match="player 0 has to bet"):
        rules.score(rules.first_position())
    with pytest.raises(ValueError, match="has bet already"):
        rules.next_position(HighestCardMovement(0), bet_in_turn(rules, [0, 0, 0])[0])
