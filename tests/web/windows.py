"""Windows of the editor, whose own scripts run under Node and call a test's site."""

import html
import itertools
import json
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from botbout.web.assets import STATIC
from tests.programs import need

_NAMES = itertools.count()
# The request is lost; only its answer; it arrives after its sender gave up; the answer takes long.
MISHAPS = ("cut", "answer lost", "overtaken", "slow")


class Window:
    """Windows on one `computer` share its storage. Mishaps befall an action's requests in turn."""

    def __init__(self, node, site, person, computer, *mishaps, address=""):
        self._node, self._site, self._name = node, site, next(_NAMES)
        self.person, self.computer, self.events = person, computer, []
        headers = {"Authorization": f"Bearer {person.token}"}
        page = site.http.get(f"/entrants/{person.id}/editor{address}", headers=headers).text
        opened = json.loads(html.unescape(re.search(r'data-opened="(.*?)"', page, re.S)[1]))
        opened["address"] = address
        self.do("open", *mishaps, computer=computer, token=person.token, opened=opened)

    def do(self, action, *mishaps, **fields):
        order = {"name": self._name, "action": action, "url": self._site.url, "mishaps": mishaps}
        print(json.dumps(order | fields), file=self._node.stdin, flush=True)
        now = json.loads(self._node.stdout.readline())
        self.screen, self.status, self.draft = now["screen"], now["status"], now["draft"]
        self.events += now["events"]

    def write(self, text, *mishaps):
        """Types it, and pauses."""
        self.do("type", text=text)
        self.do("wait", *mishaps)

    def reopened(self, *mishaps):
        address = f"?draft={self.draft}" if self.draft else ""
        return Window(self._node, self._site, self.person, self.computer, *mishaps, address=address)

    def told(self, kind):
        return [each for each in self.events if each["kind"] == kind]


@contextmanager
def node_for_windows():
    command = [need("node"), Path(__file__).with_suffix(".cjs"), STATIC / "editor"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as node:
        try:
            yield node
        finally:
            node.kill()
