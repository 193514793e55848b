import json
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from botbout_protocol.messages import End, Start, Turn, json_schema

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/protocol.schema.json").read_text())
QUESTIONS = Draft202012Validator(SCHEMA)
REPLIES = Draft202012Validator({"$ref": "#/$defs/Reply", "$defs": SCHEMA["$defs"]})

START = (
    '{"type":"start","protocol":1,"game":"dynamite","rules":{"target":1000,"dynamite":100,'
    '"max_draws":1000,"max_rounds":null},"players":2,"seat":0,"seed":2718281828,'
    '"entropy":"9f0c4e1ab27d4c58a3e6b1f07d52c9e4",'
    '"limits":{"move_ms":1000,"match_ms":30000,"memory_mb":512}}'
)
TURN = (
    '{"type":"turn","round":1,"time_left_ms":30000,"view":{"my_last":null,"opponent_last":null,'
    '"my_score":0,"opponent_score":0,"my_dynamite":100,"opponent_dynamite":100,"pot":1}}'
)
END = '{"type":"end","scores":[1000,936],"ranks":[1,2]}'


def test_the_published_schema_is_that_of_the_messages():
    advice = "run: python -m botbout_protocol.messages > docs/protocol.schema.json"
    assert json_schema() == SCHEMA, advice
    Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("line", [START, TURN, END], ids=["start", "turn", "end"])
class TestALineOfTheContract:
    def test_is_valid_even_with_an_unknown_field(self, line):
        QUESTIONS.validate(json.loads(line))
        QUESTIONS.validate(json.loads(line) | {"added_later": 1})

    def test_is_invalid_without_any_one_of_its_fields(self, line):
        message = json.loads(line)
        for field in message:
            assert not QUESTIONS.is_valid({key: message[key] for key in message if key != field})

    def test_is_encoded_byte_for_byte(self, line):
        message = msgspec.json.decode(line, type=Start | Turn | End)
        assert msgspec.json.encode(message).decode() == line


@pytest.mark.parametrize("reply", [{"move": "R"}, {"move": 2, "round": 7, "note": "hi"}])
def test_a_reply_with_a_move_is_valid(reply):
    REPLIES.validate(reply)


@pytest.mark.parametrize("reply", [{}, "R", {"move": "R", "round": "7"}])
def test_a_malformed_reply_is_invalid(reply):
    assert not REPLIES.is_valid(reply)
