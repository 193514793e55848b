"""Whatever a user writes, only our own errors come out of the code that reads it."""

import json
import tomllib
from contextlib import suppress
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botbout.admission.settings import Settings, read_settings
from botbout.bots import BotError, pack_upload
from botbout.bots.detection.detect import describe, detect
from botbout.bots.packing.manifest import Manifest, read_manifest
from botbout.commands.config_file import read_config
from botbout.commands.planning import draft_plan
from botbout.commands.simulate import settings as simulation
from botbout.contest.people.roster import read_roster
from botbout.errors import BotboutError
from botbout.games.mix import read_mix
from botbout.games.players import Offence
from botbout.games.replies import MoveReader
from botbout.support.parsing import OutOfBounds, check_bounds, read_json, read_toml

MANY = settings(max_examples=200)
DEEP_KEYS = ".".join(["a"] * 1500) + " = 1"
HUGE = ("9" * 5000, "0x" + "f" * 5000, "9" * 400, "1e999", "1" + "0" * 30)
NESTED = tuple(
    opening * depth + "1" + closing * depth
    for opening, closing in (
        ("[", "]"),
        ("{a=", "}"),
        ('{"a":', "}"),
        ("(", ")"),
        ("-", ""),
        ("1+", ""),
    )
    for depth in (70, 400, 3000)
)
PLAIN = (
    *("0", "1", "-1", "0.5", "nan", "inf", "true", "True", "null", "[]", "{}", "1979-05-27"),
    *(
        '""',
        '"rps"',
        '"main.py"',
        '"../x"',
        '"~nobody/x"',
        '"\\u0000"',
        '"\\ud800"',
        '"1/0"',
        '"50%"',
    ),
    *(
        '["a", 1]',
        '[""]',
        "{rounds = 1}",
        "{R = 1}",
        '{"rock": 1}',
        "1/0",
        "9**9**9",
        "T",
        "07:32:00",
    ),
)
values = (
    st.sampled_from(PLAIN) | st.sampled_from(HUGE + NESTED) | st.text(max_size=8).map(json.dumps)
)
junk = st.text(max_size=12) | st.sampled_from(
    [DEEP_KEYS, f"[{DEEP_KEYS[:-4]}]", "\0", "[mix]", "\ufeff"]
)


def documents(keys, form="{} = {}"):
    line = st.builds(form.format, st.sampled_from(keys), values)
    text = st.lists(st.one_of(line, line, line, line, junk), max_size=4).map("\n".join)
    encodings = st.sampled_from(["utf-8", "utf-8", "utf-8", "utf-16", "cp1252"])
    return st.builds(lambda text, encoding: text.encode(encoding, "replace"), text, encodings)


MANIFESTS = documents([*Manifest.model_fields, "mix.rock", "env.A", "other"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@MANY
@given(MANIFESTS)
def test_a_manifest(data):
    with suppress(BotError):
        assert isinstance(read_manifest(data), Manifest)


@MANY
@given(documents([*Settings.__struct_fields__, "rules.rounds", "rules.target", "runtimes.python"]))
def test_a_tournament_file(folder, data):
    (path := folder / "tournament.toml").write_bytes(data)
    with suppress(BotboutError):
        assert draft_plan(read_settings(read_config(path)))[0].repeats > 0


@MANY
@given(
    st.dictionaries(
        st.sampled_from(["R", "paper", "Scissors", "d"]) | st.text(max_size=3),
        st.floats() | values | st.integers() | st.sampled_from([10**400, None, [], "1/0", "%"]),
        max_size=3,
    )
)
def test_a_mix(shares):
    with suppress(BotboutError):
        assert sum(read_mix(shares, "It").values()) == pytest.approx(1)


@MANY
@given(
    documents(["N", "PLAYER_A", "PLAYER_B", "T", "T['rock']", "N, T", "if N: T"]),
    st.sampled_from(["py", "toml", "json", "ipynb", "txt"]),
    st.sampled_from([None, "10"]) | values,
    st.sampled_from([None, "rock"]) | values,
)
def test_a_simulation(folder, data, suffix, rounds, mix):
    (path := folder / f"exercise.{suffix}").write_bytes(data)
    with suppress(BotboutError):
        assert simulation.read_settings(path, rounds, mix, "paper").rounds > 0


@MANY
@given(
    st.lists(
        st.sampled_from(
            ["Name", "Email", "a@b.c", ",", ";", "\t", "\n", "\r", '"', "sep=", "x" * 200_000]
        )
        | junk,
        max_size=12,
    ).map(lambda parts: "".join(parts).encode())
    | st.binary(max_size=20)
)
def test_a_roster(data):
    with suppress(BotboutError):
        assert all(entrant.name for entrant in read_roster(data))


NAMES = (
    "main.py bot.js a.c a.rs a.go A.java a.jar a.sh run a.ipynb package.json Cargo.toml "
    "go.mod Makefile"
)
SOURCES = (
    documents(["main", "import x; y", "def agent(a, b): z", "#!/bin/sh\nx", "[package]\nname"])
    | documents(['"main"', '"cells"', '"type"', '"scripts"'], "{{{}: {}}}")
    | st.builds(
        bytes.__add__,
        st.sampled_from([b"\x7fELF", b"PK\3\4", b"#!", b"MZ"]),
        st.binary(max_size=30),
    )
)


@MANY
@given(st.dictionaries(st.sampled_from(NAMES.split()), SOURCES, max_size=3), st.none() | MANIFESTS)
def test_detection(sources, manifest):
    sources |= {"bot.toml": manifest} if manifest else {}
    with suppress(BotError):
        assert detect(sources, "rps").language


@MANY
@given(
    documents(['"move"', '"round"', '"move": "R", "round"'], "{{{}: {}}}"),
    st.sampled_from([str, int, float, list[int], Any]),
)
def test_a_reply(line, move_type):
    with suppress(Offence):
        assert json.dumps(MoveReader(move_type).read(line, 1), indent=1) != "null"


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_toml, DEEP_KEYS),
        (read_toml, f"[{DEEP_KEYS[:-4]}]"),
        (read_toml, f"x = {{{DEEP_KEYS}}}"),
        *((read_toml, f"x = {value}") for value in (*HUGE[:3], *NESTED[:6])),
        *((read_json, value) for value in (HUGE[0], HUGE[2], *NESTED[:3], *NESTED[6:9])),
    ],
    ids=lambda value: str(value)[:12] if isinstance(value, str) else "",
)
def test_what_is_too_deep_or_too_long_is_refused(read, text):
    with pytest.raises(OutOfBounds, match=r"64 levels|100 digits"):
        read(text)


@pytest.mark.parametrize("dot", [".", " . ", "\N{NO-BREAK SPACE}."])
def test_a_deep_key_never_reaches_the_parser(monkeypatch, dot):
    monkeypatch.delattr(tomllib, "loads")
    with pytest.raises(OutOfBounds):
        read_toml(DEEP_KEYS.replace(".", dot))


def test_what_is_within_the_bounds_is_read_as_ever():
    text = f"{'.'.join('a' * 60)} = {'9' * 100}\nb = '{'x.' * 500}'"
    assert read_toml(text) == tomllib.loads(text)


def test_a_fault_of_ours_in_reading_an_entry_rejects_only_that_entry(monkeypatch):
    bundle = pack_upload("bot.py", b"print()")
    monkeypatch.setattr("botbout.bots.detection.detect.detect", lambda *_, **__: 1 / 0)
    with pytest.raises(BotError, match=r"could not read it .ZeroDivisionError"):
        describe(bundle.data, "rps")


@pytest.mark.parametrize("wrap", [lambda x: [x], lambda x: (x,), lambda x: {"key": x}])
def test_the_bounds_are_exactly_64_levels_and_100_digits(wrap):
    def nested(value, levels):
        return nested(wrap(value), levels - 1) if levels else value

    for value in (10**100 - 1, 1 - 10**100, []):
        check_bounds(nested(value, 64))
    with pytest.raises(OutOfBounds, match="64 levels"):
        check_bounds(nested(0, 65))
    for value in (10**100, -(10**100)):
        with pytest.raises(OutOfBounds, match="100 digits"):
            check_bounds(nested(value, 64))
