"""The dependencies in a pom.xml, fetched with Maven's resolver and none of its plug-ins."""

import base64
import os
import re
import shlex
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from botbout.bots.description import Description
from botbout.bots.ecosystem import (
    Ecosystem,
    Fetched,
    Registry,
    Requirement,
    Tools,
    Wanted,
    nearest,
    reading,
    refused,
    within,
)
from botbout.bots.errors import MissingRuntime
from botbout.bots.packing.files import MIB, Files
from botbout.bots.runtime import Runtime
from botbout.errors import HostError
from botbout.model.environments import Installation
from botbout.model.packages import Package
from botbout.model.problems import Problem
from botbout.support.text import decode

JARS = "jars"
_WORD = re.compile(r"(\w[\w.+-]{0,200})?", re.ASCII)
_VERSION = re.compile(r"(?!.*\.\.)[\w.+,()\[\]-]{0,100}", re.ASCII)
_PARTS = ("groupId", "artifactId", "type", "classifier")


class JavaPackages(Ecosystem):
    """A requirement is named GROUP:ARTIFACT[:TYPE[:CLASSIFIER]]. Its details are exclusions."""

    name, title, tool = "java", "Java", "Maven"
    common_page = "junit/junit/maven-metadata.xml"

    def wanted(self, bot: Description, files: Files, installation: Installation) -> Wanted:
        if (path := nearest("pom.xml", bot.entry, files)) is None or bot.language == "jar":
            return Wanted()
        with reading(path):
            pom = _read_xml(files[path])
        values = {f"project.{each.tag}": each.text or "" for each in pom}
        values |= {each.tag: each.text or "" for each in pom.iterfind("properties/*")}
        brought = {each.rpartition("/")[2] for each in files if each.endswith(".jar")}
        requirements, left_out = [], []
        for each in pom.iterfind("dependencies/dependency"):
            artifact, version = (_text(each, key, values) for key in ("artifactId", "version"))
            scope = _text(each, "scope", values)
            if scope == "test" or f"{artifact}-{version}.jar" in brought:
                continue
            if scope != "system" and (requirement := _requirement(each, values)):
                requirements.append(requirement)
            elif _text(each, "systemPath", values).rpartition("/")[2] not in brought:
                left_out.append(refused(artifact))
        # A parent counts only for its versions: it could bring plug-ins and repositories.
        managed = [
            _as_xml(
                requirement, is_import=each.tag == "parent" or each.findtext("scope") == "import"
            )
            for each in (
                *pom.iterfind("dependencyManagement/*/dependency"),
                *pom.iterfind("parent"),
            )
            if (requirement := _requirement(each, values))
            and (each.tag != "parent" or not all(one.version for one in requirements))
        ]
        return Wanted(tuple(requirements), preamble="".join(managed), refused=tuple(left_out))

    def registries(self, runtime: Runtime) -> list[Registry]:
        """The mirror of Maven's default, or else that, after those of the active profiles."""
        home, values = _maven_home(), {f"env.{key}": value for key, value in os.environ.items()}
        chosen = re.search(r"(?:^|\s)(?:-s|--settings)[ =]+(\S+)", os.environ.get("MAVEN_ARGS", ""))
        own = Path(chosen[1]) if chosen else Path.home() / ".m2/settings.xml"
        paths = (own, home / "conf/settings.xml")
        try:
            settings = Element("all")
            for path in filter(Path.is_file, paths):
                settings.extend(_read_xml(path.read_bytes()))
        except (ValueError, SyntaxError):
            raise HostError("Maven's settings.xml is not valid XML") from None

        def registry(place: Element) -> Registry:
            for server in settings.iterfind("servers/server"):
                if server.findtext("id") == place.findtext("id"):
                    pair = ":".join(_text(server, key, values) for key in ("username", "password"))
                    header = f"Basic {base64.b64encode(pair.encode()).decode()}"
                    return Registry(_text(place, "url", values), header)
            return Registry(_text(place, "url", values))

        active = {each.text for each in settings.iterfind("activeProfiles/*")}
        places = [
            repository
            for profile in settings.iterfind("profiles/profile")
            if profile.findtext("id") in active or profile.findtext("*/activeByDefault") == "true"
            for repository in profile.iterfind("repositories/repository")
        ]
        if all(each.findtext("id") != "central" for each in places):
            places.append(_default_repository(home))
        return list(dict.fromkeys(registry(_mirror_of(each, settings, values)) for each in places))

    def tool_folders(self, runtime: Runtime) -> tuple[str, ...]:
        libraries = _maven_home() / "lib"  # and not its settings
        return () if libraries.is_relative_to("/usr") else (str(libraries),)

    def reason(self, log: str) -> str:
        found = re.search(r"^unresolved: (.*?)(?: in gateway\d.*)?$", log, re.MULTILINE)
        return found[1] if found else ""

    async def fetch(self, wanted: Wanted, tools: Tools) -> Fetched:
        pins = "".join(_as_xml(Requirement(*each)) for each in wanted.pins)
        locked = dict(wanted.pins)
        needed = (
            each._replace(version=locked.get(each.name, each.version))
            for each in wanted.requirements
        )
        pom = f"""<project><modelVersion>4.0.0</modelVersion>
            <groupId>wanted</groupId><artifactId>wanted</artifactId><version>0</version>
            <dependencyManagement><dependencies>{wanted.preamble}{pins}</dependencies></dependencyManagement>
            <dependencies>{"".join(map(_as_xml, needed))}</dependencies></project>"""
        files = {
            "repository/wanted/wanted/0/wanted-0.pom": pom.encode(),
            "Resolve.java": Path(__file__).with_name("Resolve.java").read_bytes(),
        }
        java = [tools.runtime.path, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx1g"]
        java += ["-XX:-UsePerfData", "-cp", f"{_maven_home()}/lib/*", "Resolve.java"]
        registries = " ".join(f'"$REGISTRY/{place}"' for place in range(len(tools.registries)))
        script = f"""
            cp -R repository "$TMPDIR"
            {shlex.join(java)} "$TMPDIR/repository" "$OUT" {registries}
        """
        tree = await tools.online(script, files)
        named = (path.removesuffix(".jar").split(" ", 3) for path in tree)
        packages = [
            Package(f"{group}:{artifact}", version) for _, group, artifact, version in named
        ]
        return Fetched(packages, within(JARS, {f"{path[:4]}.jar": tree[path] for path in tree}))


def _read_xml(data: bytes) -> Element:
    if len(data) > MIB or b"<!ENTITY" in data.replace(b"\0", b""):
        raise ValueError("it is larger than 1 MiB, or declares an entity")
    root = fromstring(decode(data).lstrip())  # names are ASCII, whatever encoding it declares
    for each in root.iter():
        each.tag = each.tag.rpartition("}")[2]
    return root


def _text(element: Element, key: str, values: Mapping[str, str]) -> str:
    text = element.findtext(key, "")
    for _ in range(3):  # a property may be given by another
        text = re.sub(
            r"\$\{([^}]{1,100})\}", lambda at: values.get(at[1], at[0])[:500], text[:2000]
        )
    return text.strip()


def _requirement(element: Element, values: Mapping[str, str]) -> Requirement | None:
    """None if a part of it is no plain name."""
    parts, version = (
        [_text(element, key, values) for key in _PARTS],
        _text(element, "version", values),
    )
    parts[2] = "" if parts[2] == "jar" and not parts[3] else parts[2]
    excluded = [
        [_text(each, key, values) for key in _PARTS[:2]]
        for each in element.iterfind("exclusions/*")
    ]
    words = [*parts, *(word for each in excluded for word in each if word != "*")]
    if not (all(parts[:2]) and all(map(_WORD.fullmatch, words)) and _VERSION.fullmatch(version)):
        return None
    return Requirement(":".join(parts).rstrip(":"), version, tuple(map(":".join, excluded)))


def _as_xml(requirement: Requirement, *, is_import: bool = False) -> str:
    def tags(name: str) -> Iterator[str]:
        return (
            f"<{key}>{part}</{key}>"
            for key, part in zip(_PARTS, name.split(":"), strict=False)
            if part
        )

    name = ":".join([*requirement.name.split(":")[:2], "pom"]) if is_import else requirement.name
    version = f"<version>{requirement.version}</version>" if requirement.version else ""
    scope = "<scope>import</scope>" if is_import else ""
    excluded = "".join(
        f"<exclusion>{''.join(tags(each))}</exclusion>" for each in requirement.details
    )
    parts = [*tags(name), version, scope, f"<exclusions>{excluded}</exclusions>"]
    return f"<dependency>{''.join(parts)}</dependency>"


def _maven_home() -> Path:
    if (program := shutil.which("mvn")) is None:
        cause = "Its pom.xml needs Maven, which this machine does not have."
        hint = "Put the .jar files that it needs in the bot's folder."
        raise MissingRuntime(Problem(cause, hint, "Install it (apt install maven)."), "mvn")
    return Path(program).resolve().parent.parent


def _default_repository(home: Path) -> Element:
    """From the POM that every project inherits."""
    for jar in home.glob("lib/maven-model-builder*.jar"):
        with zipfile.ZipFile(jar) as archive:
            return _read_xml(archive.read("org/apache/maven/model/pom-4.0.0.xml")).findall(
                "repositories/*"
            )[0]
    raise HostError(f"{home} is no installation of Maven 3")


def _mirror_of(repository: Element, settings: Element, values: Mapping[str, str]) -> Element:
    name = repository.findtext("id")
    for mirror in settings.iterfind("mirrors/mirror"):
        covered = set(re.split(r"[,\s]+", _text(mirror, "mirrorOf", values)))
        if covered & {"*", "external:*", name} and f"!{name}" not in covered:
            return mirror
    return repository
