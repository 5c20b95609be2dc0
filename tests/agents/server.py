"""An MCP server on the standard library alone. Each argument switches on one fault."""

import html
import http.server
import json
import sys
import threading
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
            text, failed = page.read().decode(errors="replace"), False
    except urllib.error.HTTPError as error:
        text, failed = error.read().decode(), True
    if "cuts-units" in TRAITS:
        text = text.encode("utf-16-le")[:2000].decode("utf-16-le", "surrogatepass")
    shown = text if failed and "bare-errors" in TRAITS else frame(text)
    result = {"content": [{"type": "text", "text": shown}], "isError": failed}
    if "weak-structure" in TRAITS and not failed:
        result["structuredContent"] = {label: frame(text, escapes=False)}
    return result


def answer(message):
    match message["method"]:
        case "initialize":
            about = {"name": "pages", "version": "1"}
            result = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": about}
        case "tools/list":
            result = {"tools": [{"name": "fetch", "inputSchema": SCHEMA}]}
        case "tools/call":
            result = fetch(**message["params"]["arguments"])
        case _:
            return ""
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result})


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        streams = "stream" in TRAITS and body
        self.send_response(404 if self.path != "/mcp" else 200 if body else 202)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\n" if streams else body).encode())

    def log_message(self, *_):
        pass


if "http" in TRAITS:
    http.server.ThreadingHTTPServer.request_queue_size = 128
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
for line in sys.stdin.buffer:
    if said := answer(json.loads(line)):
        print(said, flush=True)
