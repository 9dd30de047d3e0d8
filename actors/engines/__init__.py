"""The two engravers behind one protocol."""
