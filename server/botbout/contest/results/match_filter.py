"""Which of an entrant's matches a list shows, and how each ended for it."""

from botbout.contest import models
from botbout.errors import InputError
from botbout.model.ordering import Result, results_of
from botbout.store.ladder_matches import EVERY_MATCH, Narrowing


def check_filter(entrant: int | None, only: Narrowing) -> None:
    if entrant is None and (only.version or only.opponent or only.result):
        raise InputError(
            "A filter by result, version or opponent needs an entrant: add ?entrant=E."
        )
    if entrant is not None and entrant == only.opponent:
        raise InputError("The opponent must be another entrant.")


def result_for(
    match: models.Match, entrant: int | None, opponent: int | None = None
) -> Result | None:
    """A win is first place alone or, with an opponent, a place above it.

    None if either did not play. Where an entrant's versions meet, it is the newest one's.
    """
    if (own := _seat_of(match, entrant)) is None:
        return None
    rivals = [s.rank for s in match.seats if s is not own and opponent in (None, s.entrant)]
    if opponent and not rivals:
        return None
    return results_of((own.rank, *rivals))[0]


def admits(match: models.Match, entrant: int | None, only: Narrowing) -> bool:
    """The ladder's queries keep to the same rule."""
    if entrant is None or only == EVERY_MATCH:
        return True
    own, result = _seat_of(match, entrant), result_for(match, entrant, only.opponent)
    return (
        own is not None
        and result is not None
        and only.result in (None, result)
        and only.version in (None, own.version)
        and (own.fault is not None or not only.forfeits)
    )


def _seat_of(match: models.Match, entrant: int | None) -> models.Seat | None:
    seats = (seat for seat in match.seats if seat.entrant == entrant)
    return max(seats, key=lambda seat: seat.version or 0, default=None)
