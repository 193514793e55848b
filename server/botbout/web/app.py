"""Puts the API, the pages and their files together."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from anyio import from_thread, to_thread
from fastapi import FastAPI
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from botbout.contest import status
from botbout.contest.access import Site
from botbout.web import (
    announcement_api,
    api,
    assets,
    draft_api,
    history_api,
    people_api,
    refusals,
    replay_api,
    tournament_api,
)
from botbout.web.gate import Gate
from botbout.web.live import Broadcaster
from botbout.web.pages import (
    accounts,
    announcing,
    editing,
    entering,
    handouts,
    history,
    inviting,
    members,
    organising,
    projecting,
    public,
    tournament_pages,
)
from botbout.web.parameters import Visitor
from botbout.web.statuses import HttpRefusal

# Routes are tried in turn, so the busiest come early. `organising` is first for its /contests/new.
_EARLY = (organising, public, entering, api, draft_api)
_LATE = (
    announcing,
    announcement_api,
    replay_api,
    accounts,
    inviting,
    members,
    people_api,
    handouts,
    editing,
    projecting,
    tournament_pages,
    tournament_api,
    history,
    history_api,
)
ROUTERS = tuple(each.router for each in _EARLY + _LATE)


def make_app(site: Site) -> FastAPI:
    broadcaster = Broadcaster(site)
    site.game_turns.step_aside = _with_a_spare_thread
    app = FastAPI(
        lifespan=lambda _app: broadcaster.running(),
        title="botbout",
        version=version("botbout"),
        # Both of these pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.broadcaster = broadcaster
    app.state.downloads = Counter()
    app.add_middleware(Gate, site=site)
    for kind in refusals.EXPECTED:
        app.add_exception_handler(kind, refusals.answer)
    app.add_exception_handler(ClientDisconnect, lambda _request, _error: Response(status_code=400))
    # Not `include_router`, which would build each route again while the first visitor waits.
    app.routes.extend(route for router in ROUTERS for route in router.routes)
    app.get("/healthz")(get_health)
    app.mount(assets.PREFIX, assets.Assets())
    return app


@contextmanager
def _with_a_spare_thread() -> Iterator[None]:
    """All routes share some forty threads, and a game's program may keep this one for seconds."""

    def add(threads: int) -> None:
        to_thread.current_default_thread_limiter().total_tokens += threads

    from_thread.run_sync(add, 1)
    try:
        yield
    finally:
        from_thread.run_sync(add, -1)


def get_health(visit: Visitor) -> dict[str, str]:
    """200 if the engine is running and the site can store its work, and else 503."""
    if cause := status.why_unhealthy(visit):
        raise HttpRefusal(503, cause)
    return {"status": "ok"}
