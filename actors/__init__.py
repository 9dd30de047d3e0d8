"""Thin shells that own state and I/O."""
