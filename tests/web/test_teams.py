"""Teams, organisers, and the links of each person."""

import re

import pytest

from botbout.contest.people import links
from tests.helpers import botbout
from tests.web.sites import shell_source


def works(site, token):
    return site.ask("GET", "/me", token).status_code == 200


def person_of(site, someone):
    return site.get("/me", someone.token)["person"]


def send_roster(site, contest, rows, query=""):
    files = {"file": ("roster.csv", f"Name,Email,Team\n{rows}".encode())}
    return site.ask("POST", f"/contests/{contest}/roster{query}", site.token, files=files)


def teams(site, contest):
    return {
        each["name"]: [member["name"] for member in site.get(f"/entrants/{each['id']}/members")]
        for each in site.get(f"/contests/{contest}/entrants")
    }


def test_any_member_invites_until_the_team_is_full(site):
    contest = site.contest(team_size=3)
    ada = site.invite(contest, "Ada", team="Red")
    cy = site.team_mate(site.team_mate(ada, "Bo"), "Cy")
    for token in (cy.token, site.token):
        refusal = site.ask("POST", f"/entrants/{ada.id}/members", token, json={"name": "Di"})
        assert refusal.status_code == 409 and "team size is 3" in refusal.text
    site.call("PATCH", f"/contests/{contest}", json={"team_size": 4})
    site.team_mate(cy, "Di")
    assert teams(site, contest) == {"Red": ["Ada", "Bo", "Cy", "Di"]}


def test_nobody_joins_a_house_bot_a_disqualified_team_or_a_frozen_contest(site):
    ada, bo = site.invite(contest := site.contest()), site.invite(contest)

    def status(entrant):
        path = f"/entrants/{entrant}/members"
        return site.ask("POST", path, site.token, json={"name": "Cy"}).status_code

    site.call("PATCH", f"/entrants/{ada.id}", json={"disqualified": True})
    assert (status(site.house_bot(contest, shell_source())), status(ada.id)) == (409, 403)
    site.freeze(contest)
    assert status(bo.id) == 409


def test_one_members_new_link_locks_out_no_other(site):
    bo = site.team_mate(ada := site.invite(site.contest()), "Bo")
    with site.browser(ada.token) as browser:
        new = site.call("POST", f"/entrants/{bo.id}/link", bo.token)["token"]
        assert browser.get("/api/me").json()["entrant"] == ada.id
    assert [works(site, each) for each in (ada.token, bo.token, new)] == [True, False, True]
    site.call("DELETE", f"/entrants/{ada.id}/link")
    assert not works(site, ada.token) and not works(site, new)


def test_uploads_and_drafts_say_who_made_them_until_that_person_is_removed(site):
    bo = site.team_mate(ada := site.invite(site.contest(), "Ada"), "Bo")
    site.upload(ada, shell_source())
    site.upload(bo, shell_source("P"))
    first = site.draft(ada, "# one")
    assert (first["author"], site.draft(bo, "# two", base=first)["author"]) == ("Ada", "Bo")

    def authors():
        made = (site.get(f"/entrants/{ada.id}/{kind}", ada.token) for kind in ("uploads", "drafts"))
        return [each["author"] for several in made for each in several]

    assert authors() == ["Bo", "Ada", "Bo"]
    with site.browser(ada.token) as browser:
        assert browser.get(f"/entrants/{ada.id}").text.count("by <bdi>Bo</bdi>") == 2
    site.call("DELETE", f"/people/{person_of(site, bo)}")
    assert authors() == [None, "Ada", None] and not works(site, bo.token)
    history = site.get(f"/drafts/{first['id']}/revisions", ada.token)
    assert [each["author"] for each in history] == [None, "Ada"]
    assert site.get(f"/entrants/{ada.id}")["active_version"] == 2
    assert site.ask("DELETE", f"/people/{person_of(site, ada)}", site.token).status_code == 409


def test_a_member_sees_their_own_email_and_id_and_not_a_team_mates(site):
    ada = site.invite(site.contest(), email="ada@example.org", student_id="1")
    bo = site.team_mate(ada, "Bo", email="bo@example.org")
    site.call("PATCH", f"/people/{person_of(site, bo)}", json={"student_id": "002"})
    site.call("PATCH", f"/entrants/{ada.id}", json={"student_id": "001"})

    def seen(token):
        members = site.get(f"/entrants/{ada.id}/members", token)
        return [each["student_id"] for each in (site.get(f"/entrants/{ada.id}", token), *members)]

    assert seen(bo.token) == ["002", None, "002"]
    assert seen(site.token) == ["001", "001", "002"]


def test_fresh_links_for_everyone_sign_nobody_out_and_let_in_nobody_who_was_revoked(site):
    bo = site.team_mate(ada := site.invite(contest := site.contest(), "Ada"), "Bo")
    site.call("DELETE", f"/entrants/{site.invite(contest).id}/link")
    fresh = site.call("POST", f"/contests/{contest}/links")
    assert [each["person"]["name"] for each in fresh] == ["Ada", "Bo"]
    old = [ada.token, bo.token, *(each["link"]["token"] for each in fresh)]
    assert all(works(site, token) for token in old)
    new = site.call("POST", f"/contests/{contest}/links?replace=true")
    assert not any(works(site, token) for token in old)
    assert [works(site, each["link"]["token"]) for each in new] == [True, True]


def test_a_member_makes_only_so_many_links(site, monkeypatch):
    monkeypatch.setattr(links, "MOST_LINKS", 2)
    ada = site.invite(site.contest())
    path = f"/people/{person_of(site, ada)}/links"
    tries = [site.ask("POST", path, token) for token in (ada.token, ada.token, site.token)]
    assert [each.status_code for each in tries] == [201, 413, 201]


def test_a_roster_makes_teams_and_adds_to_them(site):
    contest = site.contest()
    first = send_roster(site, contest, "Red,,\nAda,a@x,Red\nBo,,red\nCy,,Blue\nDi,,")
    assert len({each["link"]["token"] for each in first.json()}) == 5
    again = send_roster(site, contest, "Ada,a@x,Red\nBo,,\nCy,,Blue\nEd,,Blue").json()
    assert [bool(each["link"]) for each in again] == [False, False, False, True]
    assert teams(site, contest) == {
        "Red (2)": ["Red (2)"],
        "Red": ["Ada", "Bo"],
        "Blue": ["Cy", "Ed"],
        "Di": ["Di"],
    }


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Ada,a@x,Red\nBo,,Red\nCy,,Red", "line 4: The team 'Red' is full"),
        ("Bo,,Blue\nCy,,Blue\nDi,,Blue", "line 4: The team 'Blue' is full"),
        ("Bo,,Blue\nAda,a@x,Blue", "Ada is in the contest with 'Red'"),
        ("Bo,,House", "a house bot's name"),
        ("Bo,b@x,Blue\nBo,b@x,Green", "in two teams"),
    ],
)
def test_a_roster_whose_teams_do_not_fit_changes_nothing(site, rows, cause):
    contest = site.contest(team_size=2)
    site.invite(contest, "Ada", email="a@x", team="Red")
    site.call("POST", f"/contests/{contest}/house-bots", files={"file": ("house.sh", b"")})
    assert cause in send_roster(site, contest, rows).json()["detail"]
    assert teams(site, contest) == {"Red": ["Ada"], "house": []}


def test_a_namesake_can_be_in_another_team(site):
    contest = site.contest()
    send_roster(site, contest, "Wei,a@x,Red")
    assert send_roster(site, contest, "Wei,b@x,Blue", "?namesakes=new").status_code == 201
    assert teams(site, contest) == {"Red": ["Wei"], "Blue": ["Wei"]}


def sign_up(site, contest, **fields):
    with site.browser() as browser:
        return browser.post(f"/contests/{contest}/join", data=fields)


def test_anyone_signs_up_while_the_contest_is_open_to_that(site):
    path = f"/contests/{(contest := site.contest())}"
    ada = {"name": "Ada", "email": "ada@example.org", "team": "Red"}
    assert sign_up(site, contest, **ada).status_code == 401
    assert f"{path}/join" not in site.http.get(path).text
    site.call("PATCH", path, json={"sign_up": True})
    assert f"{path}/join" in site.http.get(path).text
    token = re.search(r"sign-in#(\w+)", sign_up(site, contest, **ada).text)[1]
    assert site.get("/me", token)["contest"] == contest
    for closed, status in (({"hidden": True}, 404), ({"hidden": False, "frozen": True}, 409)):
        site.call("PATCH", path, json=closed)
        assert sign_up(site, contest, name="Bo", email="bo@example.org").status_code == status
    assert teams(site, contest) == {"Red": ["Ada"]}


@pytest.mark.parametrize(
    ("fields", "status", "advice"),
    [
        ({"name": "ADA", "email": "new@example.org"}, 409, "open your sign-in link"),
        ({"name": "Bo", "email": "bo@example.org", "team": "Ada"}, 409, "ask a member to invite"),
        ({"name": "Bo", "email": " Ada@Example.org"}, 409, "open your sign-in link"),
        ({"name": "Bo", "email": ""}, 422, "Give your email"),
        ({"name": "Bo", "email": "bo"}, 422, "is not an email"),
    ],
)
def test_a_refused_sign_up_says_what_to_do(site, fields, status, advice):
    site.invite(contest := site.contest(sign_up=True), "Ada", email="ada@example.org")
    answer = sign_up(site, contest, **fields)
    assert answer.status_code == status and advice in answer.text
    assert teams(site, contest) == {"Ada": ["Ada"]}


def test_one_email_joins_once_by_a_join_link_or_a_team_mate_too(site):
    site.invite(contest := site.contest(), email="ada@example.org")
    bo, again = site.invite(contest), {"name": "Again", "email": "ada@example.org"}
    join = site.call("POST", f"/contests/{contest}/link")["token"]
    assert site.ask("POST", f"/contests/{contest}/entrants", join, json=again).status_code == 409
    assert site.ask("POST", f"/entrants/{bo.id}/members", bo.token, json=again).status_code == 409
    site.invite(site.contest(), **again)


def test_an_organiser_removes_another_and_the_command_line_brings_the_first_back(site):
    first = site.get("/me")["person"]
    made = site.call("POST", "/organisers", json={"name": "Grace"})
    grace, token = made["person"]["id"], made["link"]["token"]
    assert site.ask("POST", "/organisers", token, json={"name": "GRACE"}).status_code == 409
    assert site.ask("DELETE", f"/people/{grace}", token).status_code == 409
    for route in ("link", "links"):
        assert site.ask("POST", f"/people/{first}/{route}", token).status_code == 403
    assert site.ask("DELETE", f"/people/{first}/link", token).status_code == 409
    site.call("DELETE", f"/people/{first}", token)
    assert not works(site, site.token)
    site.token = botbout("serve", "--data", site.data, "--new-link").stdout.strip().split("#")[1]
    assert [each["name"] for each in site.get("/organisers", token)] == ["Grace", "Organiser"]
    site.call("DELETE", f"/people/{grace}")


def test_a_browser_that_was_signed_out_says_so_until_it_signs_in(site):
    ada = site.invite(contest := site.contest())
    pages = ("/", f"/contests/{contest}", f"/entrants/{ada.id}", f"/entrants/{ada.id}/editor")
    with site.browser(ada.token) as browser:

        def told():
            return {"This browser was signed out" in browser.get(page).text for page in pages}

        assert told() == {False}
        new = site.call("POST", f"/entrants/{ada.id}/link")["token"]
        assert told() == {True}
        browser.post("/sign-in", data={"token": new})
        assert told() == {False}
        browser.submit("/sign-out")
        assert told() == {False}


def test_a_roster_puts_nobody_into_a_team_that_only_has_its_name(site):
    site.invite(contest := site.contest(), "Zed", team="Red")
    refusal = send_roster(site, contest, "Ada,a@x.org,Red")
    assert refusal.status_code == 409 and "'Red', with Zed, who would see" in refusal.text
    assert send_roster(site, contest, "Ada,a@x.org,Red\nZed,,Red").status_code == 201
    assert teams(site, contest) == {"Red": ["Zed", "Ada"]}


def test_a_member_who_types_their_own_name_again_is_told_how_to_get_back_in(site):
    site.invite(contest := site.contest(), "Ada", team="Red")
    token = site.call("POST", f"/contests/{contest}/link")["token"]

    def join(**new):
        return site.ask("POST", f"/contests/{contest}/entrants", token, json=new)

    assert "open your sign-in link" in join(name="ada").json()["detail"]
    assert join(name="Ada", email="another@example.org").status_code == 201


def test_a_removed_person_s_name_does_not_stay_as_the_team_s(site):
    site.team_mate(zelda := site.invite(site.contest(), "Zelda"), "Bo")
    path = f"/people/{person_of(site, zelda)}"
    assert "Rename it first" in site.ask("DELETE", path, site.token).text
    site.call("PATCH", f"/entrants/{zelda.id}", json={"name": "Red"})
    assert site.ask("DELETE", path, site.token).status_code == 204
