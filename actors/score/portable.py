"""One version's history as a few files, which can be kept outside the work folder."""

from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

import msgspec

from castoff.actors.score import records
from castoff.actors.score.history import History
from castoff.actors.score.records import Edited
from castoff.actors.score.store import Store
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import DamagedHistory

BASE, ORIGINAL, _LOG, _MANIFEST = "base.mscz", "original", "history.log", "score.json"


def files_of(store: Store, past: Sequence[Edited]) -> dict[str, bytes]:
    """Gather what these records need. The manifest leaves out where the original lies."""
    manifest = store.manifest()
    name = PureWindowsPath(manifest.path).name  # That takes either kind of slash.
    added = {r.documents: store.documents(r.documents) or b"" for r in past if r.documents}
    return {
        _MANIFEST: msgspec.json.encode(
            msgspec.structs.replace(manifest, path=name, path_bytes=None)
        ),
        ORIGINAL: store.original(),
        BASE: store.base(manifest),
        _LOG: b"".join(map(records.encode, past)),
        **added,
    }


def replayed(files: Mapping[str, bytes]) -> History:
    """Read the versions, or refuse files that lack any."""
    history = History(Score.of(files.get(BASE, b""), lambda: files.get(ORIGINAL, b"")), files.get)
    for line in files.get(_LOG, b"damaged").splitlines():
        history.replay(records.decode(line))
    if history.lost:
        raise DamagedHistory("The history that was kept with the output is damaged.")
    return history


def added_to_the_base(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Pick out the log, and the documents that it names."""
    named = (record.documents for record in replayed(files).line if record.documents)
    return {PureWindowsPath(name).name: files[name] for name in (_LOG, *named)}
