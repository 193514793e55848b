"""What docs/architecture.md says of the code's shape, beyond what the import check holds."""

import ast
import re
import subprocess
import sys
from pathlib import Path

from botbout.games.registry import BUILT_IN
from tests.report.stored import store

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "server/botbout"
SOURCES = {path: path.read_text() for path in PACKAGE.rglob("*.py")}


def test_each_class_that_is_used_outside_its_file_says_what_it_is():
    words = {path: set(re.findall(r"\w+", text)) for path, text in SOURCES.items()}
    silent = [
        f"{path.name}: {node.name}"
        for path, text in SOURCES.items()
        if "class" in words[path]
        for node in ast.parse(text).body
        if isinstance(node, ast.ClassDef)
        and not (node.name.startswith("_") or ast.get_docstring(node))
        and any(node.name in used for other, used in words.items() if other != path)
    ]
    assert silent == []


def test_only_a_game_and_the_adapters_name_a_game():
    names = re.compile(r"dynamite|highest.?card|\brps\b", re.IGNORECASE)
    allowed = (
        "games/",
        "bots/adapters/",
        "bots/dialects.py",
        "commands/simulate/",
        "__init__.py",
    )
    naming = [
        str(path.relative_to(PACKAGE))
        for path in PACKAGE.rglob("*")
        if path.suffix in (".py", ".html", ".js", ".css", ".jinja")
        and names.search(path.read_text())
    ]
    assert "games/builtin/rps.py" in naming
    assert [name for name in naming if not name.startswith(allowed)] == []


def test_reading_results_loads_no_referee_or_sandbox(tmp_path):
    reading = "botbout.load_results(); sys.argv[1:] = ['report']; assert botbout.cli.main() == 0"
    store(tmp_path / "results", 3, rules={"rounds": 2})
    script = f"import sys, botbout.cli; {reading}; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    assert "botbout.tournament.results" in loaded
    assert not {"botbout.referee", "botbout.sandbox", "botbout.runners"} & set(loaded)


def test_the_manual_has_each_games_own_description():
    written = subprocess.check_output([sys.executable, ROOT / "scripts/describe-games"], text=True)
    assert written == (ROOT / "docs/games.md").read_text(), "run `make docs`"
    assert written.count("<!-- description of") == len(BUILT_IN)


def test_every_file_that_the_architecture_names_exists():
    text = (ROOT / "docs/architecture.md").read_text()
    paths = re.findall(r"`((?:[a-z_-]+/)+[a-z_-]*(?:\.[a-z]+)?)`", text)
    assert len(paths) > 30
    assert [
        each for each in paths if not ((PACKAGE / each).exists() or (ROOT / each).exists())
    ] == []
