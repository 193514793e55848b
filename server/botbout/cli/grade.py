"""`botbout grade`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from botbout.cli.flags import PlayFlags, Switch, database_url, given_settings
from botbout.cli.terminal import print_json, progress, run_quietly
from botbout.errors import InputError
from botbout.support.notices import notify
from botbout.support.text import listed


def grade(
    download: str,
    /,
    *,
    against: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    flags: PlayFlags | None = None,
    gradebook: str | None = None,
    column: str | None = None,
    points: float | None = None,
    groups: str | None = None,
    adjustments: str | None = None,
    last_place: float | None = None,
    repeats: int | None = None,
    again: Switch = False,
    jobs: int | None = None,
    out: str | None = None,
    database: str | None = None,
    cluster: bool | None = None,
) -> None:
    """Grade a class: fill in its gradebook, and write a page of feedback for each student.

    Parameters
    ----------
    download
        From Moodle, Canvas, Blackboard, Brightspace, Gradescope or Classroom 50, zipped or not. Or
        a zip or a folder with one bot for each student. Or a contest's results, as a .csv.
    against
        The baselines that each student plays. By default a weak, a middling and a strong sample.
    gradebook
        Moodle's grading worksheet, or the export of Canvas, Blackboard or Brightspace. It is
        written again as gradebook.csv, with the marks filled in. Or none.
    column
        The assignment's name in the gradebook, if that has several.
    points
        The full mark. By default, the gradebook's own maximum.
    groups
        A CSV file with the columns id and group. Each member gets the group's mark. Or none.
    adjustments
        A CSV file with the columns id, mark or factor, and reason. Or none.
    last_place
        For a contest's results, the mark of the last place. By default, half of the full mark.
    repeats
        Matches against each baseline. By default, enough for a score that is good to 0.1.
    again
        Play everyone again on the same seeds, with the last grading's settings.
    jobs
        Matches at a time. By default, one for each usable core.
    out
        The folder for it all (results). Give the same again, and only new work is played.
    database
        A postgresql:// URL, in place of the SQLite file in --out. Or set BOTBOUT_DATABASE.
    cluster
        Send the matches to the workers of that database.
    """
    from botbout.admission.settings import read_settings
    from botbout.cli.output.grades import show_final, show_grades
    from botbout.commands.earlier_settings import as_last_graded
    from botbout.commands.grade import grade_class
    from botbout.commands.grade_final import grade_final
    from botbout.model.grades import MarkOptions

    given = given_settings(
        flags, repeats=repeats, jobs=jobs, out=out, database=database, cluster=cluster
    )
    given["database"], baselines = database_url(given.get("database")), list[str]()
    if again:
        given, baselines = as_last_graded(given)
    settings = read_settings(given)
    options = MarkOptions(gradebook, column, points, groups, adjustments)
    if is_final := download.lower().endswith(".csv"):
        book, written = grade_final(download, options, last_place, Path(settings.out))
    elif last_place is not None:
        raise InputError("--last-place is only for a contest's results, which are a .csv file.")
    else:
        job = partial(grade_class, download, against or baselines, settings, options)
        has_game = given.get("game") is not None
        with progress() as on_progress:
            book, written = run_quietly(partial(job, on_progress, again=again, has_game=has_game))
    if settings.json:
        print_json(book)
    else:
        (show_final if is_final else show_grades)(book)
    notify(f"Wrote {listed([str(path) for path in written])}.")
