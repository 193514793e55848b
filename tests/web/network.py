"""A poor network between a browser and a test's site, on a loopback port of its own."""

import re
import socket
import threading
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from urllib.parse import urlsplit

LATENCY_SECONDS = 0.2


class Network:
    """It delays the answers to forms. Clear `flowing` to hold all answers."""

    def __init__(self, listener, site):
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.posts = []  # each with its path, and its answer's status and location once known
        self.flowing = threading.Event()
        self.flowing.set()
        self._listener, self._site = listener, site

    def through(self, link):
        return link.replace(self._site.url, self.url)

    def accept(self):
        with suppress(OSError):
            while True:
                browser, _ = self._listener.accept()
                site = socket.create_connection(("127.0.0.1", urlsplit(self._site.url).port))
                waiting = []
                for pump in (self._requests, self._answers):
                    threading.Thread(
                        target=pump, args=(browser, site, waiting), daemon=True
                    ).start()

    def _requests(self, browser, site, waiting):
        with suppress(OSError):
            while data := browser.recv(65536):
                if found := re.match(rb"POST ([^ ?]+)", data):
                    waiting.append(SimpleNamespace(path=found[1].decode(), answer=None))
                    self.posts.append(waiting[-1])
                site.sendall(data)
        with suppress(OSError):
            site.shutdown(socket.SHUT_RDWR)

    def _answers(self, browser, site, waiting):
        with browser, site, suppress(OSError):
            while data := site.recv(65536):
                if waiting:
                    location = re.search(rb"\r\nlocation: (\S+)", data)
                    waiting.pop().answer = int(data.split()[1]), location and location[1].decode()
                    time.sleep(LATENCY_SECONDS)
                self.flowing.wait()
                browser.sendall(data)


@contextmanager
def network_to(site):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        network = Network(listener, site)
        threading.Thread(target=network.accept, daemon=True).start()
        try:
            yield network
        finally:
            network.flowing.set()
            listener.shutdown(socket.SHUT_RDWR)
