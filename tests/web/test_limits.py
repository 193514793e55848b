"""One entrant can't starve the rest, and one request can't end the server."""

import os
import re
import select
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from botbout.contest.options import (
    MIB,
    MOST_QUEUED_JOBS,
    MOST_STREAMS,
    MOST_WRITES_AT_ONCE,
    UPLOADS_A_MINUTE,
)
from botbout.web import assets
from botbout.web.rendering import form_token
from tests.helpers import wait_until, write
from tests.web.sites import shell_source

WEBSOCKET = (
    b"GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)
MALFORMED = {
    "a protocol that is not ASCII": WEBSOCKET + b"Sec-WebSocket-Protocol: \xe9\r\n\r\n",
    "settings that are not base64": (
        b"GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade, HTTP2-Settings\r\n"
        b"Upgrade: h2c\r\nHTTP2-Settings: A\r\n\r\n"
    ),
}


def upload_head(person, length):
    return (
        f"POST /api/entrants/{person.id}/uploads HTTP/1.1\r\nHost: x\r\n"
        f"Authorization: Bearer {person.token}\r\nContent-Length: {length}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
    ).encode()


@pytest.mark.parametrize(
    "path",
    [
        "/contests/99999999999999999999",
        "/api/contests/-1",
        "/api/contests/1/ladder/matches?before=99999999999999999999",
        "/api/contests/1/starter?language=%00",
        "/static/..%2f..%2fapp.py",
        "/static/%00",
    ],
)
def test_a_wild_address_is_the_visitors_mistake(site, path):
    assert site.http.get(path).status_code in (404, 422)


def test_a_large_upload_is_refused_before_its_body_is_sent(site):
    with site.connect() as connection:
        connection.sendall(upload_head(site.invite(site.contest()), 2 * MIB))
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("size", [MIB + 1, 8 * MIB])
def test_a_client_that_sends_too_much_reads_why(site, size):
    ada = site.invite(site.contest())
    response = site.send(ada, bytes(size))
    assert (response.status_code, "1 MiB at most" in response.text) == (413, True)
    assert site.get(f"/entrants/{ada.id}/uploads") == []


def test_an_upload_that_hides_its_length_is_cut_off_too(site):
    ada = site.invite(site.contest())
    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n'
    headers = {
        "Authorization": f"Bearer {ada.token}",
        "Content-Type": "multipart/form-data; boundary=b",
    }
    pieces = iter([start, bytes(2 * MIB)])
    response = site.http.post(f"/api/entrants/{ada.id}/uploads", content=pieces, headers=headers)
    assert response.status_code == 413


def test_uploads_sent_at_once_fill_the_queue_exactly_and_only_their_owners(site):
    contest = site.contest()
    ada, grace = site.invite(contest), site.invite(contest)
    with site.engine_paused(), ThreadPoolExecutor(4) as pool:
        responses = list(pool.map(lambda _: site.send(ada, b"?", "bot.txt"), range(8)))
        assert site.send(grace, b"?", "bot.txt").status_code == 202
    statuses = sorted(response.status_code for response in responses)
    assert statuses == [202] * MOST_QUEUED_JOBS + [429] * (8 - MOST_QUEUED_JOBS)


def test_the_rate_of_uploads_is_limited(site):
    ada = site.invite(site.contest())
    for _ in range(UPLOADS_A_MINUTE // MOST_QUEUED_JOBS):
        batch = [site.send(ada, b"?", "bot.txt").json() for _ in range(MOST_QUEUED_JOBS)]
        site.checked(batch[-1])
    response = site.send(ada, b"?", "bot.txt")
    assert (response.status_code, "uploads a minute" in response.text) == (429, True)
    assert "retry-after" in response.headers


def test_unfinished_requests_are_limited_for_each_entrant(site):
    ada = site.invite(site.contest())

    def status():
        return site.ask("POST", f"/entrants/{ada.id}/practice", ada.token, json={}).status_code

    with ExitStack() as stack:
        held = [stack.enter_context(site.connect()) for _ in range(MOST_WRITES_AT_ONCE + 1)]
        for connection in held:
            connection.sendall(upload_head(ada, 1000))
        [refused], _, _ = select.select(held, [], [], 90)
        assert refused.recv(4096).startswith(b"HTTP/1.1 429")
        assert status() == 429
    wait_until(lambda: status() == 422)


def test_open_streams_are_limited_for_each_entrant(site):
    contest = site.contest()
    ada, grace = site.invite(contest), site.invite(contest)

    def watch(person, stack):
        headers = {"Authorization": f"Bearer {person.token}"}
        stream = site.http.stream("GET", f"/contests/{contest}/live", headers=headers)
        return stack.enter_context(stream).status_code

    with ExitStack() as stack:
        statuses = [watch(ada, stack) for _ in range(MOST_STREAMS + 1)]
        assert statuses == [200] * MOST_STREAMS + [429]
        assert watch(grace, stack) == 200
    with ExitStack() as stack:
        wait_until(lambda: watch(ada, stack) == 200)


def test_a_newcomer_is_served_before_the_rest_of_anothers_queue(site):
    contest = site.contest()
    ada, grace = site.invite(contest), site.invite(contest)
    with site.engine_paused():
        queue = [site.send(ada, shell_source(), "ada.sh").json() for _ in range(MOST_QUEUED_JOBS)]
        site.send(grace, shell_source(), "grace.sh")
    site.checked(queue[-1])
    admitted = [name for name in site.machine.admitted if name in ("ada", "grace")]
    assert "grace" in admitted and admitted[-1] == "ada"


@pytest.mark.parametrize("way", ["form", "api"])
def test_a_slow_request_does_not_outlive_its_link(site, way):
    ada = site.invite(site.contest())
    if way == "api":
        body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n\r\n--b--'
        head = upload_head(ada, len(body))
    else:
        with site.browser(ada.token) as browser:
            session = browser.cookies["botbout_session"]
        body, person = f"csrf={form_token(session)}".encode(), site.get("/me", ada.token)["person"]
        head = (
            f"POST /people/{person}/link HTTP/1.1\r\nHost: x\r\n"
            f"Cookie: botbout_session={session}\r\nContent-Length: {len(body)}\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n\r\n"
        ).encode()
    with ExitStack() as stack:
        held = [stack.enter_context(site.connect()) for _ in range(MOST_WRITES_AT_ONCE + 1)]
        for connection in held:
            connection.sendall(head)
        refused, _, _ = select.select(held, [], [], 90)  # so the others have been let in
        slow = next(connection for connection in held if connection not in refused)
        site.call("DELETE", f"/entrants/{ada.id}/link")
        slow.sendall(body)
        assert slow.recv(4096).startswith(b"HTTP/1.1 401")


@pytest.mark.parametrize("kind", MALFORMED)
def test_a_malformed_request_ends_only_its_own_connection(site, kind):
    dropped = site.log.read_text().count("malformed request")
    with site.connect() as other, site.connect() as connection:
        other.sendall(b"GET /healthz HTTP/1.1\r\n")
        connection.sendall(MALFORMED[kind])
        while connection.recv(4096):
            pass
        wait_until(lambda: site.log.read_text().count("malformed request") > dropped)
        other.sendall(b"Host: x\r\n\r\n")
        assert other.recv(4096).startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(("more", "status"), [(b"", b"403"), (b"stray bytes", b"400")])
def test_a_websocket_is_refused_and_its_connection_closed(site, more, status):
    with site.connect() as connection:
        connection.sendall(WEBSOCKET + b"\r\n" + more)
        assert connection.recv(4096).startswith(b"HTTP/1.1 " + status)
        while connection.recv(4096):
            pass
    assert site.http.get("/healthz").status_code == 200


def test_a_browser_keeps_a_script_only_under_the_address_of_its_contents(
    site, tmp_path, monkeypatch
):
    address = re.search(r'src="(/static/site\.js\?[^"]+)"', site.http.get("/").text)[1]
    assert "immutable" in site.http.get(address).headers["cache-control"]
    for other in ("/static/site.js", f"{address}0"):
        assert site.http.get(other).headers["cache-control"] == "no-cache"
    monkeypatch.setattr(assets, "_FOLDERS", [tmp_path])
    os.utime(write(tmp_path / "a.js", "old"), (0, 0))
    before = assets.address_of("a.js")
    write(tmp_path / "a.js", "new")
    assert assets.address_of("a.js") != before
