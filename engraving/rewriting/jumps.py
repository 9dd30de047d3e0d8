"""Turns a D.C., D.S., segno, coda or Fine that is only a text into MuseScore's own mark."""

from copy import deepcopy

from castoff.engraving.music import jumps
from castoff.engraving.music.jumps import Hints, InWords
from castoff.engraving.music.reading import Music
from castoff.engraving.score import outline, voices, xml


def _mark(found: InWords, text: xml.Element) -> xml.Element:
    mark = xml.new("Marker" if found.label else "Jump")
    side = "left" if found.role in jumps.AT_THE_START else "right"
    mark.append(xml.new("style", f"repeat_{side}"))
    mark.extend(map(deepcopy, text.iterchildren("eid", "text", "visible")))
    if jump := found.jump:
        fields = {"jumpTo": jump.to, "playUntil": jump.until, "continueAt": jump.then}
        fields |= {"playRepeats": "1"} if jump.repeats else {}
    else:  # From 4.6 a marker with only a label has no type, and stands at its measure's end.
        fields = dict.fromkeys(("label", "markerType"), found.label or "")
    mark.extend(xml.new(tag, value) for tag, value in fields.items())
    return mark


def promote(score: xml.Element, hints: Hints | None = None) -> bool:
    """Replace such texts in a `<Score>` by marks, once each. Returns whether there were any."""
    music = Music(score)
    staves = [outline.measures_of(staff) for staff in score.iterchildren("Staff")]
    texts = [
        (each, voices.element_at(staves[sign.staff - 1][sign.measure - 1], sign.voice, sign.slot))
        for each in jumps.in_words(music.signs, music.lengths, hints)
        if (sign := each.sign).voice is not None
    ]
    made: dict[tuple[int, str], frozenset[str]] = {}
    for each, text in texts:
        measure, tokens = staves[0][each.measure - 1], each.sign.tokens
        if (each.measure, each.role) in made:
            # Another staff's copy goes. Other words, such as "Coda" beside its sign, stay.
            if made[each.measure, each.role] == tokens:
                xml.remove(text)
            continue
        mark = _mark(each, text)
        if not any(own.findtext("label") == each.label for own in measure.findall(str(mark.tag))):
            made[each.measure, each.role] = tokens
            measure.insert(len(measure) - len(measure.findall("voice")), mark)
            xml.remove(text)
    return bool(made)
