"""Python's packages, fetched with uv. Each is unpacked once, whichever bots ask for it."""

import ast
import importlib.util
import re
import shlex
import sys
from functools import partial
from html import escape, unescape

import msgspec
from msgspec import Struct
from uv import find_uv_bin

from botbout.bots.description import Description
from botbout.bots.dialects import ADAPTERS
from botbout.bots.ecosystem import (
    Ecosystem,
    Fetched,
    Link,
    PastALimit,
    Registry,
    Requirement,
    Tools,
    Tree,
    Unavailable,
    Wanted,
    within,
)
from botbout.bots.host_tools import setting_of
from botbout.bots.languages.python_requirements import (
    not_installed,
    read_wanted,
    wanted_by,
)
from botbout.bots.packing.files import MIB, Files
from botbout.bots.runtime import Runtime
from botbout.model.environments import Installation
from botbout.model.packages import Package
from botbout.support.parsing import read_toml
from botbout.support.text import decode

_MOST_BUILT = 20
_CHOSEN = re.compile(r"^ \+ ([\w.-]+)==([\w.!+-]+)$", re.MULTILINE)
_ONLY_SOURCE = re.compile(
    r"([\w.-]+)(?:\[[^]]*]|\{[^}]*})*((?:[<>=!~]=?[\w.!+*-]+,?)*) ha(?:s|ve) no usable wheels"
)
_REASONS = {
    "URL dependencies must be": "a package that it needs is given by a URL",
    "[Tt]he wheel is invalid": "it, or a package that it needs, is damaged",
    "Couldn't parse|there is no version of|there are no versions of": (
        "the registry has no such version of it, or of a package that it needs"
    ),
    "was not found in the": "the registry does not have it, or a package that it needs",
    "matching platform tag": "it, or a package that it needs, is only for another system",
    "(matching|not satisfy) Python": "it, or a package that it needs, is for another Python",
    "No solution found": "no version of it fits here, beside the bot's other packages",
}
_HREF = re.compile(r"""(<a\s[^>]*?\bhref=["'])([^"']*)""", re.IGNORECASE)
# uv takes these for the packages themselves, so it chooses none that the runtime has.
_LIST_THE_RUNTIMES = """
import importlib.metadata, pathlib, re, sys
for each in reversed(list(importlib.metadata.distributions())):
    if text := each.read_text("METADATA") or each.read_text("PKG-INFO"):
        name = re.sub(r"[-.]", "_", each.metadata["Name"] or "unnamed")
        record = pathlib.Path(sys.argv[1], f"{name}-{each.version}.dist-info")
        record.mkdir(parents=True, exist_ok=True)
        heading = text.partition("\\n\\n")[0] + "\\n"
        facts = re.findall("(?m)^(?:Metadata-|Name:|Version:|Requires-|Provides-).*\\n", heading)
        (record / "METADATA").write_text("".join(facts), "utf-8")
"""
_DOWNLOAD_SOURCE = """
import re, sys, urllib.parse, urllib.request
lock = open("pylock.toml").read()
url = re.search(r'^sdist = {.*url = "(.*?)"', lock, re.M)[1]
archive = "/source.zip" if urllib.parse.urlsplit(url).path.endswith(".zip") else "/source.tar"
urllib.request.urlretrieve(url, sys.argv[1] + archive)
"""
_UNPACK = "import shutil, sys; shutil.unpack_archive(*sys.argv[1:])"


class _BuildSystem(Struct):
    requires: list[str] = msgspec.field(default_factory=lambda: ["setuptools", "wheel"])


class PythonPackages(Ecosystem):
    """A package that has no wheel is built offline, and then resolved like any other."""

    name, title, tool = "python", "Python", "uv"
    common_page = "pip/"

    def wanted(self, bot: Description, files: Files, installation: Installation) -> Wanted:
        return read_wanted(bot.entry, files, installation.version)

    def lacking(self, wanted: Wanted, installation: Installation) -> list[Requirement]:
        return not_installed(wanted.requirements, installation)

    def registries(self, runtime: Runtime) -> list[Registry]:
        """uv's, or pip's if only that has any set."""
        uvs, pips = _indexes_of_uv(), _settings_of_pip()
        unset = dict.fromkeys(
            ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_EXTRA_INDEX_URL")
        )
        if uvs == _indexes_of_uv("--no-config", env=unset):
            extra = [
                url for url in pips.get("extra-index-url", "").split() if url.startswith("http")
            ]
            uvs = [*extra, *(pips.get("index-url", "").split() or uvs)]
        return [Registry(url, certificates=pips.get("cert", "")) for url in uvs]

    def tool_programs(self) -> tuple[str, ...]:
        return (find_uv_bin(),)

    def accept(self, path: str) -> str | None:
        return "text/html" if path.endswith("/") else None

    def relinked(self, page: bytes, link: Link) -> bytes:
        if not re.search(rb"\.(whl|tar\.gz|zip)\b|Links for|pypi:", page):
            raise ValueError("it is no list of a package's files")
        return _HREF.sub(lambda at: at[1] + escape(link(unescape(at[2]))), page.decode()).encode()

    def reason(self, log: str) -> str:
        return next((reason for sign, reason in _REASONS.items() if re.search(sign, log)), "")

    def environment(self, folder: str) -> dict[str, str]:
        return {"PYTHONPATH": f"{folder}/python/start"}

    async def resolve(self, wanted: Wanted, tools: Tools) -> tuple[list[Package], Tree]:
        """The packages to fetch, and the wheels that were built for some of them."""
        wheels: Tree = {}
        tried: set[str] = set()
        while True:
            try:
                return await _chosen(wanted, wheels, tools), wheels
            except Unavailable as error:
                lacking = [each for each in _ONLY_SOURCE.findall(error.log) if each[0] not in tried]
                if not lacking or len(tried) == _MOST_BUILT:
                    raise
            name, versions = lacking[0]
            tried.add(name)
            wheels |= await _wheel_of(name, versions.rstrip(","), wanted, tools)

    async def fetch(self, wanted: Wanted, tools: Tools) -> Fetched:
        packages, wheels = await self.resolve(wanted, tools)
        return Fetched(packages, await _installed(packages, wheels, tools))


def _indexes_of_uv(*options: str, env: dict[str, str | None] | None = None) -> list[str]:
    """In the order in which it asks them."""
    compile_nothing = ("pip", "compile", "-", "--offline", "--python", sys.executable)
    said = setting_of(find_uv_bin(), *compile_nothing, "--emit-index-url", *options, env=env)
    default, *others = re.findall(r"^--(?:extra-)?index-url (\S+)", said, re.MULTILINE) or [""]
    return [*others, default]


def _settings_of_pip() -> dict[str, str]:
    has_pip = importlib.util.find_spec("pip")
    said = setting_of(sys.executable, "-m", "pip", "config", "list") if has_pip else ""
    return {
        key: ast.literal_eval(value)
        for section in ("global", "install", ":env:")
        for key, value in re.findall(rf"^{section}\.([\w-]+)=(.*)", said, re.MULTILINE)
    }


def _uv(tools: Tools, command: str) -> str:
    *others, last = (f'"$REGISTRY/{place}"' for place in range(len(tools.registries)))
    indexes = " ".join([*(f"--index {each}" for each in others), f"--default-index {last}"])
    # The gateway sends a file only once it has all of it.
    uv = "UV_HTTP_TIMEOUT=100000 UV_NO_WRAP=1 uv --no-config --no-progress"
    return f"{uv} {command} --python {shlex.quote(tools.runtime.path)} {indexes}"


def _python(tools: Tools, *arguments: str) -> str:
    return shlex.join([tools.runtime.path, "-I", *arguments])


def _pins(wanted: Wanted) -> bytes:
    return "".join(f"{name}=={version}\n" for name, version in wanted.pins).encode()


async def _chosen(wanted: Wanted, wheels: Tree, tools: Tools) -> list[Package]:
    resolve = "pip install --dry-run --only-binary :all: -r wanted -c pins --find-links wheels"
    script = f"""
        cp -Rs "$PWD/present" "$TMPDIR"
        {_uv(tools, resolve)} --target "$TMPDIR/present" 2>"$OUT/log" ||
            {{ cat "$OUT/log"; exit 1; }}
    """
    listing = partial(tools.offline, f'{_python(tools, "-c", _LIST_THE_RUNTIMES)} "$OUT"', {}, {})
    given = {"wheels": wheels, "present": await tools.once(tools.installation.name, listing)}
    lines = "".join(f"{each}\n" for each in wanted.requirements)
    made = await tools.online(script, {"wanted": lines.encode(), "pins": _pins(wanted)}, given)
    packages = [Package(*each) for each in _CHOSEN.findall(decode(tools.read(made["log"])))]
    tools.check_count(len(packages))
    return packages


async def _installed(packages: list[Package], wheels: Tree, tools: Tools) -> Tree:
    async def install(package: Package, wheels: Tree) -> Tree:
        pin = shlex.quote(f"{package.name}=={package.version}")
        command = (
            f'pip install --no-deps --only-binary :all: --find-links wheels --target "$OUT" {pin}'
        )
        # A bot can't write bytecode there, and would compile them again in each match.
        compile_all = ("-S", "-m", "compileall", "-qq", "-x", "/tests?/", "-d", "/lib/packages")
        script = f"""
            {_uv(tools, command)}
            rm -rf "$OUT/.lock" "$OUT/bin"
            {_python(tools, *compile_all, "--invalidation-mode", "unchecked-hash")} "$OUT" || true
        """
        return await tools.online(script, {}, {"wheels": wheels})

    tree: Tree = {}
    for package in packages:
        own = {path: file for path, file in wheels.items() if _is_wheel_of(path, *package)}
        installed = await tools.once((package, own), partial(install, package, own))
        tree |= within("python/lib", installed)
        tools.check_tree(tree)
    start = {"python/start/sitecustomize.py": (ADAPTERS / "sitecustomize.py").read_bytes()}
    return tree and tree | await tools.keep(start)


async def _wheel_of(name: str, versions: str, wanted: Wanted, tools: Tools) -> Tree:
    # With its metadata given, uv has no cause to run its setup.py.
    files = {
        "wanted": f"{name}{versions}\n".encode(),
        "pins": _pins(wanted),
        "uv.toml": f'[[dependency-metadata]]\nname = "{name}"\n'.encode(),
    }
    choose = _uv(tools, "pip compile -q --no-deps --no-binary :all: wanted -c pins")
    choose = choose.replace("--no-config", "--config-file uv.toml")
    choice = await tools.online(f'{choose} -o "$OUT/pylock.toml"', files)
    version = read_toml(decode(tools.read(choice["pylock.toml"])))["packages"][0]["version"]

    async def build() -> Tree:
        script = f"""
            {choose} -o "$TMPDIR/pylock.toml"
            cd "$TMPDIR"
            {_python(tools, "-S", "-c", _DOWNLOAD_SOURCE)} "$OUT"
        """
        archive = await tools.online(script, files | {"wanted": f"{name}=={version}\n".encode()})
        script = f'{_python(tools, "-S", "-c", _UNPACK)} archive/* "$OUT"'
        source = await tools.offline(script, {}, {"archive": archive})
        needed = wanted_by(_build_requirements(source, tools), tools.runtime.version)
        backend = await _installed(await _chosen(needed, {}, tools), {}, tools)
        script = f"""
            cp -R source "$TMPDIR/source"
            export PYTHONPATH="$PWD/backend/python/start"
            uv --no-config build --offline --wheel --no-build-isolation -o "$OUT" \
                --python {shlex.quote(tools.runtime.path)} "$TMPDIR"/source/*/
        """
        try:
            made = await tools.offline(script, {}, {"source": source, "backend": backend})
        except PastALimit:
            raise
        except Unavailable:
            made = {}
        # Or its build could pass itself off as any other package.
        if wheels := {path: made[path] for path in made if _is_wheel_of(path, name, version)}:
            return wheels
        raise Unavailable(
            f"{name} {version} has no wheel for Python {tools.runtime.version}, and does not "
            "build here"
        )

    return await tools.once(("wheel", name, version), build)


def _build_requirements(source: Tree, tools: Tools) -> list[str]:
    for path, file in source.items():
        if re.fullmatch(r"[^/]+/pyproject\.toml", path) and 0 < file.size < MIB:
            try:
                table = read_toml(decode(tools.read(file))).get("build-system", {})
                return msgspec.convert(table, _BuildSystem).requires
            except ValueError:
                break
    return _BuildSystem().requires


def _is_wheel_of(path: str, name: str, version: str) -> bool:
    start = f"{name.replace('-', '_')}-{version}-"
    stem, dash, rest = path.partition("-")
    plain = re.sub(r"[_.]+", "_", stem).lower() + dash + rest
    return plain.startswith(start) and path.endswith(".whl") and "/" not in path
