"""Links, cookies and forms."""

from datetime import timedelta

import pytest

from tests.helpers import botbout


def role(site, token):
    response = site.ask("GET", "/me", token)
    return response.json().get("role", response.status_code)


def test_a_link_preview_gets_no_token_and_uses_none_up(site):
    ada = site.invite(site.contest())
    with site.browser() as preview:
        response = preview.get(ada.link)
        assert ada.token.encode() not in response.request.url.raw_path
        assert not preview.cookies
        assert preview.post("/sign-in", data={"token": ada.link}).status_code == 303


def test_the_cookie_is_hidden_from_scripts_and_other_sites(site):
    with site.browser() as browser:
        cookie = browser.post("/sign-in", data={"token": site.token}).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie


@pytest.mark.parametrize("method", ["POST", "DELETE"])
def test_replacing_or_revoking_a_link_ends_it_and_its_sessions(site, method):
    ada = site.invite(site.contest())
    with site.browser(ada.token) as browser:
        new = site.call(method, f"/entrants/{ada.id}/link")
        assert browser.get("/api/me").json()["role"] == "stranger"
    assert role(site, ada.token) == 401
    assert method == "DELETE" or role(site, new["token"]) == "entrant"


def test_a_revoked_join_link_lets_nobody_in(site):
    contest = site.contest()
    token = site.call("POST", f"/contests/{contest}/link")["token"]
    site.call("DELETE", f"/contests/{contest}/link")
    with site.browser() as browser:
        response = browser.post(f"/contests/{contest}/join", data={"name": "Ada", "token": token})
    assert response.status_code == 401
    assert site.get(f"/contests/{contest}/entrants") == []


def test_signing_out_ends_the_session_on_the_server(site):
    with site.browser(site.token) as browser:
        cookie = {"Cookie": f"botbout_session={browser.cookies['botbout_session']}"}
        assert site.http.get("/api/status", headers=cookie).status_code == 200
        browser.submit("/sign-out")
    assert site.http.get("/api/status", headers=cookie).status_code == 401


def test_a_page_of_an_earlier_session_signs_out_but_another_site_cannot(site):
    from_elsewhere = (
        {},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    )
    with site.browser(site.token) as browser:
        old = {"csrf": browser.form_token()}
        for ours in ({"Origin": site.url}, {"Sec-Fetch-Site": "same-origin"}):
            browser.post("/sign-in", data={"token": site.token})
            cookie = {"Cookie": f"botbout_session={browser.cookies['botbout_session']}"}
            for headers in from_elsewhere:
                assert browser.post("/sign-out", data=old, headers=headers).status_code == 403
            assert site.http.get("/api/status", headers=cookie).status_code == 200
            assert browser.post("/sign-out", data=old, headers=ours).status_code == 303
            assert site.http.get("/api/status", headers=cookie).status_code == 401


@pytest.mark.parametrize(
    ("fields", "headers"),
    [
        ({"csrf": ""}, {}),
        ({"csrf": ""}, {"Sec-Fetch-Site": "same-origin"}),
        ({"csrf": "é" * 64}, {}),
        ({}, {"Origin": "http://elsewhere.example"}),
        ({}, {"Origin": "null"}),
        ({}, {"Sec-Fetch-Site": "same-site"}),
    ],
)
def test_a_form_from_elsewhere_changes_nothing(site, fields, headers):
    path = f"/contests/{site.contest()}"
    with site.browser(site.token) as browser:
        response = browser.submit(f"{path}/settings", {"frozen": "true", **fields}, headers=headers)
    assert response.status_code == 403
    assert site.get(path)["state"] == "open"


def test_a_cookie_can_not_write_through_the_api(site):
    with site.browser(site.token) as browser:
        assert browser.post("/api/contests", json={"name": "Forged"}).status_code == 401


@pytest.mark.parametrize("again", ["ADA LOVELACE", " Ada  Lovelace", "Ada\u200b Lovelace"])
def test_a_name_that_only_looks_new_is_taken(site, again):
    contest = site.contest()
    site.invite(contest, "Ada Lovelace")
    response = site.ask("POST", f"/contests/{contest}/entrants", site.token, json={"name": again})
    assert response.status_code == 409


def test_an_organiser_who_lost_the_link_gets_a_new_one_from_the_command_line(site):
    old = site.token
    site.link = botbout(
        "serve", "--data", site.data, "--url", site.url, "--new-link"
    ).stdout.strip()
    site.token = site.link.removeprefix(f"{site.url}/sign-in#")
    assert (role(site, old), role(site, site.token)) == (401, "organiser")


def test_a_session_ends_with_age_and_a_link_does_not(site, ada, monkeypatch):
    with site.browser(ada.token) as browser:
        assert browser.get("/api/me").json()["role"] == "entrant"
        monkeypatch.setattr("botbout.store.tokens.SESSION_LIFE", timedelta(0))
        assert browser.get("/api/me").json()["role"] == "stranger"
    assert site.get("/me", ada.token)["role"] == "entrant"
