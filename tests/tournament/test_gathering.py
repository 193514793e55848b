"""When finished matches are delivered, on trio's scripted time."""

import pytest
import trio

from botbout.admission.settings import Settings, agree_terms
from botbout.model.records import BotRef, Pairing
from botbout.runners.batch import play_all


class OneCore:
    capacity = 1

    def __init__(self, durations):
        self._durations = iter(durations)

    async def play(self, spec):
        await trio.sleep(next(self._durations) / 1000)


@pytest.mark.parametrize(
    ("in_any_order", "expected"),
    [
        (True, {10: [0], 110: [1, 2], 540: [3], 550: [4]}),
        (False, {10: [0], 20: [1], 40: [2], 540: [3], 550: [4]}),
    ],
)
async def test_a_leagues_results_wait_for_others_a_tenth_of_a_second_at_most(
    in_any_order, expected, autojump_clock
):
    began, delivered = trio.current_time(), {}

    async def deliver(batch):
        delivered[round(1000 * (trio.current_time() - began))] = [done.number for done in batch]

    runner, bots = OneCore([10, 10, 20, 500, 10]), [BotRef("a", "")] * 2
    pairings = ((number, Pairing((0, 1), number)) for number in range(5))
    terms = agree_terms(Settings())
    await play_all(runner, terms, bots, pairings, deliver, in_any_order=in_any_order)
    assert delivered == expected
