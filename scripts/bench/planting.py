"""Plants mistakes in a real score's XML, for the benchmark `music`.

Each function chooses its place from the unaltered reading by a rule of its own, which shares no
code with the checks, and returns what it planted. It returns None where the score has no place.
"""

from copy import deepcopy
from fractions import Fraction

from castoff.engraving.music.pitch import Interval
from castoff.engraving.music.position import Position
from castoff.engraving.music.staff import LEVELS
from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.score import xml
from scripts.bench import planting_notes
from scripts.bench.bed import SLIPS, Planted, move, words

REMARKS = ["[sic]", "(orig. 8va)", "Tied in the autograph", "[Originally for Horn in D]"]
CROOKS = [Interval(1, 2), Interval(-1, -2), Interval(2, 3), Interval(4, 7), Interval(5, 9)]


def measure_length(bed):
    """A note of half its length, or twice, in a bar whose length follows it, as in an import."""
    lengths = bed.music.lengths
    places = [
        p
        for p in bed.notes()
        if p[3].value == "quarter" and not (p[3].dots or p[3].tuplets) and 1 < p[2] < len(lengths)
        if lengths[p[2] - 1] == p[1].metre(p[2]).length
    ]
    if place := bed.choose(places):
        _, staff, m, chord = place
        value, more = bed.random.choice([("half", Fraction(1, 4)), ("eighth", Fraction(-1, 8))])
        bed.element(staff, m, chord).find("durationType").text = value
        # An import makes a bar as long as its longest staff.
        if more > 0 or len(bed.bars) == 1:
            length = lengths[m - 1] + more
            for bars in bed.bars:
                bars[m - 1].set("len", f"{length.numerator}/{length.denominator}")
        return Planted("measure_length", None, m)
    return None


def broken_repeat(bed):
    """An end repeat taken from a repeat that has a start, or else a start where there is none."""
    bars, top = bed.music.bars, bed.music.staves[0]
    starts = [m for m, bar in bars.items() if bar.starts_repeat]
    ends = [m for m, bar in bars.items() if bar.laps and starts and starts[0] <= m]
    if ends:
        end = bed.random.choice(ends)
        xml.remove_all(bed.bar(top, end), "endRepeat")
        return Planted("broken_repeat", None, max(m for m in starts if m <= end), end)
    after = max((m for m, bar in bars.items() if bar.laps), default=0)
    if after + 2 >= len(bars):
        return None
    m = bed.random.randrange(after + 2, len(bars))
    bed.bar(top, m).insert(0, xml.new("startRepeat"))
    return Planted("broken_repeat", None, m)


def out_of_range(bed):
    """A note that is two to seven semitones under the instrument, by a slip of some octaves."""
    places = [
        (*p, octaves)
        for p in bed.notes(lambda i: i.type and i.type.professional and not i.name.doubles)
        for octaves in (1, 2)
        if 2 <= p[0].type.professional[0].midi - p[3].top.sounding.midi + 12 * octaves <= 7
    ]
    if place := bed.choose(places):
        each, staff, m, chord, octaves = place
        move(bed.element(staff, m, chord).find("Note"), Interval.octaves(-octaves))
        return Planted("out_of_range", each.position, m)
    return None


def unplayable(bed):
    """A second note for one wind player, or two on the lowest string."""

    def fits(instrument, chord):
        if instrument.family in ("woodwind", "brass"):
            return not instrument.name.is_plural and len(instrument.name.numbers) < 2
        strings = instrument.type.strings
        return strings and strings[0].midi + 2 <= chord.top.sounding.midi < strings[1].midi

    known = bed.notes(lambda i: i.type and i.type.kin != "bass")
    if place := bed.choose([p for p in known if fits(p[0], p[3])]):
        each, staff, m, chord = place
        note = bed.element(staff, m, chord).find("Note")
        note.addprevious(second := deepcopy(note))
        move(second, Interval(-1, -2))
        return Planted("unplayable", each.position, m)
    return None


def bad_tie(bed):
    """The second of two tied notes, a semitone or a tone off."""
    places = [
        (each, staff, m, chord)
        for each, staff in bed.staves
        for m, measure in enumerate(staff.measures, 1)
        for chord in (() if measure.model else measure.played)
        if len(chord.notes) == 1 and chord.top.tied_over and not chord.top.tie
    ]
    if place := bed.choose(places):
        each, staff, m, chord = place
        move(bed.element(staff, m, chord).find("Note"), bed.random.choice(SLIPS))
        return Planted("bad_tie", each.position, m - 1, m)
    return None


def unclosed(bed):
    """An arco taken out. In a score that has none, a pizz. put before bowed music."""
    strings = [(each, staff) for each, staff in bed.staves if each.family == "strings"]
    arcos = [
        (each, staff, sign.measure, sign)
        for each, staff in strings
        for sign, direction in staff.directions()
        if direction.plucked is False and staff.state_at(Position(sign.measure - 1)).plucked
    ]
    if place := bed.choose(arcos):
        each, staff, m, sign = place
        bed.element(staff, m, sign).append(xml.new("visible", "0"))
        return Planted("unclosed", each.position, m - 2, len(bed.music.bars))
    bowed = bed.notes(lambda i: i.family == "strings")
    early = [p for p in bowed if not p[3].slurs and not p[3].at and 2 * p[2] < len(bed.music.bars)]
    if not arcos and (place := bed.choose(early)):
        put_at(bed.bar(place[1], place[2]), Fraction(0), words("pizz."))
        return Planted("unclosed", place[0].position, place[2], len(bed.music.bars))
    return None


def no_time(bed):
    """A mute, between two notes that have no rest between them."""
    places = [
        (each, staff, m, chord)
        for each, staff, m, chord in bed.notes(lambda i: i.family in ("strings", "brass"))
        if chord.at and any(c.end == chord.at for c in staff.played(m))
        if not staff.state_at(Position(m, chord.at)).muted
    ]
    if place := bed.choose(places):
        each, staff, m, chord = place
        bed.element(staff, m, chord).addprevious(words("con sord."))
        return Planted("no_time", each.position, m)
    return None


def _levels(staff):
    return [s for s in staff.nuances if s.tag == "Dynamic" and s.visible and s.subtype in LEVELS]


def missing_dynamic(bed):
    """The dynamic at a player's first note, or a change of level that three others have too."""
    every = [(each, staff, sign) for each, staff in bed.staves for sign in _levels(staff)]
    counts = {}
    for _, _, sign in every:
        counts[sign.position, sign.subtype] = counts.get((sign.position, sign.subtype), 0) + 1

    def is_needed(each, staff, sign):
        own = [s for other in each.staves for s in _levels(other)]
        earlier = [s for s in own if s.position <= sign.position and s is not sign]
        if not any(chord.at == sign.at for chord in staff.played(sign.measure)):
            return False
        if not earlier:
            entry = next(m for m in bed.music.bars if each.sounds(m))
            return each.family != "voice" and sign.measure == entry
        last = max(earlier, key=lambda s: s.position)
        return counts[sign.position, sign.subtype] > 3 and last.subtype != sign.subtype

    some = bed.random.sample(every, min(len(every), 200))
    if place := bed.choose(
        [(e, s, sign.measure, sign) for e, s, sign in some if is_needed(e, s, sign)]
    ):
        each, staff, m, sign = place
        bed.element(staff, m, sign).append(xml.new("visible", "0"))
        return Planted("missing_dynamic", each.position, m - 1, m + 1)
    return None


def stray_mark(bed):
    """A dynamic in a rest, a dynamic twice, or a fermata on one staff's long note."""
    resting = [
        (each, staff, m, None)
        for each, staff in bed.staves
        for m in list(bed.music.bars)[1:-1]
        if not any(each.sounds(near) for near in (m - 1, m, m + 1))
    ]
    marked = [(e, s, sign.measure, sign) for e, s in bed.staves for sign in _levels(s)]
    held = [
        (each, staff, m, chord)
        for each, staff, m, chord in bed.notes()
        if chord.length >= Fraction(1, 2)
        if any(
            chord.at < c.at < chord.end for e, s in bed.staves if e is not each for c in s.played(m)
        )
    ]
    ways = [places for places in (resting, marked, held) if places]
    if not ways or not (place := bed.choose(way := bed.random.choice(ways))):
        return None
    each, staff, m, thing = place
    if way is resting:
        put_at(bed.bar(staff, m), Fraction(0), xml.holding("Dynamic", subtype="mf"))
    else:
        element = bed.element(staff, m, thing)
        fermata = xml.holding("Fermata", subtype="fermataAbove")
        element.addprevious(deepcopy(element) if way is marked else fermata)
    return Planted("stray_mark", each.position, m)


def editors_note(bed):
    """A remark about the source, over a note."""
    if place := bed.choose(bed.notes()):
        each, staff, m, chord = place
        bed.element(staff, m, chord).addprevious(words(bed.random.choice(REMARKS)))
        return Planted("stray_mark", each.position, m, row="An editor's note")
    return None


def misspelt_dynamic(bed):
    """An "fs" for sf, or an "fm" for mf, as a text."""
    if place := bed.choose(bed.notes()):
        each, staff, m, chord = place
        bed.element(staff, m, chord).addprevious(words(bed.random.choice(("fs", "fm"))))
        return Planted("stray_mark", each.position, m, row="A dynamic misspelt")
    return None


def lyrics(bed):
    """Two bars of a singer's words taken out."""
    places = [
        (each, staff, m)
        for each, staff in bed.staves
        if each.family == "voice"
        for m in bed.music.bars
        if all(sum(bool(c.syllables) for c in staff.played(n)) > 1 for n in (m, m + 1))
    ]
    if place := bed.choose(places):
        each, staff, m = place
        for lyric in [found for n in (m, m + 1) for found in bed.bar(staff, n).iter("Lyrics")]:
            xml.remove(lyric)
        return Planted("lyrics", each.position, m - 1, m + 2)
    return None


def cautionary(bed):
    """A cautionary accidental that the edition has, after an accidental in the bar before, gone."""

    def cancels(staff, m, chord):
        note, key = chord.top, staff.keys.at(Position(m)).written
        earlier = [n.written for c in staff.played(m) if c.at < chord.at for n in c.notes]
        before = [n.written for c in staff.played(m - 1) for n in c.notes]
        before = [each for each in before if each.step == note.written.step]
        first = all(each.step != note.written.step for each in earlier)
        return first and note.written.is_in(key) and before and not before[-1].is_in(key)

    places = [p for p in bed.notes() if p[3].top.accidental and cancels(*p[1:])]
    if place := bed.choose(places):
        each, staff, m, chord = place
        xml.remove_all(bed.element(staff, m, chord).find("Note"), "Accidental")
        return Planted("cautionary", each.position, m)
    return None


def missing_text(bed):
    """The template's words in place of the title or the composer."""
    texts = bed.score.xpath("Staff[1]/VBox[not(preceding-sibling::Measure)]/Text")
    words = {"title": "Untitled score", "composer": "Composer / arranger"}
    for text in (each for each in texts if each.findtext("style", "").lower() in words):
        xml.remove_all(text, "text")
        text.append(xml.new("text", words[text.findtext("style").lower()]))
        return Planted("missing_text", None, None)
    return None


def no_letters(bed):
    """All the rehearsal marks of a piece for three or more, of 40 bars or more, gone."""
    marks = list(bed.score.iter("RehearsalMark"))
    if not marks or len(bed.music.instruments) < 3 or len(bed.music.bars) < 40:
        return None
    for mark in marks:
        xml.remove(mark)
    return Planted("no_letters", None, None)


def _one_staffed(bed):
    return [(each, staff) for each, staff in bed.staves if not each.staves[1:]]


def odd_key(bed):
    """One staff of three or more, with a sharp or a flat too many."""
    places = [(each, staff, 1) for each, staff in _one_staffed(bed) if staff.shows_keys]
    if len(bed.staves) < 3 or not places:
        return None
    each, staff, _ = bed.random.choice(places)
    key, by = staff.keys.at(Position(1)), bed.random.choice((1, -1))
    voice = bed.bar(staff, 1).find("voice")
    xml.remove_all(voice, "KeySig")
    sign = xml.holding("KeySig", concertKey=str(key.concert + by), actualKey=str(key.written + by))
    voice.insert(0, sign)
    return Planted("odd_key", each.position, None)


def odd_clef(bed):
    """A change of clef that is never taken back: treble for bass, or else bass for any other."""
    places = [
        (each, staff, m)
        for each, staff in bed.staves
        for m in list(bed.music.bars)[2:]
        if all(staff.played(n) for n in range(m, m + 8))
        if not any(m <= at.measure < m + 8 for at, _ in staff.clefs.changes)
    ]
    if place := bed.choose(places):
        each, staff, m = place
        clef = "G" if staff.clefs.at(Position(m)).written.startswith("F") else "F"
        sign = xml.holding("Clef", concertClefType=clef, transposingClefType=clef)
        bed.bar(staff, m).find("voice").insert(0, sign)
        return Planted("odd_clef", each.position, m - 1, len(bed.music.bars))
    return None


def wrong_transposition(bed):
    """One instrument's notes, all off by the interval of a usual transposition."""
    places = [(e, s) for e, s in _one_staffed(bed) if sum(len(m.played) for m in s.measures) >= 40]
    if len({each for each, _ in bed.staves}) < 2 or not places:
        return None
    (each, staff), by = bed.random.choice(places), bed.random.choice(CROOKS)
    for measure in bed.bars[staff.number - 1]:
        for note in measure.iter("Note"):
            move(note, by)
    return Planted("wrong_transposition", each.position, None)


# Those of one round go into one copy of a score. A fault of a whole staff would hide others on it.
ROUNDS = (
    (
        *(unclosed, missing_dynamic, cautionary, bad_tie, lyrics, unplayable, out_of_range),
        *(no_time, stray_mark, measure_length, broken_repeat, missing_text),
    ),
    (odd_key, odd_clef, no_letters),
    (wrong_transposition,),
    (
        *(planting_notes.dropped_tremolo, planting_notes.stray_tremolo),
        *(planting_notes.copied_slip, planting_notes.lost_accidental),
        *(planting_notes.lost_tie, editors_note, misspelt_dynamic),
    ),
)
