"""A table says what its figures mean, and keeps names whole."""

from botbout.cli.output.results import show_results
from botbout.report.names import breakable, telling_parts
from botbout.tournament.legend import legend_of
from botbout.tournament.results import open_results
from tests.report.stored import at_random, store

NAMES = [
    "Counterrevolution",
    "The Oversimplifications",
    "monte_carlo_tree_search_with_a_book",
    "AlphaBetaWithQuiescenceSearch",
    "Extraordinarily Unsympathetic Team",
    "Ada",
    "Bob",
]


def swiss(out, **options):
    store(out, dict.fromkeys(NAMES, at_random), format="swiss", **options)


def test_with_more_seats_the_terminal_says_what_a_win_and_a_point_are(tmp_path, capsys):
    swiss(tmp_path, game="highest-card", rules={"n_players": 3, "deals": 1})
    with open_results(tmp_path, None, None) as results:
        show_results(results, results.timing(0))
    said = " ".join(capsys.readouterr().out.split())
    assert "W is first place alone" in said and "1/2 for each bot that finished behind" in said
    assert "A bye is a round with no table" in said and " Byes " in said


def test_a_swiss_that_is_played_for_score_says_who_takes_a_rounds_points(tmp_path):
    swiss(tmp_path, rules={"rounds": 5})
    with open_results(tmp_path, None, None) as results:
        legend = legend_of(results.standings, "swiss", by_score=True)
    assert "the bot with the better one takes all the points" in " ".join(legend.meanings)


def test_a_name_is_split_only_where_it_parts_from_another():
    names = ["Hilltop School Red 1", "Hilltop School Red 2", "Hilltop School Blue", "Hill", "Ada"]
    assert telling_parts([*names, "generation0041", "generation0042", "Ada"]) == {
        "Hilltop School Red 1": ["Hilltop School ", "Red ", "1"],
        "Hilltop School Red 2": ["Hilltop School ", "Red ", "2"],
        "Hilltop School Blue": ["Hilltop School ", "Blue"],
        "generation0041": ["generation", "0041"],
        "generation0042": ["generation", "0042"],
    }


def test_a_name_that_may_break_stays_text():
    assert breakable("<b>long_name_of_aBot</b>").startswith("&lt;b&gt;long_<wbr>name_<wbr>")
    assert breakable("short_name") == "short_name"
