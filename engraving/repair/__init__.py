"""Curing the faults that `proof` finds."""
