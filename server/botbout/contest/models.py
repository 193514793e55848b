"""What the API gives. Clients rely on it: add fields, but never rename or remove one."""

from datetime import datetime
from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
)

from botbout.contest.fields import like
from botbout.contest.inputs import Limits, MatchChoice, Settings
from botbout.model import checks, records, summaries
from botbout.model.records import Level, Score
from botbout.store.contest_tournaments import RevealedBy
from botbout.store.contest_tournaments import State as TournamentState
from botbout.store.contests import AnyStage as AnyStage
from botbout.store.contests import Stage as Stage
from botbout.store.contests import State
from botbout.store.uploads import Progress

RankedStage = Literal["ladder", "final"]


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


class Step(like(checks.Step)):  # type: ignore[misc]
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


class Standing(like(summaries.Standing)):  # type: ignore[misc]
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


class Fault(like(records.Fault)):  # type: ignore[misc]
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
