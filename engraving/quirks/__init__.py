"""What one engine needs, and the other does not."""
