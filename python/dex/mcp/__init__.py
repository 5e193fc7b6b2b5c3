"""`dex mcp`: the commands as tools, from one warm process."""
