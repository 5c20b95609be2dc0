"""Runs the command that the extension holds, always in a process of its own."""

import os
import signal
import sys
from typing import NoReturn

from . import _native

# Isolated, so that no file in the working folder is taken for a module.
OWN_COMMAND = [
    *(sys.executable, "-I", "-S", "-c"),
    "import sys; sys.path.append(sys.argv.pop(1)); from framebreak._command import main; main()",
    os.path.dirname(os.path.dirname(os.path.abspath(__file__))),
]
TOOL_RECEIPTS = ("pipx_metadata.json", "uv-receipt.toml")


def is_in_projects_environment() -> bool:
    """An environment that pipx or uv made for this command alone has none of the user's imports."""
    is_tool = any(os.path.exists(os.path.join(sys.prefix, name)) for name in TOOL_RECEIPTS)
    return sys.prefix != sys.base_prefix and not is_tool and not sys.flags.isolated


def path_with_own_python() -> str:
    return os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])


def main() -> NoReturn:
    # Python's handler would wait for the extension to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if is_in_projects_environment():
        os.environ["PATH"] = path_with_own_python()
    sys.exit(_native.run(OWN_COMMAND, sys.argv[1:]))
