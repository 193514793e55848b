"""The class at a glance. It has everyone's marks, so it is never public."""

from collections.abc import Callable
from statistics import median
from typing import NamedTuple

from botbout.grading.class_marks import by_work
from botbout.grading.feedback import as_data_url
from botbout.model.grades import Gradebook, rounded
from botbout.report.environment import make_environment

_BARS, _MOST_SIDE_BY_SIDE = 10, 4


class Bar(NamedTuple):
    """How many marks are from `low` to below `high`. The last has the full mark too."""

    low: float
    high: float
    students: int


def teacher_page(book: Gradebook, pages: dict[str, str], source_of: Callable[[str], str]) -> str:
    """`pages` has each student's feedback, by id. `source_of` takes the id of a piece of work."""
    marks = [each.mark for each in book.grades if each.mark is not None]
    authors = by_work(book.grades)
    troubled = (team for team in authors.values() if team[0].problem)
    template = make_environment().get_template("report/teacher.html")
    return template.render(
        book=book,
        full=book.points or 1,
        marks=marks,
        rounded=rounded,
        median=median(marks) if marks else None,
        bars=_bars(marks, book.points or 1),
        by_id={each.student_id: each for each in book.grades},
        troubled=sorted(troubled, key=lambda team: team[0].status),
        ranked=sorted(book.grades, key=lambda each: (each.score is None, -(each.score or 0))),
        authors=authors,
        pages=pages,
        source_of=source_of,
        side_by_side=_MOST_SIDE_BY_SIDE,
        asset=as_data_url,
        home="#",
    )


def _bars(marks: list[float], full: float) -> list[Bar]:
    places = [min(_BARS - 1, int(round(mark / full * _BARS, 6))) for mark in marks]
    return [Bar(full * n / _BARS, full * (n + 1) / _BARS, places.count(n)) for n in range(_BARS)]
