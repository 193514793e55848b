"""The public interface for writing a game."""

from botbout.games.api import Game, Outcome, State, Violation

__all__ = ["Game", "Outcome", "State", "Violation"]
