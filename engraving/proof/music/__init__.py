"""Finds faults and doubts in the music itself. It needs no layout."""
