"""castoff: a music copyist's eye for AI agents."""

import os

__version__ = "0.2.0"

# In a clone without symbolic links, as on Windows, the links to the folders are plain files.
if os.path.isfile(os.path.join(__path__[0], "actors")):
    __path__ = [*__path__, os.path.dirname(__path__[0])]
