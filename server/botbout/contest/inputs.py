"""What the API takes. Clients rely on it: add fields, but never rename or remove one."""

from typing import Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    create_model,
)

from botbout.contest.fields import (
    Deadline,
    Description,
    Email,
    Format,
    Name,
    Number,
    Repeats,
    Rules,
    StudentId,
    TeamSize,
    like,
)
from botbout.games.registry import DEFAULT_GAME
from botbout.model import records
from botbout.pairing import DEFAULT_FORMAT
from botbout.store.contest_tournaments import RevealedBy
from botbout.store.contests import AnyStage

USUAL_TEAM_SIZE = 4


def _optional(model: type[BaseModel]) -> Any:
    """A base with the fields of a model, each of which may be left out."""
    fields: dict[str, Any] = {
        name: (each.rebuild_annotation() | None, None) for name, each in model.model_fields.items()
    }
    return create_model(f"_Optional{model.__name__}", **fields)


class _Given(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Limits(like(records.Limits), _Given):  # type: ignore[misc]
    """What each bot may use in a match."""


class Settings(BaseModel):
    """What the organiser chooses for a contest, and can change later. Each is a column."""

    name: Name
    description: Description = ""
    team_size: TeamSize = Field(USUAL_TEAM_SIZE, description="The most members of an entrant.")
    sign_up: bool = Field(False, description="Whether anyone can join from the contest's page.")
    format: Format = DEFAULT_FORMAT
    repeats: Repeats | None = Field(None, description="By default 1, unless the game needs more.")
    deadline: Deadline | None = None
    challenges: bool = Field(True, description="Whether entrants can practise against each other.")


def settings_of(source: object) -> dict[str, Any]:
    return {name: getattr(source, name) for name in Settings.model_fields}


class NewContest(Settings, _Given):
    """A contest to create."""

    game: str = DEFAULT_GAME
    rules: Rules = {}
    limits: Limits = Limits()


class ContestChange(_optional(Settings), _Given):  # type: ignore[misc]
    """Changes to a contest. What is left out stays as it is. A null deadline removes it."""

    frozen: bool | None = None
    hidden: bool | None = None


class NewEdition(_Given):
    """A move to the game that the site now offers under the name of the contest's."""

    rules: Rules | None = Field(
        default=None,
        description="Rules that the contest chose stay, unless given here. The others follow the "
        "game's defaults as they are now.",
    )


class NewPerson(_Given):
    """An organiser, or a member of an entrant."""

    name: Name
    email: Email = ""
    student_id: StudentId = ""


class PersonChange(_optional(NewPerson), _Given):  # type: ignore[misc]
    """Changes to a person. What is left out stays as it is."""


class NewEntrant(NewPerson):
    """A person to add to a contest, as the first member of a new entrant."""

    team: Name | None = Field(default=None, description="The entrant's name. By default theirs.")


class EntrantChange(PersonChange):
    """Changes to an entrant. The email and the ID are its first member's."""

    disqualified: bool | None = None


class NewSampleBot(_Given):
    """A sample to add as a house bot."""

    sample: str


class NewPractice(_Given):
    """A practice match to play. The opponent, or the version, fills all the other seats."""

    opponent: int | None = Field(None, description="The id of any entrant with an active bot.")
    version: int | None = Field(None, description="The number of one of the entrant's own uploads.")


class NewFinal(_Given):
    """A final to start."""

    house_bots: bool = True
    wait_for_checks: bool = Field(
        default=True,
        description="If false, uploads that are still queued stay so, and miss this final.",
    )
    reveal: RevealedBy | None = Field(
        default=None, description="Holds the results back, to be revealed in this way."
    )
    known_rules: bool = Field(
        default=False,
        description="Allows a private rule whose value the kit or another tournament shows.",
    )


class NewReveal(_Given):
    """How much of a tournament to show."""

    shown: int | None = Field(
        default=None,
        ge=0,
        description="Rounds from the first, or places from the last. By default one step more. "
        "With all of them, or more, it is finished for good.",
    )


class MatchChoice(_Given):
    """One of a contest's matches. That of a `tournament` is of the one on the projector."""

    stage: AnyStage
    id: Number


class ProjectorChange(_Given):
    """Changes to the projector. What is left out stays as it is. A null match takes it off."""

    join: bool | None = Field(default=None, description="Whether it shows an address to join at.")
    match: MatchChoice | None = None
    tournament: Number | None = Field(
        default=None, description="Is shown in place of the contest's standings, until it is null."
    )
