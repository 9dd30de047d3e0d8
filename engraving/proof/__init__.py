"""Finding the faults that a music librarian would send back."""
