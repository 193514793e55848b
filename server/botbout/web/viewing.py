"""A match as the viewer's scripts read it."""

import msgspec
from starlette.responses import Response

from botbout.contest.access import Visit
from botbout.contest.results.matches import Recording
from botbout.report import MatchData, match_data
from botbout.web.rendering import entrants_page


def viewer_data(visit: Visit, seen: Recording, *, with_evidence: bool = True) -> MatchData:
    own = [seat for seat, log in enumerate(seen.logs) if log is not None]
    with visit.site.game_turns.turn_at(seen.game):
        data = match_data(
            seen.match,
            seen.replay,
            seen.game,
            seen.limits,
            evidence=own if with_evidence else [],
            logs=[log or "" for log in seen.logs],
            logs_by_round=seen.logs_by_round,
            links=[entrants_page(seat.entrant, seat.bot) for seat in seen.shown.seats],
            # Only a tournament has private rules, and none shows until it is played.
            finished=True,
        )
    if not visit.is_organiser:
        data.problem = ""  # a game's exception may name a path
    return data


def as_response(data: MatchData) -> Response:
    return Response(msgspec.json.encode(data), media_type="application/json")
