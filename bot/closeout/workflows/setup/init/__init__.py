"""Sets a repository up: a policy for its test runners, and the workflows."""
