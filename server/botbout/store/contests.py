"""The queries on contests."""

from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import msgspec
import sqlalchemy as sa

from botbout.model.plan import Plan
from botbout.model.terms import Terms
from botbout.store import contest_tournaments
from botbout.store.contest_tournaments import Held, Tournament
from botbout.store.site_tables import contest_tournaments as tournament_rows
from botbout.store.site_tables import contests
from botbout.store.tables import tournaments
from botbout.store.tournaments import keep_game

State = Literal["open", "frozen", "final", "finished"]
Stage = Literal["ladder", "practice", "final"]
AnyStage = Stage | Literal["tournament"]  # which needs the tournament's id beside it

_CONTESTS = (
    sa.select(contests, *contest_tournaments.COLUMNS)
    .outerjoin_from(contests, tournament_rows, tournament_rows.c.stored_id == contests.c.final_id)
    .outerjoin(tournaments, tournaments.c.id == contests.c.final_id)
    .where(~contests.c.deleted)
)
_CHANGES = sa.select(contests.c.changes).where(contests.c.id == sa.bindparam("contest"))
_NEWEST_FIRST = _CONTESTS.order_by(contests.c.id.desc())
_BY_ID = _CONTESTS.where(contests.c.id == sa.bindparam("contest"))


class Projected(NamedTuple):
    """The match that is on the projector."""

    stage: AnyStage
    match: int
    showing: int  # differs each time that it is put there


class Contest(NamedTuple):
    """A contest's row, with the state that follows from it."""

    id: int
    name: str
    description: str
    terms: Terms  # with no seed
    public_rules: dict[str, Any]
    format: str
    repeats: int
    team_size: int
    sign_up: bool
    deadline: datetime | None
    state: State  # it stays "final" for as long as any result is held back
    final: Tournament | None  # the one that stands
    problem: str
    changes: int
    hidden: bool
    projected: Projected | None
    join_code: str
    edition: int  # the present one, which `terms` and `public_rules` belong to
    older_games: list[str]
    challenges: bool
    projected_tournament: int | None
    frozen: bool  # by hand or by a final, whatever the deadline

    @property
    def final_id(self) -> int | None:
        """Of the stored tournament."""
        return self.final.stored_id if self.final else None

    @property
    def frozen_by(self) -> list[str]:
        """Empty unless the state is `frozen`."""
        is_late = self.deadline is not None and self.deadline <= datetime.now(UTC)
        causes = {"deadline": is_late, "organiser": self.frozen}
        return [cause for cause, holds in causes.items() if holds and self.state == "frozen"]

    @property
    def takes_sign_ups(self) -> bool:
        return self.sign_up and not self.hidden

    @property
    def plays_ladder(self) -> bool:
        """An edition's ladder stops when its final begins."""
        return self.final is None or self.final.edition < self.edition


def add(
    connection: sa.Connection, terms: Terms, public_rules: dict[str, Any], **columns: object
) -> int:
    keep_game(connection, terms.game_ref)
    insert = contests.insert().values(
        **_terms(terms, public_rules),
        frozen=False,
        problem="",
        changes=0,
        **columns,
    )
    return int(connection.execute(insert.returning(contests.c.id)).scalar_one())


def change(connection: sa.Connection, contest: int, **columns: object) -> int | None:
    """Begin every write to a contest with this. It tells the live pages, and the row's lock makes
    the contest's writers take turns, which the limits and the freeze rely on.

    Gives its new `changes`, or None if it is gone.
    """
    update = contests.update().where(contests.c.id == contest).returning(contests.c.changes)
    return connection.execute(update.values(changes=contests.c.changes + 1, **columns)).scalar()


def changes_of(connection: sa.Connection, contest: int) -> int:
    return int(connection.execute(_CHANGES, {"contest": contest}).scalar_one())


def change_terms(
    connection: sa.Connection,
    contest: int,
    terms: Terms,
    public_rules: dict[str, Any],
    **columns: object,
) -> None:
    change(connection, contest, **_terms(terms, public_rules), **columns)


def name_game(
    connection: sa.Connection,
    contest: Contest,
    terms: Terms,
    older_games: list[str],
    finals: dict[int, Plan],
) -> None:
    """Gives an older store's contest, and its finals, the stored copies of their game."""
    change_terms(
        connection, contest.id, terms, contest.public_rules, older_games=_as_json(older_games)
    )
    for final, plan in finals.items():
        connection.execute(tournaments.update().filter_by(id=final).values(plan=_as_json(plan)))


def let_stand(connection: sa.Connection, contest: int, final: int | None) -> None:
    """Makes that stored tournament the contest's final. With none, entries can be reopened."""
    change(connection, contest, frozen=True, final_id=final, problem="")
    project_tournament(connection, contest, None)


def drop_tournament(connection: sa.Connection, contest: Contest, tournament: Tournament) -> None:
    """For one that was not played. If it is the final, the one that it replaced stands again."""
    contest_tournaments.drop(connection, tournament.id)
    if tournament.is_final:
        earlier = contest_tournaments.finals(connection, contest.id)
        let_stand(connection, contest.id, earlier[-1].stored_id if earlier else None)
    elif contest.projected_tournament == tournament.id:
        project_tournament(connection, contest.id, None)


def reveal(
    connection: sa.Connection, contest: Contest, tournament: Tournament, held: Held | None
) -> None:
    """The projector turns to it, since anything else there would hide the news."""
    was_seen = tournament.was_seen or bool(held and held.last_match)
    contest_tournaments.change(connection, tournament.id, held=held, was_seen=was_seen)
    is_the_final = tournament.stored_id == contest.final_id
    project_tournament(connection, contest.id, None if is_the_final else tournament.id)


def project_tournament(connection: sa.Connection, contest: int, tournament: int | None) -> None:
    """It takes any match off. With no tournament, the projector shows the contest's standings."""
    change(connection, contest, projected_tournament=tournament, projected=_as_json(None))


def project(connection: sa.Connection, contest: int, match: Projected | None) -> None:
    change(connection, contest, projected=_as_json(match))


def with_join_code(connection: sa.Connection, code: str) -> int | None:
    """Only while entries are open, since only then is it shown."""
    if not (code.isascii() and code.isalnum()):
        return None
    row = connection.execute(_CONTESTS.where(contests.c.join_code == code)).first()
    return row.id if row and _contest(row).state == "open" else None


def _terms(terms: Terms, public_rules: dict[str, Any]) -> dict[str, str]:
    unseeded = msgspec.structs.replace(terms, seed="")
    return {"terms": _as_json(unseeded), "public_rules": _as_json(public_rules)}


def _as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def find(connection: sa.Connection, contest: int) -> Contest | None:
    row = connection.execute(_BY_ID, {"contest": contest}).first()
    return _contest(row) if row else None


def every(connection: sa.Connection) -> list[Contest]:
    """Newest first."""
    return [_contest(row) for row in connection.execute(_NEWEST_FIRST)]


def _contest(row: Any) -> Contest:
    state: State = "open"
    final = contest_tournaments.from_row(row) if row.final_id else None
    if final:
        state = "finished" if final.state == "finished" else "final"
    elif row.frozen or (row.deadline and row.deadline <= datetime.now(UTC)):
        state = "frozen"
    return Contest(
        row.id,
        row.name,
        row.description,
        msgspec.json.decode(row.terms, type=Terms),
        msgspec.json.decode(row.public_rules),
        row.format,
        row.repeats,
        row.team_size,
        row.sign_up,
        row.deadline,
        state,
        final,
        row.problem,
        row.changes,
        row.hidden,
        msgspec.json.decode(row.projected, type=Projected | None),
        row.join_code,
        row.edition,
        msgspec.json.decode(row.older_games),
        row.challenges,
        row.projected_tournament,
        row.frozen,
    )
