"""Counts what the opponent plays after each pair of moves, and beats its favourite."""

from __future__ import annotations

import json
import random
import sys

BEATEN_BY = {"R": "P", "P": "S", "S": "R"}

followers: dict[tuple[str, str], dict[str, int]] = {}
counts = dict.fromkeys("RPS", 0)

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        random.seed(message["entropy"])
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        view = message["view"]
        if view["opponent_last"]:
            counts[view["opponent_last"]] += 1
        pair = (view["my_last"], view["opponent_last"])
        counts = followers.setdefault(pair, dict.fromkeys("RPS", 0))
        favourites = [move for move in counts if counts[move] == max(counts.values())]
        print(json.dumps({"move": BEATEN_BY[random.choice(favourites)]}), flush=True)
