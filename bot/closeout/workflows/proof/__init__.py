"""Taking runs, reports and proof files into the ledger."""
