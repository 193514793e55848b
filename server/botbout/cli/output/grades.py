"""A class's grades in the terminal."""

from collections import Counter

from botbout.cli.output.results import show_table
from botbout.cli.terminal import say
from botbout.model.grades import Grade, Gradebook, Moved
from botbout.support.text import counted, listed, one_line, shorten

_SAME = {
    "source": "have the same source, apart from comments, layout and names",
    "moves": "made the same moves in every match",
}


def show_grades(book: Gradebook) -> None:
    rows = [_cells(each, len(book.baselines)) for each in book.grades]
    show_table([["Id", "Student", "Status", "Score", "", *book.baselines], *rows])
    for each in book.grades:
        if each.problem:
            say(one_line(f"{each.title}: {shorten(each.problem, 300)}"))
    _show_likenesses(book)
    statuses = Counter(each.status for each in book.grades)
    counts = ", ".join(f"{status}: {count}" for status, count in statuses.most_common())
    say(f"Graded {counted(len(book.grades), 'student')} on {book.game} ({counts}).")
    scale = f"0.5 for breaking even, and 1 for gaining {book.pot:g} in an average match"
    meaning = scale if book.pot else "the share of the points"
    say(f"A score is {meaning}. 19 times in 20, luck moves it by less than the ±.")
    if statuses["not run"]:
        say("Those that were not run have no score. Install the program that they need, and rerun.")
    if book.moved is not None:
        _show_moved(book.moved, {each.student_id: each.title for each in book.grades})


def _show_moved(moved: list[Moved], titles: dict[str, str]) -> None:
    say(f"{counted(len(moved), 'mark')} moved since the last grading{':' if moved else '.'}")
    for each in moved:
        before, now = ("no score" if at is None else f"{at:g}" for at in (each.before, each.score))
        say(one_line(f"  {titles[each.student_id]}: from {before} to {now}"))


def _cells(grade: Grade, baselines: int) -> list[str]:
    return [
        grade.student_id,
        grade.student + " (late)" * grade.late,
        grade.status,
        "" if grade.score is None else f"{grade.score:.2f}",
        f"±{grade.margin:.2f}" if grade.against else "",
        *([f"{each.score:.2f}" for each in grade.against] or [""] * baselines),
    ]


def _show_likenesses(book: Gradebook) -> None:
    titles = {each.student_id: each.title for each in book.grades}
    groups: dict[tuple[str, ...], str] = {}
    for same in _SAME:
        for each in book.grades:
            if others := [other.student_id for other in each.similar_to if other.same == same]:
                groups.setdefault(tuple(sorted([each.student_id, *others])), same)
    for group, same in groups.items():
        say(one_line(f"Worth a look: {listed([titles[each] for each in group])} {_SAME[same]}."))
    if groups:
        say("That proves nothing by itself: a simple idea often leads to the same bot.")
