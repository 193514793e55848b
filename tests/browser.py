"""Real Chromium. A conftest.py takes both fixtures: `from tests.browser import browser, page`."""

import asyncio
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import need

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
# The second feature lets a page take over the frame of the one before it, which saves a new one.
_FEW_PROCESSES = [
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2,RenderDocument:level/crashed-frame",
]
# Not one of Playwright's routes, with which every request would wait for it and nothing be cached.
_ONLY_HERE = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
_REMOTE = re.compile(r"^\w+://(?!/|(127\.0\.0\.1|localhost)(:\d+)?/)")


@pytest.fixture(scope="session")
def chromium():
    """The browser and Playwright's event loop. tests/conftest.py offers it to all."""
    # The shell takes a third of the CPU time, since it opens no window for each test.
    path = shutil.which("chromium-headless-shell") or need("chromium")
    flags = [*_QUIET, *_FEW_PROCESSES, *_ONLY_HERE]
    expect.set_options(timeout=60_000)  # only to keep a broken test from hanging
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=flags)
        yield launched, (loop := asyncio.get_running_loop())
        asyncio._set_running_loop(loop)
        launched.close()


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright marks its loop as this thread's, which would keep other tests from having one."""
    launched, loop = chromium
    asyncio._set_running_loop(loop)
    yield launched
    for context in launched.contexts:
        context.close()
    asyncio._set_running_loop(None)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a dialog, a breach of the content security
    policy, or a request that would leave this machine."""
    problems = []

    def note_remote(request):
        if _REMOTE.match(request.url):
            problems.append(f"a request for {request.url}")

    def note_dialog(dialog):
        problems.append(f"a dialog: {dialog.message}")
        dialog.dismiss()

    def note_breach(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    with browser.new_context() as context:
        context.on("requestfailed", note_remote)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(f"a script error: {error}"))
        page.on("dialog", note_dialog)
        page.on("console", note_breach)
        yield page
    assert not problems


def broken_words(page, selector):
    """The words in these elements that begin on one line and end on another."""
    script = """(elements) => elements.flatMap((element) => {
        const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), broken = [];
        while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\w+/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) {
                broken.push(word[0]);
            }
        }
        return broken;
    })"""
    assert page.locator(selector).count()
    return page.locator(selector).evaluate_all(script)
