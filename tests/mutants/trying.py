"""Runs single tests, against the originals or against one mutant."""

import math
import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

MEMORY_KIB = 4 << 20
# A survivor meets every test that reaches it, so with the slow ones a run would take hours.
QUICK_SECONDS = 0.5


@dataclass(frozen=True)
class Test:
    program: Path
    name: str
    # Processor time, which other load on the machine leaves nearly alone.
    seconds: float
    reached: frozenset[int]

    @property
    def is_quick(self) -> bool:
        return self.seconds <= QUICK_SECONDS


def names(program: Path) -> list[str]:
    def listed(*options: str) -> set[str]:
        lines = subprocess.check_output([program, "--list", *options], text=True).splitlines()
        return {line.removesuffix(": test") for line in lines if line.endswith(": test")}

    return sorted(listed() - listed("--ignored"))


def survey(program: Path, name: str, copy: Path, only_quick: bool) -> Test:
    """Runs the test against the originals, to learn its time and the functions that it calls."""
    limit = 1 if only_quick else 600
    with tempfile.NamedTemporaryFile("r") as reached:
        code, seconds = run(program, name, copy, {"REACHED": reached.name}, limit)
        if code != 0 and not (only_quick and seconds > QUICK_SECONDS):
            raise SystemExit(f"{name} fails without a mutant")
        return Test(program, name, seconds, frozenset(map(int, reached.read().split())))


def outcome(test: Test, mutant: int, copy: Path) -> str:
    limit = math.ceil(2 + 5 * test.seconds)
    code, _ = run(test.program, test.name, copy, {"MUTANT": str(mutant)}, limit)
    return {0: "missed", -signal.SIGXCPU: "timeout"}.get(code, "caught")


def run(
    program: Path, name: str, copy: Path, variables: dict[str, str], limit: int
) -> tuple[int, float]:
    limited = f'ulimit -c 0 && ulimit -v {MEMORY_KIB} && ulimit -S -t {limit} && exec "$@"'
    quiet = {"INSTA_UPDATE": "no", "INSTA_WORKSPACE_ROOT": str(copy), "RUST_BACKTRACE": "0"}
    child = subprocess.Popen(
        ["/bin/sh", "-c", limited, "sh", program, "--exact", name],
        cwd=copy,
        env={**os.environ, **quiet, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return child.returncode, usage.ru_utime + usage.ru_stime
