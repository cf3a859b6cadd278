"""Evaluating a pull request, merge group or local branch."""
