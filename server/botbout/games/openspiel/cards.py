"""Pictures of OpenSpiel's card games, with every hand open. Each takes the library's state."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from botbout.games.openspiel.boards import AS_TEXT
from botbout.games.pictures import Caption, Card, Picture, Row
from botbout.support.text import counted

_SUITS = dict(zip("CDHS", "♣♦♥♠", strict=True))
_UP_TO_THE_KING = "A23456789TJQK"
_CARDS_PASSED = 12  # by the four seats of hearts together


def _hearts(state: Any) -> Picture:
    direction, moves = state.history()[0], _moves(state)
    passing = _CARDS_PASSED if direction else 0
    played = moves[passing:]
    trick = [
        Card(_face(*state.action_to_string(seat, card)), seat)
        for seat, card in played[-(len(played) % 4 or 4) :]
    ]
    if len(moves) < passing:
        label = f"Passing {('left', 'across', 'right')[direction - 1]}"
    else:
        label = f"Trick {max(1, (len(played) + 3) // 4)}"
    hands = [
        Row(_hand(state, seat), f"{side}, {counted(int(state.points(seat)), 'point')}", seat)
        for seat, side in enumerate(("North", "East", "South", "West"))
    ]
    return Picture([Row(trick, label), *hands])


def _hand(state: Any, seat: int) -> list[Card]:
    if state.is_terminal():  # when the library shows the deal again
        return []
    suits = re.findall(r"^([SHDC]) ([2-9TJQKA]+)$", state.information_state_string(seat), re.M)
    return [Card(_face(rank, suit)) for suit, ranks in suits for rank in ranks]


def _kuhn(state: Any) -> Picture:
    seats = state.num_players()
    ranks, stakes = _UP_TO_THE_KING[-seats - 1 :], [1] * seats
    moves = []
    for seat, bets in _moves(state):
        words = ("folds", "calls") if 2 in stakes else ("passes", "bets")
        moves.append((seat, words[bets]))
        stakes[seat] += bets
    hands = [[_face(ranks[card])] for card in state.history()[:seats]]
    return _poker_table(state, hands, [], stakes, moves)


def _leduc(state: Any) -> Picture:
    ranks = _UP_TO_THE_KING[-state.num_players() - 1 :]
    has_suits = not state.get_game().get_parameters()["suit_isomorphism"]

    def face(card: int) -> str:
        return _face(ranks[card // 2], "SH"[card % 2]) if has_suits else _face(ranks[card])

    hands = [[face(card)] for card in state.get_private_cards()]
    public = [face(state.public_card())] if state.public_card() >= 0 else []
    stakes = re.findall(r"\d+", state.observation_string(0).split("Ante")[1])
    # The rounds have what a move counted as, which under `action_mapping` may be another.
    made = zip(_moves(state), state.round1() + state.round2(), strict=True)
    moves = [(seat, _betting_word(move)) for (seat, _), move in made]
    return _poker_table(state, hands, public, list(map(int, stakes)), moves)


def _universal(state: Any) -> Picture:
    def faces(cards: str) -> list[str]:
        return [_face(rank, suit.upper()) for rank, suit in re.findall(r"(\w)(\w)", cards)]

    text = str(state)
    *hands, public = map(faces, re.findall(r"^(?:P\d+ Cards:|BoardCards) (.*)", text, re.M))
    stakes = re.findall(r"P\d+: (\d+)", text)
    moves = [(seat, _betting_word(move)) for seat, move in _moves(state)]
    return _poker_table(state, hands, public, list(map(int, stakes)), moves)


def _betting_word(move: int) -> str:
    return {0: "folds", 1: "calls"}.get(move, "raises")


def _poker_table(
    state: Any,
    hands: Sequence[Sequence[str]],
    public: Sequence[str],
    stakes: Sequence[int],
    moves: Sequence[tuple[int, str]],
) -> Picture:
    rows = []
    for seat, (hand, stake, score) in enumerate(zip(hands, stakes, state.returns(), strict=True)):
        label = f"put in {stake:,}" + ", folded" * ((seat, "folds") in moves)
        if score:
            label += f", {'wins' if score > 0 else 'loses'} {abs(score):,g}"
        rows.append(Row([Card(face, seat, highlight=score > 0) for face in hand], label, seat))
    pot = Row([Card(face) for face in public], f"Pot: {sum(stakes):,}")
    last = Caption(moves[-1][1], moves[-1][0]) if moves else Caption("The start")
    return Picture([*rows, pot, last])


def _moves(state: Any) -> list[tuple[int, int]]:
    """Each seat and its action, without chance's."""
    return [(each.player, each.action) for each in state.full_history() if each.player >= 0]


def _face(rank: str, suit: str = "") -> str:
    return rank.replace("T", "10") + (suit and _SUITS[suit] + AS_TEXT)


BY_GAME: dict[str, Callable[[Any], Picture]] = {
    "hearts": _hearts,
    "kuhn_poker": _kuhn,
    "leduc_poker": _leduc,
    "universal_poker": _universal,
}
