"""Starting reviewers, and taking in their answers."""
