"""The standings of a ladder or a tournament. They are the same for every visitor.

That holds for the organiser too, whose screen may be the room's. Only `whole` gives more.
"""

from typing import Any

from msgspec.structs import asdict, replace

from botbout.contest import models
from botbout.contest.access import Visit
from botbout.contest.ladder_table import LadderTable
from botbout.contest.live_standings import LiveStandings, Paging, page_of
from botbout.contest.rating_book import rated_ladder
from botbout.contest.refusals import NotFound
from botbout.model import summaries
from botbout.pairing import FORMATS
from botbout.ranking import Tally
from botbout.store import Store, contest_tournaments, editions, entrants, ladders
from botbout.store.contest_tournaments import Tournament
from botbout.store.contests import Contest
from botbout.store.editions import Edition
from botbout.store.entrants import Entrant
from botbout.support.text import listed
from botbout.tournament.progress import progress_after, read_progress
from botbout.tournament.results import Results

# All that a revealed place shows. The rest of its row depends on how the others did.
_OWN_RECORD = {
    *("entrant", "bot", "disqualified", "rank", "seed", "reached", "points", "mean_result"),
    *("played", "wins", "draws", "losses", "forfeits", "score_difference", "mean_score"),
}


def current(
    visit: Visit,
    number: int,
    stage: models.RankedStage | None = None,
    edition: int | None = None,
    *,
    whole: bool = False,
    page: int | None = None,
) -> LiveStandings:
    """With no stage, the final's if it has begun, and else the ladder's.

    An `edition` asks for its ladder, and `whole` for the final with what is held back.
    A ladder has pages, and with no `page` it is given whole.
    """
    if whole:
        return of_tournament(visit, number, whole=True)
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        found = visit.edition(connection, contest, edition)
    if stage == "ladder" or (stage is None and (edition or contest.final_id is None)):
        return _ladder(visit, contest, found, page)
    return of_tournament(visit, number)


def around(visit: Visit, number: int, entrant: int) -> LiveStandings:
    """As `current`, but of a ladder only the page that has this entrant."""
    contest = visit.read_contest(number)
    if contest.final_id is not None:
        return of_tournament(visit, number)
    page = page_of(ladder_table(visit, contest).entrants, entrant)
    return _ladder(visit, contest, editions.present(contest), page or 1)


def of_tournament(
    visit: Visit, number: int, tournament: int | None = None, *, whole: bool = False
) -> LiveStandings:
    """By default of the final. `whole` has what is held back."""
    if whole:
        visit.need_organiser()
    contest, found = visit.read_tournament(number, tournament)
    return as_far_as_held(visit, contest, found.unheld if whole else found)


def as_far_as_held(visit: Visit, contest: Contest, tournament: Tournament) -> LiveStandings:
    if (stored_id := tournament.stored_id) is None:
        raise NotFound("That tournament has not begun.")
    store, held, kept = Store(visit.database), tournament.held, visit.site.kept_standings
    key = stored_id, "tournament", stored_id == contest.final_id, tournament.is_played, held
    if held and held.by == "places":
        full = as_far_as_held(visit, contest, tournament.unheld) if held.shown else None
        version = contest.name, full
        return kept.get(key, version, lambda: _last_places(contest, tournament, full))
    with visit.database.reading() as connection:
        field = entrants.even_if_removed(connection, tournament.field)
    so_far = not tournament.is_played and not held and store.count_matches(stored_id)
    return kept.get(
        key,
        (so_far, contest.name, field),
        lambda: _played(store, contest, tournament, field),
    )


def reveal_of(tournament: Tournament) -> models.Reveal | None:
    if (held := tournament.held) is None:
        return None
    return models.Reveal(by=held.by, ready=tournament.is_played, shown=held.shown)


def replaced(visit: Visit, number: int) -> list[LiveStandings]:
    """Of the finished finals that were run again, newest first."""
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        finals = contest_tournaments.finals(connection, number)
    return [
        as_far_as_held(visit, contest, each)
        for each in reversed(finals)
        if each.state == "finished" and each.stored_id != contest.final_id
    ]


def ladder_table(visit: Visit, contest: Contest, edition: Edition | None = None) -> LadderTable:
    """By default of the present edition."""
    edition = edition or editions.present(contest)

    def read() -> LadderTable:
        ladder = rated_ladder(visit.database, contest.id, edition)
        with visit.database.reading() as connection:
            return LadderTable(connection, ladder, edition)

    return visit.site.ladders.get((contest.id, edition.number), contest.changes, read)


def ladder_ratings(visit: Visit, contest: Contest, *, without_latest: int = 0) -> dict[int, float]:
    """By entrant, for those that had played before the latest so many matches."""
    table = ladder_table(visit, contest)
    with visit.database.reading() as connection:
        before = ladders.elo_before_latest(connection, table.ladder, without_latest)
    if before and not any(before.values()):  # it has just begun, or an older botbout played them
        return {}
    then = {entrant: before.get(entrant, elo) for entrant, elo in table.elos.items()}
    return {entrant: round(elo, 1) for entrant, elo in then.items() if elo is not None}


def _ladder(visit: Visit, contest: Contest, edition: Edition, page: int | None) -> LiveStandings:
    table = ladder_table(visit, contest, edition)
    page = page and min(page, table.pages)

    def make() -> LiveStandings:
        shown = models.Standings(
            stage="ladder",
            state=contest.state,
            matches=table.matches,
            expected_matches=None,
            verdict=None,
            standings=table.page(page) if page else table.rows(),
        )
        paging = Paging(page or 1, table.pages if page else 1, table.entrants)
        is_past = edition.number < contest.edition
        return LiveStandings(contest, shown, [], [], Tally(0), [], is_past=is_past, paging=paging)

    key = contest.id, "ladder", contest.state, edition.number, page
    return visit.site.kept_standings.get(key, table, make)


def _heading(contest: Contest, tournament: Tournament) -> dict[str, Any]:
    """The final that stands has the contest's own stage and state."""
    is_final = tournament.stored_id == contest.final_id
    state = "final" if is_final and tournament.state != "finished" else tournament.state
    stage = "final" if is_final else "tournament"
    return {"stage": stage, "state": state, "reveal": reveal_of(tournament)}


def _last_places(
    contest: Contest, tournament: Tournament, full: LiveStandings | None
) -> LiveStandings:
    assert tournament.held
    still_held = len(tournament.field) - tournament.held.shown
    rows = [row for row in full.shown.standings if row.rank > still_held] if full else []
    shown = models.Standings(
        **_heading(contest, tournament),
        matches=0,
        expected_matches=None,
        verdict=None,
        standings=[models.Standing(**row.model_dump(include=_OWN_RECORD)) for row in rows],
    )
    return LiveStandings(contest, shown, [], [], Tally(0, contest.terms.seats), [], tournament)


def _played(
    store: Store, contest: Contest, tournament: Tournament, field: list[Entrant]
) -> LiveStandings:
    stored, finished = store.tournament(tournament.stored_id), tournament.state == "finished"
    renamed = [
        replace(planned, bot=replace(planned.bot, name=entrant.name))
        for planned, entrant in zip(stored.plan.bots, field, strict=True)
    ]
    plan = replace(stored.plan, bots=renamed)
    stored = stored._replace(plan=plan)
    if tournament.held:
        results = Results(progress_after(store, stored, tournament.held.last_match))
    else:
        results = Results(read_progress(store, stored))
    by_bot = dict(zip(results.order, results.standings, strict=True))
    if not finished and not FORMATS[plan.format].is_bracket:  # there a bye is a place earned
        by_bot = _unplayed_last(by_bot)
    rows = [_shown(row, field[bot].id, field[bot].disqualified) for bot, row in by_bot.items()]
    shown = models.Standings(
        **_heading(contest, tournament),
        matches=results.tally.matches,
        expected_matches=results.tally.matches if finished else results.expected_matches,
        verdict=_verdict(results.verdict, rows) if finished else None,
        standings=rows,
    )
    as_played = contest._replace(
        terms=replace(plan.terms, seed=""), format=plan.format, repeats=plan.repeats
    )
    return LiveStandings(
        as_played, shown, list(by_bot), results.names, results.tally, results.rounds, tournament
    )


def _verdict(as_played: str, rows: list[models.Standing]) -> str:
    if not (out := [row for row in rows if row.disqualified]):
        return as_played
    said = f"{_they_are(out)} disqualified."
    if all(row.rank > 1 for row in out):
        return f"{as_played} {said}"
    rest = [row for row in rows if not row.disqualified]
    best = [row for row in rest if row.rank == rest[0].rank]
    return f"{said} Of the others, {_they_are(best)} placed highest." if best else said


def _they_are(rows: list[models.Standing]) -> str:
    return f"{listed([row.bot for row in rows])} {'is' if len(rows) == 1 else 'are'}"


def _unplayed_last(by_bot: dict[int, summaries.Standing]) -> dict[int, summaries.Standing]:
    """A bot with no match has the average rating and no loss, which would put it above many."""
    new_ranks: dict[int | None, int] = {}
    ordered: dict[int, summaries.Standing] = {}
    for bot, row in sorted(by_bot.items(), key=lambda item: not _is_placed(item[1])):
        rank = new_ranks.setdefault(row.rank if _is_placed(row) else None, len(ordered) + 1)
        ordered[bot] = replace(row, rank=rank)
    return ordered


def _is_placed(row: summaries.Standing) -> bool:
    return bool(row.played or row.points)  # a bye gives points with no match


def _shown(row: summaries.Standing, entrant: int, disqualified: bool = False) -> models.Standing:
    return models.Standing(entrant=entrant, disqualified=disqualified, **asdict(row))
