"""Fetches the packages that a bot asks for, with each language's own tool in the sandbox."""
