"""The JSON lines that a referee and a bot exchange."""
