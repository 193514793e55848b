"""All that a fetching tool can reach: a mirror of the registries, which holds their credentials.

It asks only a registry, or a host that a registry's own page links to.
"""

import os
import secrets
import shutil
import socket
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import trio

from botbout.bots.ecosystem import Ecosystem, Registry, Unreachable
from botbout.bots.fetching.registries import (
    Answer,
    Registries,
    origin_of,
    tries,
    without_credentials,
)
from botbout.bots.packing.files import MIB

_LARGEST_PAGE = 256 * MIB
_MOST_CONNECTIONS = 128
_MOST_REQUESTS = 50_000
_TRIALS = 3  # times the limit may be downloaded in all, since some sets that are tried are dropped


class _TooMuch(Exception):
    """The download would pass a limit."""


class _Download(NamedTuple):
    file: Path
    size: int
    url: str


class Gateway:
    """Serves one fetch, which may be many runs of a tool. It downloads nothing twice."""

    def __init__(
        self, ecosystem: Ecosystem, registries: list[Registry], folder: Path, most_bytes: int
    ) -> None:
        self.secret = secrets.token_hex(12)  # at some levels, other users could reach its port
        self.failure = ""  # a registry's, after which nothing that the tool says can be trusted
        self.is_over_limit = self.has_refused = False  # in this run
        self.downloaded = 0  # bytes
        self._ecosystem, self._folder, self._most_bytes = ecosystem, folder, most_bytes
        self._client = Registries(registries)
        self._registries = len(registries)
        self._bases = [without_credentials(each.url).rstrip("/") for each in registries]
        self._downloads: dict[str, _Download | None] = {}
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()
        self._served = 0
        self._waiters, self._waited, self._waiting_since = 0, 0.0, 0.0
        self._is_open = True

    async def serve(self, door: Path, task_status: trio.TaskStatus[None]) -> None:
        """One run, on the socket that `adapters/door.py` hands out through `door`."""
        threads = trio.CapacityLimiter(_MOST_CONNECTIONS)
        self._served, self._is_open = 0, True
        self.is_over_limit = self.has_refused = False

        async def talk(connection: socket.socket) -> None:
            await trio.to_thread.run_sync(
                self._talk, connection, abandon_on_cancel=True, limiter=threads
            )

        try:
            with _listening_at(door) as waiting:
                task_status.started()
                with await _accept(waiting) as caller:
                    await trio.lowlevel.wait_readable(caller)
                    handed = socket.recv_fds(caller, 1, 1)[1]
            async with trio.open_nursery() as nursery:
                for descriptor in handed:
                    with socket.socket(fileno=descriptor) as listener:
                        while True:
                            nursery.start_soon(talk, await _accept(listener))
        finally:
            self._is_open = False

    def answer(self, target: str, address: str) -> tuple[Path | bytes, str] | HTTPStatus:
        """The body for a request, with its media type. `address` is the gateway's own."""
        rest = target.removeprefix(address)
        secret, place, path = [*rest.removeprefix("/").split("/", 2), "", ""][:3]
        is_known = secret == self.secret and place in map(str, range(len(self._bases)))
        if not is_known or ".." in unquote(path).replace("\\", "/").split("/"):
            self.has_refused = True
            return HTTPStatus.FORBIDDEN
        accept = self._ecosystem.accept(path) if int(place) < self._registries else None
        try:
            if (found := self._download(f"{self._bases[int(place)]}/{path}", accept)) is None:
                if int(place) >= self._registries:
                    raise Unreachable(f"{self._bases[int(place)]} lacks a file that it lists")
                return HTTPStatus.NOT_FOUND
            if accept is None:
                return found.file, "application/octet-stream"
            return self._relinked(found, address), accept.partition(",")[0]
        except _TooMuch:
            self.is_over_limit = True
        except Unreachable as error:
            self.failure = self.failure or str(error)
        except OSError as error:
            self.failure = self.failure or f"a download can't be saved: {error.strerror}"
        return HTTPStatus.FORBIDDEN  # which no tool tries again

    def rule_out_a_wrong_address(self) -> None:
        """Raises Unreachable if the registries have had nothing, and lack a common package too."""
        if self._downloads and not any(self._downloads.values()):
            self._is_open, path = True, self._ecosystem.common_page
            pages = (f"{base}/{path}" for base in self._bases)
            if not any(self._download(url, self._ecosystem.accept(path)) for url in pages):
                raise Unreachable(f"it does not even have {path}, so its address may be wrong")

    def _talk(self, connection: socket.socket) -> None:
        with connection, suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            _Conversation(connection, self)

    def _relinked(self, page: _Download, address: str) -> bytes:
        def link(written: str) -> str:
            url = without_credentials(urljoin(page.url, written))
            if urlsplit(url).scheme not in ("http", "https"):
                return f"{address}/refused"
            with self._lock:
                if (origin := origin_of(url)) not in self._bases[self._registries :]:
                    self._bases.append(origin)
                place = self._bases.index(origin, self._registries)
            return f"{address}/{self.secret}/{place}{url.removeprefix(origin)}"

        try:
            return self._ecosystem.relinked(page.file.read_bytes(), link)
        except ValueError:
            raise Unreachable(f"{origin_of(page.url)} does not answer as a registry") from None

    def _download(self, url: str, accept: str | None) -> _Download | None:
        with self._lock:
            turn = self._turns[url]
        with turn:
            if url in self._downloads:
                self._count(found.size if (found := self._downloads[url]) and not accept else 0)
                return found
            if len(self._downloads) > _MOST_REQUESTS:
                raise _TooMuch
            with self._waiting():
                self._downloads[url] = self._patiently(url, accept)
            return self._downloads[url]

    def _patiently(self, url: str, accept: str | None) -> _Download | None:
        file = self._folder / secrets.token_hex(8)
        for is_last in tries():
            if self.failure:
                raise Unreachable(self.failure)
            try:
                with file.open("wb") as saved, self._client.get(url, accept) as answer:
                    if answer:
                        return _Download(file, self._save(answer, saved, bool(accept)), answer.url)
                    break
            except Unreachable:
                if is_last:
                    raise
        return None

    def _save(self, answer: Answer, saved: BinaryIO, is_page: bool) -> int:
        room = _LARGEST_PAGE if is_page else self._most_bytes - self._served
        if answer.size > room:
            raise _TooMuch
        while piece := answer.body.read(MIB):
            saved.write(piece)
            self.downloaded += len(piece)
            self._count(0 if is_page else len(piece))
            in_all = _TRIALS * max(self._most_bytes, _LARGEST_PAGE)
            if saved.tell() > room or self.downloaded > in_all or not self._is_open:
                raise _TooMuch
        return saved.tell()

    def _count(self, size: int) -> None:
        with self._lock:
            self._served += size
        if size and self._served > self._most_bytes:
            raise _TooMuch

    @property
    def waited(self) -> float:
        """The seconds in which some registry was being asked."""
        return self._waited + (time.monotonic() - self._waiting_since if self._waiters else 0)

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        def count(change: int) -> None:
            with self._lock:
                self._waited, self._waiting_since = self.waited, time.monotonic()
                self._waiters += change

        count(1)
        try:
            yield
        finally:
            count(-1)


class _Conversation(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def __init__(self, connection: socket.socket, gateway: Gateway) -> None:
        self.request, self.client_address, self._gateway = connection, ("", 0), gateway
        self.setup()
        try:
            self.handle()
        finally:
            self.finish()

    def do_GET(self) -> None:
        address = f"http://127.0.0.1:{self.request.getsockname()[1]}"
        answer = self._gateway.answer(self.path, address)
        status = answer if isinstance(answer, HTTPStatus) else HTTPStatus.OK
        body, kind = (b"", "text/plain") if isinstance(answer, HTTPStatus) else answer
        self.send_response(status)
        self.send_header("Content-Type", kind)
        size = len(body) if isinstance(body, bytes) else body.stat().st_size
        self.send_header("Content-Length", str(size))
        self.end_headers()
        if self.command == "GET" and isinstance(body, bytes):
            self.wfile.write(body)
        elif self.command == "GET" and isinstance(body, Path):
            with body.open("rb") as file:
                shutil.copyfileobj(file, self.wfile)

    do_HEAD = do_CONNECT = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def _listening_at(door: Path) -> Iterator[socket.socket]:
    folder = os.open(door.parent, os.O_RDONLY)
    try:
        with socket.socket(socket.AF_UNIX) as waiting:
            # A socket's path may have about 100 bytes, and $TMPDIR may be long.
            short = f"/proc/self/fd/{folder}/{door.name}"
            waiting.bind(short if sys.platform == "linux" else str(door))
            door.chmod(0o777)
            waiting.listen()
            yield waiting
    finally:
        os.close(folder)


async def _accept(listener: socket.socket) -> socket.socket:
    await trio.lowlevel.wait_readable(listener)
    return listener.accept()[0]
