"""Always plays paper."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        # Without flush, the reply would wait in a buffer until the time ran out.
        print(json.dumps({"move": "P"}), flush=True)
