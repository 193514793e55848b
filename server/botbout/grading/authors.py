"""Whose each piece of work in a download is. Where that is not certain, it is nobody's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from botbout.bots import BotError
from botbout.errors import InputError
from botbout.grading.directory import (
    Directory,
    Listed,
    group_key,
    id_key,
    may_be_one_person,
    name_words,
)
from botbout.grading.downloads import Download, Submission
from botbout.grading.downloads.systems import BRIGHTSPACE, CANVAS, MOODLE
from botbout.grading.gradebook import Export
from botbout.grading.gradebook.layouts import LAYOUTS
from botbout.grading.groups import Group, read_groups
from botbout.model.grades import Person
from botbout.support.notices import notify
from botbout.support.text import listed_few

_SETTLE = "Say whose it is in the work column of --groups"
NAMESAKES = f"Namesakes, so no mark. {_SETTLE}"
OTHER_NAME = f"The gradebook has this id under another name, so no mark. {_SETTLE}"
SEVERAL_PEOPLE = f"The work's id or name fits more than one student or group, so no mark. {_SETTLE}"
SEVERAL_WORKS = (
    "Several different pieces of work, so no mark. Name one in the work column of --groups"
)
NO_SUCH_GROUP = f"No group of this name is listed, so no mark. {_SETTLE}"


class Unclear(NamedTuple):
    """Why a piece of work is nobody's, and whose it may be."""

    why: str
    people: Sequence[Listed] = ()


class Authors:
    """`people` has everyone, and `plays` the id of the work that plays for each in the download."""

    def __init__(self, download: Download, export: Export | None, groups: Path | None) -> None:
        self._works, self._system, self._export = download.students, download.system, export
        self._content = cache(_content)
        if export:
            _check_fit(download, export)
        self._known = export.directory if export else Directory([])
        self._groups = read_groups(groups, self._known) if groups else []
        if self._system == MOODLE and not (export or groups):
            self._groups = list(self._copies_for_each_member())
        self._group_of = {id_key(one.id): each for each in self._groups for one in each.members}
        self._given = self._given_works()
        self._namesakes = Counter(
            name_words(e.name) for e in self._works if e.id not in self._given
        )
        self._of_gradebook = _groups_in(self._known)
        self._by_name = defaultdict(list)
        in_file = {group_key(each.name) for each in self._groups}
        others = (e for e in self._of_gradebook.values() if group_key(e.name) not in in_file)
        for group in (*self._groups, *others):
            self._by_name[group_key(group.name)].append(group)
        self._has_group_folders = self._system == MOODLE and any(map(self._named, self._works))
        if self._system == MOODLE and not (export or self._has_group_folders):
            notify(
                "The numbers in the folders' names are taken for participants'. If the folders "
                "are groups', give the worksheet with --gradebook, or their members with --groups."
            )
        self.plays = {each.id: each.id for each in self._works}
        self.people = self._people()
        if export and not any(
            self._known.with_own_id(each.id) for each in self.people if each.work or each.doubt
        ):
            ids = listed_few([repr(each.id) for each in self._works])
            raise InputError(
                f"Nobody in the gradebook has any of this work, whose ids are {ids}. Is it this "
                "assignment's gradebook? If so, say whose each is in the work column of --groups."
            )

    def _people(self) -> list[Person]:
        claims: dict[Group, list[Submission]] = defaultdict(list)
        unclear: list[tuple[Submission, Unclear]] = []
        for work in self._works:
            if isinstance(whose := self._whose(work), Group):
                claims[whose].append(work)
            else:
                unclear.append((work, whose))
        in_groups = Counter(each.id for group in claims for each in group.members)
        people: dict[str, Person] = {}
        for group, works in claims.items():
            if len(works) > 1 and len(set(map(self._content, works))) > 1:
                unclear += [(work, Unclear(SEVERAL_WORKS, group.members)) for work in works]
                continue
            self.plays |= {work.id: works[0].id for work in works}
            if all(in_groups[each.id] > 1 for each in group.members):
                unclear.append((works[0], Unclear(SEVERAL_WORKS)))
            for each in group.members:
                is_sure = in_groups[each.id] == 1
                work_id, doubt = (works[0].id, "") if is_sure else ("", SEVERAL_WORKS)
                own = (e.name for e in works if e.id == each.id and not self._named(e))
                name = each.name or next(own, each.id)
                people[each.id] = Person(each.id, name, work_id, group.name, doubt)
        doubts = {each.id: why for _, (why, whose) in unclear for each in whose}
        members = (each for group in self._groups for each in group.members)
        suspects = (each for _, (_, whose) in unclear for each in whose)
        for each in (*self._known.people, *members, *suspects):
            name = self._group_of.get(id_key(each.id), Group("", ())).name
            person = Person(each.id, each.name or each.id, "", name, doubts.get(each.id, ""))
            people.setdefault(each.id, person)
        for work, (why, _) in unclear:
            row_id = f"work {work.id}"  # its own may be a student's too
            people[row_id] = Person(row_id, work.name, work.id, doubt=why)
        return sorted(people.values(), key=lambda each: (each.name.casefold(), each.id))

    def _whose(self, work: Submission) -> Group | Unclear:
        if group := self._given.get(work.id):
            return group
        whose = self._by_its_label(work)
        if isinstance(whose, Group) and whose.work:
            return Unclear("--groups names another piece of work for its authors")
        return whose

    def _by_its_label(self, work: Submission) -> Group | Unclear:
        if named := self._named(work):
            # But for Moodle's, a number is never a group's, so its student must be a member.
            own = [] if self._system in (MOODLE, BRIGHTSPACE) else self._with_id(work.id)
            elsewhere = self._group_of.get(id_key(work.id)) if work.name == work.id else None
            if (
                len(named) == 1
                and set(own) <= set(named[0].members)
                and elsewhere in (None, *named)
            ):
                return named[0]
            return Unclear(SEVERAL_PEOPLE, [*own, *(e for group in named for e in group.members)])
        if rivals := [person for each in work.rival_ids for person in self._with_id(each)]:
            return Unclear(SEVERAL_PEOPLE, [*self._with_id(work.id), *rivals])
        found = list(map(self._person, work.submitters or [Listed(work.id, work.name)]))
        people = [each for each in found if isinstance(each, Listed)]
        is_own_folder = not set(people).isdisjoint(self._known.called(work.name))
        if self._has_group_folders and work.id.isdecimal() and not is_own_folder:
            return Unclear(NO_SUCH_GROUP)
        if doubts := [each for each in found if isinstance(each, Unclear)]:
            return Unclear(doubts[0].why, [*people, *(e for each in doubts for e in each.people)])
        if self._system == MOODLE and people[0].groups and not is_own_folder:
            # An older Moodle gives each member a folder, GROUP-NAME.
            group = self._of_gradebook[people[0].groups[0]]
            if group_key(group.name) not in map(group_key, _starts(work.name, "-")):
                return Unclear(NO_SUCH_GROUP)
            return self._group_of.get(id_key(people[0].id), group)
        listed = {self._group_of[key] for e in people if (key := id_key(e.id)) in self._group_of}
        if len(listed) == 1 and {id_key(e.id) for e in people} <= self._group_of.keys():
            return listed.pop()
        return Group(work.id if len(people) > 1 else "", tuple(dict.fromkeys(people)))

    def _person(self, submitter: Listed) -> Listed | Unclear:
        """As the gradebook has them, or else as the download has."""
        if self._system == BRIGHTSPACE and submitter.id != submitter.name:  # a stray has no number
            found = self._known.called(submitter.name)
            if len(found) > 1 or (found and self._namesakes[name_words(submitter.name)] > 1):
                return Unclear(NAMESAKES, found)
        else:
            found = self._with_id(submitter.id, *submitter.other_ids)
        if len(found) > 1:
            return Unclear(SEVERAL_PEOPLE, found)
        if not found:
            is_taken = self._known.with_any_id(submitter.id)
            return Unclear(OTHER_NAME) if is_taken else submitter
        is_named = submitter.name != submitter.id and self._system != CANVAS  # it joins the words
        if is_named and not may_be_one_person(submitter.name, found[0].name):
            return Unclear(OTHER_NAME, found)
        return found[0]

    def _with_id(self, own: str, *others: str) -> list[Listed]:
        if self._export and self._export.system == self._system:
            return self._known.with_own_id(own)
        return self._known.with_any_id(own, *others)

    def _named(self, work: Submission) -> list[Group]:
        """The groups whose name it has. Brightspace adds that of the member who handed it in."""
        starts = _starts(work.name, " - ") if self._system == BRIGHTSPACE else []
        if self._system == CANVAS:  # the end of team_101 looks like a student's id
            starts = [f"{work.name}_{work.id}"] if work.name != work.id else []
        for name in (work.name, *reversed(starts)):
            if name and (groups := self._by_name.get(group_key(name))):
                return groups
        return []

    def _given_works(self) -> dict[str, Group]:
        given: dict[str, Group] = {}
        ids = {each.id for each in self._works}
        for group in (each for each in self._groups if each.work):
            if group.work not in ids:
                raise InputError(
                    f"--groups names the work {group.work!r}, which the download lacks. Its ids "
                    f"are {listed_few(list(map(repr, sorted(ids))))}."
                )
            if given.setdefault(group.work, group) != group:
                raise InputError(f"--groups gives the work {group.work!r} to two groups. Keep one.")
        return given

    def _copies_for_each_member(self) -> Iterator[Group]:
        """An older Moodle gives each member a copy of the group's files, as GROUP-NAME."""
        works = [each for each in self._works if each.id.isdecimal()]
        if not all("-" in each.name for each in works):
            return
        by_start = defaultdict(list)
        for work in works:
            for start in _starts(work.name, "-"):
                by_start[start].append(work)
        taken: set[Submission] = set()
        for start in sorted(by_start, key=len):
            copies = by_start[start]
            is_new = len(copies) > 1 and taken.isdisjoint(copies)
            if is_new and len(set(map(self._content, copies))) == 1:
                taken.update(copies)
                yield Group(start, tuple(Listed(e.id, e.name[len(start) + 1 :]) for e in copies))


def _check_fit(download: Download, export: Export) -> None:
    if download.system != export.system and download.system in (each.system for each in LAYOUTS):
        raise InputError(
            f"The download is {download.system}'s and the gradebook is {export.system}'s, so "
            "their ids mean different people. Give both from one system."
        )
    if download.system == BRIGHTSPACE and not export.has_names:
        raise InputError(
            "Brightspace's download has only names, and this gradebook has none. Export it "
            "again with Last Name and First Name."
        )


def _groups_in(gradebook: Directory) -> dict[tuple[int, str], Group]:
    members = defaultdict(list)
    for person in gradebook.people:
        for group in person.groups:
            members[group].append(person)
    return {group: Group(group[1], tuple(each)) for group, each in members.items()}


def _starts(name: str, separator: str) -> list[str]:
    """What comes before each separator, shortest first."""
    parts = name.split(separator)
    return [separator.join(parts[:count]) for count in range(1, len(parts))]


def _content(work: Submission) -> str:
    try:
        return work.pack().digest
    except BotError as error:
        return str(error)
