import html

from tests.games.playing import ROOT
from tests.helpers import write
from tests.web.scripted import scripted_site


def test_the_rules_page_and_the_starter_of_a_text_game_speak_of_no_json(tmp_path):
    source = (ROOT / "tests/games/heap.py").read_text() + "    shows_legal_moves = True\n"
    with scripted_site(tmp_path, str(write(tmp_path / "games/heap.py", source))) as site:
        contest = site.contest(game="heap", rules={"stones": 20})
        page = html.unescape(site.http.get(f"/contests/{contest}/rules").text)
        starter = site.ask("GET", f"/contests/{contest}/starter?language=c").text
    assert "20 0\nNONE" in page and "A reply looks like <code>TAKE 1</code>" in page
    assert "// 20 0\n" in starter and 'return "TAKE 1";' in starter
    assert "JSON" not in page + starter
