"""Reads a `.castoff/` of format 1 as if it were of today's.

There, `NAME.zip` is one piece, named like its folder, or `Score.zip` where there is only one. Its
outputs have the names of their files. `concert.json` has only the checksums of the other files.
"""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from castoff.actors.concert import record
from castoff.actors.concert.options import Choices
from castoff.actors.concert.record import Cover, File, Kept, Origin, Record, Stored
from castoff.actors.score import portable
from castoff.actors.score.records import Manifest
from castoff.actors.score.store import new_id
from castoff.actors.support import paths, pdf
from castoff.engraving.concert.content import digest
from castoff.engraving.concert.dossier import Dossier
from castoff.engraving.concert.part_files import documents_of
from castoff.engraving.concert.past import Made, bare, in_order
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import DamagedHistory
from castoff.engraving.score import roster
from castoff.engraving.score.edits import SetHideWhenEmpty, SetStaffVisible
from castoff.engraving.score.part_edits import Binding, SetName

_ALONE = "Score.zip"
# castoff never makes these by itself, so they are surely mends.
_MENDS = (SetName, SetStaffVisible, SetHideWhenEmpty)


class _Cover(msgspec.Struct, frozen=True, kw_only=True):
    dossier: Dossier
    preset: str | None
    paper: str | None
    binding: Binding | None
    reset: bool


class _Programme(msgspec.Struct, frozen=True):
    fingerprints: list[str]


def _made(draft: Draft) -> Made:
    return Made(
        identity=digest(draft.document.id),
        start=in_order(bare(draft)),
        auto=tuple(edit for edit in in_order(draft) if not isinstance(edit, _MENDS)),
        own=draft.is_made and len(roster.held_by(draft.document)) == 1,
        key="",
    )


def _piece(
    cover: _Cover, history: dict[str, bytes], outputs: dict[str, bytes]
) -> tuple[Kept, dict[str, File]]:
    """Restate a piece, and list its files."""
    manifest = msgspec.json.decode(history[portable.MANIFEST], type=Manifest)
    score, dossier = portable.latest(history), cover.dossier
    identity, made = (
        digest(dossier.folder, dossier.title),
        {d.document.id: _made(d) for d in score.drafts},
    )
    documents = documents_of(score, with_parts=bool(score.parts))
    files = {}
    for name, content in outputs.items():
        own = f"{made[documents[name].document.id].identity}.pdf" if name in documents else name
        if name.startswith("Booklets/") or (name == "report.html" and not dossier.folder):
            own = name
        else:
            own = f"{identity}/{own}"
        prints = pdf.prints(content) if name in documents else []
        files["/".join(filter(None, (dossier.folder, name)))] = File(
            identity=own, sha256=paths.fingerprint(content), prints=prints
        )
    origin = Origin(
        path=manifest.path,
        relative="",
        sha256=manifest.original_sha256,
        beside=manifest.beside_sha256,
    )
    restated = Cover(
        identity=identity,
        score_id=new_id(),
        epoch=new_id(),
        origins=[origin],
        follows=True,
        is_ensemble=len(dossier.items) > 1,
        documents=made,
        dossier=dossier,
    )
    return Kept(restated, history, {}), files


def _concerts_own(directory: Path) -> Iterator[tuple[str, File]]:
    """Find the folders, booklets and report that are as they were written."""
    try:
        stored = (directory / record.FOLDER / record.RECORD).read_bytes()
        ours = msgspec.json.decode(stored, type=_Programme).fingerprints
    except (OSError, msgspec.DecodeError):
        return
    for path in (
        p
        for each in ("Players/*.pdf", "Booklets/*.pdf", "report.html")
        for p in directory.glob(each)
    ):
        if (sha256 := paths.fingerprint_of(path)) and sha256 in ours:
            name = path.relative_to(directory).as_posix()
            yield name, File(identity=name, sha256=sha256, prints=pdf.prints(path.read_bytes()))


def zips_in(directory: Path) -> list[Path]:
    """List a directory's pieces of format 1."""
    folder = directory / record.FOLDER
    return sorted(
        path for path in folder.glob("*.zip") if path.name == _ALONE or path.name[0].isdigit()
    )


def read(directory: Path) -> Stored | None:
    """Read a directory. None if it has no such pieces."""
    pieces, covers, files, damaged = (
        list[Kept](),
        list[_Cover](),
        dict(_concerts_own(directory)),
        [],
    )
    for path in (zips := zips_in(directory)):
        try:
            if (found := record.read_piece(path, _Cover)) is None:
                raise DamagedHistory
            kept, own = _piece(*found)
        except (DamagedHistory, KeyError, msgspec.DecodeError):
            damaged.append(path.name)
            continue
        pieces, covers, files = [*pieces, kept], [*covers, found[0]], files | own
    if not zips:
        return None
    imposed = any(name.startswith("Booklets/") for name in files)
    whole = Record(
        identity=new_id(),
        sources=[kept.cover.origins[0] for kept in pieces],
        alone=[path.name for path in zips] == [_ALONE],
        choices=Choices.of(*covers[:1], Choices(impose=imposed or None)),
        files=files,
        printed={file.identity: file.prints for file in files.values() if file.prints},
    )
    return Stored(whole, pieces, [], [], damaged)
