"""Reads the teacher's files for a grading, and settles who gets the mark of which work."""

import math
import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from botbout.errors import InputError
from botbout.grading.adjustments import adjusted
from botbout.grading.authors import Authors
from botbout.grading.directory import Directory
from botbout.grading.downloads import Download
from botbout.grading.gradebook import Export
from botbout.model.grades import ClassList, MarkOptions
from botbout.support.files import as_stored, from_stored
from botbout.support.notices import notify
from botbout.support.text import listed, one_line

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
    if options.gradebook.lower().endswith(".zip"):
        raise InputError(
            "--gradebook takes the exported sheet, and the download comes first: "
            "botbout grade class.zip --gradebook export.csv"
        )
    export = Export(Path(options.gradebook), options.column, options.points)
    column = f"the column {export.column.title!r} of {export.system}'s gradebook"
    notify(one_line(f"Marks out of {export.points:g} go in {column}."))
    if export.maximum and export.points > export.maximum:
        notify(f"Warning: that column is out of {export.maximum:g}, so a mark may be above it.")
    return export


def without_none(options: MarkOptions) -> MarkOptions:
    return replace(options, **{name: None for name in _FILES if getattr(options, name) == _NONE})


def after_earlier(given: MarkOptions, earlier: ClassList | None, *, again: bool) -> MarkOptions:
    """The options for a folder that may have a grading. Only a bare `again` takes that one's.

    Nothing tells a forgotten file from one that was another assignment's, so the teacher must.
    """
    then = earlier.options if earlier else MarkOptions()
    files = {name: from_stored(path) for name in _FILES if (path := getattr(then, name))}
    if again and given == MarkOptions():
        for name, path in files.items():
            notify(one_line(f"--{name} is {path}, as in the last grading."))
        return replace(then, **files)
    if absent := [name for name in files if not getattr(given, name)]:
        flags = listed([f"--{name} {files[name]}" for name in absent])
        raise InputError(
            one_line(
                f"The last grading in this folder had {flags}. Give each again, or give {_NONE} "
                f"for its file, as in --{absent[-1]} {_NONE}. For another assignment, name a "
                "folder of its own with --out."
            )
        )
    return without_none(given)
