"""What an engine is told, and how its lines are read, with no process."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbout.admission.engine_options import fitted
from botbout.admission.settings import Settings, agree_terms
from botbout.bots import BotError
from botbout.commands.locating import split_parameters
from botbout.games.openings import open_match
from botbout.games.openspiel import CHESS
from botbout.games.players import Offence, Seating
from botbout.games.registry import load_game, read_rules
from botbout.games.uci import UciWire
from botbout.model.environments import Admission, EntryPoint
from botbout.model.records import Limits
from botbout.model.uci import read_options
from botbout_protocol.messages import Turn

OPTIONS = read_options("""\
id name Toy
option name Skill Level type spin default 20 min -1 max 20\r
option  name UCI_ShowWDL type check default false
option name Style type combo default Solid var Solid var Very Risky
option name Book File type string default <empty>
""")
FEN = "4k3/1P6/8/3pP3/8/8/8/4K2R w K d6 0 9"


def seated(parameters=(), opening=0, rules=None, **limits):
    game = load_game(CHESS)
    rules = read_rules(game, rules or {})
    opened = open_match(game, rules, "1", opening)
    seating = Seating(game, rules, "1", Limits(**limits), 1, 2, opened.moves, opened.position)
    return UciWire(seating, parameters), opened.state


def asked(wire, state, left_ms=30_000, clocks=None):
    turn = Turn(1, left_ms, state.view(state.to_move[0]), clocks_ms=clocks)
    return wire.question(turn).decode().splitlines()


def as_engine_takes(text, rules=None, options=OPTIONS):
    admission = Admission(entry_point=EntryPoint("toy", "uci"), engine_options=options)
    terms = agree_terms(Settings(game=CHESS, rules=rules or {}))
    return fitted(split_parameters(f"uci:toy@{text}")[1], admission, terms)


def test_parameters_become_options_in_the_engines_spelling_and_a_limit_on_its_search():
    given = "skill level=03,UCI_ShowWDL=True,style=very risky,Book_File=a,b c,nodes=500,depth=9"
    wire, state = seated(as_engine_takes(given), increment_ms=10)
    assert wire.greetings[1].decode().splitlines() == [
        "setoption name Skill Level value 3",
        "setoption name UCI_ShowWDL value true",
        "setoption name Style value Very Risky",
        "setoption name Book File value a,b c",
        "ucinewgame",
        "isready",
    ]
    assert asked(wire, state, clocks=[5, 5]) == ["position startpos", "go nodes 500 depth 9"]
    assert wire.reminder is None


@pytest.mark.parametrize(
    ("text", "more", "message"),
    [
        ("Skil_Level=3", {}, "has no option Skil_Level. Did you mean 'Skill_Level'"),
        ("Skill_Level=21", {}, "a whole number from -1 to 20"),
        ("Skill_Level=1,skilllevel=2", {}, "given twice"),
        ("UCI_ShowWDL=1", {}, "true or false"),
        ("Style=Wild", {}, "Solid or Very Risky"),
        ("nodes=1e6", {}, "a whole number"),
        ("nodes=1", {"rules": {"chess960": True}}, "can't play Chess960"),
        ("Hash=1", {"options": None}, "did not answer uci"),
    ],
)
def test_what_an_engine_would_ignore_is_refused(text, more, message):
    with pytest.raises(BotError, match=message):
        as_engine_takes(text, **more)


@pytest.mark.parametrize(
    ("move", "name"), [("e1g1", "O-O"), ("e5d6", "exd6"), ("b7b8n", "b8=N"), ("b7b8Q", "b8=Q+")]
)
def test_a_special_move_is_read_and_told_back(move, name):
    wire, state = seated(opening=[FEN])
    asked(wire, state)
    state.apply([wire.move(f"bestmove {move} ponder e8e7\r\n".encode(), 1)])
    assert state.last_moves == {1: name}
    state.apply(state.legal_moves(0)[:1])
    assert asked(wire, state)[0].startswith(f"position fen {FEN} moves {move.lower()} ")


@pytest.mark.parametrize("move", [b"e1h1", b"b7b8", b"e2e4", b"0000", b"(none)", b"", b"\xff"])
def test_any_other_move_is_invalid(move):
    wire, state = seated(opening=[FEN])
    asked(wire, state)
    with pytest.raises(Offence, match="is not a legal move") as caught:
        wire.move(b"bestmove " + move, 1)
    assert caught.value.kind == "invalid_move"


def test_in_chess960_an_engine_is_told_the_start_and_castles_by_taking_its_rook():
    wire, state = seated(rules={"chess960": True})
    assert b"setoption name UCI_Chess960 value true\n" in wire.greetings[1]
    assert asked(wire, state)[0] == f"position fen {state.view(1).observation}"
    wire, state = seated(rules={"chess960": True}, opening=["4k3/8/8/8/8/8/8/5K1R w K -"])
    asked(wire, state)
    state.apply([wire.move(b"bestmove f1h1", 1)])
    assert state.last_moves == {1: "O-O"}


def test_on_the_clock_it_is_told_both_times_less_a_reserve_and_is_stopped_within_a_move():
    wire, state = seated(increment_ms=100)
    assert asked(wire, state, clocks=[10, 5025])[1] == "go wtime 5000 btime 1 winc 100 binc 100"
    assert wire.reminder == (900, b"stop\n")


@pytest.mark.parametrize(("move_ms", "told_ms"), [(20, 10), (100, 50), (700, 630), (1000, 749)])
def test_off_the_clock_it_is_told_a_time_well_within_a_move(move_ms, told_ms):
    assert asked(*seated(move_ms=move_ms))[1] == f"go movetime {told_ms}"


def test_those_times_last_for_300_moves_of_an_engine_that_is_always_a_little_late():
    (wire, state), left_ms = seated(), 30_000
    for number in range(1, 600, 2):
        left_ms -= int(wire.question(Turn(number, left_ms, state.view(1))).split()[-1]) + 3
    assert left_ms > 0


@given(st.integers(1, 30_000))
def test_answers_are_found_and_the_rest_is_logged_wherever_the_output_is_cut(size):
    size = max(size, 50) if size % 2 else 1 + size % 40
    chatter = b"info string bestmove a1a1\ninfo pv " + b"bestmove " * 1000 + b"\nbestmoves\n"
    output, (wire, _) = chatter + b" bestmove e2e4\r\ninfo late\n", seated()
    parts = [wire.sift(output[at : at + size]) for at in range(0, len(output), size)]
    replies, logged = map(b"".join, zip(*parts, strict=True))
    assert replies == b" bestmove e2e4\r\n"
    assert logged.replace(b"\n...", b"") == chatter + b"info late\n"
