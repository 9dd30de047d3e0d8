"""The tools, each with its arguments and reply beside its handler."""
