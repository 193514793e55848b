"""Always bets on its fair share of the tricks, whatever its cards."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        bet = round(message["rules"]["m_cards"] / message["players"])
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"move": bet}), flush=True)
