"""Revealing a tournament whose results were held back, step by step."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import sqlalchemy as sa

from botbout.contest import inputs
from botbout.contest.access import Visit
from botbout.contest.live_standings import LiveStandings
from botbout.contest.refusals import Conflict
from botbout.contest.results import standings
from botbout.pairing import Tie
from botbout.store import contests
from botbout.store.contest_tournaments import Held, Tournament
from botbout.store.contests import Contest
from botbout.support.text import counted

# A room won't sit through sixty steps. So only the top places, or so many rounds, get one each.
_SINGLE_STEPS = 10
_MOST_UPCOMING = 100


class Step(NamedTuple):
    """One press of the organiser's button."""

    shown: int  # after it
    title: str  # of what it adds


class Programme(NamedTuple):
    """The organiser's ways to go on. The room can read their titles, so none tells a result."""

    tournament: Tournament
    back: int | None
    next: Step
    total: int
    upcoming: dict[str, str]  # the titles of the matches that the next round may have, by key


class _Upcoming(NamedTuple):
    key: str
    title: str
    tie: Tie
    index_in_tie: int


def reveal(visit: Visit, number: int, new: inputs.NewReveal, tournament: int | None = None) -> None:
    """Shows more or less of a tournament, by default of the final."""
    contest, found = _to_reveal(visit, number, tournament)
    if found is None and tournament:
        raise Conflict("That final was replaced, so its results stay held back.")
    if found is None or found.held is None:
        raise Conflict(f"No results of {found.title if found else 'the final'} are held back.")
    if not found.is_played:
        raise Conflict(f"Nothing was revealed, because {found.title} is still to be played.")
    whole = standings.as_far_as_held(visit, contest, found.unheld)
    steps = _steps(found.held, whole)
    shown = _next(steps, found.held).shown if new.shown is None else new.shown
    held = _held(found.held, whole, shown) if shown < steps[-1].shown else None
    with visit.organising(number) as (connection, contest):
        if _standing(visit, connection, contest, tournament) != found:
            raise Conflict(f"Nothing was revealed, because {found.title} has just changed.")
        contests.reveal(connection, contest, found, held)


def programme(visit: Visit, number: int, tournament: int | None = None) -> Programme | None:
    """By default of the final. None unless there is something to reveal."""
    contest, found = _to_reveal(visit, number, tournament)
    if found is None or (held := found.held) is None or not found.is_played:
        return None
    whole = standings.as_far_as_held(visit, contest, found.unheld)
    steps = _steps(held, whole)
    back = _before(steps, held) if held.shown else None
    upcoming = {each.key: each.title for each in _upcoming(held, whole)}
    return Programme(found, back, _next(steps, held), steps[-1].shown, upcoming)


def upcoming_match(visit: Visit, number: int, key: str, tournament: int | None = None) -> int:
    """The match that one of the programme's keys stands for."""
    whole = standings.of_tournament(visit, number, tournament, whole=True)
    held = visit.read_tournament(number, tournament)[1].held
    for each in _upcoming(held, whole) if held else ():
        if each.key == key:
            if each.index_in_tie < len(each.tie.matches):
                return each.tie.matches[each.index_in_tie]
            raise Conflict(
                f"That tie was decided in {counted(len(each.tie.matches), 'match', 'matches')}."
            )
    raise Conflict("That match is not in the next round. Choose again.")


def step_before(visit: Visit, contest: Contest, tournament: Tournament) -> Held | None:
    """Of one that is revealed by rounds. None until there are two steps to compare."""
    if not (held := tournament.held) or held.by != "rounds" or not held.shown:
        return None
    whole = standings.as_far_as_held(visit, contest, tournament.unheld)
    shown = _before(_steps(held, whole), held)
    return _held(held, whole, shown) if shown else None


def _to_reveal(visit: Visit, number: int, wanted: int | None) -> tuple[Contest, Tournament | None]:
    visit.need_organiser()
    with visit.database.reading() as connection:
        contest = visit.contest(connection, number)
        return contest, _standing(visit, connection, contest, wanted)


def _standing(
    visit: Visit, connection: sa.Connection, contest: Contest, wanted: int | None
) -> Tournament | None:
    """None for a final that was replaced, which an old page must not reveal."""
    found = visit.tournament(connection, contest, wanted) if wanted else contest.final
    return None if found and found.is_final and found.stored_id != contest.final_id else found


def _upcoming(held: Held, whole: LiveStandings) -> Iterator[_Upcoming]:
    """Every match that each tie could take. Its true length, or its bots' order, would tell."""
    terms, repeats = whole.contest.terms, whole.contest.repeats
    longest = repeats * (terms.seats if terms.dealt else 1)
    every = (
        _Upcoming(
            f"{held.shown}-{place}-{index}",
            " v ".join(whole.names[bot] for bot in sorted(tie.bots))
            + (f", match {index + 1}" if longest > 1 else ""),
            tie,
            index,
        )
        for paired in (whole.rounds[held.shown :][:1] if held.by == "rounds" else [])
        for place, tie in enumerate(paired.ties)
        for index in range(longest if tie.matches else 0)
    )
    return islice(every, _MOST_UPCOMING)


def _next(steps: list[Step], held: Held) -> Step:
    return next(step for step in steps if step.shown > held.shown)


def _before(steps: list[Step], held: Held) -> int:
    return max((step.shown for step in steps if step.shown < held.shown), default=0)


def _held(held: Held, whole: LiveStandings, shown: int) -> Held:
    last_match = _round_ends(whole)[shown - 1] if shown and held.by == "rounds" else 0
    return Held(held.by, shown, last_match)


def _steps(held: Held, whole: LiveStandings) -> list[Step]:
    if held.by == "places":
        return _place_steps([row.rank for row in whole.shown.standings])
    if whole.rounds:
        return [Step(shown, each.name) for shown, each in enumerate(whole.rounds, start=1)]
    total = len(_round_ends(whole))
    ends = sorted({total * part // _SINGLE_STEPS for part in range(_SINGLE_STEPS + 1)})
    return [
        Step(last, f"Round {last}" if last == before + 1 else f"Rounds {before + 1} to {last}")
        for before, last in pairwise(ends)
    ]


def _place_steps(ranks: list[int]) -> list[Step]:
    """Bots that share a place are revealed together."""
    steps, last, batch = [], len(ranks), max(_SINGLE_STEPS, len(ranks) // _SINGLE_STEPS)
    for rank in sorted(set(ranks), reverse=True):
        if rank <= _SINGLE_STEPS + 1 or last - rank + 1 >= batch:
            # The button may be on the wall, so its title must not tell of a tie.
            title = "Next places" if last > _SINGLE_STEPS else "Next place"
            steps.append(Step(len(ranks) - rank + 1, title))
            last = rank - 1
    return steps


def _round_ends(whole: LiveStandings) -> list[int]:
    """The last match of each round. In a round robin, it has about as many seats as bots."""
    if whole.rounds:
        return [max(n for tie in each.ties for n in tie.matches) for each in whole.rounds]
    terms, total = whole.contest.terms, whole.tally.matches
    size = len(whole.names) // terms.seats * (terms.seats if terms.dealt else 1)
    return [*range(size, total, size), total]
