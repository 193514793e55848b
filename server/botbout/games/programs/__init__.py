"""A game that is a program: its game.toml, and a `State` that asks it. No process starts here."""
