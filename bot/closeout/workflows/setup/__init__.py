"""The first day: `init`, `doctor` and `demo`."""
