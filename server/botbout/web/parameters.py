"""The parameters that the API's and the pages' routes share."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Path, Query, Request, UploadFile
from pydantic import BeforeValidator

from botbout.contest.access import Visit
from botbout.contest.options import LARGEST_ID
from botbout.errors import InputError
from botbout.model.ordering import Result
from botbout.store.ladder_matches import Narrowing


class SentFile(NamedTuple):
    """The file of a request."""

    name: str
    data: bytes


async def _only_file(request: Request, file: UploadFile) -> SentFile:
    """By itself FastAPI would take the last of several, and drop the others."""
    parts = (await request.form()).multi_items()
    if sum(name == "file" or not isinstance(value, str) for name, value in parts) > 1:
        raise InputError("Send one file at a time. If a bot has several, put them in a .zip.")
    return SentFile(file.filename or "", await file.read())


async def _visit(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


def _or_none(given: object) -> object:
    return given or None  # a form sends an empty value for "any"


Visitor = Annotated[Visit, Depends(_visit)]
OneFile = Annotated[SentFile, Depends(_only_file)]
Id = Annotated[int, Path(ge=1, le=LARGEST_ID)]
Before = Annotated[int, Query(ge=1, le=LARGEST_ID, description="Only matches with a lower id.")]
OnlyEntrant = Annotated[int | None, Query(ge=1, le=LARGEST_ID, description="Only its matches.")]
OnlyVersion = Annotated[
    int | None,
    Query(ge=1, le=LARGEST_ID, description="Only those of this version of the entrant's bot."),
    BeforeValidator(_or_none),
]
Page = Annotated[int, Query(ge=1, le=LARGEST_ID)]
OptionalId = Annotated[int | None, Query(ge=1, le=LARGEST_ID)]
Whole = Annotated[
    bool, Query(description="For the organiser: a tournament, with what is held back.")
]
Public = Annotated[bool, Query(description="For the organiser: without people's details.")]
OfEdition = Annotated[
    int | None, Query(ge=1, le=LARGEST_ID, description="The ladder of this edition, from 1.")
]


async def _narrowing(
    result: Annotated[
        Result | None,
        Query(description="For the entrant. With an opponent: above, level with or below it."),
        BeforeValidator(_or_none),
    ] = None,
    version: OnlyVersion = None,
    opponent: Annotated[int | None, Query(ge=1, le=LARGEST_ID, description="An entrant.")] = None,
    forfeits: Annotated[bool, Query(description="Only those that the entrant forfeited.")] = False,
) -> Narrowing:
    return Narrowing(version, opponent, result, forfeits)


Only = Annotated[Narrowing, Depends(_narrowing)]
