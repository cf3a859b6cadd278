"""The `/closeout` commands, and their effects."""
