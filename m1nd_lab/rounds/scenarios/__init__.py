"""One question, answered by a script of searches and reads, and again through MCP."""
