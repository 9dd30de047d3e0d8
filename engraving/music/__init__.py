"""The one typed reading of a document: its notes, instruments, directions and form.

Measures, staves and instruments count from 1. Time is in whole notes. Start at `reading.py`.
"""
