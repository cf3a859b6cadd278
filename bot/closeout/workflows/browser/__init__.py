"""Browser checks: serving the site, walking each case, and having it judged."""
