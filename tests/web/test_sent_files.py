"""Nothing that is sent is dropped or replaced unasked, and a refusal's advice fits what it was."""

import pytest

from botbout.bots import starter
from botbout.contest.options import MIB
from botbout.games.registry import load_game
from tests.bots.bench import zipped
from tests.helpers import botbout
from tests.web.sites import shell_source


@pytest.mark.parametrize("second_field", ["file", "helper"])
def test_two_files_are_refused_wherever_one_is_taken(site, second_field):
    contest = site.contest()
    ada = site.invite(contest)
    files = [("file", ("a.sh", b"Name\nA")), (second_field, ("b.sh", b"Name\nB"))]
    paths = [f"/entrants/{ada.id}/uploads", f"/contests/{contest}/house-bots"]
    paths += [f"/contests/{contest}/roster"]
    for path in [*paths, f"/entrants/{ada.id}/drafts"]:
        refused = site.ask("POST", path, site.token, files=files)
        assert (refused.status_code, "Send one file" in refused.text) == (422, True)
    with site.browser(site.token) as browser:
        for path in [*paths, f"/contests/{contest}/roster/preview"]:
            assert "Too many files" in browser.submit(path, files=files).text
    assert "b.sh" in botbout("submit", "a.sh", "b.sh", "--link", ada.link, status=2).stderr
    assert len(site.get(f"/contests/{contest}/entrants")) == 1
    assert site.get(f"/entrants/{ada.id}/uploads") == site.get(f"/entrants/{ada.id}/drafts") == []


def test_a_house_bot_is_replaced_only_from_its_own_page(site):
    contest = site.contest()
    first = site.house_bot(contest, shell_source("R"), "rock.sh")
    path, files = f"/contests/{contest}/house-bots", {"file": ("Rock.py", shell_source("P"))}
    sample = {"sample": "rock"}
    with site.browser(site.token) as browser:
        for refused in (
            site.ask("POST", path, site.token, files=files),
            site.ask("POST", f"/contests/{contest}/sample-bots", site.token, json=sample),
            browser.submit(path, files=files),
        ):
            assert refused.status_code == 409
            assert "There is a house bot called" in refused.text
    assert site.call("POST", f"/entrants/{first}/uploads", files=files)["version"] == 2
    site.call("PATCH", f"/entrants/{first}", json={"name": "Older"})
    assert site.call("POST", path, files=files)["entrant"] != first


def test_the_advice_on_too_much_is_about_what_was_sent(site):
    contest = site.contest()
    base, large = f"/contests/{contest}", {"file": ("large.csv", bytes(2 * MIB))}
    long = {"description": "x" * 2 * MIB}
    with site.browser(site.token) as browser:
        answers = [
            ("Delete the columns", site.ask("POST", f"{base}/roster", site.token, files=large)),
            ("Delete the columns", browser.submit(f"{base}/roster/preview", files=large)),
            ("10,000 characters", site.ask("PATCH", base, site.token, json=long)),
            ("10,000 characters", browser.submit(f"{base}/settings", long)),
            ("10,000 characters", browser.submit("/contests", long, files=large)),
            ("what the bot", browser.submit(f"{base}/house-bots", files=large)),
            ("multipart/form-data", site.ask("POST", f"{base}/house-bots", site.token, json=long)),
        ]
    every = {advice for advice, _ in answers}
    for advice, answer in answers:
        assert (answer.status_code, {each for each in every if each in answer.text}) == (
            413,
            {advice},
        )


def test_an_upload_starts_from_its_authors_file_and_not_from_our_unchanged_starter(site):
    ada = site.invite(site.contest(game="rps"), "Ada")
    files = {"main.py": starter("bot", "python", load_game("rps"))[1]}
    files["ada.py"] = "def choose_move(view): return 'P'"
    assert site.upload(ada, zipped(files), "ada.zip")["steps"][0]["message"].startswith("ada.py")
