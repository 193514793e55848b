"""Plays OpenSpiel's turn-based games of perfect information, by Monte Carlo tree search.

It needs pyspiel in the sandbox. In a clone:
botbout match examples/openspiel_searcher.py sample:random --game openspiel:connect_four \\
    --runtime python=.venv
"""

import json
import sys

import pyspiel

PLAYOUTS = 1000  # for each move. Lower it for a long game, such as chess

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        game = pyspiel.load_game(message["game"].removeprefix("openspiel:"), message["rules"])
        state, seed = game.new_initial_state(), message["seed"] % 2**31
        if "position" in message:  # from a book of chess openings
            state = game.new_initial_state(message["position"])
        at_random = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed)
        search = pyspiel.MCTSBot(
            game,
            at_random,
            uct_c=1.5,
            max_simulations=PLAYOUTS,
            max_memory_mb=100,
            solve=True,
            seed=seed,
            verbose=False,
        )
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        for action in message["view"]["actions"]:  # its own last move comes back among them
            state.apply_action(action)
        print(json.dumps({"move": search.step(state)}), flush=True)
