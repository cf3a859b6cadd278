"""Checks how Closeout is set up for a repository, and changes nothing."""
