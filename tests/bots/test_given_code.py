"""An unchanged starter is passed over, in every command."""

from contextlib import suppress
from itertools import chain, repeat
from pathlib import Path

import pytest
from msgspec.structs import replace

from botbout.admission.settings import agree_terms, read_settings
from botbout.bots import BotError, describe, starter
from botbout.bots.detection import given_code
from botbout.bots.detection.source_shapes import code_hash
from botbout.bots.detection.sources import Sources
from botbout.bots.starters import STARTER_LANGUAGES, every_starter
from botbout.commands.locating import locate, locate_league
from botbout.errors import GameError
from botbout.games import examples
from botbout.games.registry import load_game, read_rules
from botbout.games.replays import start_match
from tests.classes.downloads import bot, save

HEAP = (Path(__file__).parents[1] / "games/heap.py").read_text()
TEXT_GAME = "heap.py"


@pytest.fixture(autouse=True)
def in_own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    save(".", {TEXT_GAME: f"{HEAP}\nHeapGame.shows_legal_moves = True\n"})


@pytest.mark.parametrize("given", ["main.py", "bot.py"])
def test_our_unchanged_starter_is_passed_over_however_the_work_is_named(given):
    ours = {given: starter("bot", "python", load_game("rps"))[1]}
    work = {"gus": ours | {"gus.py": bot("gus")}, "lone": ours | {"README.md": "Mine."}}
    files = {f"{who}/{path}": text for who in work for path, text in work[who].items()}
    save("class", files), save("class.zip", files)
    terms = agree_terms(read_settings({"game": "rps"}))

    def entries(found):
        return [describe(each.pack(terms).data, "rps").entry for each in found]

    for place in ("class", "class.zip"):
        assert entries(locate_league(place, terms, Path("results"))) == ["gus.py", given]
        assert entries(locate(f"{place}/{who}", terms) for who in work) == ["gus.py", given]


CARGO = '[package]\nname = "ada"\nversion = "0.1.0"'


@pytest.mark.parametrize(
    ("language", "main", "others"),
    [
        ("python", "main.py", {"notes.ipynb": "", "bot.toml": 'name = "ada"', "main.py": bot("a")}),
        ("python", "main.py", {"__init__.py": "# nothing yet"}),
        ("rust", "src/main.rs", {"Cargo.toml": CARGO, "src/plan.rs": "pub fn plan() {}"}),
    ],
    ids=["an unreadable file", "a file with no code", "Cargo names the starter"],
)
def test_the_rule_for_starters_leaves_a_clear_entry_alone(language, main, others):
    work = save("ada", {main: starter("bot", language, load_game("rps"))[1]} | others)
    terms = agree_terms(read_settings({"game": "rps"}))
    assert describe(locate(str(work), terms).pack(terms).data, "rps").entry == main


@pytest.mark.parametrize("name", ["rps", "highest-card", "openspiel:tic_tac_toe", TEXT_GAME])
def test_every_starter_has_the_code_that_new_writes(name):
    def hashes(files):
        return {code_hash(path, Sources({path: text.encode()})) for path, text in files}

    game = load_game(name)
    written = [
        starter("bot", language, game, bare=bare)
        for language in STARTER_LANGUAGES
        for bare in (False, True)
    ]
    assert hashes(every_starter(game, read_rules(game, {}))) == hashes(written)


@pytest.mark.parametrize(
    ("path", "given", "handed_in", "is_unchanged"),
    [
        ("a.c", "int a = 1; int b;", "int a = 1 int b;", False),
        ("A.java", "while (a) b++;", "while (a); b++;", False),
        ("a.py", "a = ['R', 'P']", "a = ['R' 'P']", False),
        ("a.py", "a = ['R', 'P']", 'a = [\n    "R",\n    "P",\n]', True),
        ("a.js", "if (a); return b;", "if (a) return b;", False),
    ],
)
def test_only_a_list_s_last_comma_is_layout(path, given, handed_in, is_unchanged):
    first, second = (code_hash(path, Sources({path: each.encode()})) for each in (given, handed_in))
    assert (first == second) == is_unchanged


def fail(*arguments):
    raise GameError("The game gave no answer.")


def beside_our_starter(game, made_for=None, called="main.py", **rules):
    """Gives a function that finds the entry, as if for the first time."""
    ours = starter("bot", "python", load_game(made_for or game))[1]
    work = str(save("ada", {called: ours, "ada.py": bot("ada")}))
    terms = agree_terms(read_settings({"game": game, "rules": rules}))
    given_code._our_starters.cache_clear()
    return lambda: describe(locate(work, terms).pack(terms).data, terms.game_name).entry


@pytest.mark.parametrize("game", ["rps", "openspiel:tic_tac_toe"])
def test_the_starter_of_an_author_who_left_out_the_game_is_passed_over_too(game):
    assert beside_our_starter(game, made_for="dynamite")() == "ada.py"


def test_a_starter_that_was_changed_into_another_game_s_is_the_author_s_own():
    """Dynamite's starter without its dynamite is that of rock-paper-scissors."""
    with pytest.raises(BotError, match=r"'ada\.py', 'bot\.py'"):
        beside_our_starter("dynamite", made_for="rps", called="bot.py")()


def test_a_starter_is_known_even_while_the_game_can_t_give_an_example(monkeypatch):
    entry = beside_our_starter("openspiel:tic_tac_toe")
    monkeypatch.setattr("botbout.games.examples.start_match", fail)
    assert entry() == "ada.py"


@pytest.mark.parametrize("private", [(), ("stones",)])
def test_a_failure_of_a_text_game_never_lets_its_starter_pass_for_own_work(monkeypatch, private):
    save(".", {"own.py": f"{Path(TEXT_GAME).read_text()}HeapGame.private_rules = {private}"})
    entry = beside_our_starter("own.py")
    with monkeypatch.context() as patch, pytest.raises(GameError):
        patch.setattr("botbout.games.examples.start_match", fail)
        entry()
    assert entry() == "ada.py"


GREEDY = "Heap.legal_moves = lambda self, seat: [f'TAKE {self.stones}']"


def test_a_text_game_s_starter_is_known_though_other_rules_would_give_it_another_move():
    save(".", {"greedy.py": Path(TEXT_GAME).read_text() + GREEDY})
    assert beside_our_starter("greedy.py", stones=9)() == "ada.py"


PRIZES = """
class Prized(Rules):
    prizes: tuple[int, ...] = (1,) * 5

HeapGame.rules_type, HeapGame.private_rules = Prized, ("prizes",)
HeapGame.start = lambda self, rules, seed: Heap(rules.stones * rules.prizes[rules.stones - 1])
"""


def test_a_starter_is_known_though_the_public_rules_can_t_be_played_without_the_private():
    save(".", {"prized.py": Path(TEXT_GAME).read_text() + PRIZES})
    assert beside_our_starter("prized.py", stones=6, prizes=[1] * 6)() == "ada.py"


@pytest.mark.parametrize("failures", [1, 2])
def test_passing_failures_are_not_taken_for_public_rules_that_can_t_be_played(
    monkeypatch, failures
):
    save(".", {"passing.py": Path(TEXT_GAME).read_text() + GREEDY + PRIZES})
    game, rules = load_game("passing.py"), {"stones": 4, "prizes": [1] * 4}
    entry = beside_our_starter("passing.py", **rules)
    save("ada", {"main.py": starter("bot", "python", game, read_rules(game, rules))[1]})

    starts = chain([fail] * failures, repeat(start_match))
    monkeypatch.setattr(examples, "start_match", lambda *given: next(starts)(*given))
    with suppress(GameError):
        entry()
    assert entry() == "ada.py"


def test_too_much_source_is_refused_before_any_is_compared_with_a_starter(monkeypatch):
    work = save("ada", {f"part{number}.py": "#" * 2**20 for number in range(33)})
    terms = agree_terms(read_settings({"game": "rps"}))
    monkeypatch.delattr(Sources, "code")
    with pytest.raises(BotError, match="more than 32 MiB of source"):
        locate(str(work), terms).pack(terms)


def test_what_was_handed_out_need_not_be_one_bot():
    ours = {"main.py": starter("bot", "python", load_game("rps"))[1]}
    given = ours | {"one.py": bot("one"), "two.py": bot("two", '"S"')}
    terms = agree_terms(read_settings({"game": "rps"}))
    terms = replace(terms, starters=[str(save("given", given))])
    work = save("ada", given | {"ada.py": bot("ada", '"Q"')})
    assert describe(locate(str(work), terms).pack(terms).data, "rps").entry == "ada.py"
