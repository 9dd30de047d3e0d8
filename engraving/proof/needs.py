"""What is left for a person, from any check, in the one form that replies and reports have."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import msgspec

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.staff import Staff
from castoff.engraving.proof.findings import Finding, Fix, Severity
from castoff.engraving.proof.music.remarks import Remark, movement_at
from castoff.engraving.score import roster
from castoff.engraving.score.document import Document
from castoff.engraving.score.elements import players_of
from castoff.engraving.score.outline import PLACEHOLDERS

_ID_LETTERS = 6
_A_STAFF = re.compile(r"\bstaff (\d+)\b")


class Need(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One thing for a person to look at. It is stored, so a new field needs a default."""

    # The same after a new layout, and after a revision elsewhere in the piece.
    id: str = ""
    kind: str
    severity: Severity | Literal["failure"]
    message: str
    instrument: int | None = None
    # The instruments that the same is said of.
    others: tuple[int, ...] = ()
    measure: int | None = None
    no: int | None = None  # the measure, as printed
    beat: float | None = None
    page: int | None = None
    # Its arguments lack the score's id, and the part.
    fix: Fix | None = None
    picture: bytes = b""


def id_of(*about: object) -> str:
    """Name something by what it is about. It starts with a letter, so it is never a number."""
    digest = hashlib.sha256(repr(about).encode())
    return "abcdef"[digest.digest()[-1] % 6] + digest.hexdigest()[: _ID_LETTERS - 1]


def _notes(staves: Iterable[Staff], measure: int | None) -> list[object]:
    """Give what tells a measure from others, wherever it comes to stand."""
    chords = (chord for staff in staves for chord in staff.played(measure or 0))
    return [(chord.at, chord.length, [note.sounding for note in chord.notes]) for chord in chords]


def _piece(document: Document) -> object:
    """Give what tells a piece from the concert's others: its title, or else its first notes."""
    if (title := document.outline.title) and title not in PLACEHOLDERS:
        return title
    music = music_of(document)
    return next(filter(None, (_notes(music.staves, measure) for measure in music.bars)), None)


def _ids(abouts: Sequence[tuple[object, ...]], places: Sequence[int]) -> list[str]:
    """Give each an id. Those that are about the same notes are counted off in the music's order."""
    counts, ids = Counter[str](), {}
    for at in sorted(range(len(abouts)), key=places.__getitem__):
        counts[own := id_of(*abouts[at])] += 1
        ids[at] = id_of(own, counts[own])
    return [ids[at] for at in range(len(abouts))]


def needs_of_remarks(full: Draft, remarks: Sequence[Remark]) -> Iterator[Need]:
    """Restate what was found in a score's music."""
    music, title = music_of(full.document), _piece(full.document)
    abouts = [
        (
            *(title, r.kind, r.subject, r.instrument and r.instrument.name.plain, r.at),
            *_notes(r.instrument.staves if r.instrument else music.staves, r.measure),
        )
        for r in remarks
    ]
    for remark, name in zip(remarks, _ids(abouts, [r.measure or 0 for r in remarks]), strict=True):
        measure, at = remark.measure, remark.at
        yield Need(
            id=name,
            kind=remark.kind,
            severity=remark.severity,
            message=remark.message,
            instrument=remark.instrument.position if remark.instrument else None,
            others=tuple(each.position for each in remark.others),
            measure=measure,
            no=measure and music.number(measure),
            beat=music.beat(Position(measure, at)) if measure and at is not None else None,
            fix=remark.fix,
        )


def _whose(draft: Draft, found: Finding) -> str:
    """Name the instrument of each staff that a finding in a full score gives by its number."""
    instruments, players = draft.music.instruments, players_of(draft.document)
    if draft.document.is_part or len(instruments) == 1:
        return ""
    staves = (int(number) for number in dict.fromkeys(_A_STAFF.findall(found.message)))
    names = ((n, instruments[players[n]].name.plain.rstrip(".")) for n in staves if n in players)
    return "".join(f" Staff {number} is {name}." for number, name in names if name)


def needs_of_findings(draft: Draft, findings: Sequence[Finding]) -> Iterator[Need]:
    """Restate what was found on a document's pages."""
    document, music = draft.document, music_of(draft.document)
    title = _piece(document.full_score or document)
    held = roster.held_by(document) if document.is_part else []
    abouts = [
        (f.kind, f.subject)  # A font is missing once, for the whole concert.
        if f.kind == "missing_font"
        else (
            title,
            document.name,
            f.kind,
            [(m.element.type, m.element.text) for m in f.marks],
            *_notes(music.staves, f.measure),
        )
        for f in findings
    ]
    for found, name in zip(findings, _ids(abouts, [f.measure for f in findings]), strict=True):
        movement = movement_at(music, found.measure) if found.kind != "missing_font" else None
        said = found.message + _whose(draft, found)
        yield Need(
            id=name,
            kind=found.kind,
            severity=found.severity,
            message=f"{said} It is in {movement!r}." if movement else said,
            instrument=held[0] if len(held) == 1 else None,
            measure=found.measure,
            no=music.number(found.measure),
            page=found.page,
            fix=found.fix,
        )
