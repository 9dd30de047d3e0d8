"""Rewrites an instrument's staves for another reader: their instrument, key, clefs and octaves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from lxml import etree

from castoff.engraving.music.directions import directions_in
from castoff.engraving.music.instruments import Held
from castoff.engraving.music.names import Name
from castoff.engraving.music.pitch import C
from castoff.engraving.music.position import Position
from castoff.engraving.music.readers import Holding
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.signs import OWN_WORDS
from castoff.engraving.music.staff import timed
from castoff.engraving.music.version_words import is_foreign, without
from castoff.engraving.music.versions import StaffVersion, Version
from castoff.engraving.music.vocabulary import spelt
from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.rewriting.transposing import Transposer, free_the_stems, leave_out_diagrams
from castoff.engraving.score import outline, xml

# The tag in which a version records what it had to leave out.
LEFT_OUT = "leftOut"

_RANGE = ("minPitchP", "maxPitchP", "minPitchA", "maxPitchA")
_CLEFS = ("clef", "concertClef", "transposingClef")
_DEFAULT_CLEFS = ("defaultClef", "defaultConcertClef", "defaultTransposingClef")
# These tell one instrument's player how, and would mislead another's.
_FOR_FINGERS = ".//Note/Fingering | .//Articulation[contains(subtype, 'Bow')]"


def _hold(instrument: xml.Element, held: Held, holding: Holding, name: Name | None) -> None:
    """Make an `<Instrument>` the one that the reader holds."""
    steps, semitones = holding.transposition
    fields = {"transposeDiatonic": str(steps), "transposeChromatic": str(semitones)}
    if name:
        fields |= {"longName": name.plain, "shortName": name.short, "trackName": name.plain}
    if holding.type and holding.type is not held.type:
        instrument.attrib.pop("id", None)
        xml.remove_all(instrument, "StringData")
        fields["instrumentId"] = next(iter(holding.type.sounds), "").rstrip("*")
    xml.remove_all(instrument, *fields, *_RANGE, *_CLEFS)
    instrument[:0] = [xml.new(tag, text) for tag, text in fields.items()]


def _reword(text: xml.Element, words: str) -> None:
    if words:
        text.replace(text.findall("text")[0], xml.new("text", words))
    else:
        xml.remove(text)


def _announced(measures: Sequence[xml.Element], planned: StaffVersion) -> None:
    """Remove the words that announce a change which this reader does not make, or name a crook."""
    holdings = planned.holdings
    changes = len({holding.type for holding in holdings.values()}) > 1
    kept = [held for held, to in holdings.items() if held.transposition == to.transposition]
    # On any other staff, "in F" is the music's key.
    keyed = any(held.transposition.fifths or held.family == "brass" for held in holdings)
    kinds = ((held.type, C + held.transposition.fifths) for held in kept if held.type is not None)
    # "E♭ Clarinet" is read as a clarinet in E♭.
    keys = {(name, key) for t, key in kinds for name in (t.name, *(t.in_key or ())[:1])}
    for _, text in list(timed(measures, *OWN_WORDS)):
        said = directions_in(words := spelt(text.find("text")))
        crook = keyed and len(kept) < len(holdings) and any(each.tonic is not None for each in said)
        named = next((each for each in said if each.instrument and changes), None)
        idle = not changes and len(holdings) > 1 and any(d.announces for d in said)
        if idle or (crook and not named):
            _reword(text, without(words, lambda each: each.announces or each.tonic is not None))
        elif (
            crook
            and named
            and all((m.type.name, named.tonic) not in keys for m in named.instrument)
        ):
            _reword(text, f"To {named.instrument[0].type.name}")


def _for_another_family(measures: Sequence[xml.Element], planned: StaffVersion) -> Iterator[str]:
    """Remove the directions that this reader cannot obey, and quote each."""
    foreign = partial(is_foreign, planned)
    for _, text in list(timed(measures, *OWN_WORDS)):
        if any(map(foreign, directions_in(words := spelt(text.find("text"))))):
            _reword(text, rest := without(words, foreign))
            yield f"part of {words[:40]!r}" if rest else f"{words[:40]!r}"


def _changes(measures: Sequence[xml.Element], planned: StaffVersion) -> None:
    """Keep only the changes of instrument that are still changes."""
    staff = planned.staff
    last = planned.holdings[staff.held.first]
    for position, change in sorted(timed(measures, "InstrumentChange"), key=lambda each: each[0]):
        held = staff.held.at(position)
        holding = planned.holdings[held]
        if (holding.type, holding.transposition) == (last.type, last.transposition):
            xml.remove(change)
            continue
        name = None
        if holding.transposition != held.transposition:
            name = replace(held.name, kind=held.name.keyless, key=f"in {holding.key}", printed="")
            xml.remove_all(change, "text")
            change.append(xml.new("text", replace(name, numbers=()).plain))
        for instrument in change.iterchildren("Instrument"):
            _hold(instrument, held, holding, name)
        last = holding


def _clefs(setup: xml.Element, measures: Sequence[xml.Element], clefs: dict[int, str]) -> None:
    xml.remove_all(setup, *_DEFAULT_CLEFS)
    setup.append(xml.new("defaultClef", clefs[1]))
    for measure in measures:
        etree.strip_elements(measure, "Clef", with_tail=False)
    for number, kind in list(clefs.items())[1:]:
        clef = xml.holding("Clef", concertClefType=kind, transposingClefType=kind)
        if (before := measures[number - 2].find("voice")) is not None:
            before.append(clef)
        else:
            put_at(measures[number - 1], Position(1).at, clef)


def _staff(
    setup: xml.Element, staff: xml.Element, planned: StaffVersion, music: Music, file_version: int
) -> None:
    measures = outline.measures_of(staff)
    if planned.is_unchanged and not music.concert_pitch:
        return
    Transposer(
        planned.staff, planned.settings, file_version, music.concert_pitch, False, planned.octaves
    ).rewrite(measures)
    _announced(measures, planned)
    _changes(measures, planned)
    if planned.clefs:
        _clefs(setup, measures, planned.clefs)
    free_the_stems(measures)


def write_version(
    version: Version,
    source: tuple[Music, Instrument, int],
    setup: xml.Element,
    staves: Sequence[xml.Element],
    name: Name | None,
) -> list[str]:
    """Rewrite copies of an instrument's `<Part>` and staves, and list what had to be left out.

    `source` has the score, the instrument and the file's version.
    """
    (music, instrument, file_version), left_out = source, list[str]()
    own = [version.staves.get(staff.number) for staff in instrument.staves]
    moved = version.is_substitute or any(
        setting.notes or any(planned.octaves.values)
        for planned in filter(None, own)
        for setting in planned.settings.values
    )
    for planned, each, staff in zip(own, setup.findall("Staff"), staves, strict=True):
        if planned:
            _staff(each, staff, planned, music, file_version)
        if planned and moved:
            left_out += leave_out_diagrams(outline.measures_of(staff))
        if planned and version.is_substitute:
            left_out += _for_another_family(outline.measures_of(staff), planned)
            for mark in staff.xpath(_FOR_FINGERS):
                xml.remove(mark)
    tablature = [s for s in instrument.staves if s.kind == "tablature" and s.shown]
    if tablature and (moved or not any(own)):
        left_out.append("tablature")
        for read, each in zip(instrument.staves, setup.findall("Staff"), strict=True):
            if read in tablature:
                each.append(xml.new("isStaffVisible", "0"))
    if first := next(filter(None, own), None):
        held = instrument.held.first
        if name is None and held.transposition.fifths != first.holdings[held].transposition.fifths:
            key = f"in {first.holdings[held].key}" if held.name.key else ""
            name = replace(held.name, kind=held.name.kind, key=key, printed="") if key else None
        _hold(setup.findall("Instrument")[0], held, first.holdings[held], name)
        xml.remove_all(setup, "preferSharpFlat")
        if name:
            xml.remove_all(setup, "trackName")
            setup.findall("Instrument")[0].addprevious(xml.new("trackName", name.plain))
    return left_out


def note_left_out(score: xml.Element, left_out: Sequence[str]) -> None:
    if left_out:
        tag = xml.new("metaTag", ", ".join(dict.fromkeys(left_out)), name=LEFT_OUT)
        score.findall("Part")[0].addprevious(tag)
