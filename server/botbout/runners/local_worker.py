"""A worker process: it plays the matches that come on stdin, until stdin closes."""

import gc
import os
import sys
from contextlib import suppress

import trio

from botbout.errors import BotboutError
from botbout.referee import play
from botbout.referee.trace import trace_to
from botbout.runners.link import Delivery, Order, Receiver, send


async def _serve(orders: trio.lowlevel.FdStream, deliveries: trio.lowlevel.FdStream) -> None:
    receiver = Receiver(orders, Order)
    async with trio.open_nursery() as nursery:
        # Listening on during a match is how we learn, at once, that the coordinator has gone.
        while order := await receiver.receive():
            nursery.start_soon(_fulfil, order, deliveries)
        nursery.cancel_scope.cancel()


async def _fulfil(order: Order, deliveries: trio.lowlevel.FdStream) -> None:
    trace = trace_to(sys.stderr, order.spec) if order.trace else None
    try:
        delivery = Delivery(await play(order.spec, order.programs, order.sandbox, trace))
    except BotboutError as error:
        delivery = Delivery(failure=str(error))
    with suppress(trio.BrokenResourceError):
        await send(deliveries, delivery)


def main() -> None:
    orders, deliveries = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # a game may print
    gc.freeze()
    trio.run(_serve, trio.lowlevel.FdStream(orders), trio.lowlevel.FdStream(deliveries))


if __name__ == "__main__":
    main()
