"""The bodies of the App's API."""
