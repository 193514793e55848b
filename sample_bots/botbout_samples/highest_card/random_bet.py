"""Bets any number of tricks at random."""

import json
import random
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        random.seed(message["entropy"])
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        bet = random.randint(0, len(message["view"]["cards"]))
        print(json.dumps({"move": bet}), flush=True)
