"""JavaScript that runs inside other programs."""
