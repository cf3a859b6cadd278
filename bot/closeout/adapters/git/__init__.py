"""Git on disk: repositories, commits and work trees."""
