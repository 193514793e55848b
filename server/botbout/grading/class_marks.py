"""From the grade of each piece of work to a row for each person, with their mark."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from botbout.grading.gradebook import Export
from botbout.model.grades import ClassList, Grade, Gradebook, Likeness, Person, Status

_Author = TypeVar("_Author", Person, Grade)
_NO_SCORE = {
    "missing": "Handed in nothing, so no mark",
    "not run": "Not run, so no mark until this machine has the program or packages that they need",
}


def by_work(people: Iterable[_Author]) -> defaultdict[str, list[_Author]]:
    """The authors of each piece of work, by its id. Those who have none are under an empty id."""
    authors = defaultdict(list)
    for each in people:
        authors[each.work].append(each)
    return authors


def rows_for_people(class_list: ClassList, of_works: Iterable[Grade]) -> list[Grade]:
    graded, authors = {each.student_id: each for each in of_works}, by_work(class_list.people)

    def row(person: Person) -> Grade:
        grade = graded.get(person.work) or _without_work(person)
        similar = [
            Likeness(one.id, e.same) for e in grade.similar_to for one in authors[e.student_id]
        ]
        return replace(
            grade,
            student_id=person.id,
            student=person.name,
            similar_to=similar,
            work=person.work,
            group=person.group,
            mark=class_list.mark(class_list.share(person, grade.score)),
            adjustment=person.adjustment,
        )

    return list(map(row, class_list.people))


def _without_work(person: Person) -> Grade:
    status: Status = "unclear" if person.doubt else "missing"
    return Grade(student_id="", student="", late=False, status=status, score=None)


def with_gradebook(
    book: Gradebook, people: Sequence[Person], export: Export | None
) -> tuple[Gradebook, bytes | None]:
    """The grades with their notes on who gets no mark, and the filled gradebook if there is one."""
    notes = defaultdict(list)
    listed = {each.id for each in export.directory.people} if export else set()
    for person, grade in zip(people, book.grades, strict=True):
        if grade.mark is None:
            notes[person.doubt or _NO_SCORE[grade.status]].append(person.id)
        elif export and person.id not in listed:
            notes["Not in the gradebook, so their marks are not in it"].append(person.id)
    data, of_export = export.filled(book.grades) if export else (None, {})
    late = export.late if export else set()
    grades = [replace(each, late=each.late or each.student_id in late) for each in book.grades]
    return replace(book, grades=grades, notes=dict(notes) | of_export), data
