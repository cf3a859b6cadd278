"""Building the proof page."""
