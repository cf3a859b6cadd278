"""`closeout upgrade`."""
