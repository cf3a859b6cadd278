"""The executor's tools: served over MCP, carried out with Playwright, and observed by Closeout."""
