"""The last grading of a class, and which marks differ from its."""

from collections.abc import Collection

from botbout.grading.records import DECIMALS, read_records
from botbout.model.grades import ClassList, Grade, Moved, Person
from botbout.pairing.grading import Grading
from botbout.ranking.shares import mean_of
from botbout.store import Store, StoredTournament
from botbout.store.details import DAMAGE
from botbout.store.tournaments import LostMatches


def last_grading(store: Store, game: str, works: Collection[str]) -> StoredTournament | None:
    """The latest finished grading of this game that has any of these ids in its download."""
    for each in map(store.tournament, reversed(store.tournament_ids(finished=True))):
        is_alike = (each.plan.format, each.plan.terms.game_name) == (Grading.name, game)
        if is_alike and any(student.id in works for student in each.plan.students):
            return each
    return None


def shares_in(store: Store, earlier: StoredTournament) -> dict[str, float | None]:
    """What part of the full mark each person had, by id."""
    try:
        records, _ = read_records(store, earlier)
    except (LostMatches, *DAMAGE):
        return {}
    students = earlier.plan.students
    scores = {each.id: None if each.lacked_runtime else 0.0 for each in students}
    # A plan lists the students who played first, in the order of their records.
    for student, record in zip(students, records, strict=False):
        scores[student.id] = round(mean_of(record.shares), DECIMALS)
    then = earlier.plan.class_list or ClassList([Person(e.id, e.name, e.id) for e in students])
    return {each.id: then.share(each, scores.get(each.work)) for each in then.people}


def moved_marks(
    grades: list[Grade], class_list: ClassList, before: dict[str, float | None]
) -> list[Moved]:
    marks = {student: class_list.mark(share) for student, share in before.items()}
    return [
        Moved(each.student_id, marks[each.student_id], each.mark)
        for each in grades
        if marks.get(each.student_id, each.mark) != each.mark
    ]
