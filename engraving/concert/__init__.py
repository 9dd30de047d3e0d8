"""From a score to a concert: finishing each document, seating, folders and the report."""
