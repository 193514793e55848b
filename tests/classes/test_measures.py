"""The margin of a score, and what counts as the same source."""

import random

import pytest

from botbout.admission.settings import Settings, agree_terms
from botbout.bots.detection.source_shapes import paths_in_play, shape_of
from botbout.bots.detection.sources import Sources
from botbout.model.records import Takings
from botbout.ranking.shares import Share, margin_of, mean_of, usual_repeats
from botbout.support.files import distinct_file_names


@pytest.mark.parametrize("chances", [(0.5, 0.5, 0.5), (0.95, 0.6, 0.05), (0.98, 0.98), (0.3,)])
def test_the_margin_covers_the_true_score_and_is_about_a_tenth_at_most(chances):
    draw, covered, widest = random.Random(1), 0, 0
    terms = agree_terms(Settings())
    for _ in range(1000):
        shares = [Share() for _ in chances]
        for share, chance in zip(shares, chances, strict=True):
            for _ in range(usual_repeats(len(chances), terms)):
                share.add([], Takings(draw.random() < chance, 1))
        covered += abs(mean_of(shares) - sum(chances) / len(chances)) <= margin_of(shares)
        widest = max(widest, margin_of(shares))
    assert covered >= 930 and widest < 0.101


PYTHON = '''\
"""My bot."""
import json, sys
def pick(seen):
    print(f"saw {seen}", file=sys.stderr)
    return min(seen, key=seen.count)
for line in sys.stdin:
    print(json.dumps({"move": pick("RPS")}))
'''
C = 'int n; /* count */ int main() { while (getchar()) { n++; puts("{\\"move\\": 1}"); } }'


def shapes(files):
    sources = Sources({name: text.encode() for name, text in files.items()})
    return {shape_of(path, sources) for path in paths_in_play(sources, "dynamite")}


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("seen", "history", True),
        ("My bot.", "Mine alone.", True),
        ('"move"', "'move'", True),
        ("    ", "\t", True),
        (":\n", ":  # note\r\n\r\n", True),
        ("min", "max", False),
        ('"RPS"', '"RPP"', False),
        ("seen.count", "line.count", False),
    ],
)
def test_comments_layout_and_names_make_no_difference_and_all_else_does(old, new, is_same):
    other = {"other.py": PYTHON.replace(old, new), "notes/unused.py": "x = 1"}
    assert (shapes({"bot.py": PYTHON}) == shapes(other)) == is_same


def test_it_holds_in_a_language_with_braces():
    relaid = C.replace("n;", "k;").replace("n++", "k++").replace("; ", ";\n // so\n")
    assert shapes({"a.c": C}) == shapes({"b.c": relaid}) != shapes({"a.c": C.replace("++", "--")})


def test_any_name_becomes_a_file_name_of_its_own():
    titles = ["../x", "Ada", "ada", "CON", "a\nb/c", "", "é" * 300, "Zoë O'Neil (7)"]
    names = distinct_file_names(dict(enumerate(titles)))
    assert list(names.values()) == [
        "_x",
        "Ada",
        "ada-2",
        "_CON",
        "a_b_c",
        "_",
        "é" * 75,
        titles[-1],
    ]
