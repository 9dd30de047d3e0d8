"""From finished pages to files."""
