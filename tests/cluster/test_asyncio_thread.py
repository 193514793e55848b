import asyncio
import signal
from functools import partial

import pytest
import trio

from botbout.runners.cluster.asyncio_thread import asyncio_thread


def test_ctrl_c_as_a_call_is_handed_over_does_not_leave_it_running(usual_ctrl_c, monkeypatch):
    loop = asyncio.new_event_loop()

    def hand_over_and_interrupt(callback):
        del loop.call_soon_threadsafe
        loop.call_soon_threadsafe(callback)
        signal.raise_signal(signal.SIGINT)

    async def wait_for_ever():
        with asyncio_thread() as thread:
            await thread.run(partial(asyncio.sleep, 90))

    loop.call_soon_threadsafe = hand_over_and_interrupt
    monkeypatch.setattr(asyncio, "new_event_loop", lambda: loop)
    with pytest.raises(KeyboardInterrupt):
        trio.run(wait_for_ever)
    assert not asyncio.all_tasks(loop)
