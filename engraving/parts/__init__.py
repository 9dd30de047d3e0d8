"""The players' parts."""
