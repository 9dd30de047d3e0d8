"""A document's music. Nothing above this package looks for a tag or matches a name."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeVar, cast

from castoff.engraving.music import instruments, repeats
from castoff.engraving.music.catalogue import Family, InstrumentType
from castoff.engraving.music.identity import Clues
from castoff.engraving.music.instruments import Held, Listing
from castoff.engraving.music.names import Name
from castoff.engraving.music.position import Position, Timeline
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.staff import Staff, timed
from castoff.engraving.score import intake, outline, roster, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.elements import shown_staves

T = TypeVar("T")
_FINEST_BEAT = 48


@dataclass(frozen=True, eq=False)
class Instrument:
    """One entry of a score's list of instruments. Two players may share it."""

    position: int
    held: Timeline[Held]
    staves: tuple[Staff, ...]

    @property
    def type(self) -> InstrumentType | None:
        return self.held.first.type

    @property
    def family(self) -> Family | None:
        return self.held.first.family

    @property
    def unpitched(self) -> bool:
        return self.held.first.drum is not None

    @property
    def name(self) -> Name:
        """Its name, with the other instruments that it takes up."""
        return self.name_with(self.held.values)

    def name_with(self, in_hand: Collection[Held]) -> Name:
        """Name it as doubling these. A mute or a pizzicato is no other instrument."""

        def identity(held: Held) -> object:
            return "strings" if held.family == "strings" else (held.type, held.key)

        def called(held: Held) -> str:
            """One that has the first instrument's name is told from it by what it is."""
            if held.type and held.name.kind == self.held.first.name.kind:
                return held.type.name
            return replace(held.name, numbers=(), printed="").plain

        taken = {identity(self.held.first): self.held.first}
        for held in (each for each in self.held.values if each in in_hand):
            taken.setdefault(identity(held), held)
        first, *others = taken.values()
        crooks = [held for held in others if held.type and held.type is first.type]
        names = (called(held) for held in others if held not in crooks)
        keys = tuple(held.key for held in (first, *crooks)) if crooks else ()
        return replace(first.name, doubles=tuple(filter(None, dict.fromkeys(names))), keys=keys)

    @property
    def audible(self) -> list[Staff]:
        """The staves that can be quoted: those that are shown, and in the score's own time."""
        return [staff for staff in self.staves if staff.shown and not staff.has_own_time]

    def label(self, first: int, last: int) -> str:
        """Give the short name of the instrument that is in hand when it plays these measures."""
        played = (
            Position(m, c.at)
            for m in range(first, last + 1)
            for s in self.staves
            for c in s.played(m)
        )
        return self.held.at(next(played, Position(first))).name.short or self.name.short

    def sounds(self, measure: int) -> bool:
        return any(staff.played(measure) for staff in self.audible)

    def leading(self, first: int, last: int) -> Staff | None:
        """Find the staff that sounds in most of these measures, the highest among equals."""
        counts = {s: sum(bool(s.played(m)) for m in range(first, last + 1)) for s in self.audible}
        return max(filter(counts.get, counts), key=counts.__getitem__, default=None)


def _has_words(node: xml.Element) -> bool:
    """Whether there are sung words in it. Analysts use lyrics for single letters and figures."""
    syllables = (xml.plain_text(lyric.find("text")) for lyric in node.iter("Lyrics"))
    return any(re.search(r"[^\W\d]{2}|[^\x00-\u2fff]", text) for text in syllables)


class Music:
    """The reading of one `<Score>`. It keeps no element, and never changes."""

    def __init__(
        self, score: xml.Element, *, concert_pitch: bool = False, listed: Sequence[Listing] = ()
    ) -> None:
        """`listed` is the list of parts of the MusicXML file that it was imported from."""
        self.concert_pitch, self.has_lyrics = concert_pitch, _has_words(score)
        self.instruments = tuple(self._instruments(score, listed))
        self.staves = tuple(staff for each in self.instruments for staff in each.staves)
        top = score.findall("Staff")[0]
        # Each measure's printed number and breaks.
        self.measures = outline.read_measures(top)
        self.lengths = [length for length, _ in self.staves[0].meters]
        self.section_ends = frozenset(
            last
            for entry, _, last in outline.spans_of(top)
            if "section" in outline.breaks_of(entry)
        )
        self.bars = repeats.read_bars(self.signs, self.lengths)
        starts = [first for first, _ in self.movements()]
        for staff in self.staves:
            staff.starts = starts
        self._derived: dict[Callable[[Music], Any], Any] = {}

    def _instruments(self, score: xml.Element, listed: Sequence[Listing]) -> Iterator[Instrument]:
        parts, music, shown = score.findall("Part"), score.findall("Staff"), shown_staves(score)
        company = instruments.sure_families(parts)
        listed = listed if len(listed) == len(parts) else [Listing()] * len(parts)
        above = None
        for part, entry, listing in zip(parts, roster.entries_in(score), listed, strict=True):
            own = music[entry.staves.start - 1 : entry.staves.stop - 1]
            clef = part.findtext("Staff/defaultClef") or part.findtext("Staff/defaultConcertClef")
            clefs = (staff.findtext("Measure[1]/voice/Clef/concertClefType") for staff in own[:1])
            sung = any(map(_has_words, own[:1] if len(own) != 2 else own))
            clues = Clues("", clef=next(clefs, None) or clef or "G", sung=sung, above=above)
            first = instruments.first_held(part, entry.name, listing, clues, company)
            above = first.type
            changes = (
                (position, instruments.taken_up(instrument, first))
                for staff in own
                if next(staff.iter("InstrumentChange"), None) is not None
                for position, change in timed(outline.measures_of(staff), "InstrumentChange")
                for instrument in change.iterchildren("Instrument")
            )
            held = Timeline(first, changes)
            staves = (
                Staff(n, setup, staff, held, shown=n in shown, concert_pitch=self.concert_pitch)
                for n, setup, staff in zip(entry.staves, part.findall("Staff"), own, strict=False)
            )
            yield Instrument(entry.position, held, tuple(staves))

    @property
    def has_violins(self) -> bool:
        """Whether it is for an orchestra or a chamber group, whose winds play one to a part."""
        return any(each.type and each.type.name == "Violin" for each in self.instruments)

    @property
    def signs(self) -> list[Sign]:
        """The signs of every staff, top to bottom."""
        return [sign for staff in self.staves for sign in staff.signs]

    @property
    def shown(self) -> list[Staff]:
        """The staves that are shown, or all if none is."""
        return [staff for staff in self.staves if staff.shown] or list(self.staves)

    def owner(self, staff: int) -> Instrument:
        """Find the instrument that has a staff."""
        return next(each for each in self.instruments if staff <= each.staves[-1].number)

    def beat(self, position: Position) -> float:
        """Count a time in its measure's beats, from 1. A beat is the metre's lower figure."""
        return round(float(1 + position.at * self.staves[0].metre(position.measure).unit), 3)

    def position(self, measure: int, beat: float) -> Position:
        """Find the place of a beat, which may be rounded as `beat` gives it."""
        beats = Fraction(beat - 1).limit_denominator(_FINEST_BEAT)
        return Position(measure, beats / self.staves[0].metre(measure).unit)

    def number(self, measure: int) -> int:
        """Give a measure's printed number."""
        return self.measures[measure - 1].no

    def movements(self, section_ends: Collection[int] | None = None) -> list[outline.Span]:
        """List each movement's first and last measure. An edit may have moved the `section_ends`.

        One ends at a section break, a final barline, or a new tempo with new measure numbers.
        """
        ends = set(self.section_ends if section_ends is None else section_ends)
        for measure, following in pairwise(self.measures):
            afresh = following.no <= 1 < measure.no and self.bars[following.index].sets_tempo
            if afresh or self.bars[measure.index].final_barline:
                ends.add(measure.index)
        return [(a + 1, b) for a, b in pairwise(sorted({0, *ends, len(self.measures)}))]

    def derived(self, derive: Callable[["Music"], T]) -> T:
        """Work out a fact about the music once, and keep it."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return cast(T, self._derived[derive])


def _read(document: Document) -> Music:
    original = intake.part_list_in(document.original())
    listed = [] if original is None else list(instruments.listings(original))
    concert_pitch = document.style.get("concertPitch") == "1"
    return Music(outline.score_of(document.lean_tree()), concert_pitch=concert_pitch, listed=listed)


def music_of(document: Document) -> Music:
    """Read a document's music, the first time that it is asked for."""
    return document.derived(_read)
