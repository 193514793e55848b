"""Which requirements a bot gets, and in which versions. The language is scripted: no tool runs."""

import hashlib
import shutil
from pathlib import Path

import pytest

from botbout.bots.ecosystem import Ecosystem, Fetched, Unavailable, Unreachable
from botbout.bots.errors import NotFetched
from botbout.bots.languages.python import Python
from botbout.bots.languages.python_requirements import read_wanted
from botbout.model.packages import Package, PackageLimits, still_hold
from tests.bots.bench import bundle
from tests.packages.projects import build_locked, python_project, said, versions


class Scripted(Ecosystem):
    """It takes the newest version that is not pinned, and notes each set that it is asked for."""

    name, title, tool = "python", "Python", "a script"

    def __init__(self):
        self.versions = {"moves": ["1.0"]}
        self.sizes, self.needs, self.asked = {}, {}, []
        self.failure = None

    def wanted(self, bot, files, installation):
        return read_wanted(bot.entry, files, installation.version)

    def registries(self, runtime):
        return []

    async def fetch(self, wanted, tools):
        names = [each.name for each in wanted.requirements]
        self.asked.append(names)
        if self.failure:
            raise self.failure
        if any(each.details for each in wanted.requirements):
            raise Unavailable("there is no such extra")
        packages, needed = [], [each for name in names for each in self.needs.get(name, ())]
        for name in names + needed:
            known = self.versions.get(name, [None])
            version = dict(wanted.pins).get(name, known[-1])
            if not version or version not in known:
                raise Unavailable(f"there is no such {name}")
            packages.append(Package(name, version))
        files = {f"{name}-{version}": bytes(self.sizes.get(name, 0)) for name, version in packages}
        return Fetched(packages, await tools.keep(files))


@pytest.fixture(autouse=True)
def scripted(monkeypatch):
    monkeypatch.setattr(Python, "ecosystems", (ecosystem := Scripted(),))
    return ecosystem


@pytest.mark.parametrize(
    ("limits", "reason"), [({"mb": 1}, "more than 1 MiB"), ({"count": 2}, "more than 2 packages")]
)
def test_past_a_limit_what_the_code_mentions_is_kept_and_the_organiser_can_raise_it(
    limits, reason, scripted, new_bench
):
    scripted.versions |= {"huge": ["1.0"], "part": ["1.0"]}
    scripted.sizes, scripted.needs = {"huge": 600_000, "moves": 600_000}, {"huge": ["part"]}
    files = python_project("huge", "moves")
    cut = new_bench(**limits).build(files)
    assert versions(cut) == {"moves": "1.0"}
    assert all(each in said(cut) for each in ("huge can't be had", reason, "--packages mb="))
    assert not still_hold(cut.entry_point.locks, PackageLimits())
    assert len(versions(new_bench().build(files))) == 3


def test_a_list_past_the_count_is_cut_before_a_tool_hears_of_it(scripted, new_bench):
    files = python_project(*(f"other{number}" for number in range(500)), "moves")
    program = new_bench(count=1).build(files)
    assert versions(program) == {"moves": "1.0"} and "more than 1 package." in said(program)
    assert scripted.asked == [["moves"]]


def test_a_few_failures_among_many_are_found_in_few_attempts(scripted, bench):
    names = [f"other{number}" for number in range(64)]
    scripted.versions = {name: ["1.0"] for name in names if name not in ("other7", "other40")}
    program = bench.build(python_project(*names))
    assert versions(program).keys() == scripted.versions.keys()
    assert "other7 can't be had" in said(program) and "other40 can't be had" in said(program)
    assert len(scripted.asked) < 30


def test_a_machine_that_comes_later_gets_the_locked_versions_while_they_last(
    scripted, new_bench, tmp_path
):
    admitted = new_bench().build(files := python_project("moves", "nowhere"))
    scripted.versions = {"moves": ["1.0", "1.1"], "nowhere": ["1.0"]}
    shutil.rmtree(tmp_path / "cache")
    later = build_locked(new_bench(), files, admitted)
    assert later.entry_point == admitted.entry_point
    assert [each.name for each in Path(later.runtime_paths[-1]).iterdir()] == ["moves-1.0"]
    assert versions(new_bench().build(files)) == {"moves": "1.1", "nowhere": "1.0"}
    scripted.versions["moves"].remove("1.0")
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(NotFetched, match="the versions that it was admitted with"):
        build_locked(new_bench(), files, admitted)


def test_a_package_that_is_kept_without_its_extra_comes_again_on_another_machine(
    new_bench, tmp_path
):
    admitted = new_bench().build(files := python_project("moves", "moves[gpu]"))
    assert "moves[gpu] can't be had" in said(admitted)
    shutil.rmtree(tmp_path / "cache")
    assert Path(build_locked(new_bench(), files, admitted).runtime_paths[-1], "moves-1.0").exists()


def test_a_registry_that_fails_rejects_no_bot_for_good(scripted, bench):
    scripted.failure = Unreachable("registry.test answers with status 503")
    with pytest.raises(NotFetched, match="status 503") as raised:
        bench.build(files := python_project("moves"))
    assert "registry.test" not in raised.value.problem.cause + raised.value.problem.hint
    scripted.failure = None
    assert versions(bench.build(files)) == {"moves": "1.0"}


def test_a_folder_of_packages_goes_with_the_last_bot_that_uses_it(bench):
    files = python_project("moves")
    bots = [bundle(files), bundle(files | {"notes.txt": "another bot"})]
    (folder,) = {bench.build(each).runtime_paths[-1] for each in bots}
    released = [bench.builder.fetcher.release(hashlib.sha256(each).hexdigest()) for each in bots]
    assert released == [[], [folder]]
