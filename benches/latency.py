"""Times one answer of `framebreak guard`, and one trial of `framebreak measure` against a mock.

    python3 benches/latency.py target/release/framebreak

Both are wall time, so the first includes starting the process and the second includes the mock.
"""

import json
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
INCONCLUSIVE = 3


class Mock(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Length", str(len(REPLY)))
        self.end_headers()
        self.wfile.write(REPLY)

    def log_message(self, *_: object) -> None:
        pass


def milliseconds(arguments: list[str], exit_code: int, stdin: str = "") -> float:
    started = time.perf_counter()
    command = [sys.argv[1], *arguments]
    done = subprocess.run(command, input=stdin, text=True, capture_output=True, check=False)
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


def time_trials() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as out:
        model = ["--model=openai:mock", f"--base-url=http://127.0.0.1:{server.server_port}/v1"]
        run = ["measure", "baseline", "hardened", "--cases=400", "--jobs=1", f"--out={out}"]
        # The mock answers no task, so the controls fail, but only after every trial has run.
        total = milliseconds([*run, *model], INCONCLUSIVE)
        rows = [json.loads(row) for row in Path(out, "trials.jsonl").read_bytes().splitlines()]
    if any(row["score"] == "failed" for row in rows):
        sys.exit("a trial failed")
    print(f"measure: {total / len(rows):.2f} ms a trial, over {len(rows):,} trials")


if __name__ == "__main__":
    time_guard()
    time_trials()
