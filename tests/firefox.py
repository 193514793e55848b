"""The system's own Firefox, which Playwright can't drive. It listens for Marionette's commands."""

import json
import socket
import subprocess
from contextlib import contextmanager

from tests.helpers import wait_until, write
from tests.programs import need

CONTROL, ENTER, DOWN = "\ue009", "\ue007", "\ue015"  # as WebDriver spells those keys


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # its greeting
        self._ask("NewSession")

    def open(self, url):
        self._ask("Navigate", url=url)

    def click(self, selector):
        [element] = self._ask("FindElement", using="css selector", value=selector).values()
        self._ask("ElementClick", id=element)

    def type(self, text, holding=""):
        """Into whatever has the focus."""
        keys = [("keyDown", key) for key in holding]
        keys += [(move, key) for key in text for move in ("keyDown", "keyUp")]
        keys += [("keyUp", key) for key in holding]
        actions = [{"type": move, "value": key} for move, key in keys]
        self._ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)"
        return self._ask("ExecuteScript", script=script, args=[selector])

    def _ask(self, command, **parameters):
        data = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(data), data))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result.get("value")

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))


@contextmanager
def open_firefox(profile):
    write(profile / "user.js", 'user_pref("marionette.port", 0);')
    flags = ["--headless", "--marionette", "--offline", "--no-remote", "--profile", profile]
    port = profile / "MarionetteActivePort"
    with subprocess.Popen([need("firefox-esr"), *flags], env={"HOME": str(profile)}) as process:
        try:
            address = "127.0.0.1", int(wait_until(lambda: port.exists() and port.read_text()))
            with socket.create_connection(address, 90) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
