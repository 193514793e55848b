"""A generalised sequential probability ratio test for the mean of scores from 0 to 1."""

import math
from collections import Counter
from typing import Literal

from botbout.ranking.ratings import Z_95

Verdict = Literal["better", "not better", "undecided"]


class SequentialTest:
    """Is the mean at most a half, or at least `target`? Each error has the chance `error`.

    It assumes no shape for the scores, so draws, and bots that always play alike, need no care.
    """

    def __init__(self, target: float, error: float) -> None:
        self.count = 0
        self.verdict: Verdict = "undecided"
        self._target = target
        # Wald's bound is only approximate when the laws are fitted, so keep a fifth in hand.
        self._threshold = math.log(1 / (0.8 * error))
        self._scores: Counter[float] = Counter()

    def add(self, score: float) -> None:
        self.count += 1
        self._scores[score] += 1
        ratio = self._evidence_against(0.5) - self._evidence_against(self._target)
        if abs(ratio) >= self._threshold:
            self.verdict = "better" if ratio > 0 else "not better"

    def interval(self) -> tuple[float, float, float]:
        """The low end, the estimate and the high end of the mean, all strictly inside 0 to 1."""
        # An imagined win and loss give a run of equal scores a width.
        scores = self._scores + Counter([0.0, 1.0])
        count = self.count + 2
        mean = sum(score * times for score, times in scores.items()) / count
        variance = sum((score - mean) ** 2 * times for score, times in scores.items()) / count
        # On the log-odds scale, where the interval can't pass either end.
        factor = math.exp(Z_95 * math.sqrt(variance / count) / (mean * (1 - mean)))
        odds = mean / (1 - mean)
        return odds / (odds + factor), mean, odds / (odds + 1 / factor)

    def _evidence_against(self, mean: float) -> float:
        """How much less likely the scores are, in logs, under the best law that has this mean.

        That is the maximum over `tilt` of the sum of log(1 + tilt * (score - mean)).
        """
        gaps = [(score - mean, times) for score, times in self._scores.items()]
        low, high = -1 / (1 - mean), 1 / mean
        tilt = 0.0
        while high - low > 1e-9:
            slope = curvature = 0.0
            for gap, times in gaps:
                term = gap / (1 + tilt * gap)
                slope += times * term
                curvature += times * term * term
            if slope * slope <= 1e-9 * curvature:
                break
            low, high = (tilt, high) if slope > 0 else (low, tilt)
            newton = tilt + slope / curvature
            tilt = newton if low + 1e-12 < newton < high - 1e-12 else (low + high) / 2
        return sum(times * math.log1p(tilt * gap) for gap, times in gaps)
