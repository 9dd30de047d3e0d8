"""Style keys, their values, and house styles."""
