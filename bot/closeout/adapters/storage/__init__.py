"""Files that Closeout keeps: ledgers, blobs, logs and credentials."""
