"""One version's history as a few files, which can be kept outside the work folder."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PureWindowsPath

import msgspec

from castoff.actors.score import records
from castoff.actors.score.history import History, changes_between
from castoff.actors.score.records import Edited, Manifest
from castoff.actors.score.store import Store, documents_name, now
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import DamagedHistory

BASE, ORIGINAL, _LOG, MANIFEST = "base.mscz", "original", "history.log", "score.json"


def fresh(manifest: Manifest, original: bytes, base: bytes) -> dict[str, bytes]:
    """Make a history that has only version 0. The manifest leaves out where the original lies."""
    name = PureWindowsPath(manifest.path).name  # That takes either kind of slash.
    own = msgspec.json.encode(msgspec.structs.replace(manifest, path=name, path_bytes=None))
    return {MANIFEST: own, ORIGINAL: original, BASE: base, _LOG: b""}


def files_of(store: Store, past: Sequence[Edited]) -> dict[str, bytes]:
    """Gather what these records need."""
    manifest = store.manifest()
    added = {r.documents: store.documents(r.documents) or b"" for r in past if r.documents}
    log = {_LOG: b"".join(map(records.encode, past))}
    return fresh(manifest, store.original(), store.base(manifest)) | log | added


def replayed(files: Mapping[str, bytes]) -> History:
    """Read the versions, or refuse files that lack any."""
    history = History(
        Score.of(files.get(BASE, b""), partial(bytes, files.get(ORIGINAL, b""))), files.get
    )
    for line in files.get(_LOG, b"damaged").splitlines():
        history.replay(records.decode(line))
    if history.lost:
        raise DamagedHistory("The history that was kept with the output is damaged.")
    return history


def added_to_the_base(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Pick out the log, and the documents that it names."""
    named = (record.documents for record in replayed(files).line if record.documents)
    return {PureWindowsPath(name).name: files[name] for name in (_LOG, *named)}


def latest(files: Mapping[str, bytes]) -> Score:
    """Build a history's last version."""
    history = replayed(files)
    return history.score(history.version)


def extended(
    files: Mapping[str, bytes], before: Score, after: Score, did: str, engine: str
) -> Mapping[str, bytes]:
    """Add a version to a history, unless nothing differs. Then the same files come back."""
    changes, added = changes_between(before, after), after.parts[len(before.parts) :]
    if not (changes or added):
        return files
    last = replayed(files).version
    zipped = {documents_name(part.document.zipped): part.document.zipped for part in added}
    record = Edited(last + 1, last, did, now(), changes, next(iter(zipped), None), engine)
    return {**files, **zipped, _LOG: files[_LOG] + records.encode(record)}


def renumbered(files: Mapping[str, bytes], used: int) -> Mapping[str, bytes]:
    """Give a history's versions numbers above those that another has `used` under its id."""
    line = [
        msgspec.structs.replace(
            each, version=each.version + used, parent=each.parent and each.parent + used
        )
        for each in replayed(files).line
    ]
    return {**files, _LOG: b"".join(map(records.encode, line))}
