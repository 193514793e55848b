"""What a grading leaves in `--out`: the sheets, the teacher's page, and the students' feedback."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from botbout.grading.class_marks import by_work, rows_for_people, with_gradebook
from botbout.grading.directory import name_words
from botbout.grading.downloads import Download, Submission
from botbout.grading.downloads.systems import CANVAS, MOODLE
from botbout.grading.feedback import Feedback, FeedbackPages
from botbout.grading.gradebook import Export
from botbout.grading.marking import Marking
from botbout.grading.moved import moved_marks
from botbout.grading.records import DECIMALS
from botbout.grading.teacher_page import teacher_page
from botbout.model.grades import Grade, Gradebook, rounded
from botbout.support.files import as_utf8, distinct_file_names
from botbout.support.notices import notify
from botbout.support.out_folder import Folder, taking_turns
from botbout.tournament.export import write_csv

_BEFORE = ("student_id", "student", "late", "status", "score")
_AFTER = ("problem", "similar_to", "margin", "group", "mark", "adjustment")
COLUMNS = (*_BEFORE, *_AFTER)
_GRADES, _GRADEBOOK, _TEACHER, _FEEDBACK = "grades.csv", "gradebook.csv", "teacher.html", "feedback"
_ZIPS = {MOODLE: "feedback-for-moodle.zip", CANVAS: "feedback-for-canvas.zip"}
# Canvas gives a returned file the name of the student's upload, such as bot.py.
_RENAME = "<!-- This is your feedback. Rename it to feedback.html, and open it in a browser. -->\n"


class HandBack(NamedTuple):
    """What the learning system gave, and so what it can take back."""

    download: Download
    plays: dict[str, str]  # for each id in the download, that of the work that played for it
    export: Export | None


def write_grading(
    marking: Marking, back: HandBack, before: dict[str, float | None], out: Path
) -> tuple[Gradebook, list[Path]]:
    """`before` has the mark that each person last had."""
    plan = marking.tournament.plan
    assert plan.class_list
    grades = rows_for_people(plan.class_list, marking.grades())
    book = Gradebook(
        tournament=marking.tournament.id,
        game=plan.terms.game_name,
        seed=plan.terms.seed,
        baselines=marking.baselines,
        grades=grades,
        pot=plan.pot,
        moved=moved_marks(grades, before) if before else None,
        points=plan.class_list.points,
        alike=marking.alike,
    )
    book, filled = with_gradebook(book, plan.class_list.people, back.export)
    titles = {each.student_id: each.title for each in grades if each.work or each.adjustment}
    pages = {student: f"{name}.html" for student, name in distinct_file_names(titles).items()}
    with taking_turns(out) as folder:
        _replace_grades(folder, book)
        if filled:
            with folder.writing_bytes(_GRADEBOOK) as sheet:
                sheet.write(filled)
        with folder.writing(_TEACHER) as file:
            links = {student: f"{_FEEDBACK}/{name}" for student, name in pages.items()}
            file.write(teacher_page(book, links, marking.source_of))
        _write_feedback(folder, marking, book, pages, back)
    names = (filled and _GRADEBOOK, _GRADES, _TEACHER, _FEEDBACK, _ZIPS.get(back.download.system))
    return book, [out / name for name in names if name]


def write_gradebook(filled: bytes, out: Path) -> Path:
    """For marks that come from no grading. A different gradebook that is there is kept."""
    out.mkdir(parents=True, exist_ok=True)
    with taking_turns(out) as folder:
        if (path := out / _GRADEBOOK).is_file() and path.read_bytes() != filled:
            folder.keep(_GRADEBOOK)
        with folder.writing_bytes(_GRADEBOOK) as sheet:
            sheet.write(filled)
    return path


def _write_feedback(
    out: Folder, marking: Marking, book: Gradebook, names: dict[str, str], back: HandBack
) -> None:
    pages, system = FeedbackPages(marking.tournament.plan.terms, book.points), back.download.system
    authors, uploads = by_work(book.grades), defaultdict(list)
    for each in (each for each in back.download.students if each.feedback_name):
        uploads[back.plays[each.id]].append(each)

    def write(feedback: Feedback) -> str:
        with (out / _FEEDBACK).writing(as_utf8(names[feedback.grade.student_id])) as file:
            file.write(page := pages.render(feedback))
        return page

    for grade in (each for each in authors[""] if each.adjustment):
        write(Feedback(grade, "", [], None, None, None))
    with ExitStack() as stack:
        if system in _ZIPS:
            zipped = stack.enter_context(out.writing_bytes(_ZIPS[system]))
            archive = stack.enter_context(zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED))
        for feedback in marking.feedback():
            team = authors[work := feedback.grade.student_id]
            for grade in team:
                page = write(feedback._replace(grade=grade))
            for upload in uploads[work]:
                if not _is_only_theirs(upload, team):
                    name = team[0].group or upload.name
                    shared = replace(team[0], student=name, mark=None, adjustment=None)
                    page = pages.render(feedback._replace(grade=shared))
                archive.writestr(upload.feedback_name, _RENAME * (system == CANVAS) + page)


def _is_only_theirs(upload: Submission, team: Sequence[Grade]) -> bool:
    """Whether it is one student's, under their own id and name.

    A page in a zip goes to whoever the system has for the upload, whatever --groups says. A group's
    upload may have a student's id, and Canvas joins a name's words.
    """
    author, label = team[0], "".join(name_words(upload.name))
    is_alone = len(team) == 1 and not author.group and author.student_id == upload.id
    return is_alone and all(word in label for word in name_words(author.student))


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
    files = (_GRADES, _GRADEBOOK, _TEACHER, *_ZIPS.values(), f"{_FEEDBACK}/*.html")
    if rows and rows <= set(text.encode().splitlines()):
        out.remove_older(*files)
    else:
        out.keep(*files)
    with out.writing(_GRADES) as file:
        file.write(text)


def _row(grade: Grade, book: Gradebook) -> Iterator[object]:
    yield from (grade.student_id, grade.student, "yes" * grade.late, grade.status)
    yield grade.score and rounded(grade.score, DECIMALS)
    yield from (rounded(each.score, DECIMALS) for each in grade.against)
    yield from [grade.score] * (len(book.baselines) - len(grade.against))
    yield from (grade.problem, "; ".join({each.student_id: None for each in grade.similar_to}))
    yield from (grade.margin if grade.against else None, grade.group, grade.mark)
    yield str(grade.adjustment or "")
