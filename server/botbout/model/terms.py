"""The terms on which matches are played."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from botbout.model.environments import (
    Admission,
    EntryPoint,
    Environment,
    EnvironmentName,
    Installation,
)
from botbout.model.ordering import Order
from botbout.model.records import (
    DEFAULT_BOT_MB,
    BotRef,
    GameRef,
    Limits,
    Logging,
    MatchSpec,
    Opening,
)
from botbout.model.seeds import by_lot, derive

Openings = int | list[list[Any]]  # so many random rounds, or the lines of a file
MOST_USUAL_REPEATS = 10_000


class Terms(Struct, frozen=True):
    """What all the matches of one job have in common, checked and complete."""

    game: str  # its name, or the absolute path that its files were read from
    game_name: str
    game_version: int
    seats: int
    dealt: bool
    rules: dict[str, Any]
    limits: Limits
    seed: str
    bot_mb: int = DEFAULT_BOT_MB  # the most that a bot may take, packed
    logging: Logging = Logging()
    game_source: str = ""  # changes when an installed game does, or the library that it rests on
    # Above 0 for an update that numbers its deals anew, so that none repeats a reused match.
    generation: int = 0
    main: str = ""  # the entry of each bot that holds such a file, and names no other
    game_digest: Annotated[str, Meta(pattern="^[0-9a-f]*$")] = ""  # of its stored files
    # The rules that were given, and not left to their defaults. None in an older store.
    chosen_rules: list[str] | None = None
    installations: dict[str, Installation] = {}  # of the runtimes that the admitted bots use
    environments: dict[str, tuple[str, ...]] = {}  # the known ones' names, by digest
    starters: list[str] = []  # the paths of code that was handed out, which is nobody's own
    openings: Openings = 0
    by_score: bool = False  # the game is played for the size of the score, as poker is
    lower_wins: bool = False
    usual_repeats: int = 1  # as many as the game needs to tell bots apart
    openings_file: str = ""  # where they were read, for `--update` to read them again
    game_entry_point: EntryPoint | None = None  # of a game that is a program
    is_text: bool = False  # the game's bots speak plain text

    @property
    def game_ref(self) -> GameRef:
        return GameRef(self.game, self.game_digest)

    @property
    def order_of_shares(self) -> Order:
        """What a bot's share is a share of, in a comparison or a grading."""
        return "score" if self.by_score else "points"

    @property
    def usual_opening(self) -> int:
        """Two rounds for each seat give thousands of positions, of which few are yet decided."""
        return 2 * self.seats

    @property
    def is_older(self) -> bool:
        """Whether they come from schema 0005 or before, which named less of a game."""
        return self.chosen_rules is None

    @property
    def chosen(self) -> list[str]:
        return list(self.rules) if self.chosen_rules is None else self.chosen_rules

    def chosen_among(self, known: Collection[str]) -> tuple[dict[str, Any], list[str]]:
        """The chosen rules that a changed game still knows, and the others in words."""
        kept = {name: self.rules[name] for name in self.chosen if name in known}
        return kept, [f"{name} = {self.rules[name]}" for name in self.chosen if name not in known]

    def seed_of(self, deal: int) -> str:
        return derive(self.seed, "match", deal, *[self.generation] * (self.generation > 0))

    def match(self, bots: Iterable[BotRef], seed: str, repeat: int = 0) -> MatchSpec:
        seated = tuple(bots)
        names = tuple(map(self.environment_of, seated))
        opening = self.opening_of(repeat)
        spec = MatchSpec(
            self.game_ref, self.rules, seed, seated, self.limits, self.logging, names, opening
        )
        return replace(
            spec, game_environment=self.game_environment, game_entry_point=self.game_entry_point
        )

    def opening_of(self, repeat: int) -> Opening:
        """Each repeat takes the next line, and the first follows the last."""
        lines = self.openings
        return lines if isinstance(lines, int) else lines[repeat % len(lines)]

    def with_openings_shuffled(self, seed: str) -> Self:
        """For play that may stop early: the first lines of a sorted file are no fair sample."""
        lines = self.openings
        return self if isinstance(lines, int) else replace(self, openings=by_lot(lines, seed, repr))

    def environment_of(self, bot: BotRef) -> EnvironmentName:
        return self.environments.get(bot.digest)

    @property
    def game_environment(self) -> EnvironmentName:
        """For a game that is a program."""
        return self.environments.get(self.game_digest) if self.game_digest else None

    def with_game(self, admission: Admission | None) -> Self:
        """Terms under which every match meets the game's program as it was admitted."""
        if admission is None:
            return self
        terms = self.with_environments({self.game_digest: admission.environment})
        return replace(terms, game_entry_point=admission.entry_point)

    def with_environments(self, found: Mapping[str, Environment]) -> Self:
        """Terms under which every match meets these environments, given by digest."""
        used = {each.runtime: each for one in found.values() for each in one.installations}
        names = {digest: each.name for digest, each in found.items() if each.name is not None}
        return replace(
            self, installations=self.installations | used, environments=self.environments | names
        )
