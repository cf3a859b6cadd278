"""The values that every rule reads: policy, facts, ledger, records and verdict."""
