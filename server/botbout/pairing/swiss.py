"""Swiss: each round pairs bots with about the same points who have not met."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from botbout.errors import InputError
from botbout.model.ordering import POINTS, SCORE_DIFFERENCE, Criterion
from botbout.model.records import Played
from botbout.pairing.matching import match_neighbours
from botbout.pairing.schedule import PairedRound, Schedule, Setup, Stage, Table, Tie
from botbout.pairing.series import Ledger, Series

BUCHHOLZ = Criterion(
    "Buchholz score",
    "the sum of the points of a bot's opponents, so it favours whoever met stronger ones",
)


def round_count(setup: Setup) -> int:
    if setup.rounds is None:
        return (setup.bots - 1).bit_length()  # log2, rounded up
    if setup.rounds < 1:
        raise InputError(f"--swiss-rounds must be at least 1, not {setup.rounds}.")
    return setup.rounds


class Swiss(Schedule):
    """A fixed number of Swiss rounds, each paired once the last is over."""

    name, title = "swiss", "Swiss"
    takes_rounds = True
    criteria = (POINTS, BUCHHOLZ, SCORE_DIFFERENCE)

    def __init__(self, setup: Setup) -> None:
        bots, rounds = setup.bots, round_count(setup)
        if bots % 2 and rounds > bots:
            raise InputError(
                f"{rounds} Swiss rounds of {bots} bots would give a bot a second bye. "
                f"Use --swiss-rounds {bots} or fewer, or --format round-robin."
            )
        super().__init__(setup)
        self._round_count = rounds
        self._matches_a_tie = setup.repeats * setup.rotations
        self._ledger = Ledger(setup, most_ties=bots // 2)
        self._rounds: list[list[Series]] = []
        self._opponents: list[list[int]] = [[] for _ in range(bots)]
        self._first_seat_surplus = [0] * bots
        self._had_bye: set[int] = set()

    @property
    def expected_matches(self) -> int:
        return self._round_count * (self.setup.bots // 2) * self._matches_a_tie

    def next_stage(self) -> Stage | None:
        self._ledger.require_all_recorded()
        if len(self._rounds) == self._round_count:
            return None
        pairs, byes = self._pair()
        ties = [self._seat(*pair) for pair in pairs]
        self._had_bye.update(byes)
        rests = [Series((bye,), halves=[2 * self._matches_a_tie]) for bye in byes]
        self._rounds.append(ties + rests)
        repeats = [(series, self.setup.repeats) for series in ties]
        return self._ledger.stage(repeats)

    def record(self, played: Played) -> None:
        self._ledger.record(played)

    def sort_keys(self) -> list[tuple[float, ...]]:
        differences = [Fraction()] * self.setup.bots
        for ties in self._rounds:
            for series in ties:
                for side, bot in enumerate(series.bots):
                    differences[bot] += series.differences[side]
        return list(zip(self._points(), self._buchholz(), map(float, differences), strict=True))

    def columns(self) -> Mapping[str, Sequence[float | str]]:
        return {"points": self._points(), "buchholz": self._buchholz()}

    def rounds(self) -> list[PairedRound]:
        return [
            PairedRound(f"Round {number}", tuple(map(_describe, ties)))
            for number, ties in enumerate(self._rounds, start=1)
        ]

    def _points(self) -> list[float]:
        points = [0.0] * self.setup.bots
        for ties in self._rounds:
            for series in ties:
                for bot, halves in zip(series.bots, series.halves, strict=True):
                    points[bot] += halves / 2
        return points

    def _buchholz(self) -> list[float]:
        points = self._points()
        return [sum((points[rival] for rival in rivals), 0.0) for rivals in self._opponents]

    def _pair(self) -> tuple[list[Table], tuple[int, ...]]:
        points = self._points()
        order = sorted(self.setup.draw("swiss", len(self._rounds)), key=lambda bot: -points[bot])
        if len(order) % 2 == 0:
            return self._pair_in_order(order)[0], ()
        # The bye goes to the lowest who has had none, unless another choice saves a rematch.
        options = []
        for bye in reversed(order):
            if bye not in self._had_bye:
                pairs, rematches = self._pair_in_order([bot for bot in order if bot != bye])
                options.append((rematches, pairs, bye))
                if not rematches:
                    break
        _, pairs, bye = min(options, key=lambda option: option[0])
        return pairs, (bye,)

    def _pair_in_order(self, order: list[int]) -> tuple[list[Table], int]:
        """The pairs, and how many of them are rematches."""
        place_of = {bot: place for place, bot in enumerate(order)}
        partners = match_neighbours(
            [{place_of[met] for met in self._opponents[bot] if met in place_of} for bot in order]
        )
        fresh: list[Table] = [
            (order[place], order[partner])
            for place, partner in enumerate(partners)
            if partner is not None and place < partner
        ]
        left = [bot for bot, partner in zip(order, partners, strict=True) if partner is None]
        return fresh + list(zip(left[::2], left[1::2], strict=True)), len(left) // 2

    def _seat(self, first: int, second: int) -> Series:
        if self._first_seat_surplus[first] > self._first_seat_surplus[second]:
            first, second = second, first
        self._first_seat_surplus[first] += 1
        self._first_seat_surplus[second] -= 1
        self._opponents[first].append(second)
        self._opponents[second].append(first)
        return Series((first, second))


def _describe(series: Series) -> Tie:
    points = tuple(series.points)
    if series.is_bye:
        return Tie(series.bots, (), points, series.bots[0], "bye")
    if series.is_waiting or points[0] == points[1]:
        return Tie(series.bots, tuple(series.matches), points, None, None)
    winner = series.bots[points.index(max(points))]
    return Tie(series.bots, tuple(series.matches), points, winner, "points")
