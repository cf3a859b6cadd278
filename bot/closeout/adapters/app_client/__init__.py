"""The client of the App's API."""
