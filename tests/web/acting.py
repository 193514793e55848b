"""What people do in a browser."""

import csv
import io
from contextlib import suppress

from playwright.sync_api import expect

from botbout.web.assets import STATIC
from tests.helpers import wait_until


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def confirm(page, name):
    """Presses a button that asks first, and says yes."""
    click(page, name)
    yes(page).click()


def yes(page):
    return page.get_by_role("alertdialog").get_by_role("button", name="Yes, ")


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def sign_in(page, link):
    page.goto(link)
    click(page, "Sign in")
    page.wait_for_url(lambda url: "/sign-in" not in url)


def upload(page, path):
    page.get_by_label("Your bot").set_input_files(path)
    click(page, "Upload")


def download(page, name):
    with page.expect_download() as saved:
        follow(page, name)
    return saved.value.path().read_bytes()


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def file(name, data):
    """For `set_input_files`."""
    return {"name": name, "mimeType": "text/plain", "buffer": data}


def code(page):
    is_built = (STATIC / "editor/codemirror.js").exists()
    assert is_built, "CodeMirror is not bundled: .venv/bin/python -m pip install --no-deps -e ."
    return page.get_by_label("Your bot's code")


def code_text(page):
    """All of it, although only the lines in view are on the page."""
    expect(code(page)).to_have_attribute("contenteditable", "true")
    return code(page).evaluate("(e) => codemirror.EditorView.findFromDOM(e).state.doc.toString()")


def expect_code(page, text):
    with suppress(AssertionError):  # the next line says more
        wait_until(lambda: code_text(page) == text, seconds=60)
    assert code_text(page) == text


def open_as(site, page, token, path):
    """Signs in without the two pages that a link leads through."""
    page.context.clear_cookies()
    page.request.post(f"{site.url}/sign-in", form={"token": token}, max_redirects=0)
    page.goto(site.url + path)


def manage(site, page, contest):
    open_as(site, page, site.token, f"/contests/{contest}/manage")
