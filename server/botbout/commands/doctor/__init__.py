"""`botbout doctor`, without its terminal: what this machine gives, and how to get more."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from botbout.bots import BotError, Builder
from botbout.bots.fetching.registries import origin_of
from botbout.bots.languages import LANGUAGES
from botbout.bots.runtime import Runtime
from botbout.commands.doctor.advice import next_step
from botbout.commands.doctor.guards import GuardResult, try_guards, why_starts_are_cold
from botbout.errors import BotboutError
from botbout.model.records import LEVELS, Level
from botbout.sandbox import open_sandbox
from botbout.sandbox.levels import SandboxUnavailable


class LevelResult(Struct):
    level: Level
    works: bool
    reason: str = ""


class FoundRuntime(Struct):
    name: str
    path: str
    version: str
    packages: dict[str, str]  # that bots can import, with their versions


class PackageSource(Struct):
    language: str
    registries: list[str]  # only their hosts, since the rest may be a secret
    problem: str = ""


class Diagnosis(Struct):
    sandbox: Level | None  # the level that was examined: the one asked for, or the strongest
    levels: list[LevelResult]
    guards: list[GuardResult]
    runtimes: list[FoundRuntime]
    advice: str
    ok: bool
    packages: list[PackageSource] = []
    warm_starts: bool = False
    why_cold: str = ""


async def diagnose(asked: Level | None, runtimes: Mapping[str, str]) -> Diagnosis:
    levels = [await _try_level(level) for level in LEVELS[:-1]]
    strongest = next((each.level for each in levels if each.works), None)
    diagnosis = Diagnosis(asked or strongest, levels, [], [], next_step(strongest), ok=False)
    if diagnosis.sandbox is None:
        return diagnosis
    async with open_sandbox(diagnosis.sandbox) as sandbox:
        builder = Builder(sandbox, runtimes)
        found = await builder.found_runtimes()
        diagnosis.runtimes = [
            FoundRuntime(each.name, each.path, each.version, await builder.packages(each))
            for each in found
        ]
        diagnosis.packages = list(_package_sources(found))
        try:
            diagnosis.guards = await try_guards(sandbox, builder)
            diagnosis.why_cold = await why_starts_are_cold(sandbox, builder)
            diagnosis.warm_starts = not diagnosis.why_cold
        except BotError as error:
            diagnosis.guards = [GuardResult("run the guard checks", "failed", str(error))]
    diagnosis.ok = all(guard.status != "failed" for guard in diagnosis.guards)
    return diagnosis


def _package_sources(runtimes: Sequence[Runtime]) -> Iterator[PackageSource]:
    present = {each.name: each for each in runtimes}
    for language in LANGUAGES.values():
        if language.ecosystems and (runtime := present.get(language.runtimes[0].name)):
            ecosystem = language.ecosystems[0]
            try:
                hosts = (origin_of(each.url) for each in ecosystem.registries(runtime))
                yield PackageSource(ecosystem.title, list(dict.fromkeys(hosts)))
            except BotboutError as error:
                yield PackageSource(ecosystem.title, [], str(error))


async def _try_level(level: Level) -> LevelResult:
    try:
        async with open_sandbox(level):
            return LevelResult(level, works=True)
    except SandboxUnavailable as error:
        return LevelResult(level, works=False, reason=error.reason.removeprefix(f"{level}: "))
