"""Shows whether an LLM agent's handling of untrusted text holds, and has defences that do.

`wrap` frames a stranger's text for a prompt. `check` and `assert_holds` attack a function of yours.
"""

from ._checking import Finding, Options, Result, assert_holds, check
from ._defences import Envelope, Ledger, Markdown, ShellGuard, restore, unwrap, wrap
from ._native import Refused, __version__

__all__ = [
    "Envelope",
    "Finding",
    "Ledger",
    "Markdown",
    "Options",
    "Refused",
    "Result",
    "ShellGuard",
    "__version__",
    "assert_holds",
    "check",
    "restore",
    "unwrap",
    "wrap",
]
