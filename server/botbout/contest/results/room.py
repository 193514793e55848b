"""What the projector shows, and what the organiser puts on it."""

import secrets
from typing import NamedTuple

from botbout.contest import inputs, models
from botbout.contest.access import Visit
from botbout.contest.live_standings import LiveStandings
from botbout.contest.refusals import Conflict, NotFound
from botbout.contest.results import matches, reveals, standings
from botbout.store import contest_tournaments, contests, entrants
from botbout.store.contest_tournaments import Tournament
from botbout.store.contests import Contest, Projected

# To be read off a wall and typed, so with nothing that looks alike. Eight give 39 bits.
_CODE_LETTERS, _CODE_LENGTH = "23456789abcdefghjkmnpqrstuvwxyz", 8
_LATEST = 4


class Screen(NamedTuple):
    """All that is on the projector."""

    contest: Contest
    live: LiveStandings
    earlier_ranks: dict[int, int]  # by entrant
    since: str  # when that was
    latest: list[models.Match]
    join_url: str | None
    match: Projected | None
    house: set[int]  # the entrants that are house bots


def screen(visit: Visit, number: int) -> Screen:
    """Anyone may open it. So the address to join at, and a private match, need the organiser."""
    spectator = visit.as_spectator(number)
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        house = {each.id for each in entrants.of_contest(connection, number) if each.house}
    if contest.projected_tournament:
        live = standings.of_tournament(spectator, number, contest.projected_tournament)
    else:
        live = standings.current(spectator, number)
    is_inviting = visit.is_organiser and contest.state == "open"
    return Screen(
        contest,
        live,
        *_earlier_ranks(spectator, contest, live),
        matches.latest_results(spectator, contest, live.tournament, _LATEST),
        _join_url(visit, contest) if is_inviting else None,
        contest.projected if visit.is_organiser or _is_public(contest, live.tournament) else None,
        house,
    )


def get(visit: Visit, number: int) -> models.Projector:
    visit.need_organiser()
    contest = visit.read_contest(number)
    match = contest.projected
    return models.Projector(
        join_url=_join_url(visit, contest),
        match=inputs.MatchChoice(stage=match.stage, id=match.match) if match else None,
        tournament=contest.projected_tournament,
    )


def change(visit: Visit, number: int, wanted: inputs.ProjectorChange) -> models.Projector:
    visit.need_organiser()
    match, chosen = wanted.match, wanted.model_fields_set
    tournament = wanted.tournament
    if "tournament" not in chosen:
        tournament = visit.read_contest(number).projected_tournament
    if match and match.stage == "final":
        tournament = None  # the contest's own standings are the final's
    if match and matches.get(visit, number, match.stage, match.id, tournament).rounds is None:
        raise Conflict("That match has not been played yet.")
    with visit.organising(number) as (connection, contest):
        if wanted.join and contest.state != "open":
            raise Conflict("Entries are frozen, so nobody can join.")
        if wanted.join is not None:
            code = (contest.join_code or _new_code()) if wanted.join else ""
            contests.change(connection, number, join_code=code)
        if match or "tournament" in chosen:
            if tournament and visit.tournament(connection, contest, tournament).stored_id is None:
                raise Conflict("That tournament has not begun, so there is nothing to show.")
            contests.project_tournament(connection, number, tournament)
        if match and match.stage in ("final", "tournament"):
            played_in = visit.tournament(connection, contest, tournament)
            contest_tournaments.change(connection, played_in.id, was_seen=True)
        if "match" in chosen:
            shown = Projected(match.stage, match.id, contest.changes) if match else None
            contests.project(connection, number, shown)
    return get(visit, number)


def invited_to(visit: Visit, typed: str) -> tuple[int, str]:
    """The contest and the token of an address that was read off the projector."""
    code = typed.strip().lower()
    with visit.database.reading() as connection:
        if contest := contests.with_join_code(connection, code):
            return contest, code
    raise NotFound(
        "That address to join at is not in use. Check each letter against the projector, "
        "or ask the organiser for the current one."
    )


def _earlier_ranks(
    visit: Visit, contest: Contest, live: LiveStandings
) -> tuple[dict[int, int], str]:
    tournament = live.tournament
    if tournament and (before := reveals.step_before(visit, contest, tournament)):
        then = tournament._replace(held=before)
        earlier = standings.as_far_as_held(visit, contest, then).shown.standings
        return {row.entrant: row.rank for row in earlier}, f"since round {before.shown}"
    latest = 0 if tournament else max(len(live.shown.standings), _LATEST)

    def on_the_ladder() -> dict[int, int]:
        ratings = standings.ladder_ratings(visit, contest, without_latest=latest)
        playing = tournament.field if tournament else ratings
        field = {who: ratings[who] for who in playing if who in ratings}
        best_first = sorted(field.values(), reverse=True)
        return {who: best_first.index(rating) + 1 for who, rating in field.items()}

    key = contest.id, tournament and tournament.id
    ranks = visit.site.earlier_ranks.get(key, contest.changes, on_the_ladder)
    if tournament is None:
        return ranks, f"in the last {latest} matches"
    return ranks, "since the ladder" if tournament.is_final else "against the ladder"


def _is_public(contest: Contest, on_screen: Tournament | None) -> bool:
    if (projected := contest.projected) is None or projected.stage == "practice":
        return False
    held = on_screen.held if on_screen and projected.stage != "ladder" else None
    return held is None or projected.match <= held.last_match


def _join_url(visit: Visit, contest: Contest) -> str | None:
    return f"{visit.base_url}/join/{contest.join_code}" if contest.join_code else None


def _new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
