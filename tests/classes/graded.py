"""Scripts the matches of `botbout grade`, and reads what it wrote."""

import csv
from collections import defaultdict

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
