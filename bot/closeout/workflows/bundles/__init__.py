"""Taking in the artifacts that workflows upload, for the App and the action alike."""
