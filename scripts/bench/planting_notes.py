"""Plants wrong notes, ties and tremolos, in the way that `planting` does the other mistakes."""

from itertools import pairwise

from castoff.engraving.music.pitch import Interval
from castoff.engraving.score import xml
from scripts.bench.bed import SLIPS, Planted, move


def doubled_notes(bed):
    """The notes of bars with three or more, that two other staves have in unison or octaves."""

    def tune(staff, measure):
        own = [c for c in staff.played(measure) if not (c.grace or c.voice)]
        return tuple((c.at, c.top.sounding.midi % 12) for c in own if not c.top.tied_over)

    tunes = {m: [tune(staff, m) for _, staff in bed.staves] for m in bed.music.bars}
    rows = {staff: row for row, (_, staff) in enumerate(bed.staves)}
    return [
        (each, staff, m, chord)
        for each, staff, m, chord in bed.notes(lambda i: not i.type or i.type.kin != "timpani")
        if len(own := tunes[m][rows[staff]]) > 2 and tunes[m].count(own) > 2
    ]


def wrong_notes(bed, count):
    """Slips of a semitone or a tone, in doubled lines."""
    places = doubled_notes(bed)
    for each, staff, m, chord in filter(None, (bed.choose(places) for _ in range(count))):
        move(bed.element(staff, m, chord).find("Note"), bed.random.choice(SLIPS))
        yield Planted("odd_note", each.position, m)


def _unisons(bed):
    """The inner notes of bars with four or more, each with all the staves that have that bar."""
    found = {}
    for each, staff, m, chord in bed.notes(lambda i: not i.type or i.type.kin != "timpani"):
        own = staff.played(m)
        tune = tuple((c.at, c.top.sounding.midi % 12) for c in own)
        if len({pitch for _, pitch in tune}) > 2 and len(own) > 3 and chord in own[1:-1]:
            found.setdefault((m, chord.at, tune), {})[each] = (each, staff, m, chord)
    return [list(places.values()) for places in found.values()]


def copied_slip(bed):
    """One slip on two staves, of four or more that play a bar in unison or octaves."""
    groups = [(*places[0], places) for places in _unisons(bed) if len(places) > 3]
    if place := bed.choose(groups):
        two, by = bed.random.sample(place[-1], 2), bed.random.choice(SLIPS)
        for _, staff, m, chord in two:
            move(bed.element(staff, m, chord).find("Note"), by)
        return Planted("odd_note", two[0][0].position, place[2], row="A slip on two staves")
    return None


def lost_accidental(bed):
    """An accidental gone from one of just two staves that play a bar in unison or octaves."""
    pairs = (places for places in _unisons(bed) if len(places) == 2)
    if place := bed.choose([p for pair in pairs for p in pair if p[3].top.accidental]):
        each, staff, m, chord = place
        by = Interval(0, -chord.top.written.sharps or bed.random.choice((1, -1)))
        move(bed.element(staff, m, chord).find("Note"), by)
        return Planted("odd_note", each.position, m, row="An accidental on one of two staves")
    return None


def lost_tie(bed):
    """A tie gone from one of three or more staves that have it, in unison or octaves."""
    found = {}
    for each, staff in bed.staves:
        chords = [
            (m, c) for m in bed.music.bars for c in staff.measures[m - 1].events if not c.voice
        ]
        for (m, chord), following in pairwise(chords):
            if len(chord.notes) == 1 and chord.top.tie and not chord.top.tied_over:
                alike = found.setdefault((m, chord.at, chord.end, chord.top.sounding.midi % 12), [])
                alike.append((each, staff, m, chord, following))
    if place := bed.choose([p for places in found.values() if places[2:] for p in places]):
        each, staff, m, chord, following = place
        for end, way in (((m, chord), "next"), (following, "prev")):
            for tie in bed.element(staff, *end).xpath(f"Note/Spanner[@type='Tie'][{way}]"):
                xml.remove(tie)
        return Planted("bad_tie", each.position, m, row="A tie dropped")
    return None


def _is_shaken(chord):
    return any(tag == "TremoloSingleChord" for tag, _ in chord.signs)


def _in_a_row(bed):
    """Each note of a string or wind player's first voice, with the two beside it."""
    for each, staff in bed.staves:
        if each.family in ("strings", "woodwind", "brass"):
            own = [(m, e) for m in bed.music.bars for e in staff.measures[m - 1].events]
            own = [(m, e) for m, e in own if not (e.voice or e.grace)]
            for (_, before), (m, chord), (_, after) in zip(own, own[1:], own[2:], strict=False):
                yield each, staff, m, chord, before, after


def dropped_tremolo(bed):
    """The strokes gone from a note between two that have them."""
    if place := bed.choose([p for p in _in_a_row(bed) if all(map(_is_shaken, p[3:]))]):
        each, staff, m, chord, *_ = place
        xml.remove_all(bed.element(staff, m, chord), "TremoloSingleChord")
        return Planted("odd_note", each.position, m, row="A tremolo dropped")
    return None


def stray_tremolo(bed):
    """Strokes on the plain note that ends a tremolo, before a rest."""
    ends = [
        (each, staff, m, chord)
        for each, staff, m, chord, before, after in _in_a_row(bed)
        if _is_shaken(before) and chord.notes and not (_is_shaken(chord) or after.notes)
    ]
    if place := bed.choose(ends):
        each, staff, m, chord = place
        bed.element(staff, m, chord).append(xml.holding("TremoloSingleChord", subtype="r16"))
        return Planted("stray_mark", each.position, m, row="A tremolo too many")
    return None
