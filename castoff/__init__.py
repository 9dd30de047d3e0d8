"""castoff: a music copyist's eye for AI agents."""

__version__ = "0.1.0"
