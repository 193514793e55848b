"""The report in Chromium. Each test is one sitting, whose steps are the functions before it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from botbout.cli.output.results import show_results
from botbout.games.registry import load_game
from botbout.games.replays import Replayer
from botbout.model.records import Fault
from botbout.tournament.results import open_results
from tests.browser import broken_words
from tests.games.playing import cycling
from tests.report.stored import at_random, failing, replays, report, store
from tests.report.test_legend import swiss

CONNECT_FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"


def open_match(page, out, number=1):
    page.goto(f"{(out / 'public/tournament-1/match.html').as_uri()}#{number}")
    page.wait_for_selector("h1")


def rows(page, table):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.locator(f"{table} tbody tr").evaluate_all(script)


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    out = tmp_path_factory.mktemp("duel")
    store(out, {"ann": cycling("RRDp"), "bob": cycling("RRRS")}, "dynamite", {"target": 30})
    report(out)
    return out


def the_table_reads_without_javascript(browser, duel):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((duel / "index.html").as_uri())
        page.wait_for_url("**/public/index.html")
        ann, bob = rows(page, ".league")
        assert ann[:8] == ["1", "ann", "1", "1", "0", "0", "0", "+21"]
        assert bob[:8] == ["2", "bob", "1", "0", "0", "1", "0", "−21"]
        assert [row[1:] for row in rows(page, ".heat")] == [["", "W"], ["L", ""]]
        bars = [bar.bounding_box() for bar in page.locator(".range").all()]
        assert bars[1]["x"] < bars[0]["x"] < bars[1]["x"] + bars[1]["width"]


def a_table_in_the_readers_colours_leads_to_a_bot_and_only_then_loads_a_replay(page, duel):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url.rpartition("/")[2]))
    page.goto((duel / "public/index.html").as_uri())
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(re.findall(r"\d+", colour)[0]) > 128) == (scheme == "light")
    page.locator(".league").get_by_role("link", name="ann").click()
    expect(page.locator("h1")).to_have_text("ann")
    mix = [(row[0], row[3]) for row in rows(page, ".mix")]
    assert mix == [("Rock", "20"), ("Dynamite", "10"), ("Paper", "9")]
    assert rows(page, ".results") == [["1", "Won", "bob", "30 : 9"]]
    assert "replays-0.js" not in loaded
    page.get_by_role("link", name="1", exact=True).click()
    expect(page.locator("h1")).to_have_text("ann wins")
    assert "replays-0.js" in loaded
    assert rows(page, ".history")[:4] == [
        ["1", "Rock", "Rock", "Draw", "0 : 0", ""],
        ["2", "Rock", "Rock", "Draw", "0 : 0", "+1"],
        ["3", "Dynamite", "Rock", "ann", "3 : 0", "+2"],
        ["4", "Paper", "Scissors", "bob", "3 : 1", ""],
    ]


def a_bracket_follows_its_winners_to_the_final(page, tmp_path):
    bots = {"rock": cycling("R"), "paper": cycling("P"), "scissors": cycling("S")}
    store(tmp_path, bots, rules={"rounds": 2}, format="knockout")
    page.goto(report(tmp_path).front_page.as_uri())
    expect(page.locator(".bracket h3")).to_have_text(["Semi-finals", "Final"])
    expect(page.locator(".won .name")).to_have_text(["rock", "scissors", "rock"])
    page.locator(".how a").last.click()
    expect(page.locator("h1")).to_have_text("rock wins")


def any_match_opens_by_its_number(page, tmp_path):
    played = store(tmp_path, 2, rules={"rounds": 2}, repeats=101)
    report(tmp_path)
    open_match(page, tmp_path, 100)
    expect(page.locator("code")).to_have_text(played[99].seed)
    page.get_by_role("spinbutton").fill("101")
    page.keyboard.press("Enter")
    expect(page.locator("code")).to_have_text(played[100].seed)
    for missing in (102, 999, "nonsense"):
        open_match(page, tmp_path, missing)
        expect(page.locator("h1")).to_have_text("No such match")
        open_match(page, tmp_path, 100)
        expect(page.locator("code")).to_have_text(played[99].seed)


def hostile_names_and_logs_stay_text_and_fit_a_phone(page, tmp_path):
    markup = "</script><img src=x onerror=alert(1)>"
    fault = Fault("crash", 2, markup, reply=markup, stderr=markup + "W" * 300)
    bots = {markup: failing(fault), "W" * 100: at_random}
    store(tmp_path, bots, rules={"rounds": 3}, format="swiss")
    report(tmp_path, logs=True)
    page.set_viewport_size({"width": 360, "height": 640})
    for name in ("index.html", "bot-1.html", "bot-2.html", "match.html"):
        page.goto((tmp_path / "private/tournament-1" / name).as_uri())
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name


def a_swiss_table_explains_its_figures_and_a_phone_shows_what_broke_a_tie(page, tmp_path, capsys):
    swiss(tmp_path, rules={"rounds": 5})
    with open_results(tmp_path, None, None) as results:
        show_results(results, results.timing(0))
        rows = results.standings
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(report(tmp_path).front_page.as_uri())
    for text in (" ".join(capsys.readouterr().out.split()), page.inner_text("main")):
        assert "Buchholz is the sum of the points of a bot's opponents" in text
        assert "A bye is a round with no opponent" in text
    for row, name in zip(rows, page.locator(".league .name").all_inner_texts(), strict=True):
        level = [each for each in rows if each.points == row.points and each is not row]
        assert (f"Buchholz {row.buchholz:g}" in name) == bool(level)
        assert ("score difference" in name) == any(each.buchholz == row.buchholz for each in level)
        assert ("1 bye" in name) == (row.points > row.wins + row.draws / 2)
    assert broken_words(page, ".league .name, .side .name, .heat bdi") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_reader_goes_from_the_tables_to_a_match(browser, duel, page, folder, capsys):
    the_table_reads_without_javascript(browser, duel)
    a_table_in_the_readers_colours_leads_to_a_bot_and_only_then_loads_a_replay(page, duel)
    a_bracket_follows_its_winners_to_the_final(page, folder())
    any_match_opens_by_its_number(page, folder())
    hostile_names_and_logs_stay_text_and_fit_a_phone(page, folder())
    a_swiss_table_explains_its_figures_and_a_phone_shows_what_broke_a_tie(page, folder(), capsys)


def every_running_score_is_the_one_that_the_rules_give(page, tmp_path, game, rules):
    (played,) = store(tmp_path, 2, game, rules)
    report(tmp_path)
    open_match(page, tmp_path)
    replayer = Replayer(load_game(game), played.replay)
    scores = ["{} : {}".format(*replayer.state.outcome().scores) for _ in replayer.steps()]
    assert [row[4] for row in rows(page, ".history")] == scores


def highest_card_shows_hands_bets_and_tricks_and_plays_on_after_a_forfeit(page, tmp_path):
    rules = {"deals": 3, "cards_distribution": {0: [0, 5], 1: [1, 2], 2: [3, 4]}}
    quitter = failing(Fault("memory", 2, ""), cycling([0]))
    store(tmp_path, {"a": cycling([1]), "b": quitter, "c": cycling([2])}, "highest-card", rules)
    report(tmp_path)
    open_match(page, tmp_path)
    first, second, _ = rows(page, ".history")
    assert first[1:4] == ["Bet 1, took 1 (−5)5 0", "Bet 0, took 0 (−5)2 1", "Bet 2, took 1 (+2)4 3"]
    assert (second[2], second[4]) == ("No bet, took 0 (+4)2 1", "−10 : −1 : 4")
    expect(page.locator(".pieces").first.locator(".playing-card")).to_have_text(["5", "0"])
    expect(page.locator(".pieces p").first).to_have_text("abet 1, took 1: −5")
    expect(page.locator(".notice")).to_contain_text("b forfeits in round 2")
    expect(page.locator(".notice")).to_contain_text("The limit is 512 MiB")
    page.set_viewport_size({"width": 1000, "height": 850})
    assert page.locator(".board").bounding_box()["height"] <= 850 - 16.5 * 16


def a_card_says_that_a_forfeit_changed_its_score(page, tmp_path):
    bots = {"ann": cycling("P"), "bob": failing(Fault("crash", 2, ""), cycling("R"))}
    store(tmp_path, bots, "dynamite", {"target": 12})
    report(tmp_path)
    open_match(page, tmp_path)
    expect(page.locator(".seat .score")).to_have_text(["12", "0"])
    for width in (360, 1280):
        page.set_viewport_size({"width": width, "height": 720})
        expect(page.locator(".award:visible")).to_have_text(["1 until a forfeit ended play"])
    expect(page.get_by_role("link", name="Watch it from the start")).to_have_count(1)
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.locator(".award:visible")).to_have_count(0)


def a_match_with_no_rounds_is_not_offered_for_watching(page, tmp_path):
    store(tmp_path, {"ann": at_random, "bob": failing(Fault("crash", 1, ""))})
    report(tmp_path)
    open_match(page, tmp_path)
    expect(page.get_by_role("link", name="Watch it from the start")).to_have_count(0)


def a_plug_in_shows_its_moves_and_what_the_mover_saw(page, tmp_path):
    store(tmp_path, {"left": cycling([0]), "right": cycling([3])}, CONNECT_FOUR)
    report(tmp_path)
    open_match(page, tmp_path)
    assert rows(page, ".history")[-2:] == [["6", "", "3", "0 : 0"], ["7", "0", "", "1 : 0"]]
    expect(page.locator(".seat0 pre")).to_have_text('{"columns":[[0,0,0],[],[],[1,1,1],[],[],[]]}')


def long_runs_of_draws_are_read_back_in_order(page, tmp_path):
    def breaks_the_run(legal, round, chance):
        return "P" if round in (30, 52, 53, 74, 120) else "R"

    bots = {"a": breaks_the_run, "b": lambda legal, round, chance: "R"}
    store(tmp_path, bots, "dynamite", {"target": 120})
    report(tmp_path)
    play = replays(tmp_path)[1]["play"]
    assert len(play["tracks"]) == 21
    match = {"play": play, "seats": [{"bot": "a"}, {"bot": "b"}]}
    totals = page.evaluate("(m) => botbout.readPlay(m).scores.map(([a, b]) => a + b)", match)
    assert len(totals) == 121
    assert [at for at, total in enumerate(totals) if total == at] == [0, 30, 52, 53, 74, 120]


def a_match_is_scrubbed_played_and_paused_by_keyboard(page, duel):
    page.clock.install(time=0)
    open_match(page, duel)
    page.clock.pause_at(3600)
    position, current = page.locator("output"), page.locator(".history [aria-current]")
    page.get_by_role("slider").focus()
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(position).to_have_text("Round 3 of 39")
    expect(page.locator(".seat").first).to_contain_text("Wins 3 (2 from draws)")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    page.clock.run_for(2500)
    page.keyboard.press("Space")
    page.clock.run_for(2500)
    expect(position).to_have_text("Round 5 of 39")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(position).to_have_text("Round 4 of 39")
    page.get_by_role("slider").press("End")
    row, box = current.bounding_box(), page.locator(".history").bounding_box()
    assert box["y"] < row["y"] < box["y"] + box["height"]


def test_the_matches_of_each_game_are_told_round_by_round(page, folder, duel):
    for game, rules in (("dynamite", {"target": 200}), ("rps", {"rounds": 99})):
        every_running_score_is_the_one_that_the_rules_give(page, folder(), game, rules)
    highest_card_shows_hands_bets_and_tricks_and_plays_on_after_a_forfeit(page, folder())
    a_card_says_that_a_forfeit_changed_its_score(page, folder())
    a_match_with_no_rounds_is_not_offered_for_watching(page, folder())
    a_plug_in_shows_its_moves_and_what_the_mover_saw(page, folder())
    long_runs_of_draws_are_read_back_in_order(page, folder())
    a_match_is_scrubbed_played_and_paused_by_keyboard(page, duel)
