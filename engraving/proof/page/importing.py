"""Compares a MusicXML file with what MuseScore made of it, to find what the import dropped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast

from castoff.engraving.music import senses
from castoff.engraving.music.directions import directions_in
from castoff.engraving.score import elements, intake, outline, xml
from castoff.engraving.score.document import Document


class Loss(NamedTuple):
    """Something that the original file prints, and its import does not hold."""

    noun: str
    instrument: int  # its position
    measure: int
    number: int = 1
    text: str | None = None


class _Kind(NamedTuple):
    # Where it is in a MusicXML measure.
    path: str
    # What MuseScore may make of it.
    tags: tuple[str, ...]
    # MuseScore keeps one for the whole system.
    shared: bool = False


_DIRECTION, _NOTATION = "direction/direction-type/", "note/notations/"
_PLAYING = (
    "up-bow down-bow open-string thumb-position snap-pizzicato stopped double-tongue triple-tongue "
    "heel toe fingernails brass-bend flip smear open half-muted harmon-mute golpe handbell hole"
)
_SIGNS = {
    "dynamic": _Kind(f"{_DIRECTION}dynamics[*] | {_NOTATION}dynamics[*]", ("Dynamic",)),
    "hairpin": _Kind(f"{_DIRECTION}wedge[@type='crescendo' or @type='diminuendo']", ("HairPin",)),
    "chord symbol": _Kind("harmony", ("Harmony", "FretDiagram")),
    "figured bass": _Kind("figured-bass", ("FiguredBass",)),
    "fermata": _Kind(f"{_NOTATION}fermata | barline/fermata", ("Fermata",), shared=True),
    "slur": _Kind(f"{_NOTATION}slur[@type='start']", ("Slur",)),
    "arpeggio": _Kind(f"{_NOTATION}arpeggiate", ("Arpeggio",)),
    "glissando": _Kind(f"{_NOTATION}glissando[@type='start']", ("Glissando",)),
    "fingering": _Kind(f"{_NOTATION}technical/fingering[normalize-space()]", ("Fingering",)),
    "articulation": _Kind(f"{_NOTATION}articulations/*", ("Articulation", "Breath", "ChordLine")),
    "trill": _Kind(f"{_NOTATION}ornaments/trill-mark", ("Articulation", "Ornament", "Trill")),
    "ornament": _Kind(
        f"{_NOTATION}ornaments/*[contains(name(), 'turn') or contains(name(), 'mordent')]",
        ("Articulation", "Ornament"),
    ),
    "playing sign": _Kind(
        f"{_NOTATION}technical/*[contains(' {_PLAYING} ', concat(' ', name(), ' '))]",
        ("Articulation", "Symbol"),
    ),
    "time signature": _Kind("attributes/time[beats]", ("TimeSig",)),
    "octave line": _Kind(f"{_DIRECTION}octave-shift[@type='up' or @type='down']", ("Ottava",)),
    "pedal mark": _Kind(f"{_DIRECTION}pedal[@type='start']", ("Pedal", "Symbol")),
    "harp pedal diagram": _Kind(f"{_DIRECTION}harp-pedals", ("HarpPedalDiagram",)),
    "picture": _Kind(f"{_DIRECTION}image", ("Image",)),
    "metronome mark": _Kind(f"{_DIRECTION}metronome", ("equation",), shared=True),
    "cresc. or dim. mark": _Kind(
        f"{_DIRECTION}words[contains(., 'cresc') or starts-with(normalize-space(), 'dim')]",
        ("HairPin", "swell"),
    ),
    "ornament accidental": _Kind(f"{_NOTATION}ornaments/accidental-mark", ("inflection",)),
    "rehearsal mark": _Kind(
        f"{_DIRECTION}rehearsal[normalize-space()]", ("RehearsalMark",), shared=True
    ),
    "repeat mark": _Kind(
        f"{_DIRECTION}segno | {_DIRECTION}coda", ("Marker", "Jump", "sym"), shared=True
    ),
    "ending": _Kind("barline/ending[@type='start']", ("Volta",), shared=True),
}
_NOTES, _SYLLABLES = "note[pitch or unpitched]", "note/lyric[normalize-space(text)]"
_WORDS = f"{_DIRECTION}words"
_TAGS = {"Note", "Lyrics", *(tag for kind in _SIGNS.values() for tag in kind.tags)}
_TEXTS = ("text", "beginText")
# What is known by its words, whatever kind of text it has become. These count as tags.
_WORDED = {"equation": re.compile("="), "swell": re.compile("cresc|dim")}
# Other short words may have become signs, and these a hairpin or a mark with words of its own.
_WORD = re.compile(r"(?<![^\W\d_])(?!cresc|decresc|dimin|coda|segno)(?:[^\W\d_]{4,}|rit)")


def _tags_in(entry: xml.Element) -> Iterator[str]:
    """Yield the tag of each thing in a measure that a sign may have become."""
    yield from (str(node.tag) for node in entry.iter(*_TAGS))
    yield from (
        "inflection" for node in entry.iter("Ornament") if node.find("Accidental") is not None
    )
    for text in entry.iter(*_TEXTS):
        if text.xpath("not(../visible = '0')"):
            words = "".join(text.itertext())
            yield from (tag for tag, pattern in _WORDED.items() if pattern.search(words))


class _Imported:
    """What an import holds, by instrument and measure."""

    def __init__(self, score: xml.Element) -> None:
        # By tag, measure and instrument. The instrument None stands for all of them.
        self.counts = Counter[tuple[str, int, int | None]]()
        self._words: dict[int, str] = defaultdict(str)
        parts = score.findall("Part")
        owners = (at for at, part in enumerate(parts, 1) for _ in part.iterchildren("Staff"))
        shown = elements.shown_staves(score)
        for number, (owner, staff) in enumerate(
            zip(owners, score.findall("Staff"), strict=False), 1
        ):
            for entry, index, _ in outline.spans_of(staff):
                texts = ("".join(text.itertext()) for text in entry.iter(*_TEXTS))
                self._words[index] += " ".join(texts).casefold()
                if not outline.is_rest_entry(entry):
                    for tag, count in Counter(_tags_in(entry)).items():
                        self.counts[tag, index, owner] += count * (number in shown)
                        self.counts[tag, index, None] += count

    def has(self, kind: _Kind, measure: int, instrument: int) -> bool:
        """Whether it has such a sign there. One at a barline may have crossed it."""
        owner = None if kind.shared else instrument
        near = range(measure - 1, measure + 2)
        return any(self.counts[tag, at, owner] for tag in kind.tags for at in near)

    def says(self, text: str, measure: int) -> bool:
        """Whether any staff or frame about there has a word of this text."""
        wanted = _WORD.findall(text.casefold())
        near = range(measure - 1, measure + 2)
        if senses.jump_role(text) and any(self.counts["Jump", at, None] for at in near):
            return True  # MuseScore 4.0 words a jump in its own way.
        if not wanted and any(each.plays for each in directions_in(text)):
            wanted = [text.casefold()]  # "a 2" is short, but a player depends on it.
        return not wanted or any(word in self._words[at] for word in wanted for at in near)


def _staff_of(node: xml.Element) -> str:
    holder = next(n for n in (node, *node.iterancestors()) if n.getparent().tag == "measure")  # type: ignore[union-attr]
    return holder.findtext("staff", "1").strip()


def _by_measure(part: xml.Element, path: str) -> dict[xml.Element, list[xml.Element]]:
    """Find what is at this path in each measure, in one search: that is far the quickest."""
    found = defaultdict(list)
    for each in path.split(" | "):
        for node in cast(list[xml.Element], part.xpath(f"measure/{each}")):
            found[next(node.iterancestors("measure"))].append(node)
    return found


def _drop_repeated(part: xml.Element) -> None:
    """Take out the notes that a measure-repeat sign stands in for, since they are not printed."""
    under: set[str | None] = set()
    for measure in part.findall("measure") if part.find(".//measure-repeat") is not None else ():
        for sign in measure.iterfind("attributes/measure-style/measure-repeat"):
            staff = sign.xpath("string(../@number)") or None
            (under.add if sign.get("type") == "start" else under.discard)(cast(str | None, staff))
        for note in measure.findall("note"):
            if {None, _staff_of(note)} & under:
                xml.remove(note)


def _of_part(part: xml.Element, instrument: int, imported: _Imported) -> Iterator[Loss]:
    """Yield what the import lacks of one `<part>`, except where that hides its staff."""
    hidden: set[str] = set()
    for unprinted in part.findall("measure//*[@print-object='no']"):
        if unprinted.tag != "staff-details":
            xml.remove(unprinted)
    _drop_repeated(part)
    paths = (_NOTES, _SYLLABLES, _WORDS, *(kind.path for kind in _SIGNS.values()))
    found_by = {path: _by_measure(part, path) for path in paths}

    def printed(path: str, measure: xml.Element) -> list[xml.Element]:
        nodes = found_by[path].get(measure, [])
        return [node for node in nodes if _staff_of(node) not in hidden] if hidden else nodes

    for index, measure in enumerate(part.iterchildren("measure"), 1):
        for details in measure.iterfind("attributes/staff-details"):
            change = hidden.add if details.get("print-object") == "no" else hidden.discard
            change(details.get("number", "1"))
        for noun, tag, path in (("note", "Note", _NOTES), ("syllable", "Lyrics", _SYLLABLES)):
            short = len(printed(path, measure)) - imported.counts[tag, index, instrument]
            if short > 0:
                yield Loss(noun, instrument, index, short)
        for noun, kind in _SIGNS.items():
            found = printed(kind.path, measure)
            if found and not imported.has(kind, index, instrument):
                yield Loss(noun, instrument, index, len(found))
        for words in printed(_WORDS, measure):
            if not imported.says(text := " ".join((words.text or "").split()), index):
                yield Loss("text", instrument, index, 1, text[: elements.MAX_TEXT])


def _compare(document: Document) -> list[Loss]:
    original = intake.musicxml_in(document.original())
    if original is None:
        return []
    score = outline.score_of(document.tree())
    imported = _Imported(score)
    listed = [part.get("id") for part in original.iterfind("part-list/score-part")]
    losses = [
        loss
        for part in original.iterchildren("part")
        if part.get("id") in listed
        for loss in _of_part(part, listed.index(part.get("id")) + 1, imported)
    ]
    pictures = len(original.findall("credit/credit-image"))
    if pictures > sum(1 for _ in score.iter("Image")):
        losses.append(Loss("picture", 1, 1, pictures))
    return losses


def losses_of(full_score: Document) -> list[Loss]:
    """List what a score lacks of the MusicXML file that it was imported from, if it was."""
    return full_score.derived(_compare)
