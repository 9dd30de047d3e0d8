"""Writes what a part has for its player alone: cues, tacets, turn signs and a name."""
