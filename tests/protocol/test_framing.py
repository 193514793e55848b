from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbout_protocol.framing import MAX_LINE_BYTES, LineSplitter, LineTooLong

BOM = b"\xef\xbb\xbf"
PIECES = st.sampled_from([b"\n", b"\r\n", b"\r", b" ", b"\t", BOM, b'{"move":"R"}'])
STREAMS = st.lists(PIECES | st.binary(max_size=4), max_size=30).map(b"".join)


def read(chunks):
    """The lines, and then LineTooLong if that ended the stream."""
    splitter, lines = LineSplitter(), []
    try:
        for chunk in chunks:
            splitter.feed(chunk)
            lines.extend(iter(splitter.next_line, None))
    except LineTooLong:
        lines.append(LineTooLong)
    return lines


def split(data, cuts):
    return [data[start:end] for start, end in pairwise([0, *sorted(cuts), len(data)])]


@given(STREAMS, st.lists(st.integers(0, 100)))
def test_any_split_of_the_bytes_gives_the_same_lines(stream, cuts):
    complete = (line.removeprefix(BOM).strip(b" \t\r") for line in stream.split(b"\n")[:-1])
    expected = [line for line in complete if line]
    assert read([stream]) == expected
    assert read(split(stream, cuts)) == expected
    assert read(split(stream, range(len(stream)))) == expected


def test_a_bom_blank_lines_and_crlf_are_dropped_and_half_a_line_waits():
    assert read([BOM + b"\r\n \n" + BOM + b"{}\r\n[", b"]\n{"]) == [b"{}", b"[]"]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@given(cuts=st.lists(st.integers(MAX_LINE_BYTES - 2, MAX_LINE_BYTES + 3)))
def test_the_limit_is_exact_wherever_the_bytes_are_split(ending, cuts):
    longest = b"x" * MAX_LINE_BYTES
    assert read(split(longest + ending, cuts)) == [longest]
    assert read(split(longest + b"x" + ending, cuts)) == [LineTooLong]


@pytest.mark.parametrize("byte", [b"x", b" ", b"\r"])
def test_a_line_that_never_ends_is_refused_at_the_limit(byte):
    assert read([byte * 1024] * 65) == [LineTooLong]


def test_the_lines_before_a_long_one_are_still_given():
    assert read([b"{}\n" + b"x" * 2 * MAX_LINE_BYTES]) == [b"{}", LineTooLong]


def test_a_flood_of_blank_lines_is_not_kept():
    splitter = LineSplitter()
    splitter.feed(b" \r\n" * MAX_LINE_BYTES)
    assert splitter.next_line() is None
    assert not splitter.pending
