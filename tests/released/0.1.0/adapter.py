"""An adapter for version 1 of the protocol, which knows nothing later."""

import json
import sys

sys.stdin.reconfigure(encoding="utf-8", newline="\n")
print(json.dumps({"protocol": 1, "slots": ["text"], "optional": ["tag"]}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    text, tag = request["args"]["text"], request["args"].get("tag", "data")
    answer = {"output": f"<{tag}>\n{text}\n</{tag}>"}
    if not text:
        answer = {"error": {"type": "Empty", "message": "no text", "bases": ["ValueError"]}}
    print(json.dumps({"id": request["id"], "seconds": 0, **answer}), flush=True)
