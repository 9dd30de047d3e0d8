"""What several actors need: a cache, files, PDFs, threads and the settings."""
