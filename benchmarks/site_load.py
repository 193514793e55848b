"""The last minutes before a deadline: 60 uploads in ten seconds, with 100 watching.
Then 30 of the entrants press Try within ten seconds, while the ladder plays.

It starts its own site on loopback. The clients run on the same machine, and share its cores.
"""

import random
import re
import socket
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from typing import Any

from benchmarks.sites import Site, open_site
from botbout.bots import starter
from botbout.games.registry import load_game
from botbout.sandbox.claims import usable_cores

ENTRANTS, UPLOAD_SECONDS, VIEWERS = 60, 10, 100
HOUSE_BOTS = ("paper", "random_dynamite", "random_rps", "champion")
IDLE_PAGES, LADDER_MATCHES = 200, 120
LONGEST_SECONDS = 900
TRYING, TRY_SECONDS, TRIES_ALONE = 30, 10, 8
MOST_MS_ALONE, MOST_MS_TOGETHER = 1500, 5000


@contextmanager
def watching(site: Site) -> Iterator[list[int]]:
    """Holds the live streams open, and gives the number of events that each has had."""
    events = [0] * VIEWERS

    def watch(viewer: int, connection: socket.socket) -> None:
        connection.sendall(b"GET /contests/1/live HTTP/1.1\r\nHost: localhost\r\n\r\n")
        while data := connection.recv(1 << 20):
            events[viewer] += data.count(b"event: standings")

    with ExitStack() as stack:
        for viewer in range(VIEWERS):
            address = ("127.0.0.1", site.http.base_url.port)
            connection = stack.enter_context(socket.create_connection(address))
            thread = threading.Thread(target=watch, args=(viewer, connection))
            thread.start()
            stack.callback(thread.join)
            stack.callback(connection.shutdown, socket.SHUT_RD)
        yield events


def upload(site: Site, invitation: Any, at: float) -> int:
    time.sleep(max(0, at - time.monotonic()))
    entrant, token = invitation["entrant"]["id"], invitation["link"]["token"]
    filename, text = starter("bot", "python", load_game("dynamite"))
    files = {"file": (filename, f"{text}# {entrant}\n".encode())}  # no two share a build
    return int(site.call("POST", f"/entrants/{entrant}/uploads", token, files=files)["id"])


def press_try(site: Site, invitation: Any, opponent: int, at: float = 0) -> float:
    """Makes the editor's four requests, and gives the milliseconds until it has the result."""
    time.sleep(max(0, at - time.monotonic()))
    entrant, token = invitation["entrant"]["id"], invitation["link"]["token"]
    language, printing = (("python", "print"), ("javascript", "console.log"))[entrant % 2]
    filename, text = starter("bot", language, load_game("dynamite"), bare=True)
    began = time.perf_counter()
    # It prints in every round, and no two drafts share a build.
    text = re.sub(r"(?m)^( +)if ", rf"\1{printing}({began})\n\1if ", text, count=1)
    files = {"file": (filename, text.encode())}
    draft = site.call("POST", f"/entrants/{entrant}/drafts", token, files=files)
    tried = site.call("POST", f"/drafts/{draft['id']}/tries", token, json={"opponent": opponent})
    while tried["state"] == "queued":
        tried = site.call("GET", f"/tries/{tried['id']}?wait=20", token)
    site.http.get(
        f"/tries/{tried['id']}/viewer", headers={"Authorization": f"Bearer {token}"}
    ).raise_for_status()
    if tried["problem"]:
        raise SystemExit(f"A try failed: {tried['problem']}")
    return 1000 * (time.perf_counter() - began)


def try_drafts(
    site: Site, people: list[Any], opponents: list[int], pool: ThreadPoolExecutor
) -> tuple[list[float], list[float], int]:
    """The times alone, the times together, and how many matches the ladder played during those."""

    def matches() -> int:
        return int(site.call("GET", "/contests/1/standings")["matches"])

    # Two at a time, so that each language meets each opponent.
    pairs = list(zip(people, cycle(each for each in opponents for _ in range(2))))
    alone = [press_try(site, *pair) for pair in pairs[:TRIES_ALONE]]
    before, began, chance = matches(), time.monotonic(), random.Random(1)
    pressed = [
        pool.submit(press_try, site, *pair, began + chance.uniform(0, TRY_SECONDS))
        for pair in pairs[:TRYING]
    ]
    return alone, [each.result() for each in pressed], matches() - before


def percentile_95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def describe(times: list[float]) -> str:
    p95 = percentile_95(times)
    return f"median {statistics.median(times):.0f} ms, 95th percentile {p95:.0f} ms"


def main() -> None:
    with open_site() as site, ThreadPoolExecutor(ENTRANTS) as pool:
        site.call("POST", "/contests", json={"name": "Load"})
        people = [
            site.call("POST", "/contests/1/entrants", json={"name": f"entrant {number}"})
            for number in range(ENTRANTS)
        ]
        paths = ["/contests/1", "/contests/1/ladder/matches", "/entrants/1", "/contests/1/rules"]
        pages = cycle(paths)
        house = [
            site.call("POST", "/contests/1/sample-bots", json={"sample": sample})["entrant"]
            for sample in HOUSE_BOTS
        ]
        deadline = time.monotonic() + LONGEST_SECONDS
        while not next(site.ladder(), None) and time.monotonic() < deadline:
            time.sleep(0.5)

        with watching(site) as events:
            began, checked_in = time.monotonic(), None
            loaded: list[float] = []
            sent = [
                pool.submit(upload, site, person, began + UPLOAD_SECONDS * number / ENTRANTS)
                for number, person in enumerate(people)
            ]
            while time.monotonic() < deadline:
                loaded += map(site.time_page, islice(pages, 8))
                if all(each.done() for each in sent):
                    if not site.call("GET", "/status")["queued_checks"]:
                        checked_in = checked_in or time.monotonic() - began
                    matches = site.call("GET", "/contests/1/standings")["matches"]
                    if checked_in and matches >= LADDER_MATCHES:
                        break
            alone, together, meanwhile = try_drafts(site, people, house, pool)

        accepted = [each.result() for each in sent if not each.exception()]
        passed = sum(site.call("GET", f"/uploads/{each}")["state"] == "passed" for each in accepted)
        ladder = list(site.ladder())
        # The same pages, as full as they now are, with nothing else going on.
        with site.engine_paused():
            idle = [site.time_page(path) for path in islice(pages, IDLE_PAGES)]

    forfeits = sum(seat["fault"] is not None for match in ladder for seat in match["seats"])
    errors = sum(count for status, count in site.statuses.items() if status >= 500)
    print(f"{ENTRANTS} uploads in {UPLOAD_SECONDS} s, {VIEWERS} viewers, {usable_cores()} cores")
    print(f"uploads: {len(accepted)} accepted, {passed} passed, checked in {checked_in or 0:.0f} s")
    print(f"answers: {site.statuses.total()}, of which 5xx: {errors}")
    print(f"ladder: {len(ladder)} matches, {forfeits} forfeits")
    print(f"live events for each viewer: {min(events)} to {max(events)}")
    print(f"pages, idle: {describe(idle)}")
    print(f"pages, under load: {describe(loaded)}")
    print(f"Try, alone: median {statistics.median(alone):.0f} ms, slowest {max(alone):.0f} ms")
    print(
        f"Try, {TRYING} in {TRY_SECONDS} s: {describe(together)}, beside {meanwhile} ladder matches"
    )
    if statistics.median(alone) > MOST_MS_ALONE or percentile_95(together) > MOST_MS_TOGETHER:
        print(f"Try missed a target: {MOST_MS_ALONE} ms alone, or {MOST_MS_TOGETHER} ms together.")
    if passed < ENTRANTS or errors or forfeits or min(events) < 2 or not meanwhile:
        raise SystemExit("The site did not stand the load.")


if __name__ == "__main__":
    main()
