"""What a grading leaves in `--out`: grades.csv, the feedback pages, and Moodle's zip of them."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from botbout.grading.downloads.systems import MOODLE
from botbout.grading.feedback import FeedbackPages
from botbout.grading.marking import Marking
from botbout.model.grades import Grade, Gradebook
from botbout.support.files import as_utf8, distinct_file_names, plain_file_name
from botbout.support.notices import notify
from botbout.support.out_folder import Folder, taking_turns
from botbout.tournament.export import write_csv

_BEFORE, _AFTER = ("student_id", "student", "late", "status", "score"), ("problem", "similar_to")
COLUMNS = (*_BEFORE, *_AFTER)
_GRADES, _FEEDBACK, _FOR_MOODLE = "grades.csv", "feedback", "feedback-for-moodle.zip"


def write_grading(marking: Marking, out: Path) -> tuple[Gradebook, list[Path]]:
    plan = marking.tournament.plan
    book = Gradebook(
        tournament=marking.tournament.id,
        game=plan.terms.game_name,
        seed=plan.terms.seed,
        baselines=marking.baselines,
        grades=marking.grades(),
        pot=plan.pot,
    )
    pages = FeedbackPages(plan.terms)
    names = distinct_file_names({each.id: each.title for each in plan.students})
    with taking_turns(out) as folder:
        _replace_grades(folder, book)
        for feedback in marking.feedback():
            page = as_utf8(f"{names[feedback.grade.student_id]}.html")
            with (folder / _FEEDBACK).writing(page) as file:
                file.write(pages.render(feedback))
        if marking.system != MOODLE:
            return book, [out / _GRADES, out / _FEEDBACK]
        with folder.writing_bytes(_FOR_MOODLE) as zipped, zipfile.ZipFile(zipped, "w") as archive:
            for grade in (each for each in book.grades if each.student_id.isdecimal()):
                path = out / _FEEDBACK / as_utf8(f"{names[grade.student_id]}.html")
                archive.write(path, _moodles_name(grade), zipfile.ZIP_DEFLATED)
    return book, [out / _GRADES, out / _FEEDBACK, out / _FOR_MOODLE]


def _replace_grades(out: Folder, book: Gradebook) -> None:
    """Writes grades.csv, and clears the last grading's feedback away.

    Only this grading can be written again. So the last is kept whole, unless this one has its rows.
    """
    table = io.StringIO()
    table.write("\N{BYTE ORDER MARK}")  # or Excel reads it in the system's code page
    write_csv(table, (*_BEFORE, *book.baselines, *_AFTER), (_row(e, book) for e in book.grades))
    path, text = out.path / _GRADES, table.getvalue()
    rows = set(path.read_bytes().splitlines()) if path.is_file() else None
    if out.is_edited(_GRADES):
        notify(f"Warning: {path} was changed by hand. The new one does not have those changes.")
    files = (_GRADES, _FOR_MOODLE, f"{_FEEDBACK}/*.html")
    if rows and rows <= set(text.encode().splitlines()):
        out.remove_older(*files)
    else:
        out.keep(*files)
    with out.writing(_GRADES) as file:
        file.write(text)


def _row(grade: Grade, book: Gradebook) -> Iterator[object]:
    yield from (grade.student_id, grade.student, "yes" * grade.late, grade.status, grade.score)
    yield from (each.score for each in grade.against)
    yield from [grade.score] * (len(book.baselines) - len(grade.against))
    yield from (grade.problem, "; ".join({each.student_id: None for each in grade.similar_to}))


def _moodles_name(grade: Grade) -> str:
    """Moodle splits it at each _, and takes the second part for the id."""
    name = plain_file_name(grade.student).replace("_", " ")
    return f"{name}_{grade.student_id}_assignsubmission_file_/botbout-feedback.html"
