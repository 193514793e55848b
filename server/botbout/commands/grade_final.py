"""Fills a gradebook from a contest's final. Nothing plays."""

from pathlib import Path

from botbout.commands.class_list import open_export, without_none
from botbout.errors import InputError
from botbout.grading.adjustments import adjusted
from botbout.grading.class_marks import rows_for_people, with_gradebook
from botbout.grading.files import write_gradebook
from botbout.grading.final import read_final
from botbout.model.grades import ClassList, Grade, Gradebook, MarkOptions


def grade_final(
    results: str, options: MarkOptions, last_place: float | None, out: Path
) -> tuple[Gradebook, list[Path]]:
    """A grade's score is the part of the full mark that its place earns."""
    options = without_none(options)
    if options.groups or (export := open_export(options)) is None:
        raise InputError(
            f"{results!r} is taken for a contest's results. Those need --gradebook, and take no "
            "--groups, since they have the teams."
        )
    lowest = export.points / 2 if last_place is None else last_place
    if not 0 <= lowest <= export.points:
        raise InputError(f"--last-place must be from 0 to {export.points:g}, the full mark.")
    finalists = read_final(Path(results), export, lowest / export.points)
    people = [each.person for each in finalists]
    if options.adjustments:
        people = adjusted(people, Path(options.adjustments), export.points, export.directory)
    shares = {each.person.work: each.share for each in finalists if each.share is not None}
    of_teams = (
        Grade(student_id=team, student="", late=False, status="ok", score=share)
        for team, share in shares.items()
    )
    grades = rows_for_people(ClassList(people, export.points), of_teams)
    book = Gradebook(
        tournament=0, game="", seed="", baselines=[], grades=grades, points=export.points
    )
    book, filled = with_gradebook(book, people, export)
    assert filled
    return book, [write_gradebook(filled, out)]
