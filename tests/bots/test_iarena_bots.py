"""Players for IArena, and our stand-in for its classes."""

import pytest

from botbout.admission.check import logged_warning
from botbout.bots.adapters import iarena_classes
from botbout.bots.adapters.loading import SEVERAL_PLAYERS
from botbout.games import highest_card
from tests.bots.bench import notebook

IMPORTS = """
from IArena.games.HighestCard import *
from IArena.interfaces.IPlayer import IPlayer
from IArena.utils.decorators import override
"""
COUNTER = """
class Ada(IPlayer):
    def __init__(self, top=8):
        super().__init__(name="Ada")
        self.top = top
    @override
    def play(self, position: HighestCardPosition) -> HighestCardMovement:
        return HighestCardMovement(bet=sum(card >= self.top for card in position.get_cards()))
"""
TRIAL = "from IArena.bench.GenericGame import GenericGame\ngame = GenericGame(None)\ngame.play()"


@pytest.mark.parametrize(
    ("files", "bets"),
    [
        ({"a.py": IMPORTS + COUNTER}, "33"),
        ({"a.py": IMPORTS + COUNTER + "PLAYER = Ada(11)"}, "11"),
        ({"a.py": IMPORTS + COUNTER + TRIAL}, "33"),
        ({"a.ipynb": notebook("!pip install x\n%time 1", IMPORTS, "to do:", COUNTER, TRIAL)}, "33"),
    ],
    ids=["subclass", "PLAYER", "tries itself out", "notebook"],
)
def test_an_iarena_player_is_found(bench, files, bets):
    assert bench.moves(files, "highest-card", rounds=2) == bets


@pytest.mark.parametrize(("choice", "warns"), [("", True), ("PLAYER = Bob()", False)])
def test_the_class_that_plays_is_named_if_another_may_be_meant(bench, choice, warns):
    source = f"{IMPORTS}{COUNTER}class Bob(IPlayer):\n def play(self, position): return 0\n{choice}"
    seat = bench.play({"a.py": source}, "highest-card", rounds=1).seats[0]
    assert (seat.fault, logged_warning([seat])) == (None, f"Bob {SEVERAL_PLAYERS}" * warns)


def test_an_iarena_player_may_take_the_rules_and_its_seat_when_it_is_made(bench):
    source = """
class Ada(IPlayer):
    def __init__(self, rules, player_index):
        self.rules, self.seat = rules, player_index
    def play(self, position):
        return self.rules.possible_movements(position)[-1 - self.seat]"""
    assert bench.moves({"a.py": IMPORTS + source}, "highest-card", rounds=2, seat=1) == "33"


@pytest.mark.parametrize("bounds", ["3", "0, 2", "high=3, low=0"])
def test_an_iarena_player_may_use_the_random_generator_of_any_release(bench, bounds):
    source = f"""
from IArena.utils.RandomGenerator import RandomGenerator
class Ada(IPlayer):
    dice, deals = RandomGenerator(seed=7), 0
    def play(self, position):
        if self.deals == 20:
            self.dice.reset_seed()
        self.deals += 1
        return HighestCardMovement(self.dice.randint({bounds}))"""
    bets = bench.moves({"a.py": IMPORTS + source}, "highest-card", rounds=40)
    assert (set(bets), bets[:20]) == (set("012"), bets[20:])


def test_an_iarena_player_starts_each_deal_and_sees_only_its_own_hand(bench):
    source = """
class Ada(IPlayer):
    def starting_game(self, rules, index):
        print("start", rules.n_players(), rules.m_cards(), index)
    def play(self, position):
        rules = position.get_rules()
        print(position.next_player(), position.get_cards(), vars(rules)["_hands"])
        return list(rules.possible_movements(position))[-1]"""
    result = bench.play({"a.py": IMPORTS + source}, "highest-card", rounds=2, seat=1)
    assert result.seats[1].log == "start 3 4 1\n1 [1, 2, 3, 8] {1: [1, 2, 3, 8]}\n" * 2
    assert result.seats[1].score == 2 * 8


@pytest.mark.parametrize(
    ("bet", "kind"), [("2.0", None), ("1.5", "invalid_move"), ("True", "invalid_move")]
)
def test_an_iarena_bet_must_be_a_whole_number(bench, bet, kind):
    source = f"{IMPORTS}class A(IPlayer):\n def play(self, p): return HighestCardMovement({bet})"
    fault = bench.fault({"a.py": source}, "highest-card", rounds=1)
    assert (fault and fault.kind) == kind


@pytest.mark.parametrize("seed", range(5))
def test_a_deal_that_a_player_makes_for_itself_goes_as_the_real_game_does(seed):
    def played(module):
        rules = module.HighestCardRules(n_players=4, m_cards=3, seed=seed)
        position, hands = rules.first_position(), []
        while not rules.finished(position):
            hands.append(position.get_cards())
            position = rules.next_position(module.HighestCardMovement(len(hands) % 3), position)
        return hands, list(rules.score(position))

    assert played(iarena_classes) == played(highest_card)


def test_the_stand_in_has_iarenas_score_board_and_positions():
    rules, position = (
        iarena_classes.HighestCardRules(n_players=2, m_cards=2),
        iarena_classes.HighestCardPosition(cards={0: [2, 3], 1: [0, 1]}),
    )
    position = iarena_classes.HighestCardPosition(
        next_bet=iarena_classes.HighestCardMovement(2), previous=position
    )
    assert position.get_cards() == [0, 1]
    board = rules.score(rules.next_position(iarena_classes.HighestCardMovement(1), position))
    assert (board.score, board.winner(), iarena_classes.PlayerIndex.Draw) == ({0: -5, 1: 2}, 0, -42)
    total = iarena_classes.ScoreBoard()
    total.add_score(1, -9)
    total.join(board)
    assert (total.score, total.winner(), total[1]) == ({0: -5, 1: -7}, 1, -7)
