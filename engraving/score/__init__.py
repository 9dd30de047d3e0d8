"""A score as a file: its XML, its elements, and the edits that it can take."""
