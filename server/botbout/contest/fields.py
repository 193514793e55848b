"""The kinds of value that the API takes, each with its limits and its tidying."""

import json
import unicodedata
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Struct, structs
from pydantic import (
    AfterValidator,
    AwareDatetime,
    Field,
    create_model,
)

from botbout.contest.options import LARGEST_ID, LARGEST_TEAM, LONGEST_DESCRIPTION
from botbout.model.terms import MOST_USUAL_REPEATS
from botbout.pairing import FORMATS
from botbout.store.entrants import name_key
from botbout.support.parsing import check_bounds
from botbout.support.text import one_line, printable

LONGEST_NAME = LONGEST_STUDENT_ID = 80
SITE_FORMATS = [name for name, each in FORMATS.items() if not each.needs_first_bot]

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[*SITE_FORMATS]


def tidy_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not name_key(name):
        raise ValueError("it is empty")
    if len(name) > LONGEST_NAME:
        raise ValueError(f"it is longer than {LONGEST_NAME} characters")
    if one_line(name) != name:
        raise ValueError("it holds control characters")
    return name


def _plausible(moment: datetime) -> datetime:
    if not 2000 <= moment.year < 3000:
        raise ValueError("its year must be from 2000 to 2999")
    return moment


def _encodable(rules: dict[str, Any]) -> dict[str, Any]:
    check_bounds(rules)
    json.dumps(rules, ensure_ascii=False).encode()  # JSON can spell half a surrogate pair
    return rules


Name = Annotated[str, AfterValidator(tidy_name)]
Description = Annotated[str, Field(max_length=LONGEST_DESCRIPTION), AfterValidator(printable)]
_Line = Annotated[str, AfterValidator(lambda text: one_line(text.strip()))]
Email = Annotated[_Line, Field(max_length=254)]
StudentId = Annotated[_Line, Field(max_length=LONGEST_STUDENT_ID)]
Deadline = Annotated[AwareDatetime, AfterValidator(_plausible)]
Number = Annotated[int, Field(ge=1, le=LARGEST_ID)]
TeamSize = Annotated[int, Field(ge=1, le=LARGEST_TEAM)]
Repeats = Annotated[int, Field(ge=1, le=MOST_USUAL_REPEATS)]
Rules = Annotated[dict[str, Any], AfterValidator(_encodable)]


def like(struct: type[Struct]) -> Any:
    """A base with the fields of a struct, so that the API and the command line say the same."""
    fields: dict[str, Any] = {
        each.name: (each.type, ... if each.required else each.default)
        for each in structs.fields(struct)
    }
    return create_model(f"_{struct.__name__}", **fields)
