"""Names a document by what it holds, so that work is known again after a new conversion."""

import hashlib
import re
from collections.abc import Sequence

import msgspec
from lxml import etree

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.keys import odd_keys
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.silence import clock_of
from castoff.engraving.parts.missing_marks import standings
from castoff.engraving.proof.page.drawn_checks import import_losses
from castoff.engraving.score import archive, roster
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import is_added
from castoff.engraving.score.part_edits import AddCue, MadeFrom, SetPlayers, among

# These differ between two conversions of one file. A lock names its measures by the first.
_IDS = re.compile(rb"<(eid|linkedTo|startMeasure|endMeasure)>[^<]*|name=\"creationDate\">[^<]*")
_SAMPLED = 64
_OF_THE_PAGE = ("LayoutBreak", "stretch", "offset", "Segment", "SlurSegment", "autoplace")


def digest(*things: object) -> str:
    """Hash plain values."""
    return hashlib.sha256(msgspec.msgpack.encode(things, order="deterministic")).hexdigest()[:32]


def _of_the_base(document: Document) -> str:
    home = document.full_score or document
    meta = {name: text for name, text in home.outline.meta.items() if name != "creationDate"}
    beside = archive.unzip(home.zipped, lambda name: name.startswith(("Pictures/", "chordlist")))
    own = _IDS.sub(b"", document.read(document.entry) or b"")
    locks = sorted(document.outline.locks.items())
    return digest(own, document.read(document.style_entry), locks, meta, beside)


def _quoted(draft: Draft) -> list[str]:
    """Describe what a part's cues quote."""
    whole = music_of(draft.document.full_score or draft.document)
    return [
        repr([staff.played(m) for m in range(cue.first, cue.last + 2)])
        for cue in among(draft.edits.values(), AddCue)
        for staff in whole.instruments[cue.source - 1].staves
    ]


def _against_its_score(part: Draft) -> object:
    """Describe what else of the full score a part's turns and checks go by."""
    assert part.document.full_score is not None
    whole = music_of(part.document.full_score)
    paired = part.measure_count == len(whole.bars)
    lacking = (
        [(s.instruction.name, s.state, s.marks) for s in standings(part) if s.state != "there"]
        if paired
        else []
    )
    held = roster.held_by(part.document)
    keys = [odd[1:] for odd in odd_keys(whole) if odd.instrument.position in held]
    return paired, lacking, keys, held, clock_of(whole).lasts(1, len(whole.bars))


def content_key(draft: Draft) -> str:
    """Name all that a draft's pages, and what is found on them, depend on."""
    document = draft.document
    edits = [draft.edits[slot] for slot in sorted(draft.edits)]
    drawn = [edit for edit in edits if not isinstance(edit, MadeFrom | SetPlayers)]
    context = _against_its_score(draft) if document.is_part else None
    losses = [message for _, message in import_losses(draft)]
    return digest(document.derived(_of_the_base), drawn, _quoted(draft), context, losses)


def _measures(document: Document) -> str:
    score = document.tree().findall("Score")[0]
    etree.strip_elements(score, *_OF_THE_PAGE)
    measures = score.xpath("Staff/Measure[not(multiMeasureRest)]")
    return digest([b"".join(_IDS.sub(b"", etree.tostring(each)).split()) for each in measures])


def music_key(draft: Draft) -> str:
    """Name what a draft's player reads, however it is laid out."""
    added = [mark for mark in draft.additions if is_added(mark.markup)]
    return digest(draft.document.derived(_measures), added)


def sample_of(document: Document) -> list[str]:
    """Fingerprint some of a score's measures, by which it is known under another name."""
    measures = (each.played for staff in music_of(document).staves for each in staff.measures)
    notes = {tuple((c.value, c.top.sounding.midi) for c in each) for each in measures if each}
    return sorted(digest(each)[:6] for each in notes)[:_SAMPLED]


def likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """Estimate from their samples what share of two scores' measures are the same."""
    first = sorted({*one, *other})[:_SAMPLED]
    return sum(each in one and each in other for each in first) / max(len(first), 1)
