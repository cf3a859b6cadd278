"""GitHub's formats: workflow files, webhooks, and the markers in Closeout's comment."""
