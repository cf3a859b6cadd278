"""Acceptances as in-toto Statements in DSSE envelopes, and their Ed25519 keys."""
