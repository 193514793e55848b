"""Advice for a failed build, where a compiler's own advice assumes a network."""

import re

_HINTS = {
    r"no matching package named|offline mode": (
        "A crate is fetched only by its name and version. For any other, run `cargo vendor`, save "
        "what it prints as .cargo/config.toml, and hand in both with the bot."
    ),
    r"undeclared crate|unlinked crate|can't find crate": (
        "To use a crate, list it in Cargo.toml, and hand in the project's folder."
    ),
    r"error: package \S+ does not exist": (
        "To use a library, list it in pom.xml, or put its .jar in the bot's folder."
    ),
    r"fatal error: .*(No such file or directory|file not found)": (
        "If that is a library's header, put it in the bot's folder, and hand in the folder."
    ),
    r"GOPROXY=off|cannot find module providing|no required module provides|missing go\.sum entry": (
        "To use a module, run `go mod tidy`, and hand in the folder with its go.mod."
    ),
    r"invalid go version|requires go >=": (
        "Its go.mod is for a newer Go than this machine's. Lower its `go` line, as in `go 1.19`."
    ),
}


def build_hint(log: str) -> str:
    return next((hint for sign, hint in _HINTS.items() if re.search(sign, log)), "")
