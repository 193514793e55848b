"""A contest's life, through the API."""

import io
import json
import zipfile
from datetime import UTC, datetime
from itertools import dropwhile

import pytest

from botbout.model.seeds import derive
from botbout.ranking import provisional
from botbout.web import live
from tests.helpers import botbout, botbout_json, shell_bot, wait_until
from tests.web.conftest import CONNECT_FOUR
from tests.web.sites import shell_source


def refusal(site, method, path, **options):
    response = site.ask(method, path, site.token, **options)
    return response.status_code, response.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"name": " "}, "name: it is empty"),
        ({"name": "a\0b"}, "control characters"),
        ({"game": str(CONNECT_FOUR)}, "offers no game"),
        ({"rules": {"targit": 5}}, "Did you mean 'target'?"),
        ({"limits": {"move_ms": 0}}, "move_ms can't be 0"),
        ({"game": "highest-card", "format": "gauntlet"}, "format: Input should be"),
        ({"deadline": "2030-01-01T12:00"}, "timezone"),
        ({"deadline": "0001-01-01T00:00+14:00"}, "year"),
        ({"seed": "1"}, "seed: Extra inputs"),
    ],
)
def test_a_wrong_contest_is_refused_with_the_cause(site, fields, words):
    status, detail = refusal(site, "POST", "/contests", json={"name": "Cup", **fields})
    assert status == 422
    assert words in detail


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"\xff",
        b"[" * 100_000,
        b'{"name": "\\ud800"}',
        b'{"name": "Cup", "\\ud800": 1}',
        b'{"name": "Cup", "description": "\\ud800"}',
        b'{"name": "Cup", "game": "\\ud800"}',
        b'{"name": "Cup", "rules": {"\\ud800": 1}}',
        b'{"name": "Cup", "rules": {"target": "\\ud800"}}',
        b'{"name": "Cup", "rules": {"target": NaN}}',
        b'{"name": "Cup", "limits": {"move_ms": 1e400}}',
    ],
    ids=lambda body: ascii(body[:50]),
)
def test_damaged_json_is_the_senders_mistake(site, body):
    headers = {"Authorization": f"Bearer {site.token}", "Content-Type": "application/json"}
    assert site.http.post("/api/contests", content=body, headers=headers).status_code in (400, 422)


def test_a_failed_upload_leaves_the_last_good_version_active(site):
    ada = site.invite(site.contest())
    site.upload(ada, shell_source("P"))
    failed = site.upload(ada, b"PK\x03\x04 torn", "bot.zip")
    assert (failed["state"], failed["version"]) == ("failed", 2)
    assert "damaged" in failed["steps"][0]["message"]
    assert site.get(f"/entrants/{ada.id}")["active_version"] == 1
    kept = site.get(f"/entrants/{ada.id}/uploads", ada.token)
    sources = [site.ask("GET", f"/uploads/{each['id']}/source", ada.token) for each in kept]
    assert [source.content for source in sources] == [b"PK\x03\x04 torn", shell_source("P")]


def test_the_ladder_rates_active_versions_and_gives_a_new_one_a_record_of_its_own(
    site, monkeypatch
):
    contest = site.contest()
    ada = site.invite(contest, "Ada")
    site.house_bot(contest, shell_source("R"))

    def record():
        rows = site.get(f"/contests/{contest}/standings")["standings"]
        return next((r["rank"], r["wins"], r["losses"]) for r in rows if r["bot"] == "Ada")

    site.upload(ada, shell_source("P"))
    wait_until(lambda: record()[1])
    assert record()[::2] == (1, 0)
    # It must lose from both seats to undo those wins, and six matches may all have one seating.
    monkeypatch.setattr(provisional, "MOST_MATCHES", 60)
    site.upload(ada, shell_source("S"))
    wait_until(lambda: record()[2])
    wait_until(lambda: record()[0] == 2)
    assert record()[1] == 0
    site.call("PATCH", f"/entrants/{ada.id}", json={"disqualified": True})
    assert [row["bot"] for row in site.get(f"/contests/{contest}/standings")["standings"]] == [
        "house"
    ]
    assert site.send(ada, shell_source()).status_code == 403


def test_a_deadline_freezes_entries_until_it_is_moved(site):
    contest = site.contest()
    ada, path = site.invite(contest), f"/contests/{contest}"
    site.call("PATCH", path, json={"deadline": datetime.now(UTC).isoformat()})
    assert site.send(ada, shell_source()).status_code == 409
    assert refusal(site, "POST", f"{path}/entrants", json={"name": "Late"})[0] == 409
    assert "deadline has passed" in refusal(site, "PATCH", path, json={"frozen": False})[1]
    assert site.call("PATCH", path, json={"deadline": None})["state"] == "open"


def test_the_final_waits_for_the_freeze_and_keeps_its_seed_until_it_is_over(site):
    contest = site.contest(format="knockout")
    path, ada = f"/contests/{contest}", site.invite(contest, "=Ada()")
    house = site.house_bot(contest, shell_source("R"))
    assert "Freeze entries" in refusal(site, "POST", f"{path}/final")[1]
    with site.engine_paused():
        last_minute = site.send(ada, shell_source("P")).json()
        site.freeze(contest)
        assert "still being checked: =Ada()" in refusal(site, "POST", f"{path}/final")[1]
    site.checked(last_minute)
    assert site.practice(contest, ada, house)["rounds"] == 5
    assert "at least 2" in refusal(site, "POST", f"{path}/final", json={"house_bots": False})[1]

    with site.engine_paused():
        assert site.call("POST", f"{path}/final")["seed"] is None
        assert refusal(site, "GET", f"{path}/final/matches")[0] == 404
        assert refusal(site, "PATCH", path, json={"frozen": False})[0] == 409
    winner = site.finished(contest)["standings"][0]
    assert (winner["entrant"], winner["wins"]) == (ada.id, 1)
    seed, [match] = site.get(path)["seed"], site.get(f"{path}/final/matches")
    assert match["seed"] in [derive(seed, "match", deal) for deal in range(3)]
    with site.browser() as browser:
        listed = browser.get(f"{path}/final/matches").text
    began = datetime.fromisoformat(match["played_at"])
    assert f'In the final that began <time datetime="{began.isoformat()}">' in listed
    assert "another field" in refusal(site, "POST", f"{path}/final")[1]
    assert "\n1,'=Ada()," in site.ask("GET", f"{path}/standings.csv").text
    assert botbout_json("replay", "--verify", "--out", site.data)["differing"] == []
    botbout("report", "--out", site.data)
    assert "=Ada()" in (site.data / "public/index.html").read_text()


def test_fixed_hands_are_dealt_in_the_final_only(site):
    hands = {"0": [0, 1, 2, 3, 4, 5], "1": [6, 7, 8, 9, 10, 11]}
    rules = {"cards_distribution": hands, "deals": 20}
    contest = site.contest(game="highest-card", rules=rules)
    path = f"/contests/{contest}"
    assert "cards_distribution" not in site.ask("GET", path).text
    for name in ("one.sh", "two.sh"):
        site.house_bot(contest, shell_source().replace(b'"R"', b"0"), name)
    wait_until(lambda: site.get(f"{path}/ladder/matches")[1:])
    site.final(contest)
    ladder, final = (site.get(f"{path}/{stage}/matches") for stage in ("ladder", "final"))
    with_fixed_hands = [-5 * 20, 6 * 20]
    assert [[seat["score"] for seat in each["seats"]] for each in final] == [with_fixed_hands] * 2
    assert with_fixed_hands not in [[seat["score"] for seat in each["seats"]] for each in ladder]
    assert len({each["seed"] for each in ladder}) == len(ladder)


def test_a_plug_in_game_is_played_under_its_name(site):
    [game] = [game["name"] for game in site.get("/games") if game["samples"] == ["random"]]
    contest = site.contest(game=game, rules={})
    bot = CONNECT_FOUR.with_name("connect_four_bots") / "centre.py"
    house = site.house_bot(contest, bot.read_bytes(), bot.name)
    match = site.call("POST", f"/entrants/{house}/practice", json={"opponent": house})
    page = f"/contests/{contest}/practice/matches/{match['id']}"
    wait_until(lambda: site.get(page)["state"] == "played")
    assert len(site.get(f"{page}/replay")["history"]) == site.get(page)["rounds"] > 6
    with site.browser(site.token) as browser:
        for text in (browser.get(each).text for each in (page, f"/contests/{contest}/rules")):
            assert game in text
            assert str(CONNECT_FOUR.parent) not in text


def test_names_stay_names_in_headers_and_in_the_zip(site):
    contest = site.contest()
    for name in ("../../up", "..\\..\\UP"):
        upload = site.upload(site.invite(contest, name), b"text", "../dir/é; x=<y>.txt")
    header = site.ask("GET", f"/uploads/{upload['id']}/source", site.token).headers
    assert header["content-disposition"] == (
        "attachment; filename=\"___x__y_.txt\"; filename*=UTF-8''%C3%A9%3B%20x%3D%3Cy%3E.txt"
    )
    data = site.ask("GET", f"/contests/{contest}/entries.zip", site.token).content
    assert zipfile.ZipFile(io.BytesIO(data)).namelist() == [
        "up/é_x_y_.txt",
        "up-2/é_x_y_.txt",
        "people.csv",
    ]


def test_an_event_follows_a_change_of_the_standings(site):
    contest = site.contest()
    with site.http.stream("GET", f"/api/contests/{contest}/standings/events") as response:
        events = (json.loads(line[5:]) for line in response.iter_lines() if line[:5] == "data:")
        assert next(events)["state"] == "open"
        site.freeze(contest)
        assert next(events)["state"] == "frozen"


def test_openapi_describes_the_api_and_its_bearer_tokens(site):
    document = site.http.get("/openapi.json").json()
    assert document["paths"]["/api/entrants/{entrant}/uploads"]["post"]["security"]
    assert all(path.startswith(("/api/", "/healthz")) for path in document["paths"])


def test_submit_says_what_is_wrong_with_a_link(site, tmp_path):
    bot = shell_bot(tmp_path / "rock.sh")
    for link, words in [(site.url, "not a sign-in link"), (f"{site.url}/sign-in#0", "valid link")]:
        assert words in botbout("submit", bot, "--link", link, status=2).stderr


def test_the_organiser_can_start_a_final_past_a_check_and_its_upload_is_kept(site):
    contest = site.contest()
    path, ada = f"/contests/{contest}", site.invite(contest)
    for name in ("one.sh", "two.sh"):
        site.house_bot(contest, shell_source(), name)
    with site.browser(site.token) as browser, site.engine_paused():
        stuck = site.send(ada, shell_source("P")).json()
        site.freeze(contest)
        form = {"house_bots": "on"}
        refused = browser.submit(f"{path}/final", form)
        assert (refused.status_code, 'name="without_waiting"' in refused.text) == (409, True)
        assert browser.submit(f"{path}/final", form | {"without_waiting": "on"}).status_code == 303
        first = site.get(path)["tournament"]
        assert f"The final is tournament {first}." in browser.get(f"{path}/manage").text
    assert len(site.finished(contest)["standings"]) == 2
    assert site.checked(stuck)["state"] == "passed"
    assert site.call("POST", f"{path}/final")["tournament"] == first + 1
    assert site.finished(contest)["standings"][0]["entrant"] == ada.id


def test_an_upload_with_1500_dotted_keys_fails_its_check_and_blocks_no_final(site):
    contest = site.contest()
    for move in "RP":
        site.upload(site.invite(contest), shell_source(move))
    upload = site.upload(site.invite(contest), b"a." * 1500 + b"a = 1", "deep.toml")
    assert upload["state"] == "failed" and "64 levels" in str(upload)
    assert len(site.final(contest)["standings"]) == 2


def test_the_form_gives_a_contest_its_overage_and_increment(site):
    limits = {"overage_ms": "2500", "increment_ms": "1,200"}
    with site.browser(site.token) as browser:
        made = browser.submit("/contests", {"name": "Slow", "game": "rps", **limits})
        assert made.status_code == 303
    contest = site.get("/contests")[0]
    assert (contest["limits"]["overage_ms"], contest["limits"]["increment_ms"]) == (2500, 1200)
    rules = site.http.get(f"/contests/{contest['id']}/rules").text
    assert "a bank of 2,500 ms" in rules and "1,200 ms more after each move" in rules


def test_a_quiet_table_tells_its_page_that_it_is_alive_and_tells_the_api_nothing_new(
    site, monkeypatch
):
    monkeypatch.setattr(live, "_HEARTBEAT_SECONDS", 0.3)
    path = f"/contests/{site.contest()}"
    with (
        site.http.stream("GET", f"{path}/live") as page,
        site.http.stream("GET", f"/api{path}/standings/events") as api,
    ):
        assert "event: alive" in page.iter_lines()
        # A slow first lookup has heartbeats before it.
        lines = dropwhile(lambda line: line == ":", filter(None, api.iter_lines()))
        assert [next(lines)[:5] for _ in range(3)] == ["event", "data:", ":"]
