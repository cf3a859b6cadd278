"""A project's own files: its settings, scripts, Dockerfiles and plans."""
