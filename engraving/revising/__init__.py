"""Gives a revised score the layout of the score before it."""
