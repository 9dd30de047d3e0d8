"""Cues: where a player needs one, and whose line it should be."""
