import json
import random
import re

import msgspec
import pyspiel
import pytest
from msgspec.structs import replace

from botbout.admission.rule_trial import play_trial
from botbout.admission.settings import Settings, agree_terms
from botbout.cli.games import games
from botbout.errors import GameError, InputError
from botbout.games import check_game, openspiel
from botbout.games.display.drawing import picture_of
from botbout.games.openspiel.catalogue import DEALS
from botbout.games.registry import load_game, read_rules
from botbout.games.replays import Replayer
from botbout.model.records import Fault, Replay
from tests.games.playing import play, play_match, start

NAMES = openspiel.playable_names()
LOOKED_UP = [
    f"openspiel:{name}" for name in ("bargaining", "colored_trails", "negotiation", "tarok")
]


def random_match(name, seed="1", quitter=None, **rules):
    game, chance = load_game(name), random.Random(seed)
    scripts = [lambda legal, round: chance.choice(legal) if round else None] * game.seats(
        read_rules(game, rules)
    )
    if quitter is not None:
        scripts[quitter] = lambda legal, round: Fault("crash", round, "") if round else None
    return game, *play_match(game, rules, seed, scripts)[:2]


def test_89_games_are_listed_beside_ours(capsys):
    games(json=True)
    listed = [game["name"] for game in json.loads(capsys.readouterr().out)["games"]]
    assert listed == ["dynamite", "rps", "highest-card", *NAMES]
    assert len(NAMES) == 89


@pytest.mark.parametrize("name", NAMES + LOOKED_UP)
def test_a_random_match_replays_to_the_same_outcome_and_is_drawn(name):
    game, state, replay = random_match(name)
    stored = msgspec.json.decode(msgspec.json.encode(replay), type=Replay)
    replayer = Replayer(game, replace(stored, seed="chance is in the replay"))
    seats = len(state.outcome().scores)
    assert picture_of(game, replayer.state, seats)
    assert replayer.outcome() == state.outcome()
    assert picture_of(game, replayer.state, seats) == picture_of(game, state, seats)
    assert stored.library == f"open_spiel {pyspiel.__version__}"


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_every_game_conforms(name):
    check_game(name, matches=2)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("hanabi", "cooperative"),
        ("2048", "one player"),
        ("pathfinding", "one player"),
        ("mfg_garnet", "mean-field"),
        ("misere", "another game or a file"),
        ("ches", "Did you mean 'chess'"),
        ("go(board_size=9)", "--rule"),
    ],
)
def test_the_others_are_refused_with_the_reason(name, reason):
    with pytest.raises(InputError, match=reason):
        load_game(f"openspiel:{name}")


@pytest.mark.parametrize("name", LOOKED_UP)
def test_a_game_whose_deal_can_be_looked_up_gets_no_new_match(name):
    with pytest.raises(InputError, match="could look up the others' secrets"):
        agree_terms(Settings(game=name))


def test_a_game_with_more_than_win_draw_and_loss_is_ordered_by_score_over_many_deals():
    is_a_race = {"battleship", "cribbage", "laser_tag", "maedn", "snake"}  # to be ahead is the aim
    by_score = {}
    for name in NAMES:
        game, name = load_game(name), name.removeprefix("openspiel:")
        library = read_rules(game, {}).load()
        has_stakes = (library.min_utility(), library.max_utility()) != (-1, 1) or name == "skat"
        assert (game.order == "score") == (has_stakes and name not in is_a_race), name
        if game.order == "score":
            by_score[name] = game.default_repeats
    assert by_score == DEALS
    assert all(deals % 3 == 0 for deals in DEALS.values())


def test_without_the_library_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(openspiel, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="needs the openspiel extra"):
        openspiel.load("openspiel:chess")


def test_a_rule_is_a_parameter_and_the_others_follow_it():
    terms = agree_terms(Settings(game="openspiel:go", rules={"board_size": "5"}))
    assert terms.rules == {"board_size": 5, "handicap": 0, "komi": 7.5, "max_game_length": 50}


@pytest.mark.parametrize(
    ("name", "rules", "message"),
    [
        ("go", {"board_size": 100}, "supports board size up to 19"),
        ("connect_four", {"rows": 0}, "OpenSpiel crashes with them. Check rows"),
        ("pig", {"diceoutcomes": 0}, r"leaves chance no outcome\). Check diceoutcomes"),
        ("connect_four", {"rows": 27_000, "columns": 27_000}, "OpenSpiel says: std::bad_alloc"),
    ],
)
def test_wrong_parameters_are_refused(name, rules, message):
    with pytest.raises(InputError, match=message):
        agree_terms(Settings(game=f"openspiel:{name}", rules=rules))


@pytest.mark.parametrize(
    ("name", "rules", "message"),
    [
        ("bargaining", {"instances_file": "a"}, "has no rule 'instances_file'"),
        ("pig", {"players": 2**31}, "<= 2147483647"),
        ("pig", {"winscore": 0}, "over before any bot moves"),
        ("hex", {"board_size": 1}, "has no legal action"),
        ("clobber", {"rows": 1}, r"failed \(bases"),
        ("cribbage", {"winner_bonus_reward": "nan"}, "a score is no finite number"),
    ],
)
def test_parameters_that_make_no_match_fail_the_trial(name, rules, message):
    with pytest.raises(InputError, match=message):
        play_trial(f"openspiel:{name}", rules)


@pytest.mark.parametrize("name", ["negotiation", "tarok", "backgammon", "hearts"])
def test_chance_follows_the_seed(name):
    first, again, other = (start(f"openspiel:{name}", seed).picture() for seed in (1, 1, 2))
    assert first == again != other


def swapped(chance, one, other):
    return [
        {one: chance[other], other: chance[one]}.get(at, card) for at, card in enumerate(chance)
    ]


@pytest.mark.parametrize(
    ("name", "rules", "cards"),
    [
        ("kuhn_poker", {"players": 3}, (1, 2)),
        ("leduc_poker", {"players": 3}, (1, 2)),
        ("hearts", {}, (2, 3)),  # after the direction of passing
    ],
)
def test_a_view_does_not_depend_on_another_seats_cards(name, rules, cards):
    state = start(f"openspiel:{name}", 1, **rules)
    other = state.again(swapped(state.chance, *cards))
    assert state.to_move == other.to_move == (0,)
    assert state.picture() != other.picture()
    assert state.view(0) == other.view(0)
    assert b"actions" not in msgspec.json.encode(state.view(0))
    while state.to_move == (0,):
        for each in (state, other):
            each.apply(each.legal_moves(0)[:1])
    assert state.view(1) != other.view(1)


@pytest.mark.parametrize("name", ["chess", "backgammon", "goofspiel"])
def test_a_bot_can_keep_its_own_state_from_the_actions(name):
    state, chance = start(f"openspiel:{name}", 1), random.Random(1)
    own = pyspiel.load_game(name).new_initial_state()
    while state.to_move:
        if 1 in state.to_move:
            view = state.view(1)
            waiting = list(view.actions)
            while waiting:
                if own.is_simultaneous_node():
                    own.apply_actions([waiting.pop(0), waiting.pop(0)])
                else:
                    own.apply_action(waiting.pop(0))
            assert (own.observation_string(1), own.legal_actions(1)) == (
                view.observation,
                view.legal,
            )
        state.apply([chance.choice(state.legal_moves(seat)) for seat in state.to_move])
    assert len(own.history()) > 20


def test_a_forfeit_ends_a_duel_and_the_others_of_a_larger_table_play_on():
    assert random_match("openspiel:chess", quitter=0)[1].outcome().scores == (-1, 1)
    game, state, replay = random_match("openspiel:hearts", quitter=2)
    assert len(replay.moves) >= 39
    assert state.outcome().ranks[2] == 4
    assert Replayer(game, replay).outcome() == state.outcome()


def test_a_replay_that_no_longer_plays_names_the_librarys_version():
    game, _, replay = random_match("openspiel:tic_tac_toe")
    old = replace(replay, moves=[[0], [0]], library="open_spiel 1.0")
    with pytest.raises(GameError, match=r"played with open_spiel 1\.0, and this is open_spiel 2"):
        Replayer(game, old).outcome()


def test_a_folded_hand_stays_hidden_between_the_hands_of_a_match():
    state = start("openspiel:repeated_leduc_poker")
    for name in ("Raise", "Fold"):
        view = state.view(*state.to_move)
        state.apply([view.legal[view.names.index(name)]])
    assert "Cards" in state.picture()
    assert b"Cards" not in msgspec.json.encode(state.view(*state.to_move))


def test_a_poker_player_is_told_the_board_and_the_betting():
    state = play(start("openspiel:universal_poker"), [1], [1])
    told = state.view(*state.to_move).information_state
    assert re.search(r"\[Public: \w\w\]\[Sequences: cc\|\]", told)
