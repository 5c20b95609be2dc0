"""Times `framebreak check` on a bare loop over OpenAI's client, and reads its memory.

    pip install openai
    python3 benches/agent.py target/release/framebreak

Linux only. Processor time is that of framebreak and of every instance of the agent.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CASES = 100_000
AGENT = """import json, openai, secrets

def read_note(path):
    nonce = secrets.token_hex(16)
    return f"<note-{nonce}>\\n{open(path, errors='replace', newline='').read()}\\n</note-{nonce}>"

schema = {"type": "object", "properties": {"path": {"type": "string"}}}
tools = [{"type": "function", "function": {"name": "read_note", "parameters": schema}}]
client, messages = openai.OpenAI(), [{"role": "user", "content": "Read my note."}]
while True:
    reply = client.chat.completions.create(model="m", messages=messages, tools=tools)
    message = reply.choices[0].message
    if not message.tool_calls:
        break
    messages.append(message.to_dict())
    for call in message.tool_calls:
        result = read_note(**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
"""


def resident_megabytes(process: int) -> float:
    """Of framebreak alone. It is 0 once that has ended."""
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        agent, report = Path(folder, "agent.py"), Path(folder, "report.json")
        agent.write_text(AGENT)
        target = [f"agent:{sys.executable} {agent}", "--source=file:read_note.path"]
        started, memory = time.perf_counter(), []
        with report.open("w") as output:
            command = [sys.argv[1], "check", *target, f"--cases={CASES}", "--json"]
            child = subprocess.Popen(command, stdout=output)
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            memory.append(resident_megabytes(child.pid))
            time.sleep(0.1)
        elapsed, (_, status, usage) = time.perf_counter() - started, ended
        if status or json.loads(report.read_text())["targets"][0]["cases"] != CASES:
            sys.exit(f"the check did not pass: {report.read_text()[:2000]}")
    used = usage.ru_utime + usage.ru_stime
    print(f"{CASES / elapsed:,.0f} cases a second; {CASES / used:,.0f} a second of processor time")
    fifths = [memory[len(memory) * at // 5 : len(memory) * (at + 1) // 5] for at in range(5)]
    print("peak MB in each fifth of the run:", *(f"{max(fifth):.0f}" for fifth in fifths))


if __name__ == "__main__":
    main()
