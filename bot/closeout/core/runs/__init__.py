"""Which runs count: trust, retry limits, admission, and what their reports prove."""
