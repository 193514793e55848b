"""The marks that a class last had, and which differ now."""

from collections.abc import Iterable

from botbout.grading.directory import may_be_one_person
from botbout.grading.records import read_records
from botbout.model.grades import ClassList, Grade, Moved, Person
from botbout.pairing.grading import Grading
from botbout.store import Store, StoredTournament
from botbout.store.details import DAMAGE
from botbout.store.tournaments import LostMatches


def last_marks(store: Store, people: Iterable[Person]) -> dict[str, float | None]:
    """By id, each one's mark in the latest finished grading that had them, in its own points."""
    names = {each.id: each.name for each in people}
    marks: dict[str, float | None] = {}
    for earlier in map(store.tournament, reversed(store.tournament_ids(finished=True))):
        if not names:
            break
        if earlier.plan.format != Grading.name:
            continue
        students = earlier.plan.students
        then = earlier.plan.class_list or ClassList([Person(e.id, e.name, e.id) for e in students])
        # In Moodle, one number may be both a group's and a participant's.
        found = [e for e in then.people if e.id in names and may_be_one_person(e.name, names[e.id])]
        scores = _scores(store, earlier) if found else {}
        for each in found:
            del names[each.id]
            if scores:
                marks[each.id] = then.mark(then.share(each, scores.get(each.work)))
    return marks


def _scores(store: Store, earlier: StoredTournament) -> dict[str, float | None]:
    """By the work's id. Empty if the matches can't be read."""
    try:
        records, _ = read_records(store, earlier)
    except (LostMatches, *DAMAGE):
        return {}
    students = earlier.plan.students
    scores = {each.id: None if each.lacked_runtime else 0.0 for each in students}
    # A plan lists the students who played first, in the order of their records.
    for student, record in zip(students, records, strict=False):
        scores[student.id] = record.score
    return scores


def moved_marks(grades: list[Grade], before: dict[str, float | None]) -> list[Moved]:
    return [
        Moved(each.student_id, before[each.student_id], each.mark)
        for each in grades
        if before.get(each.student_id, each.mark) != each.mark
    ]
