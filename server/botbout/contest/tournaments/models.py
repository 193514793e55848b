"""What the API takes and gives for a contest's tournaments."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from botbout.contest.fields import Deadline, Format, Name, Repeats, Rules
from botbout.contest.models import Reveal
from botbout.store.contest_tournaments import RevealedBy, State


class NewTournament(BaseModel):
    """A tournament among the active versions. The ladder and uploads go on."""

    model_config = ConfigDict(extra="forbid")

    name: Name
    format: Format | None = Field(default=None, description="By default the final's.")
    repeats: Repeats | None = Field(default=None, description="By default the final's.")
    rules: Rules = Field(
        default={},
        description="The others are the ladder's, so never the final's private rules.",
    )
    house_bots: bool = True
    reveal: RevealedBy | None = Field(
        default=None, description="Holds the results back, to be revealed in this way."
    )
    starts_at: Deadline | None = Field(default=None, description="By default now.")
    known_rules: bool = Field(
        default=False, description="Allows a private rule to have the value that the final has."
    )


class Tournament(BaseModel):
    """One of a contest's tournaments."""

    id: int
    contest: int
    name: str
    state: State = Field(description="`held` is played, and not yet all revealed.")
    final: bool = Field(description="Whether it was run to end the contest.")
    replaced: bool = Field(description="Of a final: it no longer stands.")
    format: str
    repeats: int
    rules: dict[str, Any] = Field(description="Private rules are shown to organisers only.")
    house_bots: bool
    reveal: Reveal | None
    edition: int
    starts_at: datetime
    waiting: str = Field(description="Why it has not begun, if its time has come.")
    seed: str | None = Field(description="Once it is finished.")
    stored_as: int | None = Field(description="For `--tournament`, once it has begun.")
