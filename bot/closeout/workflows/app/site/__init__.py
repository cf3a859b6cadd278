"""What the App's pages read and do."""
