"""Casting off: which measures go on each system, and which systems on each page."""
