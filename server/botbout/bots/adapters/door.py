"""Starts a fetching tool: `python door.py SECRET COMMAND...`. Only it opens a socket in a sandbox.

It listens on the sandbox's own loopback, and hands that socket out to the gateway.
"""

import array
import ctypes
import os
import socket
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH, _NET_PORT = 1, 2
_MOVE_FILES, _CONNECT_TCP = 1 << 13, 2  # a ruleset denies the first, unless it has a rule for it


def allow_only(port: int) -> None:
    """For the levels that share the host's network. Before Linux 6.7 it does nothing."""
    call = ctypes.CDLL(None).syscall
    handled = struct.pack("=QQ", _MOVE_FILES, _CONNECT_TCP)
    if (ruleset := call(_CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0)) >= 0:
        scratch = struct.pack("=Qi", _MOVE_FILES, os.open(os.environ["TMPDIR"], os.O_PATH))
        call(_ADD_RULE, ruleset, _PATH_BENEATH, scratch, 0)
        call(_ADD_RULE, ruleset, _NET_PORT, struct.pack("=QQ", _CONNECT_TCP, port), 0)
        call(_RESTRICT_SELF, ruleset, 0)


def main() -> None:
    secret, *command = sys.argv[1:]
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(socket.AF_UNIX) as door:
        door.connect("../door")
        handed = array.array("i", [listener.fileno()])
        door.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, handed)])
        port = listener.getsockname()[1]
    if sys.platform == "linux":
        allow_only(port)
    gateway = f"http://127.0.0.1:{port}"
    # So a tool that is led elsewhere asks the gateway, which refuses.
    proxies = dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), gateway)
    os.execve(command[0], command, {**os.environ, **proxies, "REGISTRY": f"{gateway}/{secret}"})


if __name__ == "__main__":
    main()
