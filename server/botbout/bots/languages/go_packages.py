"""Go's modules, fetched with `go mod download`."""

import re
import shlex
from collections.abc import Iterator

from botbout.bots.description import Description
from botbout.bots.ecosystem import (
    Ecosystem,
    Fetched,
    Registry,
    Requirement,
    Tools,
    Wanted,
    beside,
    refused,
    within,
)
from botbout.bots.host_tools import setting_of
from botbout.bots.packing.files import MIB, Files
from botbout.bots.runtime import Runtime
from botbout.errors import HostError
from botbout.model.environments import Installation
from botbout.model.packages import Package
from botbout.support.text import decode

_MODULE = re.compile(r"\w[\w.~-]*(/\w[\w.~+-]*)* v\d[\w.+-]*", re.ASCII)
_ARCHIVE = re.compile(r"(.*)/@v/(.*)\.zip")


class GoPackages(Ecosystem):
    """They are kept as a proxy's files. go.mod fixes every version, so pins add nothing."""

    name, title, tool = "go", "Go", "go"
    common_page = "rsc.io/quote/@v/list"

    def wanted(self, bot: Description, files: Files, installation: Installation) -> Wanted:
        if "go.mod" not in files or "vendor/modules.txt" in files:
            return Wanted()
        directives = list(_directives(decode(files["go.mod"][:MIB])))
        replaced = {
            words[1]: words[words.index("=>") + 1 :]
            for words in directives
            if words[0] == "replace" and "=>" in words[2:-1]
        }
        requirements, left_out = [], []
        for name, *version in (
            words[1:] for words in directives if words[0] == "require" and words[1:]
        ):
            other = " ".join(replaced.get(name, ()))
            if other and beside("go.mod", f"{other}/go.mod") in files:
                continue
            if all(map(_MODULE.fullmatch, filter(None, (" ".join([name, *version]), other)))):
                requirements.append(Requirement(name, version[0], (other,) if other else ()))
            else:
                left_out.append(refused(name))
        # From 1.17 on, go.mod lists all that a build needs, and go reads less of the others'.
        is_old = any(re.fullmatch(r"go 1\.(\d|1[0-6])", " ".join(words)) for words in directives)
        is_old |= all(words[0] != "go" for words in directives)
        preamble = f"module botbout.invalid/wanted\ngo {'1.16' if is_old else '1.17'}\n"
        return Wanted(tuple(requirements), preamble=preamble, refused=tuple(left_out))

    def registries(self, runtime: Runtime) -> list[Registry]:
        """Never `direct`, which would ask whichever host a module is named after."""
        proxies = re.split(r"[,|\s]+", setting_of(runtime.path, "env", "GOPROXY").strip())
        if found := [Registry(each) for each in proxies if each not in ("direct", "off", "")]:
            return found
        raise HostError("GOPROXY names no proxy")

    def reason(self, log: str) -> str:
        if re.search(r"404 Not Found|410 Gone", log):
            return "the proxy does not have it, or a module that it needs"
        found = re.search(
            r"(?:invalid version|malformed|module declares|requires go|errors pars).*", log
        )
        return found[0] if found else ""

    def environment(self, folder: str) -> dict[str, str]:
        flags = "-buildvcs=false -mod=mod -modcacherw"  # so that it may lack a go.sum
        return {"GOPROXY": f"file://{folder}/modules", "GOSUMDB": "off", "GOFLAGS": flags}

    async def fetch(self, wanted: Wanted, tools: Tools) -> Fetched:
        proxies = ",".join(f"$REGISTRY/{place}" for place in range(len(tools.registries)))
        script = f"""
            cp -R . "$TMPDIR/project"; cd "$TMPDIR/project"
            export GOPROXY="{proxies}" GOSUMDB=off GOVCS='*:off'
            export GOTOOLCHAIN=local GO_TELEMETRY_CHILD=2
            export GOMODCACHE="$TMPDIR/modules" GOFLAGS='-mod=mod -modcacherw'
            {shlex.quote(tools.runtime.path)} mod download
            cp -R "$GOMODCACHE/cache/download/." "$OUT"
        """
        lines = [wanted.preamble]
        for name, version, others in wanted.requirements:
            lines += [
                f"require {name} {version}",
                *(f"replace {name} => {each}" for each in others),
            ]
        tree = await tools.online(script, {"go.mod": "\n".join([*lines, ""]).encode()})
        packages = [Package(*found.groups()) for found in map(_ARCHIVE.fullmatch, tree) if found]
        return Fetched(packages, within("modules", tree))


def _directives(text: str) -> Iterator[list[str]]:
    """Each as its words. One in a block begins with the block's word."""
    block: list[str] = []
    for line in text.splitlines():
        words = re.findall(r'[()]|[^\s()"]+', line.partition("//")[0])
        if words[-1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif words:
            yield [*block, *words]
