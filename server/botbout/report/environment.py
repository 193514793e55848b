"""The Jinja environment, in which users' text can only ever be text."""

from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from botbout.pairing import FORMATS
from botbout.pairing.grading import Grading
from botbout.pairing.unscheduled import UNSCHEDULED
from botbout.report import figures, names
from botbout.support.text import counted, json_text, number, one_line, printable, signed
from botbout.tournament.legend import legend_of

STATIC = Path(__file__).with_name("static")
_TEMPLATES = Path(__file__).with_name("templates")


def make_environment(*folders: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, _TEMPLATES]),
        autoescape=True,
        finalize=_plain,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "lines": _lines,
        "json": json_text,
        "number": number,
        "scores": lambda scores: " : ".join(map(number, scores)),
        "signed": signed,
        "percent": figures.percent,
        "counted": counted,
        "ordinal": figures.ordinal,
        "breakable": lambda name: names.breakable(one_line(name)),
    }
    environment.globals |= {
        "rating_axis": figures.Axis.around,
        "legend_of": legend_of,
        "heat": figures.heat,
        "formats": FORMATS | UNSCHEDULED | {Grading.name: Grading},
        "unscheduled": UNSCHEDULED,
    }
    return environment


def _plain(value: object) -> object:
    return one_line(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _lines(text: str) -> Markup:
    return escape(printable(text))
