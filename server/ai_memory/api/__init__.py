"""The HTTP face: routes, the event stream, MCP and the web view."""
