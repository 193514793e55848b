"""What every request passes first. It decides all that it can before a body is read."""

import math
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio
from anyio.abc import TaskStatus
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from botbout.contest.access import Site, Visit
from botbout.contest.entries.entries import too_large
from botbout.contest.options import LONGEST_DESCRIPTION, MIB, MOST_WRITES_AT_ONCE
from botbout.contest.refusals import Forbidden, NotSignedIn, Refusal, TooLarge, TooMany
from botbout.errors import HostError
from botbout.web import assets, refusals
from botbout.web.rendering import is_form_token
from botbout.web.statuses import HttpRefusal

COOKIE = "botbout_session"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_SMALL_BODY = 16 * 1024  # all that a stranger needs, and room for the form around a file
_BODY_WITHOUT_A_FILE = 256 * 1024
_TAKES_A_FILE = re.compile(r"/(uploads|drafts|house-bots|(?P<roster>roster(/preview)?))$")
_SILENT_SECONDS = 60
_LINGER_SECONDS = 10


class WebSocketRefused(BaseException):
    """Ends the connection, which hypercorn would leave open for ever if the client has sent more.

    It is no Exception, because hypercorn would only log that.
    """


class Gate:
    """The middleware that identifies the visitor, bounds the body and sets the headers."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        self._writing: Counter[int] = Counter()  # by entrant

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] == "websocket":
            with suppress(Exception):  # hypercorn raises if the client has sent more already
                await send({"type": "websocket.close"})
            raise WebSocketRefused
        request, exchange = Request(scope), _Exchange(receive, send)
        base_url = self._site.options.url or f"http://{request.headers.get('host', 'localhost')}"
        request.state.visit, request.state.session = Visit(self._site, None, base_url), ""
        request.state.was_signed_out = False
        writer = 0
        try:
            visit = await self._identify(request)
            if _is_write(request):
                self._admit_write(request, visit, exchange)
                if visit.holder:
                    exchange.after_body = partial(self._identify_again, request)
                writer = visit.entrant_id or 0
        except (Refusal, HostError) as error:
            return await refusals.answer(request, error)(scope, receive, exchange.send)
        self._writing[writer] += 1
        try:
            await self._app(scope, exchange.receive, exchange.send)
        finally:
            self._writing[writer] -= 1

    async def _identify(self, request: Request) -> Visit:
        visit: Visit = request.state.visit
        if request.scope["path"].startswith(f"{assets.PREFIX}/"):
            return visit  # those files are the same for everyone
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        session = scheme.lower() != "bearer"
        if session:
            token = request.cookies.get(COOKIE, "")
            # Against forgery, a cookie writes to the API only beside the token of a page's forms.
            is_signed = is_form_token(request.headers.get("x-form-token", ""), token)
            if _is_write(request) and _is_api(request) and not is_signed:
                token = ""
        holder = None
        if token := token.strip():
            holder = await anyio.to_thread.run_sync(
                lambda: self._site.identify(token, session=session)
            )
        if holder is None and not session:
            raise NotSignedIn()
        request.state.visit = visit = visit._replace(holder=holder)
        request.state.session = token if holder and session else ""
        request.state.was_signed_out = bool(token) and holder is None
        return visit

    async def _identify_again(self, request: Request) -> None:
        """A body can be sent so slowly that its sender's link is revoked meanwhile."""
        try:
            # A page's route refuses it, unless the form's own first sending replaced the link.
            if (await self._identify(request)).holder is None and _is_api(request):
                raise NotSignedIn()
        except HostError as error:  # FastAPI would take it for a malformed body
            raise refusals.refusal_for(error) from None

    def _admit_write(self, request: Request, visit: Visit, exchange: "_Exchange") -> None:
        if _is_api(request):
            if visit.holder is None:
                raise NotSignedIn()
        elif _is_cross_origin(request, visit.base_url):
            raise Forbidden("That form came from another site, so it was ignored.")
        if visit.entrant_id and self._writing[visit.entrant_id] >= MOST_WRITES_AT_ONCE:
            raise TooMany("You have too many requests under way. Let them finish first.")
        exchange.limit, exchange.excess = _body_limit(request, visit)
        length = request.headers.get("content-length", "")
        if length.isdecimal() and float(length) > exchange.limit:
            raise exchange.excess


class _Exchange:
    """One request's body, held to a limit, and its response."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self.limit = _SMALL_BODY
        self.excess: Refusal = TooLarge("That request is too large.")
        self.after_body: Callable[[], Awaitable[None]] | None = None
        self._receive, self._send = receive, send
        self._received, self._all_read = 0, False

    async def receive(self) -> Message:
        with anyio.move_on_after(math.inf if self._all_read else _SILENT_SECONDS):
            message = await self._receive()
            self._all_read = not message.get("more_body")
            self._received += len(message.get("body", b""))
            if self._received > self.limit:
                raise self.excess
            if self.after_body and self._all_read and message["type"] == "http.request":
                await self.after_body()
            return message
        raise HttpRefusal(408, "The request stopped arriving. Send it again.")

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
        elif not message.get("more_body") and not self._all_read:
            await self._send({**message, "more_body": True})
            await self._end_after_the_body()
            return
        await self._send(message)

    async def _end_after_the_body(self) -> None:
        """Closing on a client that is still sending would reset it before it read our answer, and
        hypercorn waits for ever to close a request whose queue of unread pieces is full.
        """

        async def discard(*, task_status: TaskStatus[None]) -> None:
            with anyio.move_on_after(_LINGER_SECONDS):
                while (await self._receive()).get("more_body"):
                    pass
            task_status.started()
            while True:
                await self._receive()

        async with anyio.create_task_group() as tasks:
            await tasks.start(discard)
            await self._send({"type": "http.response.body"})
            tasks.cancel_scope.cancel()


def _body_limit(request: Request, visit: Visit) -> tuple[int, Refusal]:
    """The most bytes that a write may have, and the refusal of more."""
    if not visit.is_person:
        return _SMALL_BODY, NotSignedIn()
    if not (route := _TAKES_A_FILE.search(request.scope["path"])):
        return _BODY_WITHOUT_A_FILE, TooLarge(
            f"That is more than {_BODY_WITHOUT_A_FILE // 1024} KiB of text. Shorten it. "
            f"A description can be {LONGEST_DESCRIPTION:,} characters at most."
        )
    if not request.headers.get("content-type", "").lower().startswith("multipart/"):
        return _BODY_WITHOUT_A_FILE, TooLarge(
            "That request is too large. Send a file as multipart/form-data."
        )
    options = visit.site.options
    large_roster = TooLarge(
        f"A roster can be {options.max_text_mb} MiB at most. Delete the columns other than "
        "names, emails and IDs, and save it as CSV."
    )
    if route["roster"]:
        return options.max_text_mb * MIB + _SMALL_BODY, large_roster
    return options.max_upload_bytes + _SMALL_BODY, too_large(visit)


def _is_write(request: Request) -> bool:
    return request.method not in ("GET", "HEAD")


def _is_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/api/"))


def is_same_origin(request: Request) -> bool:
    """Whether the browser says so. A request that says nothing is neither this nor cross-origin."""
    says = request.headers.get("sec-fetch-site") or request.headers.get("origin")
    return bool(says) and not _is_cross_origin(request, request.state.visit.base_url)


def _is_cross_origin(request: Request, base_url: str) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Browsers send that header only to localhost and over TLS.
    origin = request.headers.get("origin")
    return origin not in (None, base_url, f"http://{request.headers.get('host')}")
