"""Doing the work that is due, and the periodic tasks, such as the sweep."""
