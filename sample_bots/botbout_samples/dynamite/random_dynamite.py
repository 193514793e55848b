"""Plays any move at random, dynamite too while it has some."""

import json
import random
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        random.seed(message["entropy"])
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        moves = "RPSWD" if message["view"]["my_dynamite"] > 0 else "RPSW"
        print(json.dumps({"move": random.choice(moves)}), flush=True)
