"""What makes work due: webhooks and their redelivery."""
