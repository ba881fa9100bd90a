"""An MCP server: on stdio, or over HTTP on the port that it is given."""

import os
import sys

from mcp.server.mcpserver import MCPServer

server = MCPServer("orders")


@server.tool()
def lookup(order_id: int) -> str:
    return f"Order {order_id} has shipped."


@server.tool()
def key() -> str:
    return "real" if os.environ["OPENAI_API_KEY"].startswith("sk-") else "stand-in"


if len(sys.argv) > 1:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
