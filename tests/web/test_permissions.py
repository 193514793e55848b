"""Every route, tried by every kind of visitor."""

import re
from contextlib import ExitStack, contextmanager
from itertools import product
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from fastapi.routing import iter_route_contexts

from botbout.contest import options
from botbout.web.app import make_app
from botbout.web.gate import COOKIE
from botbout.web.rendering import form_token
from tests.helpers import wait_until
from tests.web.sites import shell_source

ORGANISER = ("organiser", "second organiser")
PERSON = ("owner", *ORGANISER)  # the owner is the person whom a route names
OWNER = ("team-mate", *PERSON)
SIGNED_IN = ("other", *OWNER)
REMOVED = ("removed team-mate", "removed organiser")  # with the token and the cookie that they had
ANYONE = ("stranger", *REMOVED, "joiner", *SIGNED_IN)
WELCOME = ("joiner", *ORGANISER)
WITH_LINKS = ("joiner", "other", "team-mate", "owner")  # that a route may replace or revoke

BOT = {"files": {"file": ("bot.txt", b"There is nothing to run here.")}}
ROSTER = {"files": {"file": ("roster.csv", b"name\nAlan\n")}}
LATER = {"name": "Sprint", "starts_at": "2999-01-01T00:00Z"}

# Who may use each route.
READS = {
    "/healthz": ANYONE,
    "/openapi.json": ANYONE,
    "/api/me": ANYONE,
    "/api/status": ORGANISER,
    "/api/games": ANYONE,
    "/api/organisers": ORGANISER,
    "/organisers": ORGANISER,
    "/api/entrants/{entrant}/members": OWNER,
    "/people/{person}": PERSON,
    "/api/contests": ANYONE,
    "/api/contests/{contest}": ANYONE,
    "/api/contests/{contest}/announcements": ANYONE,
    "/contests/{contest}/announcements": ANYONE,
    "/api/contests/{contest}/ladder/replays.jsonl": SIGNED_IN,
    "/api/contests/{contest}/starter": ANYONE,
    "/api/contests/{contest}/kit": ANYONE,
    "/api/contests/{contest}/entrants": ANYONE,
    "/api/contests/{contest}/entries.zip": ORGANISER,
    "/api/contests/{contest}/standings": ANYONE,
    "/api/contests/{contest}/standings.csv": ANYONE,
    "/api/contests/{contest}/standings/events": ANYONE,
    "/api/entrants/{entrant}": ANYONE,
    "/api/entrants/{entrant}/uploads": OWNER,
    "/api/entrants/{entrant}/versions": ANYONE,
    "/entrants/{entrant}/record": ANYONE,
    "/api/uploads/{upload}": OWNER,
    "/api/uploads/{upload}/source": OWNER,
    "/api/contests/{contest}/projector": ORGANISER,
    "/api/entrants/{entrant}/drafts": OWNER,
    "/api/drafts/{draft}": OWNER,
    "/api/drafts/{draft}/revisions": OWNER,
    "/api/tries/{number}": OWNER,
    "/api/tries/{number}/replay": OWNER,
    "/tries/{number}/viewer": OWNER,
    "/entrants/{entrant}/editor": OWNER,
    "/contests/{contest}/projector/live": ANYONE,
    "/contests/{contest}/projector/match": ANYONE,
    "/api/contests/{contest}/tournaments": ANYONE,
    "/api/contests/{contest}/tournaments/{tournament}": ANYONE,
    "/api/contests/{contest}/tournaments/{tournament}/standings": ANYONE,
    "/api/contests/{contest}/tournaments/{tournament}/standings.csv": ANYONE,
    "/api/contests/{contest}/tournaments/{tournament}/matches": ANYONE,
    "/api/contests/{contest}/tournaments/{tournament}/matches/{match}": ANYONE,
    "/api/contests/{contest}/tournaments/{tournament}/matches/{match}/replay": ANYONE,
    "/contests/{contest}/tournaments": ANYONE,
    "/contests/{contest}/tournaments/{tournament}": ANYONE,
    "/contests/{contest}/tournaments/{tournament}/live": ANYONE,
    "/contests/{contest}/tournaments/{tournament}/matches": ANYONE,
    "/contests/{contest}/tournaments/{tournament}/matches/{match}": ANYONE,
    "/": ANYONE,
    "/sign-in": ANYONE,
    "/contests/new": ORGANISER,
    "/contests/{contest}": ANYONE,
    "/contests/{contest}/join": ANYONE,
    "/contests/{contest}/live": ANYONE,
    "/contests/{contest}/manage": ORGANISER,
    "/contests/{contest}/projector": ANYONE,
    "/contests/{contest}/rules": ANYONE,
    "/entrants/{entrant}": ANYONE,
    "/uploads/{upload}": OWNER,
}
# The same, for practice. Anyone may read these for the ladder and the final.
MATCH_READS = {
    "/api/contests/{contest}/{stage}/matches": SIGNED_IN,
    "/api/contests/{contest}/{stage}/matches/{match}": OWNER,
    "/api/contests/{contest}/{stage}/matches/{match}/replay": OWNER,
    "/contests/{contest}/{stage}/matches": SIGNED_IN,
    "/contests/{contest}/{stage}/matches/{match}": OWNER,
}
# With a request that succeeds for them.
WRITES = {
    "POST /api/contests": (ORGANISER, {"name": "Cup"}),
    "PATCH /api/contests/{contest}": (ORGANISER, {"name": "Plate"}),
    "POST /api/contests/{contest}/final": (ORGANISER, {}),
    "POST /api/contests/{contest}/announcements": (ORGANISER, {"text": "Hello"}),
    "POST /contests/{contest}/announcements": (ORGANISER, {"text": "Hello"}),
    "POST /api/contests/{contest}/link": (ORGANISER, {}),
    "DELETE /api/contests/{contest}/link": (ORGANISER, {}),
    "POST /api/contests/{contest}/entrants": (WELCOME, {"name": "{role}"}),
    "POST /api/contests/{contest}/roster": (ORGANISER, ROSTER),
    "POST /api/contests/{contest}/house-bots": (ORGANISER, BOT),
    "POST /api/contests/{contest}/sample-bots": (ORGANISER, {"sample": "rock"}),
    "PATCH /api/entrants/{entrant}": (ORGANISER, {"disqualified": False}),
    "POST /api/entrants/{entrant}/link": (OWNER, {}),
    "DELETE /api/entrants/{entrant}/link": (ORGANISER, {}),
    "POST /api/entrants/{entrant}/uploads": (OWNER, BOT),
    "POST /api/entrants/{entrant}/practice": (OWNER, {"opponent": "{house}"}),
    "PATCH /api/contests/{contest}/projector": (ORGANISER, {"join": True}),
    "POST /api/entrants/{entrant}/drafts": (OWNER, BOT),
    "POST /api/drafts/{draft}/tries": (OWNER, {}),
    "POST /api/drafts/{draft}/uploads": (OWNER, {}),
    "POST /contests/{contest}/projector": (ORGANISER, {"join": "false"}),
    "POST /api/contests/{contest}/tournaments": (ORGANISER, LATER),
    "POST /contests/{contest}/tournaments": (ORGANISER, LATER),
    "POST /sign-in": (SIGNED_IN, {"token": "{token}"}),
    "POST /sign-out": (SIGNED_IN, {}),
    "POST /contests": (ORGANISER, {"name": "Cup"}),
    "POST /contests/{contest}/join": (WELCOME, {"name": "new {role}", "token": "{token}"}),
    "POST /contests/{contest}/settings": (ORGANISER, {"name": "Plate"}),
    "POST /contests/{contest}/final": (ORGANISER, {"house_bots": "on"}),
    "POST /contests/{contest}/link": (ORGANISER, {}),
    "POST /contests/{contest}/link/revoke": (ORGANISER, {}),
    "POST /contests/{contest}/entrants": (ORGANISER, {"person": "Edsger {role}"}),
    "POST /contests/{contest}/roster": (ORGANISER, {"roster": "{roster}"}),
    "POST /contests/{contest}/house-bots": (ORGANISER, {"files": {"file": ("b.sh", b"echo")}}),
    "POST /entrants/{entrant}/standing": (ORGANISER, {}),
    "POST /api/organisers": (ORGANISER, {"name": "{role} {contest}"}),
    "POST /organisers": (ORGANISER, {"person": "new {role} {contest}"}),
    "POST /api/entrants/{entrant}/members": (OWNER, {"name": "{role}"}),
    "POST /entrants/{entrant}/members": (OWNER, {"person": "{role}"}),
    "POST /api/contests/{contest}/links": (ORGANISER, {}),
    "PATCH /api/people/{person}": (ORGANISER, {"student_id": "7"}),
    "POST /api/people/{person}/links": (PERSON, {}),
    "POST /api/people/{person}/link": (PERSON, {}),
    "DELETE /api/people/{person}/link": (ORGANISER, {}),
    "POST /people/{person}/details": (ORGANISER, {"email": "new@example.org"}),
    "POST /people/{person}/links": (PERSON, {}),
    "POST /people/{person}/link": (PERSON, {}),
    "POST /people/{person}/link/revoke": (ORGANISER, {}),
    "POST /entrants/{entrant}/uploads": (OWNER, BOT),
    "POST /entrants/{entrant}/practice": (OWNER, {"opponent": "{house}"}),
    "POST /contests/{contest}/links": (ORGANISER, {}),
    "POST /contests/{contest}/roster/preview": (ORGANISER, ROSTER),
    "POST /entrants/{entrant}/details": (ORGANISER, {"name": "Renamed"}),
    "POST /uploads/{upload}/restore": (OWNER, {}),
}
QUEUES = ("queued_checks", "queued_practice")
ONLY_ONCE = ("/final", "/house-bots", "/sample-bots")
# The organiser's, which leave nothing for the next request to work on.
ENDINGS = (
    "DELETE /api/contests/{contest}/announcements/{announcement}",
    "POST /contests/{contest}/announcements/{announcement}/remove",
    "DELETE /api/contests/{contest}",
    "DELETE /api/contests/{contest}/final",
    "DELETE /api/entrants/{entrant}",
    "DELETE /api/contests/{contest}/tournaments/{tournament}",
    "POST /contests/{contest}/tournaments/{tournament}/stop",
    "POST /contests/{contest}/delete",
    "POST /contests/{contest}/final/stop",
    "POST /entrants/{entrant}/remove",
    "DELETE /api/people/{person}",
    "POST /people/{person}/remove",
)
DRAFT_ENDINGS = ("DELETE /api/drafts/{draft}", "POST /drafts/{draft}/delete")
REVEALS = (
    "POST /api/contests/{contest}/reveal",
    "POST /contests/{contest}/reveal",
    "POST /api/contests/{contest}/tournaments/{tournament}/reveal",
)
EDITIONS = ("POST /api/contests/{contest}/editions", "POST /contests/{contest}/editions")
WITH_THEIR_OWN_SECRET = ("GET /join/{code}",)
# The pages that these forms of the organiser's lead to.
KEPT_PAGES = {
    "/links/{key}": ("/contests/{contest}/link", {}),
    "/rosters/{key}": ("/contests/{contest}/roster/preview", ROSTER),
}

# It passes its check, where no sample plays scissors ten times running. The house bot does.
SECRETIVE = b"""
echo PRIVATE-LOG >&2  # PRIVATE-SOURCE
while read -r line; do
  case $line in *'"opponent_last":"S"'*) run=$((run + 1));; *) run=0;; esac
  if [ $run -ge 10 ]; then echo '{"move":"PRIVATE-REPLY"}'; else echo '{"move":"R"}'; fi
done
"""


def scene_of_people(site):
    """A contest with someone in each role."""
    contest = site.contest(rules={"rounds": 11}, team_size=20)
    owner, other = site.invite(contest, email="PRIVATE@example.org"), site.invite(contest)
    members = f"/entrants/{owner.id}/members"
    people = {
        "owner": site.get("/me", owner.token)["person"],
        "other": site.get("/me", other.token)["person"],
        "team-mate": site.call("POST", members, json={"name": "PRIVATE-NAME"})["person"]["id"],
    }
    kept, cookies = {"stranger": None, "organiser": site.token}, {}
    for role in ("second organiser", *REMOVED):
        path = "/organisers" if "organiser" in role else members
        made = site.call("POST", path, json={"name": f"{role} of {contest}"})
        kept[role] = made["link"]["token"]
        if role in REMOVED:
            with site.browser(kept[role]) as browser:
                cookies[role] = browser.cookies
            site.call("DELETE", f"/people/{made['person']['id']}")
    ids = {"contest": contest, "entrant": owner.id, "person": people["owner"]}
    return SimpleNamespace(
        site=site, owner=owner, people=people, tokens=kept, cookies=cookies, ids=ids, **ids
    )


def new_scene(site, source):
    scene = scene_of_people(site)
    contest, owner = scene.contest, scene.owner
    house = site.house_bot(contest, shell_source("S"))
    upload = site.upload(owner, source)
    assert upload["state"] == "passed", upload
    ids = {"upload": upload["id"], "house": house}
    ids["draft"] = site.draft(owner, source.decode(), "bot.sh")["id"]
    scene.ids |= ids
    return SimpleNamespace(**vars(scene), **ids)


def token_of(scene, role):
    """A fresh one where an earlier request may have ended it."""
    if role == "joiner":
        return scene.site.call("POST", f"/contests/{scene.contest}/link")["token"]
    if role in scene.people:
        return scene.site.call("POST", f"/people/{scene.people[role]}/links")["token"]
    return scene.tokens[role]


@contextmanager
def client_of(scene, role, path):
    token = token_of(scene, role)
    by_cookie = role in SIGNED_IN and not path.startswith("/api")
    with scene.site.browser(token if by_cookie else None) as client:
        if role in REMOVED and not path.startswith("/api"):
            client.cookies = scene.cookies[role]
        elif token and not by_cookie:
            client.headers["Authorization"] = f"Bearer {token}"
        yield client, token


@pytest.fixture(scope="module")
def played(shared_site):
    """A contest in which the owner's bot has forfeited at every stage.

    Its bots are real, so that their text reaches the site by each way that the referee has.
    """
    site = shared_site
    scene = new_scene(site, SECRETIVE)
    scene.matches = {"practice": site.practice(scene.contest, scene.owner, scene.house)["id"]}
    ladder = wait_until(lambda: site.get(f"/contests/{scene.contest}/ladder/matches"))
    scene.matches |= {"ladder": ladder[0]["id"], "final": 1}
    scene.ids["number"] = site.tried(scene.owner, {"id": scene.draft}, opponent=scene.house)["id"]
    scene.ids["tournament"] = site.tournament(scene.contest)["id"]
    site.final(scene.contest)
    choice = {"match": {"stage": "final", "id": 1}}
    site.call("PATCH", f"/contests/{scene.contest}/projector", json=choice)
    return scene


def all_reads(scene):
    for path, allowed in READS.items():
        yield path.format(**scene.ids, match=1), allowed
    for path, allowed in MATCH_READS.items():
        for stage, match in scene.matches.items():
            filled = path.format(**scene.ids, stage=stage, match=match)
            yield filled, allowed if stage == "practice" else ANYONE


def read(client, path):
    with client.stream("GET", path) as response:
        live = "event-stream" in response.headers["content-type"]
        return response, next(response.iter_bytes()) if live else response.read()


@pytest.fixture
def write():
    """Sends a request as someone in a scene. They sign in anew only where they may have to."""
    with ExitStack() as stack:
        clients = {}

        def write_next(scene, role, route, body=(), **ids):
            method, path = route.format(**scene.ids | ids).split()
            is_api = path.startswith("/api")
            if (key := (scene.contest, role, is_api)) not in clients:
                clients[key] = stack.enter_context(client_of(scene, role, path))
            client, token = clients[key]
            values = {"role": role, "token": token or "", **scene.ids}
            fields = {name: str(body[name]).format(**values) for name in body if name != "files"}
            files = dict(body).get("files")
            if is_api:
                response = client.request(method, path, files=files, json=fields or None)
            else:
                fields["csrf"] = form_token(client.cookies.get(COOKIE, ""))
                response = client.post(path, data=fields, files=files)
            if "set-cookie" in response.headers:
                del clients[key]
            if "/link" in path and not response.is_error:
                for each in [each for each in clients if each[1] in WITH_LINKS]:
                    del clients[each]
            return response

        yield write_next


def roles_for(route):
    """For what can be done only once: one organiser takes the API, and the other the form."""
    return [each for each in ANYONE if each != ORGANISER["/api" in route]]


def test_these_tables_name_every_route():
    routes = {
        f"{method} {route.path}"
        for route in iter_route_contexts(make_app(site=Mock()).routes)
        for method in set(route.methods or ["MOUNT"]) - {"HEAD"}
    }
    assert routes == {
        "MOUNT /static",
        *WRITES,
        *ENDINGS,
        *DRAFT_ENDINGS,
        *REVEALS,
        *EDITIONS,
        *WITH_THEIR_OWN_SECRET,
        *(f"GET {path}" for path in (*READS, *MATCH_READS, *KEPT_PAGES)),
    }


@pytest.mark.parametrize("role", ANYONE)
def test_each_visitor_reads_what_is_theirs_and_no_more(played, role):
    seen = {"/api": b"", "/": b""}
    for prefix in seen:
        with client_of(played, role, prefix) as (client, _):
            for path, allowed in all_reads(played):
                if path.endswith(".jsonl") and role in OWNER:
                    continue  # it starts a Python, and gives them just what it gives the other
                if path.startswith("/api") == (prefix == "/api"):
                    response, body = read(client, path)
                    refused = 401 if role in ("stranger", *REMOVED) else 403
                    is_dead = role in REMOVED and prefix == "/api"
                    may = role in allowed and not is_dead
                    assert response.status_code == (200 if may else refused), path
                    assert "default-src 'none'" in response.headers["content-security-policy"]
                    seen[prefix] += body
    secrets = {prefix: set(re.findall(rb"PRIVATE[-@]\w+", text)) for prefix, text in seen.items()}
    if role in OWNER:
        assert secrets["/"] >= {b"PRIVATE-LOG", b"PRIVATE-REPLY", b"PRIVATE-NAME"}
        assert secrets["/api"] >= secrets["/"] | {b"PRIVATE-SOURCE"}
        assert (b"PRIVATE@example" in secrets["/api"]) == (role in PERSON)
    else:
        assert secrets == {"/api": set(), "/": set()}


def test_each_write_succeeds_for_those_allowed_and_is_refused_to_the_rest(site, write, monkeypatch):
    monkeypatch.setattr(options, "UPLOADS_A_MINUTE", 100)  # four roles upload by four routes
    scene = new_scene(site, shell_source("R"))
    preview = write(scene, "organiser", "POST /contests/{contest}/roster/preview", ROSTER)
    scene.ids["roster"] = preview.headers["location"].removeprefix("/rosters/")
    for route in sorted(WRITES, key=lambda route: route.endswith("/final")):
        allowed, body = WRITES[route]
        if route.endswith(("/final", "/practice", "/restore", "/tries", "/uploads")):
            site.when("/status", lambda status: not any(map(status.get, QUEUES)))
        if route.endswith("/final"):
            if "/api" in route:
                site.freeze(scene.contest)
            else:  # a second final needs another field
                last = site.finished(scene.contest)["standings"][0]["entrant"]
                site.call("PATCH", f"/entrants/{last}", json={"disqualified": True})
        for role in roles_for(route) if route.endswith(ONLY_ONCE) else ANYONE:
            response = write(scene, role, route, body)
            refusals = (403,) if role in SIGNED_IN else (401, 403)
            expected = range(200, 400) if role in allowed else refusals
            assert response.status_code in expected, (route, role, response.text)


def things_to_end(site, contest, person):
    # Nobody is removed from a team that bears their name.
    site.call("PATCH", f"/entrants/{person.id}", json={"name": "Team"})
    posted = site.call("POST", f"/contests/{contest}/announcements", json={"text": "?"})
    later = site.call("POST", f"/contests/{contest}/tournaments", json=LATER)
    ids = {
        "contest": contest,
        "entrant": person.id,
        "person": site.get("/me", person.token)["person"],
    }
    return ids | {"announcement": posted["id"], "tournament": later["id"]}


def test_only_the_organiser_ends_anything(site, write):
    scene = new_scene(site, shell_source())
    scene.ids |= things_to_end(site, scene.contest, scene.owner)
    with site.engine_paused():
        for route in sorted(ENDINGS, key=lambda route: "/final" in route):
            if "/final" in route:
                site.freeze(scene.contest)
                site.call("POST", f"/contests/{scene.contest}/final")
                spare = {}
            else:  # so that the scene stays whole
                person = site.invite(contest := site.contest())
                site.team_mate(person, "Bo")
                spare = things_to_end(site, contest, person)
            *others, organiser = roles_for(route)
            for role in others:
                assert write(scene, role, route).status_code in (401, 403), (route, role)
            assert write(scene, organiser, route, **spare).status_code in (204, 303), route


def test_only_its_owner_and_the_organiser_delete_a_draft(played, write):
    for route, role in product(DRAFT_ENDINGS, ANYONE):
        draft = played.site.draft(played.owner._replace(token=played.site.token), role)["id"]
        response = write(played, role, route, draft=draft)
        assert response.status_code in ((204, 303) if role in OWNER else (401, 403))


def test_only_the_organiser_reveals(played, write):
    for route, role in product(REVEALS, ANYONE):
        response = write(played, role, route)
        # That final holds nothing back, which only the organiser gets far enough to be told.
        assert response.status_code in ((409,) if role in ORGANISER else (401, 403))


def test_only_the_organiser_starts_an_edition(site, write):
    scene = scene_of_people(site)
    for route, role in [(each, role) for each in EDITIONS for role in roles_for(each)]:
        response = write(scene, role, route, {} if "/api" in route else {"rule.rounds": 6})
        # The API finds nothing to change.
        done = 409 if "/api" in route else 303
        assert response.status_code in ((done,) if role in ORGANISER else (401, 403))


@pytest.mark.parametrize("page", KEPT_PAGES)
def test_a_page_that_a_form_leads_to_is_not_for_others(played, page):
    path, body = KEPT_PAGES[page]
    with played.site.browser(played.site.token) as browser:
        address = browser.submit(path.format(**played.ids), {"once": "1"}, **body).headers[
            "location"
        ]
        assert browser.get(address).status_code == 200
    for role in (each for each in ANYONE if each not in ORGANISER):
        with client_of(played, role, address) as (client, _):
            assert client.get(address).status_code in (401, 403, 404)


def test_a_join_link_opens_its_own_contest_only(site):
    mine, another = site.contest(), site.contest()
    token = site.call("POST", f"/contests/{mine}/link")["token"]
    response = site.ask("POST", f"/contests/{another}/entrants", token, json={"name": "Ada"})
    assert response.status_code == 403
