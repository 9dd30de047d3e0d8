"""Finds faults in the ink of a page."""
