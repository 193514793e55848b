"""From the grade of each piece of work to a row for each person, with their mark."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from botbout.grading.gradebook import Export
from botbout.model.grades import ClassList, Grade, Gradebook, Likeness, Person, Status

_NO_SCORE = {
    "missing": "Handed in nothing, so no mark",
    "not run": "Not run, so no mark until this machine has the program that they need",
}


def rows_for_people(class_list: ClassList, of_works: Iterable[Grade]) -> list[Grade]:
    by_work, authors = {each.student_id: each for each in of_works}, defaultdict(list)
    for person in class_list.people:
        authors[person.work].append(person.id)

    def row(person: Person) -> Grade:
        grade = by_work.get(person.work) or _without_work(person)
        similar = [Likeness(one, e.same) for e in grade.similar_to for one in authors[e.student_id]]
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
    return replace(book, notes=dict(notes) | of_export), data
