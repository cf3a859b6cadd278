"""GitHub's API. Import its modules late where start-up time matters: PyGithub is slow to load."""
