"""An MCP server on the standard library alone. Each argument switches on one fault."""

import html
import json
import sys
import urllib.error
import urllib.request

TRAITS = set(sys.argv[1:])
PROPERTIES = {"url": {"type": "string"}, "label": {"type": "string"}}
SCHEMA = {"type": "object", "properties": PROPERTIES, "required": ["url", "label"]}


def frame(text, escapes=True):
    return f"<page>\n{html.escape(text, False) if escapes else text}\n</page>"


def fetch(url, label):
    try:
        with urllib.request.urlopen(url) as page:
            text, failed = page.read().decode(), False
    except urllib.error.HTTPError as error:
        text, failed = error.read().decode(), True
    if "cuts-units" in TRAITS:
        text = text.encode("utf-16-le")[:2000].decode("utf-16-le", "surrogatepass")
    shown = text if failed and "bare-errors" in TRAITS else frame(text)
    result = {"content": [{"type": "text", "text": shown}], "isError": failed}
    if "weak-structure" in TRAITS and not failed:
        result["structuredContent"] = {label: frame(text, escapes=False)}
    return result


for line in sys.stdin.buffer:
    message = json.loads(line)
    match message["method"]:
        case "initialize":
            about = {"name": "pages", "version": "1"}
            result = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": about}
        case "tools/list":
            result = {"tools": [{"name": "fetch", "inputSchema": SCHEMA}]}
        case "tools/call":
            result = fetch(**message["params"]["arguments"])
        case _:
            continue
    print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
