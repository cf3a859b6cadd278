"""What is remembered of a pull request for an audit, and what an audit makes of it."""
