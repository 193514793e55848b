"""Forecasts the opponent's move, answers it, and auctions its dynamite among the rounds.

A move is forecast in two parts: its kind (plain, dynamite or water), which mostly depends on the
pot, and its shape (rock, paper or scissors), which mostly depends on the last few moves.
"""

from __future__ import annotations

import json
import random
import sys
from bisect import bisect_left, insort
from collections import deque
from math import exp, log
from operator import itemgetter, mul

MOVES = "RPSDW"  # each of the first three beats the one before it, round the circle
DYNAMITE, WATER = 3, 4
KIND = (0, 0, 0, 1, 2)  # plain, dynamite, water
USUAL_KINDS = ((0.92, 0.05, 0.03), (0.65, 0.27, 0.08), (0.45, 0.4, 0.15))  # pots of 1, 2, 3 or more

EVER, LONG, MEDIUM, SHORT = 1.0, 0.995, 0.97, 0.88  # the share of a count that outlives an update
PRIOR_WEIGHT = 2.5  # in observations
DOUBT = 0.005  # the trust that is shared out each round, so that a change of style is noticed
LEARNING_RATE = 0.005
KIND_NOISE, SHAPE_NOISE = 0.05, 0.02  # close calls go to chance, which no opponent can learn
HISTORY = 1500  # rounds kept, so that a long match does not slow down


class Tally:
    """Counts the outcomes in each situation. Each such count is an expert on what comes next."""

    def __init__(self, outcomes: int) -> None:
        self.outcomes = outcomes
        self.counts: dict[object, list[float]] = {}
        self.consulted: list[tuple[list[float], float, int]] = []

    def look_up(self, situation: object, memory: float, anchor: int = 0) -> list[float]:
        """Counts are relative to the anchor, so "beats my last" is learned once, not thrice."""
        counts = self.counts.setdefault((len(self.consulted), situation), [0.0] * self.outcomes)
        anchor %= 3
        self.consulted.append((counts, memory, anchor))
        return counts[-anchor:] + counts[:-anchor]

    def learn(self, outcome: int) -> None:
        for counts, memory, anchor in self.consulted:
            counts[:] = [count * memory for count in counts]
            counts[outcome - anchor] += 1


class KindForecaster:
    """Trusts each expert as far as it was right. That learns from the few large pots there are."""

    def __init__(self, usual: tuple[float, float, float]) -> None:
        self.prior = [PRIOR_WEIGHT * share for share in usual]
        self.trust: list[float] = []

    def predict(self, experts: list[list[float]]) -> list[float]:
        self.trust = self.trust or [1 / len(experts)] * len(experts)
        plain, dynamite, water = self.prior
        self.votes = []
        for index, (x, y, z) in enumerate(experts):
            weight = self.trust[index] / (x + y + z + PRIOR_WEIGHT)
            self.votes.append((weight * (x + plain), weight * (y + dynamite), weight * (z + water)))
        self.forecast = [sum(vote[kind] for vote in self.votes) for kind in range(3)]
        return self.forecast

    def learn(self, kind: int) -> None:
        scale, floor = (1 - DOUBT) / self.forecast[kind], DOUBT / len(self.trust)
        self.trust = [vote[kind] * scale + floor for vote in self.votes]


class ShapeForecaster:
    """A logistic regression on the experts, so that many faint hints add up to one good one."""

    def __init__(self) -> None:
        self.weights: list[float] = []

    def predict(self, experts: list[list[float]]) -> list[float]:
        self.weights = self.weights or [0.7 / len(experts)] * len(experts)
        self.hints = [(log(x + 1.5), log(y + 1.5), log(z + 1.5)) for x, y, z in experts]
        odds = [exp(sum(map(mul, self.weights, map(itemgetter(i), self.hints)))) for i in range(3)]
        self.forecast = [share / sum(odds) for share in odds]
        return self.forecast

    def learn(self, shape: int) -> None:
        x, y, z = self.forecast
        for index, hint in enumerate(self.hints):
            surprise = hint[shape] - (x * hint[0] + y * hint[1] + z * hint[2])
            self.weights[index] += LEARNING_RATE * surprise


class Auction:
    """Each round bids the points that a stick would gain in it. Only the best bids get one."""

    def __init__(self) -> None:
        # To start with, the bids against random play: each pot is a third as common as the last.
        self.bids = deque([1.0] * 40 + [2.0] * 13 + [3.0] * 5 + [4.0, 5.0])
        self.ranked = list(self.bids)

    def add(self, bid: float) -> None:
        self.bids.append(bid)
        insort(self.ranked, bid)
        if len(self.bids) > 500:
            del self.ranked[bisect_left(self.ranked, self.bids.popleft())]

    def price(self, share: float) -> float:
        """The bid that this share of the recent rounds has passed."""
        return self.ranked[max(0, int((1 - share) * (len(self.ranked) - 1)))]


class Champion:
    def __init__(self, rules: dict[str, int], entropy: str) -> None:
        self.rules, self.chance = rules, random.Random(entropy)
        self.kind_forecasters = [KindForecaster(usual) for usual in USUAL_KINDS]
        self.shape_forecaster, self.auction = ShapeForecaster(), Auction()
        self.kinds, self.shapes = Tally(3), Tally(3)
        self.habits = Tally(len(MOVES))  # my own moves, counted as an opponent might count them
        self.mine = self.theirs = self.both = bytes(2)  # two made-up rounds spare special cases
        self.kinds_by_pot: dict[int, tuple[bytes, bytes]] = {}  # my last few, and theirs
        self.kinds_after_draw = (0, 0)
        self.rounds = self.since_dynamite = 0
        self.pot = 1

    def learn(self, my_move: str, their_move: str) -> None:
        mine, theirs = MOVES.index(my_move), MOVES.index(their_move)
        self.kind_forecaster.learn(KIND[theirs])
        self.kinds.learn(KIND[theirs])
        if theirs < DYNAMITE:
            self.shape_forecaster.learn(theirs)
            self.shapes.learn(theirs)
        self.habits.learn(mine)
        self.kinds.consulted, self.shapes.consulted, self.habits.consulted = [], [], []
        self.mine = self.mine[-HISTORY:] + bytes([mine])
        self.theirs = self.theirs[-HISTORY:] + bytes([theirs])
        self.both = self.both[-HISTORY:] + bytes([5 * mine + theirs])
        my_kinds, their_kinds = self.kinds_by_pot.get(self.pot, (b"", b""))
        self.kinds_by_pot[self.pot] = (
            my_kinds[-2:] + bytes([KIND[mine]]),
            their_kinds[-1:] + bytes([KIND[theirs]]),
        )
        if self.pot > 1:
            self.kinds_after_draw = (KIND[mine], KIND[theirs])
        self.since_dynamite = 0 if theirs == DYNAMITE else min(self.since_dynamite + 1, 100)
        self.rounds += 1

    def echo(self, history: bytes) -> tuple[int, int, bool]:
        """What each of us played when this history last ended as it does now, and if for long."""
        after, matched = len(history) - 1, 0
        for length in (1, 2, 3, 4, 6, 9, 14):
            found = history.rfind(history[-length:], 0, -1)
            if found < 0:
                break
            after, matched = found + length, length
        return self.mine[after], self.theirs[after], matched > 4

    def shape_experts(self, echoes: list[tuple[int, int, bool]]) -> list[list[float]]:
        mine, theirs, both = self.mine[-1], self.theirs[-1], self.both[-1]
        expert = self.shapes.look_up
        own_patterns = (None, self.pot, theirs, both, self.theirs[-2:], self.both[-2:])
        experts = [expert(seen, LONG) for seen in own_patterns] + [
            expert(None, SHORT),
            expert(KIND[mine], SHORT, anchor=mine),
            expert(KIND[theirs], SHORT, anchor=theirs),
            expert(((mine - theirs) % 3, KIND[mine], KIND[theirs]), MEDIUM, anchor=theirs),
            expert(None, MEDIUM, anchor=self.mine[-2]),
        ]
        for my_next, their_next, long in echoes:
            experts += [expert((KIND[move], long), MEDIUM, move) for move in (my_next, their_next)]
        my_patterns = (None, mine, self.mine[-2:], self.mine[-3:], self.both[-2:])
        for seen, memory in [(None, SHORT), (both, MEDIUM), *((p, EVER) for p in my_patterns)]:
            counts = self.habits.look_up(seen, memory)
            favourite = counts.index(most := max(counts))
            experts.append(expert((KIND[favourite], counts.count(most) > 1), MEDIUM, favourite))
        return experts

    def kind_experts(
        self, view: dict[str, int], echoes: list[tuple[int, int, bool]]
    ) -> list[list[float]]:
        armed = (view["my_dynamite"] > 0, view["opponent_dynamite"] > 0)
        # Large pots are rare, so experts lump them together in different ways.
        pot, up_to_4, up_to_3, up_to_2 = ((min(self.pot, cap), armed) for cap in (6, 4, 3, 2))
        last = (KIND[self.mine[-1]], KIND[self.theirs[-1]])
        mine, theirs = self.kinds_by_pot.get(self.pot, (b"", b""))
        ever, lately = (self.habits.look_up(pot, memory) for memory in (EVER, SHORT))
        progress = max(view["my_score"], view["opponent_score"]) / self.rules["target"]
        thrift = view["opponent_dynamite"] / max(1, self.rules["dynamite"]) + progress
        situations = [
            (pot, last),
            (pot, int(20 * thrift)),
            (pot, int(12 * ever[DYNAMITE] / (sum(ever) or 1))),
            (up_to_3, int(0.6 * lately[DYNAMITE]), int(0.4 * lately[WATER])),
            (up_to_3, mine[-1:]),
            (up_to_3, mine[-1:], theirs[-1:]),
            (up_to_3, theirs),
            (up_to_3, mine.count(1), mine.count(2)),
            (up_to_3, view["my_score"] > view["opponent_score"]),
            (up_to_2, last),
            (up_to_2, last, KIND[self.mine[-2]], KIND[self.theirs[-2]]),
            (up_to_2, self.kinds_after_draw),
            (up_to_2, KIND[echoes[1][1]], echoes[1][2]),
            (up_to_2, KIND[echoes[0][0]], KIND[echoes[2][0]]),
            (armed, self.since_dynamite),
        ]
        by_pot = [(pot, EVER), (pot, SHORT), (up_to_4, EVER), (up_to_3, MEDIUM), (up_to_2, SHORT)]
        experts = [self.kinds.look_up(seen, LONG) for seen in situations]
        return experts + [self.kinds.look_up(seen, memory) for seen, memory in by_pot]

    def stick_price(self, view: dict[str, int]) -> float:
        """The points that a stick must gain now, for my sticks to last just to the end."""
        lead = max(view["my_score"], view["opponent_score"])
        rounds_left = (self.rules["target"] - lead) * (self.rounds + 100) / (lead + 50)
        if self.rules["max_rounds"]:
            rounds_left = min(rounds_left, self.rules["max_rounds"] - self.rounds)
        return max(0.0, self.auction.price(view["my_dynamite"] / rounds_left))

    def noise(self, size: float) -> float:
        return -size * log(self.chance.expovariate(1) + 1e-12)

    def choose(self, view: dict[str, int]) -> str:
        self.pot = min(view["pot"], 6)
        echoes = [self.echo(history) for history in (self.mine, self.theirs, self.both)]
        shape = self.shape_forecaster.predict(self.shape_experts(echoes))
        self.kind_forecaster = self.kind_forecasters[min(self.pot, 3) - 1]
        plain, dynamite, water = self.kind_forecaster.predict(self.kind_experts(view, echoes))
        if not view["opponent_dynamite"]:
            plain, dynamite, water = plain / (plain + water), 0, water / (plain + water)

        # A move's worth is its chance to win the pot less its chance to lose it.
        edges = [plain * (shape[move - 1] - shape[move - 2]) for move in range(3)]
        best = max(range(3), key=lambda move: edges[move] + self.noise(SHAPE_NOISE))
        worth = edges[best] + water - dynamite + self.noise(KIND_NOISE)
        water_worth = dynamite - plain + self.noise(KIND_NOISE)
        if view["opponent_dynamite"] and water_worth > worth:
            best, worth = WATER, water_worth
        bid = (plain - water + self.noise(KIND_NOISE) - worth) * view["pot"]
        if view["my_dynamite"] and bid > self.stick_price(view):
            best = DYNAMITE
        self.auction.add(bid)
        return MOVES[best]


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            champion = Champion(message["rules"], message["entropy"])
            print(json.dumps({"ready": True}), flush=True)
        elif message["type"] == "turn":
            view = message["view"]
            if view["my_last"]:
                champion.learn(view["my_last"], view["opponent_last"])
            print(json.dumps({"move": champion.choose(view)}), flush=True)
