"""procrastinate needs asyncio, so it gets a thread of its own, which trio's tasks can await."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

import trio

from botbout.errors import HostError

_Result = TypeVar("_Result")


class AsyncioThread:
    """An asyncio loop that runs beside trio's."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self._token = loop, trio.lowlevel.current_trio_token()

    @trio.lowlevel.enable_ki_protection  # or a Ctrl-C as it begins would leave the call running
    async def run(self, call: Callable[[], Coroutine[Any, Any, _Result]]) -> _Result:
        """From trio. To cancel this is to cancel the call, and to wait until it has wound up."""
        ended, tasks = trio.Event(), list[asyncio.Task[_Result]]()

        def start() -> None:
            tasks.append(self._loop.create_task(call()))
            tasks[0].add_done_callback(lambda _: self._token.run_sync_soon(ended.set))

        self._loop.call_soon_threadsafe(start)
        try:
            await ended.wait()
        except BaseException:
            self._loop.call_soon_threadsafe(lambda: tasks[0].cancel())
            with trio.CancelScope(shield=True):
                await ended.wait()
            raise
        return tasks[0].result()

    async def call_back(
        self, nursery: trio.Nursery, call: Callable[[], Awaitable[_Result]]
    ) -> _Result:
        """From asyncio: runs `call` in trio. The nursery must hold the `run` that led here."""
        answer: Future[_Result] = Future()

        async def in_trio() -> None:
            try:
                result = await call()
            except Exception as error:
                answer.set_exception(error)
            except BaseException:
                answer.set_exception(HostError("It was stopped."))
                raise
            else:
                answer.set_result(result)

        answer.set_running_or_notify_cancel()  # so that only trio can end it
        self._token.run_sync_soon(nursery.start_soon, in_trio)
        return await asyncio.wrap_future(answer)


@contextmanager
def asyncio_thread() -> Iterator[AsyncioThread]:
    loop = asyncio.new_event_loop()
    # What `run` awaits reports its own errors. The rest would print the server's address.
    loop.set_exception_handler(lambda _loop, _context: None)
    thread = threading.Thread(target=loop.run_forever, name="asyncio", daemon=True)
    thread.start()
    try:
        yield AsyncioThread(loop)
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
