"""Deals the unseen cards many times, and makes the bet with the lowest mean penalty."""

from __future__ import annotations

import json
import random
import sys

CARDS_TO_DEAL = 2000  # for each bet, so that a large table takes no longer than a small one


def penalty(bet: int, tricks: int) -> int:
    if bet == tricks:
        return -5
    return tricks - bet if bet < tricks else 2 * (bet - tricks)


def imagine_tricks(cards: list[int], unseen: list[int]) -> int:
    """The tricks that these cards take in one random deal of the others."""
    random.shuffle(unseen)
    hands = [sorted(unseen[i : i + len(cards)]) for i in range(0, len(unseen), len(cards))]
    return sum(card > max(hand[i] for hand in hands) for i, card in enumerate(cards))


def best_bet(cards: list[int], players: int) -> int:
    unseen = sorted(set(range(players * len(cards))) - set(cards))
    results = [imagine_tricks(cards, unseen) for _ in range(1 + CARDS_TO_DEAL // len(unseen))]
    return min(range(len(cards) + 1), key=lambda bet: sum(penalty(bet, r) for r in results))


known_bets: dict[tuple[int, ...], int] = {}

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        random.seed(message["entropy"])
        players = message["players"]
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        cards = message["view"]["cards"]
        hand = tuple(cards)
        if hand not in known_bets:
            known_bets[hand] = best_bet(cards, players)
        print(json.dumps({"move": known_bets[hand]}), flush=True)
