"""Runs an async job for a caller that is not async."""

import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import trio

from botbout.errors import main_cause

_Result = TypeVar("_Result")


def run_in_own_thread(job: Callable[[], Awaitable[_Result]]) -> _Result:
    """Runs trio in a thread of its own, so that the caller's may have an event loop running."""
    interrupted = threading.Event()

    async def cancel_when_interrupted(scope: trio.CancelScope) -> None:
        await trio.to_thread.run_sync(interrupted.wait, abandon_on_cancel=True)
        scope.cancel()

    async def supervised() -> _Result:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(cancel_when_interrupted, nursery.cancel_scope)
            result = await job()
            nursery.cancel_scope.cancel()
            return result
        raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(trio.run, supervised)
            while not wait([future], 0.1).done:  # an endless wait can miss a Ctrl-C at its start
                pass
        finally:
            interrupted.set()
    if error := future.exception():
        raise main_cause(error)
    return future.result()
