"""Plays what would have beaten the opponent's last move."""

import json
import sys

BEATEN_BY = {"R": "P", "P": "S", "S": "R"}

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        last = message["view"]["opponent_last"] or "R"
        print(json.dumps({"move": BEATEN_BY[last]}), flush=True)
