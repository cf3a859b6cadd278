"""Evaluating a pull request or merge group on GitHub, and publishing its verdict."""
