"""What a kit holds, and that its README works for someone who has nothing else."""

import io
import re
import subprocess
import sys
import zipfile
from importlib.metadata import PathDistribution, version
from pathlib import Path

import pytest

import botbout
import botbout_protocol
import botbout_samples
from botbout.admission.settings import Settings, agree_terms
from botbout.contest.kits import check_extras, make_kit, try_kit, what_is_published
from botbout.contest.wheel import own_wheel
from botbout.errors import InputError
from botbout.games.registry import find_game
from tests.games.fog import GAME, fog
from tests.helpers import write

INFO = f"botbout-{version('botbout')}.dist-info/"


def kit(game, *extras):
    terms = agree_terms(Settings(game=str(game)))
    terms.rules.pop("map", None)
    return zipfile.ZipFile(io.BytesIO(make_kit(terms, list(map(str, extras)), ["python"])))


def test_a_kit_is_the_games_folder_without_what_is_private(tmp_path):
    game = fog(tmp_path / "fog")
    for name in ("fog/maps/Private/b.txt", "bots/easy.py", "bots/private/best.py", "bots/.env"):
        write(tmp_path / name, "")
    extras = [str(each) for each in (game / "maps", game, tmp_path / "bots")]
    assert [each for each in kit(game, *extras).namelist() if not each.endswith(".whl")] == [
        "README.md",
        "bots/easy.py",
        "fog/game.py",
        "fog/maps/ladder.txt",
        "fog/scoring.py",
        "samples/random.py",
        "starters/my_bot.py",
    ]
    try_kit(found := find_game(str(game)), extras)
    assert what_is_published(found, extras).split("\n  ")[1:4] == [
        "bots/: easy.py",
        "fog/: game.py and scoring.py",
        "fog/maps/: ladder.txt",
    ]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (".", "site's own data"),
        ("no", "no file or"),
        ("fog/private", "private folder"),
        ("fog/maps/../private/final.txt", "private folder"),
        ("link", "private folder"),
    ],
)
def test_a_kit_that_can_not_be_meant_is_refused(tmp_path, path, message):
    game = find_game(str(fog(tmp_path / "fog")))
    (tmp_path / "link").symlink_to("fog/private")
    with pytest.raises(InputError, match=message):
        check_extras([str(tmp_path / path)], game, tmp_path / "site-data")


def test_a_kit_that_needs_a_private_file_is_refused(tmp_path):
    game = fog(tmp_path, source=GAME.replace("maps/ladder.txt", "private/final.txt"))
    with pytest.raises(InputError, match=r"kit of fog does not play.*FileNotFoundError"):
        try_kit(find_game(str(game)), [])


def test_the_readme_installs_what_the_game_needs(tmp_path):
    write(fog(tmp_path / "fog") / "requirements.txt", "networkx")
    assert ".whl -r fog/requirements.txt\n" in kit(tmp_path / "fog").read("README.md").decode()
    assert ".whl[openspiel]'\n" in kit("openspiel:chess").read("README.md").decode()


def test_only_the_languages_that_the_server_has_are_offered(site, contest):
    offered = re.findall(r"language=(\w+)", site.http.get(f"/contests/{contest}/rules").text)
    assert offered == site.get("/games")[0]["starters"]
    assert "python" in offered and "go" not in offered
    names = zipfile.ZipFile(
        io.BytesIO(site.ask("GET", f"/contests/{contest}/kit").content)
    ).namelist()
    assert "starters/my_bot.py" in names and "starters/my_bot.go" not in names


def test_the_kits_wheel_records_each_file_of_botbout_and_its_command():
    with zipfile.ZipFile(io.BytesIO(own_wheel()[1])) as wheel:
        found = PathDistribution(zipfile.Path(wheel, INFO))
        recorded = {str(each): each.size for each in found.files if each.hash}
        assert [each.name for each in found.entry_points] == ["botbout"]
        assert recorded.keys() | {f"{INFO}RECORD"} == {
            each.filename for each in wheel.infolist() if not each.is_dir()
        }
    for package in (botbout, botbout_protocol, botbout_samples):
        folder = Path(package.__path__[0])
        for path in folder.rglob("[!.]*.*"):
            if path.suffix != ".pyc":
                assert recorded[str(path.relative_to(folder.parent))] == path.stat().st_size


@pytest.mark.slow
def test_the_kits_wheel_holds_a_whole_botbout(tmp_path):
    (unpacked := kit(fog(tmp_path / "fog"))).extractall(home := tmp_path / "home")
    (wheel,) = (each for each in unpacked.namelist() if each.endswith(".whl"))
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--no-index"]
    subprocess.run([*install, "--target", "lib", wheel], cwd=home, check=True, capture_output=True)
    script = (
        "import sys; sys.path.insert(0, 'lib'); import botbout.cli as cli; "
        "assert 'home/lib' in cli.__file__; sys.exit(cli.main())"
    )
    words = re.search(r"^botbout (run .*)", unpacked.read("README.md").decode(), re.M)[1].split()
    subprocess.run(
        [sys.executable, "-c", script, *words], cwd=home, check=True, capture_output=True
    )
    assert (home / "results/index.html").exists()


@pytest.mark.slow
def test_the_readmes_commands_work_as_they_stand(tmp_path):
    (unpacked := kit(fog(tmp_path / "fog"))).extractall(home := tmp_path / "home")
    blocks = re.findall(r"```sh\n(.*?)```", unpacked.read("README.md").decode(), re.S)
    subprocess.run(["bash", "-ec", "".join(blocks)], cwd=home, check=True)
    assert (home / "results/index.html").exists()
