"""Moving a mark, and confirming where it went."""
