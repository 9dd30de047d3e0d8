"""Cleaning up an import: handing what was set by hand back to the style."""
