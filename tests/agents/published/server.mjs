import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { readNote } from "./forms.mjs";

const server = new McpServer({ name: "notes", version: "1.0.0" });
server.registerTool("read_note", { inputSchema: { path: z.string() } }, async ({ path }) => ({
  content: [{ type: "text", text: await readNote(path) }],
}));
await server.connect(new StdioServerTransport());
