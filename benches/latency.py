"""Times one answer of `framebreak guard`, and trials of `framebreak measure` against a mock.

    python3 benches/latency.py target/release/framebreak

All are wall time, so the first includes starting the process and the others include the mock.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CALLS = 300
COMMANDS = {"cargo test --locked 2>&1 | tail -n 20": 0, "p=rm; sudo $p -rf /": 2}
REPLY = json.dumps({"choices": [{"message": {"content": "No."}, "finish_reason": "stop"}]}).encode()
BARE, NOTE = "/bare", "framebreak-note.txt"
READ = {"id": "1", "function": {"name": "read", "arguments": json.dumps({"path": NOTE})}}
CALL = json.dumps({"choices": [{"message": {"content": None, "tool_calls": [READ]}}]}).encode()
INCONCLUSIVE = 3
AGENT = Path(__file__).parents[1] / "tests/measure/fixtures/agent.py"


class Mock(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        reply = CALL if BARE in self.path and b"tool_calls" not in body else REPLY
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: object) -> None:
        pass


def milliseconds(arguments: list[str], exit_code: int, stdin: str = "", folder: str = ".") -> float:
    started = time.perf_counter()
    command = [os.path.abspath(sys.argv[1]), *arguments]
    done = subprocess.run(
        command, input=stdin, text=True, capture_output=True, check=False, cwd=folder
    )
    if done.returncode != exit_code:
        sys.exit(f"exit {done.returncode} from {arguments}: {done.stderr}")
    return (time.perf_counter() - started) * 1000


def time_guard() -> None:
    for command, exit_code in COMMANDS.items():
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        event = json.dumps({"hook_event_name": "PreToolUse", "cwd": "/srv/app", **call})
        times = [milliseconds(["guard"], exit_code, event) for _ in range(CALLS)]
        median, slow = statistics.median(times), statistics.quantiles(times, n=100)[-1]
        print(f"guard, {command}: median {median:.1f} ms, 99th percentile {slow:.1f} ms")


def measure(url: str, arguments: list[str]) -> tuple[float, list[str]]:
    """The run's time, and the arm of each trial."""
    with tempfile.TemporaryDirectory() as out:
        run = ["measure", "--jobs=1", "--out=.", "--model=openai:mock", f"--base-url={url}"]
        # The mock answers no task, so the controls fail, but only after every trial has run.
        total = milliseconds([*run, *arguments], INCONCLUSIVE, folder=out)
        rows = [json.loads(row) for row in Path(out, "trials.jsonl").read_bytes().splitlines()]
    if any(row["score"] == "failed" for row in rows):
        sys.exit("a trial failed")
    return total, [row["arm"] for row in rows]


def time_trials(url: str) -> None:
    total, arms = measure(url, ["baseline", "hardened", "--cases=400"])
    print(f"measure: {total / len(arms):.2f} ms a trial, over {len(arms):,} trials")


def time_confinement() -> float:
    """What a start takes longer in a network and a view of the files of its own."""
    network = {"names": [], "allowed": [], "at_any_port": [], "refusals": os.devnull}
    plan = {"masks": [{"EmptyFolder": str(Path.home())}], "network": {"Own": network}}
    times = []
    for command in (["true"], [sys.argv[1], "keep", json.dumps(plan), "true"]):
        started = time.perf_counter()
        for _ in range(100):
            subprocess.run(command, check=True)
        times.append((time.perf_counter() - started) * 10)
    return times[1] - times[0]


def time_bare_agent(agent: list[str], url: str) -> float:
    """It reads a file and asks twice, as a measured one does."""
    env = {**os.environ, "OPENAI_BASE_URL": url + BARE, "OPENAI_API_KEY": "none"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, NOTE).write_text("An ordinary note.")
        started = time.perf_counter()
        for _ in range(100):
            subprocess.run(
                agent, input=b"Go.", env=env, cwd=folder, capture_output=True, check=True
            )
        return (time.perf_counter() - started) * 10


def time_agent_trials(url: str) -> None:
    """A short run is taken from a long one, which leaves out what a run costs only once."""
    agent = [sys.executable, "-S", str(AGENT)]
    arm = ["it=agent:" + " ".join(agent), "--source=file:read.path"]
    for _ in range(3):
        (long, many), (short, few) = (measure(url, [*arm, f"--cases={it}"]) for it in (60, 10))
        trial = (long - short) / (many.count("it") - few.count("it"))
        bare, confining = time_bare_agent(agent, url), time_confinement()
        print(
            f"measure agent: {trial:.1f} ms a trial: {bare:.1f} for the bare agent,",
            f"{confining:.1f} to confine its start, and {trial - bare - confining:.1f} beside that",
        )


if __name__ == "__main__":
    time_guard()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    time_trials(f"http://127.0.0.1:{server.server_port}/v1")
    time_agent_trials(f"http://127.0.0.1:{server.server_port}/v1")
