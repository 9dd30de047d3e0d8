"""What is drawn where, and what touches what."""
