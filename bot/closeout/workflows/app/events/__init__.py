"""What makes work due: webhooks, the sweep and redelivery."""
