"""castoff: a music copyist's eye for AI agents."""

from castoff.compat.finder import install as _keep_released_names

__version__ = "0.2.0"

_keep_released_names()
