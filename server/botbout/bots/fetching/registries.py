"""Downloads from the organiser's registries, with the organiser's credentials."""

import base64
import gzip
import netrc
import ssl
import time
import urllib.error
import urllib.request
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from io import BufferedIOBase
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from botbout.bots.ecosystem import Registry, Unreachable

_NOT_THERE = (400, 404, 410, 414)  # 400 and 414 are for a name that no package can have
_SILENCE_SECONDS = 60
PAUSES = (0.5, 2.0)  # before the second try, and the third


class Answer(NamedTuple):
    """A download that has begun."""

    body: BufferedIOBase
    size: int  # 0 if it is not known
    url: str  # after any redirect


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def origin_of(url: str) -> str:
    parts = urlsplit(without_credentials(url))
    return f"{parts.scheme}://{parts.netloc}"


class Registries:
    """A client that sends each registry's credentials to that registry alone."""

    def __init__(self, registries: list[Registry]) -> None:
        # One that is a plain store of files answers 403 for a name that it lacks.
        self._shy = tuple(each.url for each in registries[:-1] if not _header(each))
        self._context = ssl.create_default_context()
        for path in filter(None, (each.certificates for each in registries)):
            self._context.load_verify_locations(path)
        self._opener = urllib.request.build_opener(
            urllib.request.HTTPSHandler(context=self._context), _SignIn(registries)
        )

    @contextmanager
    def get(self, url: str, accept: str | None) -> Iterator[Answer | None]:
        """None if there is no such thing. A failure while it is read is Unreachable too."""
        headers = {"Accept": accept, "Accept-Encoding": "gzip"} if accept else {}
        request = urllib.request.Request(url, headers={"User-Agent": "botbout", **headers})
        try:
            with self._opener.open(request, timeout=_SILENCE_SECONDS) as response:
                if not accept and response.headers.get_content_type() == "text/html":
                    raise Unreachable(f"{origin_of(url)} answers with a web page")
                is_packed = accept and response.headers["Content-Encoding"] == "gzip"
                body = gzip.open(response) if is_packed else response  # noqa: SIM115
                yield Answer(body, response.length or 0, response.url)
                if response.length:
                    raise EOFError("its answer broke off")
        except urllib.error.HTTPError as error:
            error.close()
            if error.code not in _NOT_THERE and not (
                error.code == 403 and url.startswith(self._shy)
            ):
                raise Unreachable(f"{origin_of(url)} answers with status {error.code}") from None
            yield None
        except (OSError, EOFError, HTTPException, zlib.error) as error:
            cause = getattr(error, "reason", error)
            said = "its answer is not HTTP" if isinstance(cause, HTTPException) else cause
            raise Unreachable(f"{origin_of(url)} fails: {said}") from None


def tries() -> Iterator[bool]:
    """Whether each is the last."""
    for pause in PAUSES:
        yield False
        time.sleep(pause)
    yield True


class _SignIn(urllib.request.BaseHandler):
    """It is asked again for each redirect, which may lead to another host."""

    def __init__(self, registries: list[Registry]) -> None:
        self._headers = {without_credentials(each.url): _header(each) for each in registries}

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        url = request.full_url
        # Its files may lie outside its own path, and one host may have several registries.
        near = [each for each in self._headers if origin_of(each) == origin_of(url)]
        if near and (header := self._headers[max(near, key=url.startswith)]):
            request.add_unredirected_header("Authorization", header)
        return request

    https_request = http_request


def _header(registry: Registry) -> str:
    parts = urlsplit(registry.url)
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    if registry.authorization:
        return registry.authorization
    if not password:
        with suppress(OSError, netrc.NetrcParseError):
            if known := netrc.netrc().authenticators(parts.hostname or ""):
                user, _, password = known
    pair = base64.b64encode(f"{user}:{password}".encode()).decode()
    return f"Basic {pair}" if user or password else ""
