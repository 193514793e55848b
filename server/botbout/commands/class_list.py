"""Reads the teacher's files for a grading, and settles who gets the mark of which work."""

import math
import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict, replace

from botbout.errors import InputError
from botbout.grading.adjustments import adjusted
from botbout.grading.authors import Authors
from botbout.grading.directory import Directory
from botbout.grading.downloads import Download
from botbout.grading.gradebook import Export
from botbout.model.grades import ClassList, MarkOptions
from botbout.support.files import as_stored, from_stored
from botbout.support.notices import notify
from botbout.support.text import one_line

_FILES = ("gradebook", "groups", "adjustments")
_NONE = "none"


class Class(NamedTuple):
    """A class, before anything has played."""

    class_list: ClassList
    export: Export | None
    plays: dict[str, str]  # for each id in the download, that of the work that plays for it


def read_class(download: Download, options: MarkOptions) -> Class:
    export = open_export(options)
    authors = Authors(download, export, Path(options.groups) if options.groups else None)
    people, points = authors.people, export.points if export else options.points
    if options.adjustments:
        known = export.directory if export else Directory([])
        people = adjusted(people, Path(options.adjustments), points, known)
    paths = {name: getattr(options, name) for name in _FILES}
    stored = {name: as_stored(os.path.abspath(path)) for name, path in paths.items() if path}
    return Class(ClassList(people, points, replace(options, **stored)), export, authors.plays)


def open_export(options: MarkOptions) -> Export | None:
    if options.points is not None and not 0 < options.points < math.inf:
        raise InputError(f"--points must be above 0, not {options.points:g}.")
    if not options.gradebook:
        if options.column:
            raise InputError("--column names a column of a gradebook. Give that with --gradebook.")
        return None
    export = Export(Path(options.gradebook), options.column, options.points)
    column = f"the column {export.column.title!r} of {export.system}'s gradebook"
    notify(one_line(f"Marks out of {export.points:g} go in {column}."))
    return export


def with_earlier(given: MarkOptions, earlier: ClassList | None, *, again: bool) -> MarkOptions:
    """Groups and adjustments stay in force, since to forget one would change marks.

    A gradebook stays only for `again`: an old export would put old marks back in other columns.
    """
    options = asdict(given)
    then = asdict(earlier.options) if earlier else {}
    for name in then if again else then.keys() & {"groups", "adjustments"}:
        if options[name] is None and then[name] is not None:
            options[name] = from_stored(then[name]) if name in _FILES else then[name]
            if name in _FILES:
                said = f"--{name} is {options[name]}, as in the last grading."
                notify(one_line(f"{said} To do without, give --{name} {_NONE}."))
    if options["gradebook"] == _NONE:
        options["column"] = None
    if earlier and options["points"] is None and options["gradebook"] in (None, _NONE):
        options["points"] = earlier.points  # an adjustment's mark is out of these
    return MarkOptions(**options | {name: None for name in _FILES if options[name] == _NONE})
