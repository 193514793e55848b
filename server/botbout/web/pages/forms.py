"""Reads forms, and shows a form's page again when it is refused.

FastAPI's form models would refuse a form before its route could check who sent it, or show its
page again with what was typed.
"""

from collections.abc import AsyncIterator, Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.responses import RedirectResponse, Response

from botbout.contest.refusals import Forbidden, Refusal
from botbout.errors import InputError
from botbout.web.gate import is_same_origin
from botbout.web.pages.double_submit import FORM_LIMITS, PageRoute
from botbout.web.refusals import refusal_for
from botbout.web.rendering import is_form_token
from botbout.web.statuses import status_of


class Typed:
    """What a form held. A missing field reads as empty."""

    def __init__(self, data: FormData) -> None:
        self._data = data
        self.fields = {key: value for key, value in data.items() if isinstance(value, str)}

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def given(self, *names: str) -> dict[str, str]:
        return {name: self[name] for name in names if name in self.fields}

    def filled(self, *names: str) -> dict[str, str]:
        return {name: self[name] for name in names if self[name].strip()}

    def file(self) -> tuple[str, bytes]:
        file = self._data.get("file")
        if not isinstance(file, UploadFile) or not file.filename:
            raise InputError("Choose a file first.")
        return file.filename, file.file.read()


async def _open_form(request: Request) -> AsyncIterator[Typed]:
    async with request.form(**FORM_LIMITS) as data:
        yield Typed(data)


OpenForm = Annotated[Typed, Depends(_open_form)]
"""For the forms that sign in, whose own secret is the link's token."""


async def _signed_form(request: Request, typed: OpenForm) -> Typed:
    request.state.visit.need_person()
    if not is_form_token(typed["csrf"], request.state.session):
        raise Forbidden("That form is out of date. Open its page again, and send it from there.")
    return typed


Form = Annotated[Typed, Depends(_signed_form)]


async def _form_of_any_session(request: Request, typed: OpenForm) -> Typed:
    return typed if is_same_origin(request) else await _signed_form(request, typed)


FormOfAnySession = Annotated[Typed, Depends(_form_of_any_session)]
"""For signing out, which must work from a page that is older than the session."""


def new_router() -> APIRouter:
    return APIRouter(include_in_schema=False, route_class=PageRoute)


def see(path: str) -> Response:
    return RedirectResponse(path, 303)


def attempt(action: Callable[[], Response], again: Callable[[Refusal], Response]) -> Response:
    """The action's answer, or `again`'s if the visitor can mend what was wrong."""
    try:
        return action()
    except (Refusal, InputError, ValidationError) as error:
        refusal = refusal_for(error)
    if status_of(refusal) in (401, 403, 404):
        raise refusal
    return again(refusal)
