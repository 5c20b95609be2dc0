"""Stands in for the interpreter of a `py:` target, and hands its streams to the host.

Usage: _relay.py SOCKET SHIM PLACE FUNCTION PINS
"""

import os
import signal
import socket
import sys


def main(address: str, shim: str) -> None:
    with socket.socket(socket.AF_UNIX) as host:
        host.connect(address)
        socket.send_fds(host, [b"%d %s" % (os.getpgrp(), os.fsencode(shim))], [0, 1, 2])
        code = int(host.recv(16) or 1)
    # It ends as the fork did, since the report says how.
    if code < 0:
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    sys.exit(code)


if __name__ == "__main__":
    main(*sys.argv[1:3])
