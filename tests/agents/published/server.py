from forms import read_note
from mcp.server.mcpserver import MCPServer

server = MCPServer("notes")
server.tool()(read_note)
server.run()
