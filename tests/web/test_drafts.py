"""Drafts and tries, through the API."""

import sqlite3
from contextlib import closing, nullcontext

import pytest

from botbout.contest import options
from botbout.contest.options import MOST_QUEUED_JOBS
from botbout.store import tries
from tests.helpers import wait_until
from tests.sweeps import postgresql_is_slow
from tests.web.scripted import scripted_site
from tests.web.sites import shell_source

PAPER = "def choose_move(view):\n    print('score', view['my_score'])\n    return 'P'\n"


def marks(site, draft, *fields):
    """Oldest first."""
    history = reversed(site.get(f"/drafts/{draft['id']}/revisions"))
    return [tuple(each[field] for field in fields) for each in history]


def enter(site, person, draft):
    use = {"revision": draft["revision"]}
    return site.checked(site.call("POST", f"/drafts/{draft['id']}/uploads", person.token, json=use))


def test_an_entered_draft_is_the_next_version_until_entries_freeze(site, contest, ada):
    draft = site.draft(ada, PAPER)
    upload = site.checked(site.call("POST", f"/drafts/{draft['id']}/uploads", ada.token))
    assert (upload["version"], upload["state"]) == (1, "passed")
    assert site.ask("GET", f"/uploads/{upload['id']}/source", ada.token).text == PAPER
    site.freeze(contest)
    assert site.ask("POST", f"/drafts/{draft['id']}/uploads", ada.token).status_code == 409
    assert site.tried(ada, draft)["state"] == "played"


def test_entering_makes_no_version_of_the_code_that_plays_and_checks_a_failure_again(
    site, contest, ada
):
    good = site.draft(ada, PAPER)
    bad = site.draft(ada, "bad", "notes.txt", base=good)
    better = site.draft(ada, f"{PAPER}# better", base=bad)
    order = (good, good, bad, bad, good, better, good)
    assert [enter(site, ada, each)["version"] for each in order] == [1, 1, 2, 3, 1, 4, 5]
    assert marks(site, good, "version", "check") == [(5, "passed"), (3, "failed"), (4, "passed")]
    site.call("POST", f"/contests/{contest}/editions", json={"rules": {"rounds": 6}})
    assert enter(site, ada, better)["version"] == 6


def test_two_writers_of_one_draft_both_keep_their_text_in_it(site, ada):
    first = site.draft(ada, "one")
    here, there = site.draft(ada, "two", base=first, key="k"), site.draft(ada, "three", base=first)
    assert site.draft(ada, "two", base=first, key="k")["revision"] == here["revision"]
    assert site.draft(ada, "three", base=there) == there
    site.draft(ada, "typed an hour ago", base=here, age=3600)
    assert site.texts(ada) == [["three", "typed an hour ago", "two", "one"]]
    assert marks(site, first, "revision", "parent", "conflict") == [
        (1, None, False),
        (2, 1, True),
        (4, 2, True),
        (3, 1, True),
    ]
    assert site.ask("GET", f"/drafts/{first['id']}?revision=5", ada.token).status_code == 404

    site.call("DELETE", f"/drafts/{there['id']}", ada.token)
    assert site.draft(ada, "four", base=there)["id"] > there["id"]
    assert site.texts(ada) == [["four"]]


def test_a_revision_keeps_the_result_of_its_try_after_that_has_gone(
    site, contest, ada, monkeypatch
):
    monkeypatch.setattr(tries, "KEPT", 1)
    rock, draft = site.house_bot(contest, shell_source("R"), "rock.sh"), None
    for move in "PRSX":
        draft = site.draft(ada, shell_source(move).decode(), "bot.sh", base=draft)
        site.tried(ada, draft, opponent=rock)
    site.tried(ada, draft := site.draft(ada, PAPER, base=draft))
    site.tried(ada, site.draft(ada, "", "notes.txt", base=draft))
    assert marks(site, draft, "tried", "opponent") == [
        *((result, "rock") for result in ("won", "drawn", "lost", "forfeited")),
        ("played", None),
        ("rejected", None),
    ]


@pytest.fixture
def site_on_each_database(site, database_url, tmp_path):
    own = database_url and scripted_site(tmp_path, database=database_url)
    with own or nullcontext(site) as running:
        yield running


@postgresql_is_slow
def test_thinning_takes_what_was_typed_over_soonest_and_nothing_with_a_mark(
    site_on_each_database, monkeypatch
):
    site = site_on_each_database
    ada = site.invite(site.contest())
    monkeypatch.setattr(options, "UNMARKED_REVISIONS", 3)
    monkeypatch.setattr(options, "RECENT_REVISIONS", 2)
    start = site.draft(ada, "start", age=9000)
    hers, his = (site.draft(ada, text, base=start, age=9000) for text in ("hers", "his"))
    site.draft(ada, "the end of his", base=his, age=9000)
    site.tried(ada, draft := site.draft(ada, "tried", base=hers, age=8000))
    enter(site, ada, draft := site.draft(ada, "entered", base=draft, age=8000))
    draft = site.draft(ada, "before lunch", base=draft, age=8000)
    for number in range(6):
        draft = site.draft(ada, f"typing {number}", base=draft)
    marked = ["entered", "tried", "the end of his", "his", "hers"]
    assert site.texts(ada) == [["typing 5", "typing 4", "typing 3", "before lunch", *marked]]
    assert marks(site, draft, "parent")[-3] == (7,)

    late = site.draft(ada, "start", base=start)  # from a window that was open all along
    assert (late["revision"], late["conflict"]) == (14, True)


def test_revisions_give_way_to_a_save_until_only_marked_ones_fill_the_room(site, ada, monkeypatch):
    monkeypatch.setattr(options, "FULL_SIZE_UPLOADS_KEPT", 1)
    monkeypatch.setattr(options, "MOST_REVISIONS", 3)
    monkeypatch.setattr(options, "UNMARKED_REVISIONS", 3)
    draft, third = None, "#" * (2**20 // 3)
    for letter in "abc":
        draft = site.draft(ada, letter + third, base=draft)
    assert marks(site, draft, "revision") == [(2,), (3,)]

    def is_refused(text):
        path = f"/entrants/{ada.id}/drafts?draft={draft['id']}&revision={draft['revision']}"
        answer = site.ask("POST", path, ada.token, files={"file": ("a.py", text.encode())})
        return answer.status_code == 413 and "Delete a draft" in answer.text

    site.tried(ada, draft)
    assert is_refused(third * 2 + "##")
    assert marks(site, draft, "revision") == [(2,), (3,)]
    for text in "12":
        site.tried(ada, draft := site.draft(ada, text, base=draft))
    assert is_refused("3")


def test_nobody_saves_over_a_draft_of_anothers(site, contest, ada):
    own, bob = site.draft(ada, "mine", key="k"), site.invite(contest)
    site.draft(bob, "his", base=own, key="k")
    assert (site.texts(ada), site.texts(bob)) == ([["mine"]], [["his"]])


def test_a_draft_is_text_within_the_limits_of_an_upload(site, ada, monkeypatch):
    monkeypatch.setattr(options, "MOST_DRAFTS", 3)

    def send(name, data):
        return site.ask(
            "POST", f"/entrants/{ada.id}/drafts", ada.token, files={"file": (name, data)}
        )

    assert send("a.py", b"#" * (2**20 + 1)).status_code == 413
    assert "not one file of text" in send("a.zip", b"PK").text
    assert "not one file of text" in send("a", b"\x7fELF\0").text
    assert send("a.py", "é\r\n".encode("utf-16")).is_success
    assert site.texts(ada) == [["é\n"]]
    for number in range(2):
        last = site.draft(ada, str(number))
    assert "Delete one" in send("a.py", b"one more").text
    assert site.draft(ada, "still saved", base=last)["revision"] == 2


def test_tries_wait_in_the_same_queue_as_checks_and_end_with_their_entrant(site, ada):
    draft = site.draft(ada, PAPER)
    with site.engine_paused():
        path = f"/drafts/{draft['id']}/tries"
        answers = [site.ask("POST", path, ada.token) for _ in range(MOST_QUEUED_JOBS + 1)]
        assert [each.status_code for each in answers] == [202] * MOST_QUEUED_JOBS + [429]
        site.call("DELETE", f"/entrants/{ada.id}")
    assert site.ask("GET", f"/drafts/{draft['id']}", site.token).status_code == 404
    assert site.ask("GET", f"/tries/{answers[0].json()['id']}", site.token).status_code == 404
    wait_until(lambda: not site.get("/status")["queued_practice"])


def test_a_cookie_writes_to_the_api_only_with_its_pages_token(site, ada):
    path, files = f"/api/entrants/{ada.id}/drafts", {"file": ("a.py", b"1")}
    with site.browser(ada.token) as browser, site.browser(ada.token) as another:
        for token, status in (("", 401), (another.form_token(), 401), (browser.form_token(), 200)):
            answer = browser.post(path, files=files, headers={"X-Form-Token": token})
            assert answer.status_code == status


def test_a_rejection_that_a_release_stored_keeps_its_line_and_hides_its_flag(site, ada):
    number = site.tried(ada, site.draft(ada, "int main(void) { return x; }", "a.c"))["id"]
    stored = "Its build failed: a.c:3:1: error: x. Play it with --game rps."
    with closing(sqlite3.connect(site.data / "botbout.db")) as database, database:
        database.execute("UPDATE tries SET problem = ? WHERE id = ?", [stored, number])
    own = site.get(f"/tries/{number}", ada.token)
    assert (own["problem"], own["line"]) == ("Its build failed: a.c:3:1: error: x.", 3)
    assert site.get(f"/tries/{number}")["problem"] == stored
