"""One score and its history."""
