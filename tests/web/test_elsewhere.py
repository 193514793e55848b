"""Behind the nginx of docs/hosting.md, and in Firefox."""

import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.firefox import CONTROL, DOWN, ENTER, open_firefox
from tests.helpers import wait_until, write
from tests.programs import need
from tests.report.stored import report, store
from tests.web.acting import click, file, sign_in
from tests.web.sites import shell_source

pytestmark = pytest.mark.slow

HOSTING = Path(__file__).parents[2] / "docs/hosting.md"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx_before(site, folder):
    """Its address. Only the ports and the certificate differ from the manual's."""
    nginx, key, certificate = need("nginx"), folder / "privkey.pem", folder / "fullchain.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    command = [need("openssl"), *request, "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    block = re.search(r"```nginx\n(.*?)```", HOSTING.read_text(), re.S)[1]
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8000": site.url,
        "/etc/letsencrypt/live/bots.example.org": str(folder),
    }.items():
        assert theirs in block
        block = block.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    top = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    conf = write(folder / "nginx.conf", f"{top}\nhttp {{ access_log off; {scratch}\n{block}}}")
    with subprocess.Popen([nginx, "-e", "stderr", "-p", folder, "-c", conf]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_the_table_is_live_and_an_upload_goes_through_behind_nginx(site, browser, tmp_path):
    contest = site.contest()
    ada = site.invite(contest, "Ada")
    with nginx_before(site, tmp_path) as url, browser.new_context(ignore_https_errors=True) as tls:
        room, page = tls.new_page(), tls.new_page()
        room.goto(projector := f"{url}/contests/{contest}/projector")
        room.route(projector, lambda route: route.abort())  # so only the stream can bring news
        sign_in(page, ada.link.replace(site.url, url))
        page.get_by_label("Your bot").set_input_files(file("bot.sh", shell_source()))
        click(page, "Upload")
        expect(room.locator("tbody th")).to_have_text(["Ada"])
        site.freeze(contest)
        expect(room.locator("main")).to_contain_text("Entries frozen")
        expect(room.locator("[data-offline]")).to_be_hidden()


def test_a_report_opens_from_disk_in_firefox(tmp_path):
    [played] = store(tmp_path, 2, rules={"rounds": 7})
    report(tmp_path)
    with open_firefox(tmp_path / "profile") as firefox:
        firefox.open((tmp_path / "public/index.html").as_uri())
        assert sorted(wait_until(lambda: firefox.texts(".league tbody th"))) == ["bot0", "bot1"]
        firefox.click(".heat td a")
        assert wait_until(lambda: firefox.texts("output")) == ["Round 7 of 7"]
        assert firefox.texts(".seat .score") == [str(seat.score) for seat in played.seats]
        firefox.click("[aria-label='Previous round']")
        assert firefox.texts("output") == ["Round 6 of 7"]


def test_a_bot_is_typed_tried_got_back_and_entered_in_firefox(site, tmp_path):
    ada = site.invite(site.contest(), "Ada")
    with open_firefox(tmp_path / "profile") as firefox:

        def wait_for(selector, words):
            wait_until(lambda: any(words in each for each in firefox.texts(selector)))

        firefox.open(ada.link)
        firefox.click("main button.primary")
        wait_for("nav a", "Editor")
        firefox.open(f"{site.url}/entrants/{ada.id}/editor")
        wait_for("#try button:enabled", "Try")
        firefox.click(".code")
        firefox.type("a", holding=CONTROL)
        firefox.type(f"def choose_move(view):{ENTER}return 'P'")
        firefox.type(ENTER, holding=CONTROL)
        wait_for("#result", "Your bot played itself")
        firefox.type("a", holding=CONTROL)
        firefox.type("#")
        wait_for("#saved", "Saved")

        firefox.open(f"{site.url}/entrants/{ada.id}/editor")
        wait_for("#saved", "Saved")
        firefox.click("#show-history")
        wait_for("#history .about", "This is the text on your screen.")
        firefox.type(DOWN)
        wait_for("#history .use:enabled", "Use this text")
        firefox.click("#history .use")
        firefox.click("#enter")
        wait_for("#result", "Version 1 is in the contest")
    tried = "def choose_move(view):\n    return 'P'"
    assert site.texts(ada)[0][:3] == [tried, "#", tried]
    assert site.get(f"/entrants/{ada.id}/drafts")[0]["version"] == 1
