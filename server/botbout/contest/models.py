"""What the API takes and gives. Clients rely on it: add fields, but never rename or remove one."""

import json
import unicodedata
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Struct, structs
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    create_model,
)

from botbout.contest.options import LARGEST_ID, LARGEST_TEAM, LONGEST_DESCRIPTION
from botbout.games.registry import DEFAULT_GAME
from botbout.model import checks, records, summaries
from botbout.model.records import Level, Score
from botbout.model.terms import MOST_USUAL_REPEATS
from botbout.pairing import DEFAULT_FORMAT, FORMATS
from botbout.store.contest_tournaments import RevealedBy
from botbout.store.contest_tournaments import State as TournamentState
from botbout.store.contests import AnyStage as AnyStage
from botbout.store.contests import Stage as Stage
from botbout.store.contests import State
from botbout.store.entrants import name_key
from botbout.store.uploads import Progress
from botbout.support.parsing import check_bounds
from botbout.support.text import one_line, printable

LONGEST_NAME = LONGEST_STUDENT_ID = 80
USUAL_TEAM_SIZE = 4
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
RankedStage = Literal["ladder", "final"]


def _like(struct: type[Struct]) -> Any:
    """A base with the fields of a struct, so that the API and the command line say the same."""
    fields: dict[str, Any] = {
        each.name: (each.type, ... if each.required else each.default)
        for each in structs.fields(struct)
    }
    return create_model(f"_{struct.__name__}", **fields)


def _optional(model: type[BaseModel]) -> Any:
    """A base with the fields of a model, each of which may be left out."""
    fields: dict[str, Any] = {
        name: (each.rebuild_annotation() | None, None) for name, each in model.model_fields.items()
    }
    return create_model(f"_Optional{model.__name__}", **fields)


class _Given(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Limits(_like(records.Limits), _Given):  # type: ignore[misc]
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


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str


class Me(BaseModel):
    """Whom a token belongs to."""

    role: Literal["organiser", "entrant", "joiner", "stranger"]
    person: int | None = None
    entrant: int | None = None
    contest: int | None = None


class Game(BaseModel):
    """A game that this site offers."""

    name: str
    rules: dict[str, Any] = Field(description="The defaults.")
    repeats: int = Field(description="The default for a final.")
    samples: list[str]
    starters: list[str] = Field(description="The site's languages that have a starter.")


class Reveal(BaseModel):
    """How much is shown of a tournament whose results are held back."""

    by: RevealedBy
    ready: bool = Field(description="Whether all its matches are played.")
    shown: int = Field(description="Rounds from the first, or places from the last.")


class Projector(BaseModel):
    """What the organiser has put on the projector."""

    join_url: str | None = Field(description="It works only for as long as it is shown.")
    match: MatchChoice | None
    tournament: int | None


class Contest(Settings):
    """A contest, its terms and its state."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: int
    game: str
    game_title: str
    edition: int = Field(description="From 1. Each has its own game, rules and ladder.")
    seats: int
    repeats: int
    rules: dict[str, Any] = Field(description="Private rules are shown to the organiser only.")
    limits: Limits
    state: State
    frozen_by: list[Literal["deadline", "organiser"]] = Field(
        description="While the state is `frozen`: all that keeps entries closed."
    )
    seed: str | None = Field(description="The final's, once it is over.")
    tournament: int | None = Field(description="The final's id, for `--tournament`.")
    final_edition: int | None = Field(description="The edition that the final is played under.")
    hidden: bool = Field(description="Whether only the organiser and its entrants can see it.")
    reveal: Reveal | None = Field(description="Until all is revealed, the state stays `final`.")


class Entrant(BaseModel):
    """A team of one or more, or a house bot."""

    id: int
    contest: int
    name: str
    house: bool
    disqualified: bool
    active_version: int | None
    email: str | None = Field(description="A member sees their own, and an organiser the first's.")
    student_id: str | None = Field(description="Shown as the email is.")


class Person(BaseModel):
    """Someone who signs in. Only organisers and team-mates know of them."""

    id: int
    entrant: int | None = Field(description="Null for an organiser.")
    name: str
    email: str | None = Field(description="Shown to that person and to organisers only.")
    student_id: str | None = Field(description="Shown as the email is.")


class Link(BaseModel):
    """A link that is shown once. Its last part is the token, which works as a bearer token."""

    url: str
    token: str


class Invitation(BaseModel):
    """A person, with their sign-in link."""

    person: Person
    entrant: Entrant | None = Field(description="Null for an organiser.")
    link: Link | None = Field(description="Null for one who was in the contest already.")


class Step(_like(checks.Step)):  # type: ignore[misc]
    """One step of an upload's check."""


class Upload(BaseModel):
    """One version of an entrant's bot, and its check."""

    id: int
    entrant: int
    version: int
    filename: str
    size: int
    created_at: datetime
    author: str | None = Field(description="The name of who handed it in, if that is known.")
    state: Literal["queued", "passed", "failed"]
    steps: list[Step]
    progress: Progress = Field(description="What the check of a queued upload is doing, if begun.")
    once_passed: bool = Field(description="If it has failed since, that was under a new edition.")


class Standing(_like(summaries.Standing)):  # type: ignore[misc]
    """A bot's row in the standings. While places are revealed, the estimates are null."""

    rating: float | None = None
    rating_low: float | None = None
    rating_high: float | None = None
    chance_first: float | None = None
    best_rank: int | None = None
    worst_rank: int | None = None
    entrant: int
    disqualified: bool = Field(description="Since play began. Its rank is as it was played.")
    version: int | None = Field(default=None, description="On a ladder: whose record this is.")
    provisional: bool | None = Field(default=None, description="If it has yet to play enough.")
    inherited: bool | None = Field(
        default=None, description="If it has not played, and has an earlier version's rating."
    )


class Standings(BaseModel):
    """The table of a ladder or a tournament, best first."""

    stage: RankedStage | Literal["tournament"]
    state: State | TournamentState = Field(description="The contest's, but for a `tournament`.")
    matches: int
    expected_matches: int | None = Field(description="In a tournament.")
    verdict: str | None = Field(description="Who won the tournament and why, and how sure that is.")
    standings: list[Standing]
    reveal: Reveal | None = Field(default=None, description="Set if these are only what is shown.")


class Fault(_like(records.Fault)):  # type: ignore[misc]
    """A forfeit. Only the bot's owner and the organiser get more than `kind` and `round`."""

    message: str = ""


class Seat(BaseModel):
    """One bot's result in a match."""

    entrant: int
    bot: str
    score: Score
    rank: int
    fault: Fault | None
    version: int | None


class Match(BaseModel):
    """A match that is queued or played."""

    id: int
    stage: AnyStage
    tournament: int | None = Field(default=None, description="If that is its stage.")
    state: Literal["queued", "played", "cancelled"] = Field(
        description="A practice match is cancelled if a version that it waited for fails its check."
    )
    seed: str | None = None
    rounds: int | None = None
    seats: list[Seat] = []
    played_at: datetime | None = Field(
        default=None, description="In a tournament, when that began."
    )


class Round(BaseModel):
    """One step of a match."""

    round: int
    moves: list[Any] = Field(description="By seat; null for a seat that did not move.")
    scores: list[Score]
    logs: list[str | None] = Field(
        description="By seat; null for another entrant's bot, or a log that is known only whole."
    )


class Replay(BaseModel):
    """A match's rounds and logs."""

    history: list[Round]
    logs: list[str | None] = Field(description="By seat; null for another entrant's bot.")


class Cluster(BaseModel):
    """The workers and the queue of a site that has them."""

    workers: int
    cores: int
    queued_jobs: int = Field(description="Batches of matches that no worker has taken yet.")
    matches_left: int
    matches_per_second: float
    seconds_left: int | None


class Status(BaseModel):
    """What the engine has to do, and what is in its way."""

    sandbox: Level | None = Field(description="Null while the engine is down.")
    queued_checks: int
    queued_practice: int
    problems: list[str]
    cluster: Cluster | None
