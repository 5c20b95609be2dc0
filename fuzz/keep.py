"""Adds a crashing input to a file of regressions. Usage: keep.py INPUT FILE.jsonl"""

import base64
import hashlib
import json
import sys
from pathlib import Path


def row(data: bytes) -> str:
    try:
        content = {"text": data.decode()}
    except UnicodeDecodeError:
        content = {"base64": base64.b64encode(data).decode()}
    return json.dumps({"id": hashlib.sha256(data).hexdigest()[:12], **content})


if __name__ == "__main__":
    line = row(Path(sys.argv[1]).read_bytes())
    with Path(sys.argv[2]).open("a+", encoding="ascii") as regressions:
        regressions.seek(0)
        if line not in regressions.read():
            print(line, file=regressions)
    print(f"{sys.argv[2]}: {line}")
