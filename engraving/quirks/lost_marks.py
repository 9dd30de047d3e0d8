"""Gives a score back the instructions that MuseScore Studio's import of MusicXML left out.

It makes jumps of texts only with a preference, which also moves texts into the title, rewrites
fractions and drops some words.
"""

from castoff.engraving.music import directions
from castoff.engraving.music.jumps import Hints
from castoff.engraving.music.senses import JumpRole
from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.score import outline, voices, xml

_SOUNDS: dict[str, JumpRole] = {
    "dacapo": "da capo",
    "dalsegno": "dal segno",
    "tocoda": "to coda",
    "fine": "fine",
    "segno": "segno",
    "coda": "coda",
}


def hints_of(musicxml: xml.Element) -> Hints:
    """Read the jumps that a MusicXML file plays, which may be worded in any way."""
    return {
        (
            number,
            directions.tokens_of(" ".join(w.text or "" for w in sound.iterfind("../*/words"))),
        ): role
        for part in musicxml.iterchildren("part")
        for number, measure in enumerate(part.iterchildren("measure"), 1)
        for sound in measure.iterfind("direction/sound")
        for name, role in _SOUNDS.items()
        if sound.get(name, "no") != "no"
    }


def restore_rehearsal_marks(score: xml.Element, musicxml: xml.Element) -> bool:
    """Add each rehearsal mark whose measure has none. Returns whether there were any.

    Studio drops some that are only in a lower part.
    """
    staves = [outline.measures_of(staff) for staff in score.iterchildren("Staff")]
    restored = False
    for part in musicxml.iterchildren("part"):
        for source, *measures in zip(part.iterchildren("measure"), *staves, strict=False):
            for mark in source.iterfind("direction/direction-type/rehearsal"):
                words = (mark.text or "").strip()
                if words and all(m.find("voice/RehearsalMark") is None for m in measures):
                    made = xml.new("RehearsalMark")
                    made.append(xml.new("text", words))
                    put_at(measures[0], voices.ZERO, made)
                    restored = True
    return restored


def restore_dashes(score: xml.Element, musicxml: xml.Element) -> bool:
    """Dash each "cresc." line that Studio has made solid. Returns whether there were any."""
    dashed = musicxml.xpath("part/measure/direction[*/dashes[@type='start']]/*/words")
    worded = {text for words in dashed if (text := xml.plain_text(words))}
    lines = [
        line
        for line in (score.iterfind("Staff/Measure/voice/Spanner/TextLine") if worded else ())
        if line.find("lineStyle") is None
        if xml.plain_text(line.find("beginText")).rpartition(">")[2].strip() in worded
    ]
    for line in lines:
        line.append(xml.new("lineStyle", "dashed"))
    return bool(lines)
