"""Who is who: agents, authors, maintainers, and their approvals."""
