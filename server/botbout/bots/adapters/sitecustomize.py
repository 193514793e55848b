"""Puts a bot's fetched packages after the standard library, and before the runtime's own.

PYTHONPATH alone would let an old backport, such as `typing`, hide the real module.
"""

import os
import site
import sys

_fetched = os.path.join(os.path.dirname(os.path.dirname(__file__)), "lib")
_installed = [place for place, folder in enumerate(sys.path) if folder.endswith("-packages")]
sys.path.insert(min(_installed, default=len(sys.path)), _fetched)
site.addsitedir(_fetched)  # for its .pth files
