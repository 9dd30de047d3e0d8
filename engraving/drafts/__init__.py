"""Documents with their edits, the versions that they make, and how two of those differ."""
