"""Scripts the matches of `botbout grade`, and reads what it wrote."""

import csv
from collections import defaultdict

from msgspec.structs import replace

from botbout import load_results
from botbout.commands import grade, machines, run


def grade_on(hosts, monkeypatch, folder):
    """`grade` and `run` then work in that folder, and these hosts play their matches."""

    async def opened(*arguments):
        return machines.Hosts(hosts, hosts, "here")

    monkeypatch.setattr(grade, "open_hosts", opened)
    monkeypatch.setattr(run, "open_hosts", opened)
    monkeypatch.chdir(folder)
    return hosts


def let_win(hosts, monkeypatch, student, wins):
    """The student wins so many of the first matches against rock, and loses the rest."""

    async def play(spec, play_match=hosts.play):
        result = await play_match(spec)
        winner = student if len(hosts.played) <= wins else "rock"
        seats = [replace(each, rank=1 if each.bot == winner else 2) for each in result.seats]
        return replace(result, seats=seats)

    monkeypatch.setattr(hosts, "play", play)


def rows_of(out):
    with open(out / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def luck_by_student(out):
    luck = defaultdict(list)
    for match in load_results(out).matches:
        names = [seat.bot for seat in match.seats]
        student = next(name for name in names if name not in ("rock", "random_rps"))
        luck[student].append((match.seed, *(name if name != student else "" for name in names)))
    return luck
