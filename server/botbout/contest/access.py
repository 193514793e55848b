"""Who is asking, and what they may see and do. No other module compares roles."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from botbout.contest.engine.supervisor import Supervisor
from botbout.contest.game_turns import GameTurns
from botbout.contest.ladder_table import LadderTable
from botbout.contest.live_standings import LiveStandings
from botbout.contest.memo import Memo
from botbout.contest.options import Options
from botbout.contest.refusals import Forbidden, NotFound, NotSignedIn
from botbout.store import (
    Database,
    contest_tournaments,
    contests,
    editions,
    entrants,
    people,
    tokens,
    uploads,
)
from botbout.store.contest_tournaments import Tournament
from botbout.store.contests import Contest
from botbout.store.editions import Edition
from botbout.store.entrants import Entrant
from botbout.store.people import Person
from botbout.store.tokens import Handout, Holder


@dataclass(frozen=True)
class Site:
    """What all the visits to one `botbout serve` share."""

    database: Database
    options: Options
    engine: Supervisor
    kept_standings: Memo[LiveStandings] = field(default_factory=Memo)
    ladders: Memo[LadderTable] = field(default_factory=Memo)
    kits: Memo[bytes] = field(default_factory=Memo)
    earlier_ranks: Memo[dict[int, int]] = field(default_factory=Memo)  # by contest
    game_changes: Memo[str] = field(default_factory=Memo)
    game_turns: GameTurns = field(default_factory=GameTurns)

    def identify(self, token: str, *, session: bool) -> Holder | None:
        with self.database.reading() as connection:
            holder = tokens.holder_of(connection, token, session=session)
            if holder is None and not session:
                contest = contests.with_join_code(connection, token)
                return Holder("joiner", contest) if contest else None
            return holder


class Visit(NamedTuple):
    """One caller, and the checks of what they may do."""

    site: Site
    holder: Holder | None
    base_url: str = ""
    handout: Handout | None = None  # what the links that it makes belong to

    @property
    def database(self) -> Database:
        return self.site.database

    @property
    def is_organiser(self) -> bool:
        return self.holder is not None and self.holder.role == "organiser"

    @property
    def entrant_id(self) -> int | None:
        return self.holder.entrant if self.holder else None

    @property
    def person_id(self) -> int | None:
        return self.holder.subject if self.holder and self.is_person else None

    @property
    def is_person(self) -> bool:
        return self.is_organiser or self.entrant_id is not None

    def speaks_for(self, entrant: int) -> bool:
        """Whether it may see this entrant's source, logs, replies and members' names."""
        return self.is_organiser or self.entrant_id == entrant

    def knows(self, person: int) -> bool:
        """Whether it may see this person's email and ID."""
        return self.is_organiser or self.person_id == person

    def need_organiser(self) -> None:
        self._need(self.is_organiser, "Only the organiser can do that.")

    def is_invited_to(self, contest: int) -> bool:
        return self.is_organiser or self.holder == Holder("joiner", contest)

    def need_welcome(self, connection: sa.Connection, contest: int) -> None:
        if not ((found := contests.find(connection, contest)) and found.takes_sign_ups):
            otherwise = "That is not this contest's join link. Ask the organiser for it."
            self._need(self.is_invited_to(contest), otherwise)

    def need_person(self) -> Holder:
        self._need(self.is_person, "That is a join link. Open it to join the contest.")
        assert self.holder
        return self.holder

    def need_owner(self, entrant: int) -> None:
        self._need(
            self.speaks_for(entrant), "Only its owner and the organiser have access to that."
        )

    def contest(self, connection: sa.Connection, number: int) -> Contest:
        found = contests.find(connection, number)
        if found and self.may_see(connection, found):
            return found
        raise NotFound(f"There is no contest {number}, or the organiser has hidden it.")

    def read_contest(self, number: int) -> Contest:
        with self.database.reading() as connection:
            return self.contest(connection, number)

    @contextmanager
    def organising(self, number: int) -> Iterator[tuple[sa.Connection, Contest]]:
        """A transaction in which the organiser, and nobody else, writes to a contest."""
        self.need_organiser()
        with self.database.writing() as connection:
            yield connection, self.contest_to_write(connection, number)

    def edition(self, connection: sa.Connection, contest: Contest, number: int | None) -> Edition:
        """By default the present one."""
        if found := editions.find(connection, contest, number or contest.edition):
            return found
        raise NotFound(f"This contest has no edition {number}.")

    def tournament(
        self, connection: sa.Connection, contest: Contest, number: int | None
    ) -> Tournament:
        """By default the final that stands."""
        found = contest_tournaments.find(connection, number) if number else contest.final
        if found and found.contest_id == contest.id:
            return found
        raise NotFound(
            f"This contest has no tournament {number}." if number else "The final has not begun."
        )

    def read_tournament(self, contest: int, number: int | None) -> tuple[Contest, Tournament]:
        with self.database.reading() as connection:
            found = self.contest(connection, contest)
            return found, self.tournament(connection, found, number)

    def as_spectator(self, contest: int) -> "Visit":
        """Nobody in particular, who sees a hidden contest if this visitor does."""
        with self.database.reading() as connection:
            belongs = self._belongs_to(connection, contest)
        return Visit(self.site, Holder("joiner", contest) if belongs else None)

    def may_see(self, connection: sa.Connection, contest: Contest) -> bool:
        return not contest.hidden or self._belongs_to(connection, contest.id)

    def _belongs_to(self, connection: sa.Connection, contest: int) -> bool:
        if self.entrant_id is None:
            return self.is_invited_to(contest)
        entrant = entrants.find(connection, self.entrant_id)
        return entrant is not None and entrant.contest_id == contest

    def contest_to_write(self, connection: sa.Connection, number: int) -> Contest:
        """As it stands once its other writers are kept out. Check the permission first."""
        contests.change(connection, number)
        return self.contest(connection, number)

    def own_entrant(self, connection: sa.Connection, number: int) -> Entrant:
        self.need_owner(number)
        if found := entrants.find(connection, number):
            return found
        raise NotFound(f"There is no entrant {number}.")

    def own_person(self, connection: sa.Connection, number: int) -> Person:
        self._need(self.knows(number), "Only that person and the organisers have access to that.")
        if found := people.find(connection, number):
            return found
        raise NotFound(f"There is no person {number}. They may have been removed.")

    def own_upload(self, connection: sa.Connection, number: int) -> uploads.Upload:
        self.need_person()
        if found := uploads.find(connection, number):
            self.own_entrant(connection, found.entrant_id)
            return found
        raise NotFound(f"There is no upload {number}.")

    def _need(self, allowed: bool, otherwise: str) -> None:
        if self.holder is None:
            raise NotSignedIn()
        if not allowed:
            raise Forbidden(otherwise)
