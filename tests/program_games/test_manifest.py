"""game.toml, and what is known of a game before its program runs."""

import io
import zipfile

import pytest

import botbout
from botbout.errors import HostError, InputError
from botbout.games.loading.packing import digest_of, unzipped
from botbout.games.registry import description_of, public_rules, read_rules, rules_as_data
from tests.helpers import write

KEYS = 'name = "heaps"\nmain = "engine.js"\nseats = 2\nmax_rounds = 9\n'


def load(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "game.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return botbout.load_game(folder)


def test_its_keys_are_the_attributes_of_the_game(tmp_path):
    write(tmp_path / "doc/rules.md", "Take {stones} stones, on {map}.")
    game = load(
        tmp_path,
        f"""{KEYS}description = "./doc/rules.md"\nwire = "text"\nprivate_rules = ["map"]
        order = "score"\nlower_wins = true\n[rules]\nstones = 1000\nmap = 7""",
    )
    rules = read_rules(game, {})
    assert (game.title, game.wire, game.move_type, game.order) == ("Heaps", "text", str, "score")
    assert (game.seats(rules), game.max_turns(rules), game.lower_wins) == (2, 9, True)
    assert public_rules(game, rules) == {"stones": 1000}
    assert description_of(game, rules_as_data(rules)) == "Take 1,000 stones, on {map}."


def test_a_rule_has_any_name_and_takes_values_of_its_defaults_type(tmp_path):
    game = load(tmp_path, f'{KEYS}[rules]\nmax-take = 3\nodds = 0.5\n__init__ = ""\nheaps = [1]')
    given = {"max-take": "4", "odds": "1", "__init__": "5", "heaps": "[2, 3]"}
    read = {"max-take": 4, "odds": 1.0, "__init__": "5", "heaps": [2, 3]}
    assert rules_as_data(read_rules(game, given)) == read
    with pytest.raises(InputError, match="Wrong rule max-take = 'many'"):
        read_rules(game, {"max-take": "many"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_as_editors_save_it(tmp_path, encoding):
    text = f'title\N{NO-BREAK SPACE}= "Häufchen"\n\n{KEYS}'.replace("\n", "\r\n")
    assert load(tmp_path, text.encode(encoding)).title == "Häufchen"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{KEYS}tilte = 'x'", "no key 'tilte'. Did you mean 'title'"),
        (f"{KEYS}max_turns = 5", "Did you mean 'max_rounds'"),
        (KEYS.replace("2", '"2"'), "seats can't be '2'. Write it like seats = 2"),
        (KEYS.replace("2", "0"), "seats can't be 0"),
        (KEYS.replace("heaps", "../up"), "name can't be '../up'"),
        (f"{KEYS}wire = 'txt'", '"json" or "text"'),
        (f"{KEYS}dealt = 'yes'", "true or false"),
        (f"{KEYS}move_type = 'int'", '"integer"'),
        (f"{KEYS}wire = 'text'\nmove_type = 'array'", "Drop move_type"),
        (KEYS.replace("seats = 2", ""), "lacks seats"),
        (KEYS.replace("main", "title"), "names no program"),
        (f"{KEYS}run = 'x'", "both main and run"),
        (f"{KEYS}title = “Heaps”", "straight quotes"),
        (f"{KEYS}private_rules = ['mop']\n[rules]\nmap = 1", "private_rules can't be"),
        (f"{KEYS}[rules]\nmap = 1\nprivate_rules = ['map']", "Move it above"),
        (f"{KEYS}[rules]\nday = [2001-02-03]", "the rule 'day' has a date"),
        (f"{KEYS}[rules]\nodds = nan", "the rule 'odds'"),
        (f"{KEYS}description = 'Take stones.'", "no such file"),
        (f"{KEYS}description = 'private/map.txt'", "no such file outside private/"),
        (f"{KEYS}description = '../game.zip'", "no such file"),
        (f"{KEYS}description = {__file__!r}", "no such file"),
    ],
)
def test_a_slip_is_named_with_its_cure(tmp_path, text, words):
    write(tmp_path / "private/map.txt", "secret")
    with pytest.raises(InputError, match=r"game\.toml") as refusal:
        load(tmp_path, text)
    assert words in str(refusal.value)


def test_a_game_py_beside_it_is_never_imported(tmp_path):
    write(tmp_path / "game.py", "raise SystemExit('imported')")
    assert load(tmp_path, KEYS.replace("engine.js", "game.py")).name == "heaps"


def test_the_file_in_place_of_its_folder_is_told_so(tmp_path):
    with pytest.raises(InputError, match=f"--game {tmp_path}$"):
        botbout.load_game(write(tmp_path / "game.toml", KEYS))


@pytest.mark.parametrize("name", ["../up", "a/../../up", "/root", "..\\up"])
def test_a_stored_game_with_a_path_that_leads_outside_is_not_unpacked(name):
    files, packed = {"game.toml": b"", name: b""}, io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    with pytest.raises(HostError, match="damaged"):
        unzipped(packed.getvalue(), digest_of(files))
