"""Joins the CI that a team already has: its test step becomes an item, and the action takes its place."""
