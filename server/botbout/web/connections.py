"""Hypercorn, set up so that no connection can end another."""

import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import hypercorn.trio
import hypercorn.trio.run
import trio
from hypercorn.config import Config
from hypercorn.events import Event
from hypercorn.trio.tcp_server import TCPServer

from botbout.errors import InputError, main_cause

_BACKLOG = 1024
_STALLED_MS = 60_000


class _GuardedConnection(TCPServer):
    """In hypercorn 0.18, what one connection raises ends the nursery that holds them all."""

    async def run(self) -> None:
        try:
            await super().run()
        except Exception as error:
            # Only its type: the message may quote the request, token and all.
            cause = type(main_cause(error)).__name__
            print(f"A malformed request was dropped ({cause}).", file=sys.stderr)

    async def protocol_send(self, event: Event) -> None:
        with suppress(trio.BusyResourceError):  # another task is closing the connection
            await super().protocol_send(event)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Can't listen on {host!r}, port {port}: {cause}. Choose another --host or --port."
        ) from None
    if sys.platform == "linux":
        # Hypercorn would wait for ever on a client that has stopped reading.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _STALLED_MS)
    return listener


async def serve_http(
    app: Any, listener: socket.socket, until: Callable[[], Awaitable[None]]
) -> None:
    config = Config()
    config.bind = [f"fd://{listener.detach()}"]
    config.backlog = _BACKLOG
    config.loglevel = "WARNING"
    config.include_server_header = False
    config.graceful_timeout = 1
    config.keep_alive_timeout = 30
    hypercorn.trio.run.TCPServer = _GuardedConnection  # type: ignore[attr-defined]
    await hypercorn.trio.serve(app, config, shutdown_trigger=until)
