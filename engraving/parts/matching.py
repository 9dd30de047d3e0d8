"""Carries offsets and stretch from one part to another, where the two have the same music.

Stretch suits any measure with the same rhythm. A mark's place was chosen to clear the notes around
it, so it is carried only to the same mark, at the same beat, among the same written notes.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.marks import system_starts
from castoff.engraving.layout import Layout
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import music_of
from castoff.engraving.score import elements, voices
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import Placing, SetStretch
from castoff.engraving.score.elements import Element


@dataclass(frozen=True)
class Skipped:
    """Something that could not be carried, and why."""

    measure: int
    kind: str
    reason: str
    element: str | None = None


class _Music(NamedTuple):
    """A document's measures and marks, in a form that can be compared with another's."""

    rhythms: dict[int, set[Hashable]]
    # By staff and measure.
    notes: dict[tuple[int, int], list[Hashable]]
    # What tells each mark from all others, whatever part it is in.
    places: dict[str, Hashable]


def _read(document: Document) -> _Music:
    root, music = document.tree(), _Music(defaultdict(set), defaultdict(list), {})
    for staff in music_of(document).staves:
        for number, measure in enumerate(staff.measures, 1):
            for event in measure.events:
                clef = staff.clefs.at(Position(number, event.at)).written
                written = tuple(note.written.midi for note in event.notes)
                music.rhythms[number].add((event.at, event.length))
                music.notes[staff.number, number].append(
                    (event.voice, event.at, event.length, clef, written)
                )
    times = {
        mark: (voice, at)
        for measure in root.iter("Measure")
        for voice, line in enumerate(measure.iterchildren("voice"))
        for node, at, _ in voices.events(line)
        for mark in node.iter(*elements.KINDS)
    }
    counts: dict[Hashable, int] = defaultdict(int)
    for mark, found in zip(elements.elements_of(document), elements.walk(root), strict=True):
        place = (
            mark.type,
            mark.staff,
            mark.measure,
            mark.last,
            mark.text,
            times.get(found.nodes[0]),
        )
        counts[place] += 1
        music.places[mark.id] = (place, counts[place])
    return music


def with_stretch(source: Draft, target: Draft) -> tuple[Draft, list[Skipped]]:
    """Give `target` the stretch of `source` in each measure that has the same rhythm."""
    measures = range(1, source.measure_count + 1)
    differing = [m for m in measures if source.stretch(m) != target.stretch(m)]
    if not differing:
        return target, []
    theirs, ours = (draft.document.derived(_read).rhythms for draft in (source, target))
    alike = {measure for measure in differing if theirs.get(measure) == ours.get(measure)}
    skipped = [
        Skipped(measure, "stretch", "the rhythm differs")
        for measure in differing
        if measure not in alike and source.stretch(measure) != 1
    ]
    return target.edited(SetStretch(m, source.stretch(m)) for m in sorted(alike)), skipped


def _obstacles(
    mark: Element,
    twin: Element | None,
    music: tuple[_Music, _Music],
    layouts: tuple[Layout, Layout],
) -> Iterator[str]:
    """Yield the reasons why a mark's place would not suit its twin in the other part."""
    if twin is None:
        yield "this part has no such mark there"
        return
    spanned = [(mark.staff, measure) for measure in range(mark.measure, mark.last + 1)]
    if mark.type != "TEXT" and any(music[0].notes.get(m) != music[1].notes.get(m) for m in spanned):
        yield "the notes differ"
    if system_starts(layouts[0], mark) != system_starts(layouts[1], twin):
        yield "the line breaks differently"


def with_placings(
    source: Draft, target: Draft, layouts: tuple[Layout, Layout]
) -> tuple[Draft, list[Skipped]]:
    """Give `target` the offsets, sides and shapes that were set in `source`, where they suit it."""
    placings: dict[str, list[Placing]] = defaultdict(list)
    for edit in source.edits.values():
        if isinstance(edit, Placing):
            placings[edit.element].append(edit)
    if not placings:
        return target, []
    music = source.document.derived(_read), target.document.derived(_read)
    twins = {music[1].places[each.id]: each for each in elements.elements_of(target.document)}
    carried: dict[str, list[Placing]] = {}
    skipped = []
    for name, edits in placings.items():
        mark, twin = elements.by_id(source.document)[name], twins.get(music[0].places[name])
        if reason := next(_obstacles(mark, twin, music, layouts), None):
            skipped.append(Skipped(mark.measure, edits[-1].slot[0], reason, name))
        elif twin:
            carried[twin.id] = [msgspec.structs.replace(edit, element=twin.id) for edit in edits]
    old = [s for s, e in target.edits.items() if isinstance(e, Placing) and e.element in carried]
    return target.without(old).edited(e for edits in carried.values() for e in edits), skipped
