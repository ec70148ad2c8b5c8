"""MCP: the HTTP thread, the stdio bridge and host configuration."""
