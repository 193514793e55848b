"""For a test of what a sleep is charged. Sleep that ends while the referee is away is free."""

import pytest

from botbout.referee.clock import MS, Clock

_TRIES = 10


def punctually(play, within_ms):
    """What `play` gives, from a try in which the referee was never later than that.

    Only the referee's lateness decides whether to try again, and never the outcome.
    """
    delays = []

    def advance(clock, reading, advance=Clock.advance, **options):
        delays.append(reading.at - max(clock.last.at, clock._asked_at) - clock.tick)
        return advance(clock, reading, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Clock, "advance", advance)
        for _ in range(_TRIES):
            delays.clear()
            result = play()
            if max(delays) <= within_ms * MS:
                break
    return result
