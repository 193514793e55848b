"""The site's pages as a browser with no scripts uses them, at a tenth of Chromium's cost."""

import base64
from contextlib import contextmanager
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

_NEVER_CLOSED = {"br", "hr", "img", "input", "link", "meta", "wbr"}


class Tab:
    """It follows a page's own links, and sends a page's own forms with what they hold."""

    def __init__(self, client):
        self._client = client

    def open(self, address):
        self._show(self._client.get(address, follow_redirects=True))

    def sign_in(self, link):
        self._client.cookies.clear()
        self.open(link)
        self.press("Sign in", {"token": link.partition("#")[2]})

    def follow(self, name):
        self.open(self.url.join(self._address_of(name)))

    def download(self, name):
        if (address := self._address_of(name)).startswith("data:"):
            return base64.b64decode(address.partition(",")[2])
        return self._client.get(address).raise_for_status().content

    def press(self, name, typed=None, file=None):
        """`typed` is by the fields' names, and `file` is a name and its contents."""
        [(form, button)] = [
            (form, button)
            for form in self.page.iter("form")
            for button in form.iter("button")
            if _name_of(button) == name
        ]
        fields, typed = dict(_held_by(form)), typed or {}
        usable = list(_not_disabled(form))
        assert button in usable
        if question := button.get("popovertarget"):
            button = form.find(f".//*[@id='{question}']//button")  # the one that says yes
        assert button in usable and button.get("type", "submit") == "submit"
        assert typed.keys() <= {each.get("name") for each in usable}
        if "name" in button.attrib:
            fields[button.get("name")] = button.get("value")
        assert not file or form.get("enctype") == "multipart/form-data"
        files = file and {each.get("name"): file for each in usable if each.get("type") == "file"}
        assert not file or files
        sent = {"data": fields | typed, "files": files}
        self._show(self._client.post(form.get("action"), **sent, follow_redirects=True))

    def text(self, path="main"):
        """Of the first element at this ElementTree path."""
        return _text_of(self.page.find(f".//{path}"))

    def shown_link(self):
        return self.page.find(".//*[@class='secret']/input").get("value")

    def _address_of(self, name):
        return next(each.get("href") for each in self.page.iter("a") if _name_of(each) == name)

    def _show(self, response):
        self.url, self.html = response.url, response.text
        (parser := _Parser()).feed(self.html)
        self.page = parser.tree.close()


@contextmanager
def open_tab(site, link=None):
    with site.browser() as client:
        tab = Tab(client)
        if link:
            tab.sign_in(link)
        yield tab


def _not_disabled(element):
    """A disabled fieldset disables all that it holds."""
    for child in element:
        if "disabled" not in child.attrib:
            yield child
            yield from _not_disabled(child)


def _held_by(form):
    for field in _not_disabled(form):
        name, kind = field.get("name"), field.get("type")
        if name is None:
            continue
        if field.tag == "select":
            options = [*field.iterfind(".//option[@selected]"), *field.iter("option")]
            yield name, options[0].get("value", options[0].text)
        elif field.tag == "textarea":
            yield name, field.text or ""
        elif kind == "checkbox" and "checked" in field.attrib:
            yield name, field.get("value", "on")
        elif field.tag == "input" and kind not in ("checkbox", "file"):
            yield name, field.get("value", "")


def _name_of(element):
    return element.get("aria-label") or _text_of(element)


def _text_of(element):
    return " ".join("".join(element.itertext()).split())


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree, self._open = TreeBuilder(), []

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, {name: value or "" for name, value in attributes})
        self._open.append(tag)
        if tag in _NEVER_CLOSED:
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        while tag in self._open:
            self.tree.end(last := self._open.pop())
            if last == tag:
                break

    def handle_data(self, data):
        if self._open:
            self.tree.data(data)
