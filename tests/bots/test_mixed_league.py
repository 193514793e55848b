import json

import pytest

from botbout.bots import starter
from botbout.games.registry import load_game
from tests.bots.bench import PAPER_PY, zipped
from tests.bots.test_starters import RUNTIME_OF
from tests.helpers import botbout
from tests.sweeps import slow


@pytest.mark.parametrize(
    "languages", [("python", "c"), slow(("python", "javascript", "c", "rust", "java", "sh"))]
)
def test_a_league_of_many_languages_plays_on_without_its_broken_bot(
    languages, need_runtime, tmp_path
):
    bots = tmp_path / "bots"
    bots.mkdir()
    for language in languages:
        need_runtime(RUNTIME_OF[language])
        filename, text = starter("my bot", language, load_game("dynamite"))
        (bots / filename).write_text(text)
    (bots / "paper.zip").write_bytes(zipped({"paper/main.py": PAPER_PY}))
    (bots / "broken.c").write_text("int main(void) { return oops; }")

    options = ["--rule", "max_rounds=10", "--jobs", "1", "--move-ms", "5000", "--json"]
    run = botbout("run", bots, *options, cwd=tmp_path)

    league = json.loads(run.stdout)
    # Each template beats paper from the second round on, and draws with its like.
    records = [(each["wins"], each["draws"], each["forfeits"]) for each in league["standings"]]
    assert records == [(1, len(languages) - 1, 0)] * len(languages) + [(0, 0, 0)]
    assert len({each["bot"] for each in league["standings"]}) == len(languages) + 1
    (rejected,) = league["rejected"]
    assert rejected["bot"] == "broken"
    assert "oops" in rejected["message"]
