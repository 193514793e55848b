"""Reads a learning system's export of its gradebook, and fills in one assignment's marks."""

from botbout.grading.gradebook.export import Export

__all__ = ["Export"]
