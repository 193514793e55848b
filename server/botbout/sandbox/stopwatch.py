"""The time limit of a program that runs to its end, such as a build."""

from time import monotonic, thread_time

from botbout.sandbox.meter import Usage

_BACKSTOP = 10  # times the limit, in wall time
_LONGEST_STEP_SECONDS = 0.1  # beyond that, it was we who were away
_PROBE_SECONDS = 0.5


class Stopwatch:
    """Charges CPU time and sleep, but no wait for a CPU or a disk, so a busy host costs nothing."""

    def __init__(self, seconds: float, since: Usage | None = None) -> None:
        self._limit, self._since = seconds, since or Usage()
        self.charged = self._wall = 0.0
        self._last: tuple[float, Usage] | None = None

    def is_late(self, now: float, usage: Usage) -> bool:
        (then, before), self._last = self._last or (now, self._since), (now, usage)
        cpu = (usage.cpu_ns - before.cpu_ns) / 1e9
        step = min(now - then, _LONGEST_STEP_SECONDS)
        is_asleep = not (usage.awake or before.awake)
        self.charged += max(cpu, step) if is_asleep else cpu
        self._wall += step
        return self.charged > self._limit or self.is_at_backstop

    @property
    def is_at_backstop(self) -> bool:
        return self._wall > _BACKSTOP * self._limit


def share_of_a_core() -> float:
    """How much of its time a busy thread gets to run here, just now."""
    began, used = monotonic(), thread_time()
    while (wall := monotonic() - began) < _PROBE_SECONDS:
        pass
    return (thread_time() - used) / wall
