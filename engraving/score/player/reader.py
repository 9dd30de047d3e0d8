"""The staff on which a player reads cues: its clef, key and transposition in each measure."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.player.playing import activity_of, played, staves_to_read
from castoff.engraving.score.signatures import taking_effect
from castoff.engraving.score.voices import whole

__all__ = ["ENHARMONIC", "Reader", "Setting", "fifths_up", "reader_of"]

ENHARMONIC = 12  # in fifths


def fifths_up(instrument: xml.Element) -> int:
    """Give an instrument's interval from what sounds to what is written."""
    semitones = whole(instrument.findtext("transposeChromatic"))
    return ENHARMONIC * whole(instrument.findtext("transposeDiatonic")) - 7 * semitones


class Setting(NamedTuple):
    """How one measure is read."""

    clef: str
    key: int  # as written, in sharps
    # From what sounds to what is written.
    semitones: int
    fifths: int
    # The voices, from 0, that hold notes or rests.
    taken: frozenset[int]
    # The pitch of one of its drums, where the staff is unpitched.
    drum: int | None


class Reader(NamedTuple):
    """A part's staff for cues."""

    staff: int  # from 0
    settings: list[Setting]
    # When the first note comes, in each measure that follows a silent one.
    entries: dict[int, Fraction]
    # Whether its player reads both the treble and the bass clef.
    both_clefs: bool


def _settings(
    part: xml.Element, setup: xml.Element, measures: list[xml.Element], *, concert: bool
) -> Iterator[Setting]:
    instrument, key = next(part.iterchildren("Instrument"), part), 0
    own = "concert" if concert else "transposing"
    defaults = (f"default{own.title()}Clef", "defaultClef")
    clef = next(filter(None, map(setup.findtext, defaults)), "G")
    unpitched = setup.find("StaffType[@group='percussion']") is not None
    for measure, signs in zip(measures, taking_effect(measures, "Clef", "KeySig"), strict=True):
        for instrument in measure.iter("Instrument"):
            unpitched = instrument.findtext("useDrumset") == "1"
        for sign in signs:
            if sign.tag == "Clef":
                clef = sign.findtext(f"{own}ClefType", clef)
            else:
                tags = ("concertKey",) * concert + ("actualKey", "concertKey", "accidental")
                key = whole(next(filter(None, map(sign.findtext, tags)), None))
        drum = next(instrument.iterchildren("Drum"), None)
        yield Setting(
            clef,
            key,
            0 if concert else -whole(instrument.findtext("transposeChromatic")),
            0 if concert else fifths_up(instrument),
            frozenset(
                at
                for at, voice in enumerate(measure.iterchildren("voice"))
                if next(voice.iterchildren("Chord", "Rest"), None) is not None
            ),
            (38 if drum is None else whole(drum.get("pitch"))) if unpitched else None,
        )


def _first_note(measures: list[xml.Element]) -> Fraction:
    chords = {chord for measure in measures for chord in played(measure)}
    events = (e for m in measures for v in m.iterchildren("voice") for e in voices.events(v))
    return min((event.at for event in events if event.element in chords), default=voices.ZERO)


def _reader(document: Document) -> Reader | None:
    score = outline.score_of(document.tree())
    shown, plays = staves_to_read(score), activity_of(document).plays
    setups = [(part, s) for part in score.iterchildren("Part") for s in part.iterchildren("Staff")]
    music = [outline.measures_of(staff) for staff in shown]
    entries = {
        index: _first_note(list(measures))
        for index, measures in enumerate(zip(*music, strict=False), 1)
        if index in plays and index - 1 not in plays
    }
    concert = document.style.get("concertPitch") == "1"
    for at, ((part, setup), staff) in enumerate(zip(setups, score.findall("Staff"), strict=False)):
        tablature = setup.find("StaffType[@group='tablature']") is not None
        if staff in shown and not tablature and next(staff.iter("stretchN"), None) is None:
            settings = list(_settings(part, setup, outline.measures_of(staff), concert=concert))
            both = len(shown) > 1 or any(setting.clef == "F" for setting in settings)
            return Reader(at, settings, entries, both)
    return None


def reader_of(part: Document) -> Reader | None:
    """Find a part's first staff that can hold cues: not tablature, nor in a time of its own."""
    return part.derived(_reader)
