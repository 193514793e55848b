"""Turns an exception into an answer: JSON for the API, and a page for the rest."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from botbout.errors import BotboutError, InputError
from botbout.text import one_line, printable, shorten
from botbout.web.rendering import render
from botbout.web.service.access import Refusal

EXPECTED = (Refusal, BotboutError, ValidationError, RequestValidationError, HTTPException)

_NO_SUCH_PAGE = Refusal(404, "There is nothing at this address.")
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}}


def refusal_for(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, InputError):
        return Refusal(422, str(error))
    if isinstance(error, ValidationError | RequestValidationError):
        return _invalid(error.errors())
    if isinstance(error, HTTPException):
        if isinstance(error.__cause__, Refusal):  # FastAPI wraps what is raised as it reads a body
            return error.__cause__
        status = error.status_code
        return _NO_SUCH_PAGE if status == 404 else Refusal(status, str(error.detail))
    print(printable(f"A request failed: {error}"), file=sys.stderr)
    return Refusal(503, "The site can't do that just now, through no fault of yours. Try again.")


def answer(request: Request, error: Exception) -> Response:
    refusal = refusal_for(error)
    response: Response
    if request.scope["path"].startswith(("/api/", "/healthz")):
        response = JSONResponse({"detail": one_line(str(refusal))}, refusal.status)
    else:
        response = render(request, "refusal.html", refusal=refusal)
    response.headers.update(_HEADERS.get(refusal.status, {}))
    return response


def _invalid(errors: Sequence[Mapping[str, Any]]) -> Refusal:
    sentences = []
    for error in errors[:5]:
        place = [str(part) for part in error["loc"]]
        if place[0] == "path":
            return _NO_SUCH_PAGE
        if error["type"] == "json_invalid":
            return Refusal(422, "The body is not JSON.")
        field = ".".join(place[1:] if place[0] in ("body", "query") and place[1:] else place)
        cause = error["msg"].removeprefix("Value error, ")
        sentences.append(f"{shorten(field, 60)}: {cause}.")
    return Refusal(422, " ".join(sentences))
