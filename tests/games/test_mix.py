import pytest

from botbout.errors import InputError
from botbout.games.mix import read_mix


@pytest.mark.parametrize(
    ("table", "shares"),
    [
        ({"Paper": 0.8, "SCISSORS": 0.1, " rock ": 0.1}, (0.1, 0.8, 0.1)),
        ({"s": 1}, (0, 0, 1)),
        ({"R": "80%", "P": "1/5"}, (0.8, 0.2, 0)),
        ({"r": "0,25", "p": " 75 % "}, (0.25, 0.75, 0)),
        ({"r": 0.33, "p": 0.33, "s": 0.33}, (1 / 3, 1 / 3, 1 / 3)),
        ({"r": 0.17, "p": 0.17, "s": 0.67}, (17 / 101, 17 / 101, 67 / 101)),
    ],
)
def test_a_table_is_read_as_people_write_it(table, shares):
    assert read_mix(table, "Ann") == pytest.approx(dict(zip("RPS", shares, strict=True)))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"rock": -0.1, "paper": 1.1}, "rock the probability -0.1"),
        ({"rock": 80, "paper": 20}, "rock the probability 80"),
        ({"rock": 0.3, "paper": 0.3, "scissors": 0.3}, "sum to 0.9"),
        ({}, "sum to 0"),
        ({"lizard": 1}, "unknown move 'lizard'"),
        ({"papper": 1}, "Did you mean 'paper'"),
        ({"rock": 0.5, "R": 0.5}, "R twice"),
        *(({"rock": value}, "not a probability") for value in (True, None, "1/0", "nan", [1], "")),
    ],
)
def test_a_wrong_table_is_refused_with_its_owner_and_the_value(table, cause):
    with pytest.raises(InputError, match=f"Ann.*{cause}"):
        read_mix(table, "Ann")
