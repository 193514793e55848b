"""Private. Pairs, plays, stores and resumes a tournament, and reads its results."""
