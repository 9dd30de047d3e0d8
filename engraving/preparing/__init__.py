"""From a score as it came to pages that are ready to print."""
