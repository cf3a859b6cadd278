"""What may run on the App's own machine, and what is due there."""
