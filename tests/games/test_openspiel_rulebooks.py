"""What each rule book says is what the library does. The referees here follow only the books."""

import random
import re
from itertools import pairwise, product
from pathlib import Path

import open_spiel
import pytest
from msgspec.structs import replace

from botbout.admission import rule_trial
from botbout.admission.settings import Settings, agree_terms, source_changed
from botbout.commands.reusing import _change_in_terms
from botbout.contest.rules import rules_of
from botbout.errors import InputError
from botbout.games import openspiel
from botbout.games.registry import description_of, load_game, read_rules, rules_as_data
from tests.games.openspiel_examples import EXAMPLES, played
from tests.games.playing import start
from tests.web.scripted import scripted_site

LINES = [(0, 1), (1, 0), (1, 1), (1, -1)]


def random_turns(name, seed, **rules):
    """Gives a match's turns, as the seat, its view and its move, and then its scores."""
    state, chance, turns = start(f"openspiel:{name}", seed, **rules), random.Random(seed), []
    while state.to_move:
        view = state.view(seat := state.to_move[0])
        turns.append((seat, view, chance.choice(view.legal)))
        state.apply([turns[-1][2]])
    return turns, state.outcome().scores


def name_of(view, move):
    return view.names[view.legal.index(move)]


def parts(text):
    return dict(re.findall(r"\[(\w+):? ([^]]*)\]", text))


def numbers(text):
    return [int(each) for each in text.split()]


def won_by(seat):
    return (1, -1) if seat == 0 else (-1, 1)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_books_example_is_a_real_view_with_real_moves(name):
    rules, chance, moves = EXAMPLES[name]
    state, book = played(name, moves, chance, **rules), load_game(f"openspiel:{name}").description
    view = state.view(*state.to_move)
    real = filter(None, dict.fromkeys([view.observation, view.information_state]))
    shown = re.findall(r"```\n(.*?)\n```", book, re.DOTALL)
    assert shown == [re.sub(r" +$", "", each, flags=re.MULTILINE).rstrip() for each in real]
    named = re.findall(r"ove `(\d+)` has the name `(.*?)`", book)
    assert named and named == [(move, name_of(view, int(move))) for move, _ in named]


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_book_has_the_contests_numbers_and_each_parameter_has_a_plain_name(name):
    game = load_game(f"openspiel:{name}")
    assert "{" not in description_of(game, rules_as_data(read_rules(game, {})))
    worded = game.rules_type.__annotations__
    assert [key for key, kind in worded.items() if not kind.__metadata__[0].title] == []
    assert [each.title for each in rules_of(game).values()] == [
        kind.__metadata__[0].title for kind in worded.values()
    ]


def test_any_other_game_says_that_it_has_no_rules_and_links_its_own_entry_and_source():
    sources = Path(open_spiel.__file__).parent / "games"
    for full_name in openspiel.playable_names():
        game, name = load_game(full_name), full_name.removeprefix(openspiel.PREFIX)
        assert ("botbout has no rules for" in game.description) == (name not in EXAMPLES)
        if name not in EXAMPLES:
            folder = sources / re.search(r"open_spiel/games/(\w+)\)", game.description)[1]
            assert any(f'"{name}"' in path.read_text() for path in folder.glob("*.cc")), name
    entry = "games.html#oshi-zumo:~:text=Oshi%20Zumo&text=oshi%20zumo)"
    assert entry in load_game("openspiel:oshi_zumo").description


@pytest.mark.parametrize(
    ("name", "rules", "length"),
    [("tic_tac_toe", {}, 3), ("connect_four", {}, 4), ("connect_four", {"x_in_row": 6}, 6)],
)
def test_the_first_line_wins(name, rules, length):
    for seed in range(5):
        turns, scores = random_turns(name, seed, **rules)
        wins = []
        for seat, view, move in turns:
            rows = view.observation.split()
            board = {(y, x): sign for y, row in enumerate(rows) for x, sign in enumerate(row)}
            free = [at for at in board if board[at] == "."]
            at = divmod(move, 3) if length == 3 else max(at for at in free if at[1] == move)
            board[at] = "xo"[seat]
            wins += [seat] * any(
                all(board.get((y + n * dy, x + n * dx)) == board[at] for n in range(length))
                for (y, x), (dy, dx) in product(board, LINES)
            )
        assert (scores, wins) == ((won_by(seat), [seat]) if wins else ((0, 0), []))
        assert wins or len(free) == 1


def test_othello_traps_lines_passes_and_counts_discs():
    def trapped(board, seat, y, x):
        for dy, dx in product((-1, 0, 1), repeat=2):
            line = [(y + n * dy, x + n * dx) for n in range(1, 8)]
            signs = "".join(board.get(at, "-") for at in line)
            if board[y, x] == "-" and (found := re.match(("o+x", "x+o")[seat], signs)):
                yield from line[: found.end()]

    turns, scores = random_turns("othello", 3)
    assert any(view.names == ["pass"] for _, view, _ in turns)
    for seat, view, _ in turns:
        rows = [line.split()[1:9] for line in view.observation.splitlines()[2:10]]
        board = {(y, x): rows[y][x] for y, x in product(range(8), repeat=2)}
        legal = [8 * y + x for y, x in board if any(trapped(board, seat, y, x))]
        assert view.legal == (legal or [64])
    board |= dict.fromkeys([at := divmod(turns[-1][2], 8), *trapped(board, seat, *at)], "xo"[seat])
    assert scores == won_by(int([*board.values()].count("o") > [*board.values()].count("x")))


def test_checkers_must_capture_jumps_on_and_is_drawn_after_40_quiet_moves():
    def ways(board, seat, reach):
        for (x, y), dx, dy in product(board, (-1, 1), (-1, 1)):
            may = board[x, y] == "8*"[seat] or (board[x, y], dy) == (("o", 1), ("+", -1))[seat]
            is_over = reach == 1 or board.get((x + dx, y + dy), ".") in ("+*", "o8")[seat]
            if may and is_over and board.get(to := (x + reach * dx, y + reach * dy)) == ".":
                yield f"{chr(x)}{y}{chr(to[0])}{to[1]}"

    endings = set()
    for seed in range(8, 12):
        turns, scores = random_turns("checkers", seed)
        quiet, last = 0, (None, "")
        for seat, view, move in turns:
            rows = view.observation.splitlines()[:-1]
            board = {(97 + x, int(row[0])): row[1 + x] for row in rows for x in range(8)}
            jumps = [way for way in ways(board, seat, 2) if seat != last[0] or way[:2] == last[1]]
            assert set(view.names) == set(jumps or ways(board, seat, 1))
            quiet, last = 0 if jumps else quiet + 1, (seat, name_of(view, move)[2:])
        assert scores == ((0, 0) if quiet == 40 else won_by(seat))
        endings.add(quiet == 40)
    assert endings == {True, False}


def go(points, **rules):
    moves = [f"{'BW'[turn % 2]} {point}" for turn, point in enumerate(points.split())]
    return played("go", moves, board_size=5, **rules)


def test_go_has_captures_ko_and_no_suicide_and_counts_areas():
    assert "W a1" not in go("a2 e5 b1").view(1).names
    ko = go("a2 c1 b1 d2 b3 c3 e5 b2 c2").view(1)
    assert " 2 X+XO+" in ko.observation and "W b2" not in ko.names
    walls = "c1 d1 c2 d2 c3 d3 c4 d4 c5 d5"  # Black has 15, and White 10
    for komi, scores in [(4.5, (1, -1)), (5.0, (0, 0)), (5.5, (-1, 1))]:
        assert go(f"{walls} PASS PASS", komi=komi).outcome().scores == scores
    assert go(f"{walls} PASS a1 PASS PASS", komi=0.0).outcome().scores == (-1, 1)
    assert go("c3 PASS", max_game_length=2).outcome().scores == (1, -1)
    repeated = played("go", [0, 3, 1, 2, 0, 1, 0], board_size=2)
    assert (repeated.to_move, repeated.outcome().scores) == ((), (0, 0))
    assert played("go", [], handicap=2).to_move == (1,)


def test_backgammons_moves_lead_from_one_board_to_the_next_by_its_key():
    def checkers(view, seat):
        """By the seat's own points. The bar is 25, and off is 0."""
        lines, sign = view.observation.splitlines(), "xo"[seat]
        rows = [line.replace("|", "") for line in lines]
        top, bottom = (list(zip(*half, strict=True)) for half in (rows[1:6], rows[7:12]))
        stacks = map("".join, [*top[::-1], *bottom] if seat == 0 else [*bottom[::-1], *top])
        counts = [int(re.sub(r"\D", "", s) or s.count(sign)) * (sign in s) for s in stacks]
        return [int(re.findall(r"\d+", lines[-1])[seat]), *counts, lines[-2].count(sign)]

    turns, scores = random_turns("backgammon", 1)
    for (seat, view, move), (following, after, _) in pairwise(turns):
        own, name = checkers(view, seat), name_of(view, move).split(" - ")[-1]
        dice = re.search(r"Dice: (\d)(\d)", view.observation).groups()
        for way in name.replace("Bar", "25").replace("Off", "0").split() * (1 + ("(2)" in name)):
            for here, there in pairwise(map(int, re.findall(r"(?<!\()\b\d+", way))):
                own[here], own[there] = own[here] - 1, own[there] + 1
                assert str(here - there) in dice or there == 0
        assert own == checkers(after, seat) and sum(own) == 15
        assert ("*" in name) == (checkers(after, 1 - seat)[25] > checkers(view, 1 - seat)[25])
        assert ("Extra turn: 1" in after.observation) == (following == seat)
    assert scores == won_by(turns[-1][0])
    assert random_turns("backgammon", 1, max_player_turns=5)[1] == (0, 0)
    assert random_turns("backgammon", 1, hyper_backgammon=True)[1] == (0, 0)


@pytest.mark.parametrize("bonuses", [False, True])
def test_hearts_follows_suit_keeps_hearts_back_and_scores_26_less_the_points(bonuses):
    def points(cards):
        return sum((card[1] == "H") + 13 * (card == "QS") for card in cards)

    for seed in range(12):
        rules = {"jd_bonus": bonuses, "avoid_all_tricks_bonus": bonuses}
        turns, scores = random_turns("hearts", seed, **rules)
        step = ["No Pass", "Left", "Across", "Right"].index(
            turns[0][1].observation[16:].split("\n")[0]
        )
        passed = {name_of(view, move): (seat + step) % 4 for seat, view, move in turns[:-52]}
        taken, trick, so_far = [[], [], [], []], {}, []
        for seat, view, move in turns[-52:]:
            held = re.findall(r"^([SHDC]) ([2-9TJQKA]+)$", view.observation, re.MULTILINE)
            hand = {rank + suit for suit, ranks in held for rank in ranks}
            legal = {card for card in hand if trick and card[1] == next(iter(trick))[1]}
            if len(so_far) < 4:
                legal = legal or {card for card in hand if not points([card])} if trick else {"2C"}
            elif not trick and not points(so_far):
                legal = {card for card in hand if card[1] != "H"}
            assert set(view.names) == (legal or hand)
            card = name_of(view, move)
            assert card == "23456789TJQKA"[move // 4] + "CDHS"[move % 4]
            assert passed.get(card, seat) == seat
            so_far.append(card)
            trick[card] = (move, seat)
            if len(trick) == 4:
                taken[max(trick[c] for c in trick if c[1] == so_far[-4][1])[1]] += trick
                trick = {}
        lost = [points(cards) for cards in taken]
        if took_all := 26 in lost:
            lost = [26 - each for each in lost]
        off = [bonuses * (10 * ("JD" in cards) + 5 * (not (cards or took_all))) for cards in taken]
        assert list(scores) == [26 - each + less for each, less in zip(lost, off, strict=True)]


def test_hearts_passes_no_cards_if_its_rules_say_so_and_a_stored_match_that_did_still_plays():
    states = [start("openspiel:hearts", seed, pass_cards=False) for seed in range(8)]
    assert {state.view(*state.to_move).observation[:23] for state in states} == {
        "Pass Direction: No Pass"
    }
    assert "Left" in states[0].again(EXAMPLES["hearts"][1]).view(0).observation


def test_backgammon_in_which_nobody_can_win_is_refused():
    with pytest.raises(InputError, match="scores every such match as a draw"):
        agree_terms(Settings(game="openspiel:backgammon", rules={"hyper_backgammon": True}))


@pytest.mark.parametrize("passes", [True, False])
def test_an_update_reuses_no_hearts_in_which_cards_were_passed_against_the_rules(
    passes, monkeypatch
):
    monkeypatch.setattr(rule_trial, "try_rules", lambda *_: None)
    now = agree_terms(Settings(game="openspiel:hearts", rules={"pass_cards": passes}))
    then = replace(now, game_source=openspiel.version())
    assert _change_in_terms(now, then, None) == (
        None if passes else "the installed game has changed"
    )
    assert (source_changed(now), bool(source_changed(then))) == ("", not passes)


def test_an_illegal_move_is_told_the_legal_ones():
    assert start("openspiel:leduc_poker").check(0, 0).hint == "The legal ones were 1, 2."


def shared_out(stakes, hands):
    """The scores, from what each seat put in and the strength of each hand that is still in."""
    best = [seat for seat in hands if hands[seat] == max(hands.values())]
    return tuple(sum(stakes) / len(best) * (s in best) - each for s, each in enumerate(stakes))


@pytest.mark.parametrize("players", [2, 3])
def test_kuhn_poker_goes_to_the_highest_card_that_bet(players):
    for seed in range(30):
        turns, scores = random_turns("kuhn_poker", seed, players=players)
        stakes, cards, told = [1] * players, {}, ""
        for seat, view, move in turns:
            cards[seat] = card = view.observation[0]
            assert view.observation == card + "".join(map(str, stakes))
            assert (view.information_state, view.legal) == (card + told, [0, 1])
            stakes[seat], told = stakes[seat] + move, told + "pb"[move]
        assert scores == shared_out(
            stakes, {s: cards[s] for s in cards if stakes[s] == max(stakes)}
        )


@pytest.mark.parametrize(
    "rules", [{}, {"players": 3, "starting_player": 1}, {"suit_isomorphism": True}]
)
def test_leduc_poker_has_two_raises_a_round_and_goes_to_a_pair_or_the_highest_rank(rules):
    suits = 1 if "suit_isomorphism" in rules else 2
    for seed in range(60):
        turns, scores = random_turns("leduc_poker", seed, **rules)
        stakes, hands, rounds = [1] * len(scores), dict.fromkeys(range(len(scores)), ()), [[], []]
        assert turns[0][0] == rules.get("starting_player", 0)
        for seat, view, move in turns:
            seen, told = parts(view.observation), parts(view.information_state)
            assert (numbers(seen["Ante"]), int(seen["Pot"])) == (stakes, sum(stakes))
            assert numbers(seen["Money"]) == [100 - each for each in stakes]
            assert [numbers(told["Round1"]), numbers(told["Round2"])] == rounds
            now = rounds[int(seen["Round"]) - 1]
            assert view.legal == [0] * (stakes[seat] < max(stakes)) + [1] + [2] * (now.count(2) < 2)
            now.append(move)
            rank = int(seen["Private"]) // suits
            hands[seat] = (rank == int(seen.get("Public", -1)) // suits, rank)
            if move:
                stakes[seat] = max(stakes) + (move == 2) * 2 * int(seen["Round"])
            else:
                del hands[seat]
        assert scores == shared_out(stakes, hands)


@pytest.mark.parametrize("moves", ["fcpa", "fchpa", "fullgame", "limit"])
def test_universal_poker_raises_as_its_book_says(moves):
    rules = {"bettingAbstraction": moves, "stack": "900 900"}
    if moves == "limit":
        rules = {"betting": "limit", "raiseSize": "50 70", "maxRaises": "2 2"}
    for seed in range(25):
        turns, scores = random_turns("universal_poker", seed, **rules)
        stakes, cards, told = [100, 100], {0: "", 1: ""}, ""
        state = played("universal_poker", [move for *_, move in turns], None, seed=seed, **rules)
        for seat, view, move in turns:
            seen, most = parts(view.information_state), max(stakes)
            assert numbers(parts(view.observation)["PlayerContribution"]) == stakes
            assert (int(seen["Pot"]), seen["Sequences"].replace("|", "")) == (2 * most, told)
            assert (0 in view.legal) == (stakes[seat] < most)
            raises = {2: 3 * most, 3: 900, 4: 2 * most} if moves != "fullgame" else {move: move}
            if moves == "limit":
                raises = {2: most + (50, 70)[int(seen["Round"])]}
            stakes[seat] = (stakes[seat], most)[move] if move < 2 else raises[move]
            told += "fc"[move] if move < 2 else "r" + str(stakes[seat]) * (moves != "limit")
            cards[seat] = seen["Private"][0]
        public = [card.text[0] for card in state.picture().parts[2].items]
        hands = {s: (cards[s] in public, cards[s]) for s in cards if move or s != seat}
        assert scores == shared_out(stakes, hands)


def test_a_leduc_bot_that_follows_the_book_beats_random():
    def choose_move(view):
        seen = parts(view.observation)
        rank = int(seen["Private"]) // 2
        is_strong = rank == 2 or rank == int(seen.get("Public", -1)) // 2
        return 2 if is_strong and 2 in view.legal else 1

    def mean_score(cards, seat, moves=()):
        state = played("leduc_poker", moves, cards)
        if not state.to_move:
            return state.outcome().scores[seat]
        view = state.view(*state.to_move)
        choices = [choose_move(view)] if state.to_move == (seat,) else view.legal
        return sum(mean_score(cards, seat, (*moves, move)) for move in choices) / len(choices)

    deals = [cards for cards in product(range(6), repeat=3) if len(set(cards)) == 3][::5]
    assert sum(mean_score(cards, seat) for cards in deals for seat in (0, 1)) / len(deals) / 2 > 0.5


def test_a_contests_rules_page_has_the_book_and_its_settings_in_words(tmp_path):
    with scripted_site(tmp_path, "openspiel:hearts") as site:
        contest = site.contest(game="openspiel:hearts", rules={})
        page = site.http.get(f"/contests/{contest}/rules").text
        soon = {"name": "Soon", "repeats": 3, "starts_at": "2999-01-01T00:00:00Z"}
        made = site.call("POST", f"/contests/{contest}/tournaments", json=soon)
        terms = site.http.get(f"/contests/{contest}/tournaments/{made['id']}").text
    assert "3 deals a pairing, each played from every seat" in terms and "<dd>no</dd>" in terms
    assert "a pairing, each played from every seat" in page and "a big win outweighs" in page
    assert "returns the move alone" in page
    assert "<strong>Your score is 26 minus your points</strong>" in page
    assert "Bonus for the jack of diamonds <code>jd_bonus</code></dt><dd>no</dd>" in page
    assert '<dd>yes<br><small class="muted">No heart may be led until' in page
