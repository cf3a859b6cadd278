"""What `init` knows of each language's test runners: their commands, reports, test files and settings."""
