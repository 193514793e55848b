"""Starts, limits, measures and kills untrusted programs."""

from botbout.sandbox.box import Box, Finished
from botbout.sandbox.launch import Quota
from botbout.sandbox.levels import Sandbox, open_sandbox
from botbout.sandbox.warm import WarmSandboxes

__all__ = ["Box", "Finished", "Quota", "Sandbox", "WarmSandboxes", "open_sandbox"]
