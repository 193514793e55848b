"""A tournament as it was planned."""

from msgspec import Struct, field

from botbout.model.grades import ClassList, student_title
from botbout.model.ordering import Order
from botbout.model.parameters import HUMAN
from botbout.model.records import BotRef, Level
from botbout.model.summaries import Rejection
from botbout.model.terms import Terms

# A stored tournament is read by running its schedule again, so each change to one gets a number.
# 2: sampled tables are drawn anew for each repeat, and a gauntlet is ordered by the results
#    against its first bot.
# 3: the repeats that --settle adds have only the tables that can decide first place.
SCHEDULE_VERSION = 3


class PlannedBot(Struct, frozen=True):
    """A bot that was admitted to a tournament."""

    bot: BotRef
    path: str | None = None  # where it was read from


PERSON = PlannedBot(BotRef(HUMAN, ""), HUMAN)  # a bot's path is absolute


class Student(Struct, frozen=True):
    """Someone in a class's download."""

    id: str
    name: str
    late: bool
    bot: str  # the name under which their work played, or was rejected
    digest: str  # empty if it could not be packed
    lacked_runtime: bool = False  # so they have no score

    @property
    def title(self) -> str:
        return student_title(self.name, self.id)


class Update(Struct, frozen=True):
    """The earlier tournament whose matches a plan takes over."""

    tournament: int
    bots: list[int | None]  # for each of that one's: which it is now, if it is unchanged


class Plan(Struct, frozen=True, kw_only=True):
    """All that decides a tournament's results. Once it is stored, only its runtimes can change."""

    terms: Terms
    bots: list[PlannedBot] = field(name="entrants")
    rejected: list[Rejection] = []
    format: str = "round-robin"
    repeats: int = 1
    swiss_rounds: int | None = None
    max_repeats: int | None = None  # repeats are added up to this, until the winner is settled
    runtimes: dict[str, str] = {}
    sandbox: Level | None = None  # the level that was asked for
    order: Order = "wins"
    schedule_version: int = 1
    named: str | list[str] | None = None  # the bots or their folder, as the user gave them
    update: Update | None = None
    schedule_seed: str | None = None  # an update's tables are drawn as the earlier ones were
    students: list[Student] = []
    class_list: ClassList | None = None
    baselines: int = 0  # in a grading, the last so many bots
    pot: float = 0  # in a grading by score, the gain in each match that earns a full mark

    @property
    def is_a_sites(self) -> bool:
        """`botbout run` may share a site's database, and its bots all come from paths."""
        return all(each.path is None for each in self.bots)

    @property
    def terms_in_play(self) -> Terms:
        """With the openings in the order in which the repeats take them."""
        seed = self.schedule_seed or self.terms.seed
        return self.terms.with_openings_shuffled(seed) if self.max_repeats else self.terms
