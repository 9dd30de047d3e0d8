"""Preparing: the workflow, and the stored format of a prepared directory."""
