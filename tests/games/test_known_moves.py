"""A line that was read before is not read again, where that can change nothing."""

from typing import Any

import pytest

from botbout.games.wires import FunctionWire, JsonWire


def test_a_line_with_a_plain_move_is_known_from_then_on():
    wire = JsonWire(Any)
    lines = {b'{"move":"R"}\n': "R", b'{"move":0}\n': 0}
    assert {line: wire.move(line, 1) for line in lines} == wire.known_moves == lines
    assert not JsonWire(Any).known_moves


@pytest.mark.parametrize(
    ("wire", "line"),
    [
        (JsonWire(str), b'{"move":"R","round":1}'),
        (JsonWire(Any), b'{"move":[1]}'),
        (JsonWire(str), b'{"move":"%b"}' % (b"R" * 100)),
        (FunctionWire(b""), b'{"move":3}'),
    ],
    ids=["it names its round", "a game could change it", "it is long", "it must become text"],
)
def test_another_line_is_read_each_time(wire, line):
    assert wire.move(line, 1) and not wire.known_moves


def test_a_bot_cannot_fill_our_memory_with_known_lines():
    wire = JsonWire(int)
    assert [wire.move(b'{"move":%d}' % each, 1) for each in range(1000)] == list(range(1000))
    assert len(wire.known_moves) == 256
