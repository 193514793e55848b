"""Drops its disc as near the centre as there is room."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        width, height = message["rules"]["width"], message["rules"]["height"]
        centre_first = sorted(range(width), key=lambda x: abs(x - width // 2))
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        columns = message["view"]["columns"]
        move = next(x for x in centre_first if len(columns[x]) < height)
        print(json.dumps({"move": move}), flush=True)
