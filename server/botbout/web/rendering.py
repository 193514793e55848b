"""Fills in the site's templates."""

import hashlib
import hmac
import secrets
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from botbout.bots.languages import LANGUAGES
from botbout.contest import games
from botbout.contest.entries import entries
from botbout.contest.fields import SITE_FORMATS
from botbout.contest.live_standings import LiveStandings
from botbout.contest.models import Match
from botbout.contest.options import LARGEST_TEAM
from botbout.contest.people import people
from botbout.contest.refusals import Refusal
from botbout.contest.results.match_filter import result_for
from botbout.report import make_environment
from botbout.report.forfeits import forfeit_title
from botbout.store.announcements import Announcement
from botbout.store.entrants import REMOVED_NAME
from botbout.web.assets import address_of
from botbout.web.markdown import as_html, line_as_html
from botbout.web.statuses import status_of

_TEMPLATES = Path(__file__).with_name("templates")


def _moment(time: datetime) -> Markup:
    return Markup(f'<time datetime="{time.isoformat()}">{time:%Y-%m-%d %H:%M} UTC</time>')


def _when_played(match: Match) -> Markup:
    """When it was played, or its tournament began. A macro would cost a fifth of a list."""
    assert match.played_at
    moment = _moment(match.played_at)
    in_tournament = match.stage in ("final", "tournament")
    return f"In the {match.stage} that began " + moment if in_tournament else moment


def _links_to_matches(live: LiveStandings, address: str) -> Callable[[int], str | None]:
    """One that is held back gets none."""
    held = live.tournament.held if live.tournament else None
    return lambda number: None if held and number > held.last_match else f"{address}/{number}"


_environment = make_environment(_TEMPLATES)
_environment.filters["forfeit_title"] = forfeit_title
_environment.filters["markdown"] = as_html
_environment.filters["markdown_line"] = line_as_html
_environment.filters["when_played"] = _when_played
_environment.filters["best_first"] = partial(sorted, key=attrgetter("rank"))
_environment.filters["given"] = lambda query: {name: each for name, each in query.items() if each}
_environment.globals |= {
    "moment": _moment,
    "links_to_matches": _links_to_matches,
    "result_for": result_for,
    "who_is": people.me,
    "is_open_to": entries.is_open_to,
    "title_of": games.title,
    "languages": LANGUAGES,
    "site_formats": SITE_FORMATS,
    "largest_team": LARGEST_TEAM,
    "home": "/",
    "asset": address_of,
}


def environment_with(folder: str) -> Environment:
    """A copy of the site's, in which the templates of this subfolder come first."""
    environment = make_environment(_TEMPLATES / folder, _TEMPLATES)
    environment.filters |= _environment.filters
    environment.globals |= _environment.globals
    return environment


def form_token(session: str) -> str:
    """What a form must hold to show that it came from one of this session's pages."""
    return hmac.new(session.encode(), b"form", hashlib.sha256).hexdigest()


def is_form_token(given: str, session: str) -> bool:
    expected = form_token(session).encode()
    return bool(session) and hmac.compare_digest(given.encode(errors="replace"), expected)


def render(
    request: Request, template: str, *, refusal: Refusal | None = None, **values: Any
) -> HTMLResponse:
    code = status_of(refusal) if refusal else 200
    text = _environment.get_template(template).render(
        visit=request.state.visit,
        form_token=form_token(request.state.session),
        once=secrets.token_hex(16),
        saved="saved" in request.query_params,
        was_signed_out=request.state.was_signed_out,
        path=request.scope["path"],
        refusal=refusal,
        status_code=code,
        **values,
    )
    return HTMLResponse(text, code)


@lru_cache(maxsize=16)
def render_standings(live: LiveStandings, announcements: tuple[Announcement, ...] = ()) -> Markup:
    """The part of a page that changes live. It is the same for every visitor."""
    return render_part(
        "live_standings.html",
        live=live,
        bot_link=links_to_entrants(live),
        announcements=announcements,
    )


def render_part(template: str, **values: Any) -> Markup:
    """It is given no visitor."""
    return Markup(_environment.get_template(template).render(**values))


def links_to_entrants(live: LiveStandings) -> Callable[[str], str | None]:
    return {row.bot: entrants_page(row.entrant, row.bot) for row in live.shown.standings}.get


def entrants_page(entrant: int, name: str) -> str | None:
    return None if name == REMOVED_NAME else f"/entrants/{entrant}"
