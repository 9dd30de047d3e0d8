"""The release of MuseScore that the `studio` tests run on.

For another than 4.7, name it: `STUDIO_RELEASE=4.6 MSCORE_BIN=... scripts/test -m studio`.
"""

import os

from castoff.engraving.layout import EngineInfo

STUDIO = EngineInfo("studio", os.environ.get("STUDIO_RELEASE") or "4.7")
# Of the scores that the tests write.
FILE_VERSION = f"{STUDIO.file_version / 100:.2f}"
