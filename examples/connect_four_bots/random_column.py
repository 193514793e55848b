"""Drops its disc into any column that has room."""

import json
import random
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        random.seed(message["entropy"])
        height = message["rules"]["height"]
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        columns = message["view"]["columns"]
        free = [x for x, column in enumerate(columns) if len(column) < height]
        print(json.dumps({"move": random.choice(free)}), flush=True)
