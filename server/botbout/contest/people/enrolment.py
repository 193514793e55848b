"""Brings a roster's people into a contest: who is new, and who is in it already."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count, product
from typing import Literal, NamedTuple

import sqlalchemy as sa
from pydantic import Field

from botbout.contest import inputs, models
from botbout.contest.access import Visit
from botbout.contest.fields import LONGEST_NAME
from botbout.contest.options import MOST_ENTRANTS
from botbout.contest.people import links
from botbout.contest.people.people import (
    active_versions,
    add_entrant,
    add_member,
    check_open,
    invitation,
)
from botbout.contest.people.roster import Person, read_roster
from botbout.contest.people.roster_sheet import Choices
from botbout.contest.refusals import Conflict, NotFound
from botbout.errors import InputError
from botbout.store import entrants, people, sent_forms, tokens
from botbout.store.contests import Contest
from botbout.store.entrants import Entrant, name_key
from botbout.store.people import Person as Member
from botbout.store.sent_forms import Roster
from botbout.support.text import listed

_Someone = Person | Member


class Place(NamedTuple):
    """What becomes of one person on a roster."""

    person: Person
    name: str  # on the site. One who plays alone shares it with their entrant, and so with no other
    known: Member | None  # who they are in the contest. None if they are new
    lookalike: Member | None  # whom they may or may not be. The organiser can overrule us
    entrant: Entrant | None  # which they are in, or join. None if it is new
    problem: str = ""  # why they can't be in the team that the roster names


class RosterArguments(Choices):
    """What a caller who sees no preview says about a roster."""

    namesakes: Literal["same", "new"] | None = Field(
        default=None, description="Who someone is who has an entrant's name, and another email."
    )


def invite_without_preview(
    visit: Visit, contest: int, data: bytes, given: RosterArguments
) -> list[models.Invitation]:
    """Refuses to guess at a namesake, since the wrong email would be sent an entrant's link."""
    visit.need_organiser()
    roster = read_roster(data, Choices(**given.model_dump(exclude={"namesakes"})))
    doubtful = [
        person
        for person, _, known, lookalike, *_ in preview(visit, contest, roster)
        if known and lookalike and _differ(_email, person, known)
    ]
    if doubtful and not given.namesakes:
        raise InputError(
            f"On line {doubtful[0].line} of the roster, {doubtful[0].name!r} has the name of an "
            "entrant and another email. If such rows are the same people, add ?namesakes=same "
            "to the URL. If they are others, add ?namesakes=new."
        )
    overruled = {person.line for person in doubtful if given.namesakes == "new"}
    return invite(visit, contest, roster, overruled)


def keep(visit: Visit, contest: int, data: bytes) -> str:
    """Stores a roster for its preview, and gives its key."""
    with visit.organising(contest) as (connection, _):
        return sent_forms.keep_roster(connection, Roster(contest, data))


def kept(visit: Visit, key: str) -> Roster:
    visit.need_organiser()
    with visit.database.reading() as connection:
        if roster := sent_forms.find_roster(connection, key):
            return roster
    raise NotFound("The site no longer has that roster. Choose its file again on the Manage page.")


def preview(visit: Visit, contest: int, roster: Sequence[Person]) -> list[Place]:
    visit.need_organiser()
    with visit.database.reading() as connection:
        return _places(connection, visit.contest(connection, contest), roster, ())


def invite(
    visit: Visit, number: int, roster: Sequence[Person], overruled: Collection[int] = ()
) -> list[models.Invitation]:
    """Those who are in keep their links and names, so a roster can be sent again.

    `overruled` holds the lines whose lookalike is the opposite of what the preview took it for.
    """
    invitations = []
    with visit.organising(number) as (connection, contest):
        versions = active_versions(connection, number)
        places = _places(connection, contest, roster, overruled)
        for person, name, known, _, entrant, problem in places:
            if problem:
                raise Conflict(f"Nobody was invited. On line {person.line}: {problem}")
            link = None
            if known:
                member = _update(connection, known, person)
            else:
                check_open(contest)
                team = person.team or name
                entrant = entrants.named(connection, number, team)
                entrant = entrant or add_entrant(connection, contest, team, house=False)
                new = inputs.NewPerson(name=name, email=person.email, student_id=person.student_id)
                member = add_member(connection, contest, entrant, new)
                link = links.issue(visit, connection, tokens.holder_for(member))
            invitations.append(invitation(visit, member, entrant, versions, link))
    return invitations


def _update(connection: sa.Connection, known: Member, person: Person) -> Member:
    email = person.email or known.email
    student_id = known.student_id if _id(person) in ("", _id(known)) else person.student_id
    people.change(connection, known.id, email=email, student_id=student_id)
    return known._replace(email=email, student_id=student_id)


def _places(
    connection: sa.Connection,
    contest: Contest,
    roster: Sequence[Person],
    overruled: Collection[int],
) -> list[Place]:
    members = people.of_contest(connection, contest.id)
    matcher = _Matcher(roster, members)
    sure, by_name = matcher.pair(_id, _email), dict[Person, Member]()
    for sign, name_of in product((_id, _email), (_name, _unnumbered)):
        sure |= matcher.pair(name_of, sign)
    for name_of in (_name, _unnumbered):
        by_name |= matcher.pair(name_of, unless=lambda *both: _differ(_id, *both))
    under_another_name = matcher.pair(_id) | matcher.pair(_email)

    field = {each.id: each for each in entrants.of_contest(connection, contest.id)}
    by_key = {name_key(each.name): each for each in field.values()}
    taken = by_key.keys() | {name_key(each.team) for each in roster if each.team}
    places = []
    for person in roster:
        known = sure.get(person) or by_name.get(person)
        lookalike = under_another_name.get(person)
        if person in by_name and (person.email or person.student_id):  # it would be given those
            lookalike = known
        if lookalike and person.line in overruled:
            known = None if known else lookalike
        if known:
            name, entrant = known.name, field.get(known.entrant_id or 0)
        elif person.team:
            name, entrant = person.name, by_key.get(name_key(person.team))
        else:
            name, entrant = _free_name(person.name, taken), None
            taken.add(name_key(name))
        places.append(Place(person, name, known, lookalike, entrant))
    if (total := len(taken)) > MOST_ENTRANTS:
        raise Conflict(
            f"A contest holds at most {MOST_ENTRANTS:,} entrants, and this roster would make "
            f"{total:,}. Split it among several contests."
        )
    return list(_with_problems(places, members, contest.team_size))


def _with_problems(places: list[Place], members: list[Member], team_size: int) -> Iterator[Place]:
    """A roster moves nobody, since the bot that they have worked on would stay behind."""
    sizes: Counter[object] = Counter(each.entrant_id for each in members)
    vouched_for = {place.known.entrant_id for place in places if place.known}
    for place in places:
        team, entrant, problem = place.person.team, place.entrant, ""
        if team and entrant and name_key(entrant.name) != name_key(team):
            problem = (
                f"{place.name} is in the contest with {entrant.name!r}, and not {team!r}. Remove "
                "them from that entrant or rename it first, or leave their team empty."
            )
        elif entrant and entrant.house:
            problem = f"The team {team!r} has a house bot's name. Rename one of them."
        elif entrant and entrant.id not in vouched_for:  # anyone may have joined under that name
            inside = [each.name for each in members if each.entrant_id == entrant.id]
            problem = (
                f"The contest has an entrant {team!r}, with {listed(inside)}, who would see this "
                "team's code. If that is the same team, put one of them on the roster too. If "
                "not, rename one of the two."
            )
        elif team and not place.known:
            sizes[key := entrant.id if entrant else name_key(team)] += 1
            if sizes[key] > team_size:
                problem = (
                    f"The team {team!r} is full: this contest's team size is {team_size}. "
                    "Raise that in its settings, or split the team."
                )
        yield place._replace(problem=problem)


class _Matcher:
    """Pairs a roster's people with members, each at most once. Ask for the surest signs first."""

    def __init__(self, roster: Sequence[Person], known: Sequence[Member]) -> None:
        self._roster, self._known = list(roster), list(known)

    def pair(
        self,
        *signs: Callable[[_Someone], str],
        unless: Callable[[Person, Member], bool] = lambda _person, _member: False,
    ) -> dict[Person, Member]:
        waiting: dict[tuple[str, ...], list[Member]] = {}
        for member in self._known:
            waiting.setdefault(tuple(sign(member) for sign in signs), []).append(member)
        pairs = {}
        for person in self._roster:
            key = tuple(sign(person) for sign in signs)
            alike = waiting.get(key, []) if all(key) else []
            if found := next((each for each in alike if not unless(person, each)), None):
                alike.remove(found)
                pairs[person] = found
        paired = set(pairs.values())
        self._roster = [each for each in self._roster if each not in pairs]
        self._known = [each for each in self._known if each not in paired]
        return pairs


def _name(someone: _Someone) -> str:
    return name_key(someone.name)


def _unnumbered(someone: _Someone) -> str:
    """A member's name without the number that `_free_name` may have given it."""
    is_ours = isinstance(someone, Member)
    return re.sub(r" \(\d+\)$", "", _name(someone)) if is_ours else _name(someone)


def _email(someone: _Someone) -> str:
    return someone.email.casefold()


def _id(someone: _Someone) -> str:
    """A spreadsheet may save 007 as 7 or as 7.0."""
    return someone.student_id.removesuffix(".0").lstrip("0").casefold()


def _differ(sign: Callable[[_Someone], str], person: Person, member: Member) -> bool:
    return len({sign(person), sign(member)} - {""}) == 2


def _free_name(name: str, taken: Collection[str]) -> str:
    if name_key(name) not in taken:
        return name
    stem = name[: LONGEST_NAME - len(f" ({MOST_ENTRANTS})")].rstrip()
    numbered = (f"{stem} ({number})" for number in count(2))
    return next(each for each in numbered if name_key(each) not in taken)
