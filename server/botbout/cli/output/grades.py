"""A class's grades in the terminal."""

from collections import Counter

from botbout.cli.output.results import show_table
from botbout.cli.terminal import say
from botbout.model.grades import Grade, Gradebook, Moved, rounded
from botbout.support.text import counted, listed, one_line, shorten

_SAME = {
    "source": "have the same source, apart from comments, layout and names",
    "moves": "made the same moves in every match",
}


def show_grades(book: Gradebook) -> None:
    has_marks = bool(book.points) or any(each.adjustment for each in book.grades)
    rows = [_cells(e, len(book.baselines)) + [_mark(e.mark)] * has_marks for e in book.grades]
    show_table(
        [["Id", "Student", "Status", "Score", "", *book.baselines, *["Mark"] * has_marks], *rows]
    )
    for each in {each.work: each for each in book.grades}.values():
        if each.problem:
            say(one_line(f"{each.group or each.title}: {shorten(each.problem, 1000)}"))
    _show_likenesses(book)
    statuses = Counter(each.status for each in book.grades)
    counts = ", ".join(f"{status}: {count}" for status, count in statuses.most_common())
    say(f"Graded {counted(len(book.grades), 'student')} on {book.game} ({counts}).")
    scale = f"0.5 for breaking even, and 1 for gaining {book.pot:g} in an average match"
    meaning = scale if book.pot else "the share of the points"
    say(f"A score is {meaning}. 19 times in 20, luck moves it by less than the ±.")
    _show_notes(book)
    if statuses["missing"] and not any(each.group for each in book.grades):
        say("If the missing students worked in groups, list the members in a file for --groups.")
    if book.moved is not None:
        _show_moved(book.moved, {each.student_id: each.title for each in book.grades})


def show_final(book: Gradebook) -> None:
    rows = [[each.student_id, each.student, each.group, _mark(each.mark)] for each in book.grades]
    show_table([["Id", "Student", "Bot", "Mark"], *rows])
    _show_notes(book)


def _show_notes(book: Gradebook) -> None:
    titles = {
        each.student_id: each.title + f" [{each.remark}]" * bool(each.remark and each.mark is None)
        for each in book.grades
    }
    for note, ids in book.notes.items():
        say(one_line(f"{note}: {listed([titles[each] for each in ids])}."))


def _mark(mark: float | None) -> str:
    return "" if mark is None else f"{mark:g}"


def _show_moved(moved: list[Moved], titles: dict[str, str]) -> None:
    say(f"{counted(len(moved), 'mark')} moved since the last grading{':' if moved else '.'}")
    for each in moved:
        before, now = ("no mark" if at is None else f"{at:g}" for at in (each.before, each.score))
        say(one_line(f"  {titles[each.student_id]}: from {before} to {now}"))


def _cells(grade: Grade, baselines: int) -> list[str]:
    return [
        grade.student_id,
        grade.student + " (late)" * grade.late,
        grade.status,
        "" if grade.score is None else f"{rounded(grade.score, 2):.2f}",
        f"±{grade.margin:.2f}" if grade.against else "",
        *([f"{rounded(each.score, 2):.2f}" for each in grade.against] or [""] * baselines),
    ]


def _show_likenesses(book: Gradebook) -> None:
    titles = {each.work: each.group or each.title for each in book.grades}
    for each in book.alike:
        names = listed([titles[work] for work in each.works])
        say(one_line(f"Worth a look: {names} {_SAME[each.same]}."))
    if book.alike:
        say("That proves nothing by itself: a simple idea often leads to the same bot.")
