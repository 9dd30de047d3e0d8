"""Proofreading and repair."""
