"""Plays rock, paper, scissors in turn."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        move = "RPS"[(message["round"] - 1) % 3]
        print(json.dumps({"move": move}), flush=True)
