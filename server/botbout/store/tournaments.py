"""The queries on bots, games, tournaments and their matches."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from itertools import starmap
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from botbout.errors import HostError, InputError
from botbout.games.loading.copies import add_stored_copy, archive_of, has_copy
from botbout.model.plan import Plan
from botbout.model.records import GameRef, MatchResult, Pairing
from botbout.store.database import Database, through_outages
from botbout.store.details import DAMAGE, Detail, decode_detail
from botbout.store.match_rows import (
    DamagedMatch,
    Reference,
    StoredMatch,
    encode_match,
    encode_reference,
    read_row,
)
from botbout.store.tables import bundles, matches, tournaments
from botbout.support.text import listed

_PAGE = 500
PLAY_AGAIN = "To play it again: botbout run --resume, with the same --out."
NOT_ERASED = tournaments.c.plan != ""
_IS_ERASED = sa.select(~NOT_ERASED).where(tournaments.c.id == sa.bindparam("id"))
_IDS = sa.select(tournaments.c.id).where(NOT_ERASED).order_by(tournaments.c.id)
_TOURNAMENT = tournaments.select().where(tournaments.c.id == sa.bindparam("id"))
_BUNDLE = sa.select(bundles.c.data).where(bundles.c.digest == sa.bindparam("digest"))
_HAS_BUNDLE = _BUNDLE.with_only_columns(bundles.c.digest)
_MATCHES = sa.select(matches.c.number).where(matches.c.tournament_id == sa.bindparam("id"))
_PAGE_OF_MATCHES = (
    _MATCHES.add_columns(matches.c.report)
    .where(matches.c.number > sa.bindparam("after"))
    .order_by(matches.c.number)
    .limit(sa.bindparam("size"))
)
_CHOSEN = _MATCHES.where(matches.c.number.in_(sa.bindparam("numbers")))
_REPORTS, _DETAILS = _CHOSEN.add_columns(matches.c.report), _CHOSEN.add_columns(matches.c.detail)


class StoredTournament(NamedTuple):
    """A tournament's row."""

    id: int
    created_at: datetime
    plan: Plan
    finished: bool


class LostMatches(HostError):
    """Stored results that lack a match, or hold a damaged one, and so would mislead."""

    def __init__(self, tournament: int, numbers: Sequence[int]) -> None:
        named = [*map(str, numbers[:10]), *(["more"] if numbers[10:] else [])]
        which = (
            f"Match {named[0]} of tournament {tournament} is"
            if len(named) == 1
            else f"Matches {listed(named)} of tournament {tournament} are"
        )
        super().__init__(f"{which} missing or damaged. {PLAY_AGAIN}")


class Store:
    """The bots, tournaments and matches in a database. Its calls block."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @through_outages
    def add_bundle(self, digest: str, data: bytes) -> None:
        with self.database.writing(durable=False) as connection:
            keep_bundle(connection, digest, data)

    def erased_among(self, digests: set[str]) -> set[str]:
        query = sa.select(bundles.c.digest).where(bundles.c.digest.in_(digests))
        with self.database.reading() as connection:
            return digests - set(connection.scalars(query))

    @through_outages
    def add_game(self, game: GameRef) -> None:
        """Stores the copy that this process runs, if it is a game with files."""
        if game.digest:
            with self.database.writing(durable=False) as connection:
                keep_game(connection, game)

    def unpack_game(self, game: GameRef) -> None:
        """Makes a stored game ready for `load_game`. The caller must know that it may run."""
        if game.digest and not has_copy(game):
            add_stored_copy(game, self.bundle(game.digest))

    @through_outages
    def bundle(self, digest: str) -> bytes:
        with self.database.reading() as connection:
            data = connection.scalar(_BUNDLE, {"digest": digest})
        if data is None:
            raise HostError(f"The database has no bot or game with the hash {digest}.")
        return bytes(data)

    def add_tournament(self, plan: Plan, held: ExitStack) -> StoredTournament:
        """A new tournament, which nobody else can resume until `held` closes."""
        self.add_game(plan.terms.game_ref)
        now, text = datetime.now(UTC), msgspec.json.encode(plan).decode()
        return StoredTournament(self._insert_tournament(now, text, held), now, plan, False)

    @through_outages
    def _insert_tournament(self, created_at: datetime, plan: str, held: ExitStack) -> int:
        row = {"created_at": created_at, "plan": plan, "finished": False}
        insert = tournaments.insert().values(row).returning(tournaments.c.id)
        with self.database.writing() as connection:
            # An earlier try may have been committed just as the connection broke.
            earlier = connection.scalar(sa.select(tournaments.c.id).filter_by(**row))
            number: int = earlier or connection.execute(insert).scalar_one()
            self.database.try_lock(number, held)
        return number

    @through_outages
    def tournament_ids(self, *, finished: bool | None = None) -> list[int]:
        query = _IDS if finished is None else _IDS.where(tournaments.c.finished == finished)
        with self.database.reading() as connection:
            return list(connection.scalars(query))

    @through_outages
    def ids_with_locks(self) -> list[int]:
        """The tournaments in which a bot had packages. A plan leaves out locks that are empty."""
        with self.database.reading() as connection:
            return list(connection.scalars(_IDS.where(tournaments.c.plan.contains('"locks":'))))

    @through_outages
    def tournament(self, number: int | None = None) -> StoredTournament:
        """The one with this id, or else the latest."""
        known = self.tournament_ids()
        if not known:
            raise InputError(f"{self.database.name} holds no tournament. Start one: botbout run.")
        if number is not None and number not in known:
            raise InputError(f"There is no tournament {number}. The latest is {known[-1]}.")
        with self.database.reading() as connection:
            row = connection.execute(_TOURNAMENT, {"id": number or known[-1]}).one()
        created_at = row.created_at if row.created_at.tzinfo else row.created_at.replace(tzinfo=UTC)
        try:
            plan = msgspec.json.decode(row.plan, type=Plan)
        except DAMAGE as error:
            raise HostError(f"The plan of tournament {row.id} is damaged: {error}.") from None
        return StoredTournament(row.id, created_at, plan, row.finished)

    @through_outages
    def finish(self, tournament: int) -> None:
        update = tournaments.update().where(tournaments.c.id == tournament).values(finished=True)
        with self.database.writing() as connection:
            connection.execute(update)

    def add_matches(
        self, tournament: int, results: Iterable[tuple[int, Pairing, MatchResult]]
    ) -> None:
        """Commits them together. A number that has a result already keeps it."""
        rows = [
            {"tournament_id": tournament, "number": number, **encode_match(number, pairing, result)}
            for number, pairing, result in results
        ]
        self._insert_matches(tournament, rows)

    def add_references(self, tournament: int, references: Iterable[Reference]) -> None:
        """As `add_matches`, for matches that are stored already."""
        self._insert_matches(
            tournament,
            [
                {"tournament_id": tournament, "number": each.number, **encode_reference(each)}
                for each in references
            ],
        )

    @through_outages
    def _insert_matches(self, tournament: int, rows: list[dict[str, object]]) -> None:
        with self.database.writing(durable=False) as connection:
            if not connection.scalar(_IS_ERASED, {"id": tournament}):  # while these were played
                connection.execute(self.database.insert_once(matches), rows)

    @through_outages
    def count_matches(self, tournament: int) -> int:
        query = sa.select(sa.func.count()).where(matches.c.tournament_id == tournament)
        with self.database.reading() as connection:
            return connection.execute(query).scalar_one()

    def matches(self, tournament: int, after: int = 0) -> Iterator[StoredMatch]:
        """As `rows`, but raises LostMatches at a damaged one."""
        for row in self.rows(tournament, after):
            if isinstance(row, DamagedMatch):
                raise LostMatches(tournament, [row.number])
            yield row

    def rows(self, tournament: int, after: int = 0) -> Iterator[StoredMatch | DamagedMatch]:
        """In schedule order, a page at a time, with no transaction open between pages."""
        while True:
            page = self._page_of_matches(tournament, after)
            yield from page
            if len(page) < _PAGE:
                return
            after = page[-1].number

    @through_outages
    def reopen(self, tournament: int, without: Collection[int], plan: Plan | None = None) -> None:
        """Removes these matches, and makes the tournament unfinished, under `plan` if given."""
        changed = {"plan": msgspec.json.encode(plan).decode()} if plan else {}
        own = matches.delete().where(matches.c.tournament_id == tournament)
        with self.database.writing() as connection:
            for number in without:
                connection.execute(own.where(matches.c.number == number))
            update = tournaments.update().filter_by(id=tournament).where(NOT_ERASED)
            connection.execute(update.values(finished=False, **changed))

    @through_outages
    def _page_of_matches(
        self, tournament: int, after: int, size: int = _PAGE
    ) -> list[StoredMatch | DamagedMatch]:
        page = {"id": tournament, "after": after, "size": size}
        with self.database.reading() as connection:
            return read_matches(connection, connection.execute(_PAGE_OF_MATCHES, page).all())

    def match(self, tournament: int, number: int) -> tuple[StoredMatch, Detail]:
        page = self._page_of_matches(tournament, number - 1, 1) if 0 < number < 2**31 else []
        if not page or page[0].number != number:
            count = self.count_matches(tournament)
            raise InputError(f"Tournament {tournament} has no match {number}. It has {count}.")
        with suppress(*DAMAGE):
            if isinstance(match := page[0], StoredMatch):
                return match, decode_detail(self.details(tournament, [match])[0])
        raise LostMatches(tournament, [number])

    @through_outages
    def details(self, tournament: int, wanted: Sequence[StoredMatch]) -> list[bytes]:
        """The replays and logs of a page of its matches, for `decode_detail`."""
        places = [(match.reused_from or (tournament, match.number))[:2] for match in wanted]
        with self.database.reading() as connection:
            found = _column_at(connection, _DETAILS, places)
        return [found.get(place, b"") for place in places]


def keep_bundle(connection: sa.Connection, digest: str, data: bytes) -> None:
    """On a site, call it in the transaction that refers to the bundle, or an erasure of the same
    files could come between. That goes for `keep_game` too.
    """
    if not _has_bundle(connection, digest):
        connection.execute(bundles.insert(), {"digest": digest, "data": data})


def keep_game(connection: sa.Connection, game: GameRef) -> None:
    if game.digest and not _has_bundle(connection, game.digest):
        keep_bundle(connection, game.digest, archive_of(game))


def _has_bundle(connection: sa.Connection, digest: str) -> bool:
    return bool(connection.scalar(_HAS_BUNDLE, {"digest": digest}))


def read_matches(
    connection: sa.Connection, rows: Iterable[Any]
) -> list[StoredMatch | DamagedMatch]:
    """`rows` have a number and a `report` each."""
    page = list(starmap(read_row, rows))
    origins = [each.origin[:2] for each in page if isinstance(each, Reference)]
    reports = _column_at(connection, _REPORTS, origins)
    return [
        each.resolved(read_row(each.origin.number, reports.get(each.origin[:2], "")))
        if isinstance(each, Reference)
        else each
        for each in page
    ]


def _column_at(
    connection: sa.Connection, query: sa.Executable, places: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], Any]:
    """A place is a tournament and a match's number."""
    found: dict[tuple[int, int], Any] = {}
    for tournament in {tournament for tournament, _ in places}:
        numbers = [number for its_own, number in places if its_own == tournament]
        rows = connection.execute(query, {"id": tournament, "numbers": numbers})
        found |= {(tournament, number): value for number, value in rows}
    return found
