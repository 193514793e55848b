"""What the API takes and gives for drafts and their tries."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from botbout.contest.fields import Number
from botbout.contest.models import Match
from botbout.store.drafts import Tried
from botbout.store.uploads import State as Check


class DraftUse(BaseModel):
    """The revision of a draft that is entered or tried."""

    model_config = ConfigDict(extra="forbid")

    revision: Number | None = Field(default=None, description="By default the newest.")


class NewTry(DraftUse):
    """A match for a draft to play."""

    opponent: int | None = Field(
        default=None, description="A house bot's entrant id. Without one, the draft plays itself."
    )


class Draft(BaseModel):
    """A bot that is being written, at one revision. It plays in no ladder until it is entered."""

    id: int
    entrant: int
    revision: int
    parent: int | None = Field(description="The revision that this one was written from.")
    filename: str
    size: int
    saved_at: datetime = Field(description="If its save gave an `age`, when it was typed.")
    author: str | None = Field(description="The name of who saved it, if that is known.")
    own: bool = Field(description="Whether that is the person who asks.")
    conflict: bool = Field(description="Whether the draft was also changed elsewhere meanwhile.")
    tried: Tried | None = Field(description="What came of its last try. `played` is of itself.")
    opponent: str | None = Field(description="The name of the house bot in that try.")
    upload: int | None = Field(description="The id of the upload that it was entered as.")
    version: int | None = Field(description="That upload's version.")
    check: Check | None = Field(description="That upload's state.")


class DraftText(Draft):
    """A revision of a draft, with its text."""

    text: str


class Try(BaseModel):
    """One match of a draft. It counts for nothing."""

    id: int
    entrant: int
    state: Literal["queued", "rejected", "played"]
    problem: str = Field(description="Why the draft was rejected or forfeited, if it did.")
    line: int | None = Field(description="Of the draft, from 1, if an error names one.")
    match: Match | None
