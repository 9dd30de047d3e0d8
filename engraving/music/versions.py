"""What a part is to be for another reader: its instruments, clefs and octaves, staff by staff."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music import registers
from castoff.engraving.music.catalogue import WINDS, InstrumentType
from castoff.engraving.music.instruments import Held
from castoff.engraving.music.pitch import Interval, Pitch
from castoff.engraving.music.position import Position, Timeline
from castoff.engraving.music.readers import (
    Holding,
    Reader,
    for_anyone,
    holding_for,
    is_a_substitute,
    reader_of,
)
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.registers import Move, Played
from castoff.engraving.music.settings import Setting, Wanted, has_no_signature, settings_of
from castoff.engraving.music.sharing import sharing_of
from castoff.engraving.music.staff import Staff
from castoff.engraving.score.part_edits import ForReader, MadeFrom

_B_FLAT, _E_FLAT = -2, -3
# What those who read a tune in their own key can play, as it is written: a trumpet, and in E flat
# a saxophone.
_A_TRUMPETS, _A_SAXOPHONES = ("F#3", "F#6"), ("Bb3", "F#6")
_OLD_CLEFS = ("C1", "C2", "C3", "C4", "C5")


@dataclass(frozen=True)
class StaffVersion:
    """One staff of the score, as another reader is to have it."""

    staff: Staff
    line: Sequence[Played]
    holdings: dict[Held, Holding]
    settings: Timeline[Setting]
    moves: Sequence[Move]
    # Its clefs, by the measures at which they begin. Empty if its own stay.
    clefs: dict[int, str]
    # Its reader's range, where that may be less than the model's.
    bounds: Sequence[Pitch] = ()

    @property
    def octaves(self) -> Timeline[int]:
        """By how many octaves its sound is moved."""
        first = self.moves[0].octaves if self.moves else 0
        return Timeline(first, ((move.first, move.octaves) for move in self.moves))

    @property
    def changes_family(self) -> bool:
        """Whether it gives a part to a player of another family."""
        held = self.staff.held.first
        kind = self.holdings[held].type
        return kind is not None and kind.family != held.family

    @property
    def is_unchanged(self) -> bool:
        """Whether it would read just as the score's staff does."""
        own = self.staff.written_clefs
        same = all(
            (held.type, held.transposition) == (holding.type, holding.transposition)
            and (not self.clefs or own <= {*holding.clefs})
            for held, holding in self.holdings.items()
        )
        return same and not any(move.octaves for move in self.moves)


@dataclass(frozen=True)
class Version:
    """A part for another reader."""

    reader: Reader
    # Whether it is for another instrument, and whether it is made from the whole score.
    is_substitute: bool
    is_whole: bool
    # The staves that are transposed, by their numbers in the score. Drums are not among them.
    staves: dict[int, StaffVersion]

    @property
    def main(self) -> StaffVersion:
        """Its first staff that is not tablature, and that changes if any does."""
        pitched = [each for each in self.staves.values() if each.staff.kind == "pitched"]
        return next((each for each in pitched if not each.is_unchanged), pitched[0])

    @property
    def holding(self) -> Holding:
        """What its reader starts with."""
        return self.main.holdings[self.main.staff.held.first]

    @property
    def is_unchanged(self) -> bool:
        return all(each.is_unchanged for each in self.staves.values())


def _line(music: Music, recipe: MadeFrom, staff: Staff) -> list[Played]:
    if recipe.player is None:
        return registers.line_of(staff)
    shares = sharing_of(music, recipe.instruments[0], recipe.who_plays).played(recipe.player)
    return [Played(share.position, share.chord, share.notes) for share in shares]


def _written(staff: Staff, each: Played, holding: Holding, octaves: int) -> Iterator[int]:
    """Yield the pitches at which a chord is written, where an octave line may stand over it."""
    lower = holding.transposition.semitones + 12 * (staff.octaves.at(each.position) - octaves)
    return (note.sounding.midi - lower for note in each.pitched)


def _lowest(kind: InstrumentType, holding: Holding) -> Pitch:
    """Give an instrument's lowest note. A clarinet or trumpet in a higher key loses some."""
    if kind.kin not in ("clarinet", "trumpet") or kind.name == "Bass Clarinet":
        return kind.amateur[0]
    lowest = min((each.semitones for each in kind.transpositions), default=_B_FLAT)
    lost = (holding.transposition.semitones - lowest) % 12
    return kind.amateur[0].moved(Interval(round(lost * 7 / 12), lost))


def _written_range(holding: Holding) -> list[Pitch]:
    """Give the written range of whoever reads a transposed tune. None is known for other music."""
    fifths = holding.transposition.fifths
    if not (holding.any_octave and fifths and holding.clefs == ("G",)):
        return []
    return [Pitch.named(name) for name in (_A_SAXOPHONES if fifths == _E_FLAT else _A_TRUMPETS)]


def is_one_players(music: Music) -> bool:
    """Whether a whole score is only one player's part, and no tune for any instrument."""
    first, *others = music.instruments
    chords = any(measure.has_chord_symbols for staff in first.staves for measure in staff.measures)
    return not (others or chords or music.has_lyrics) and first.family in (*WINDS, "strings")


class _Planner:
    """Plans one instrument of a version."""

    def __init__(self, music: Music, recipe: MadeFrom, instrument: Instrument, reader: Reader):
        self._music, self._instrument, self._reader = music, instrument, reader
        assert recipe.version
        self._asked: ForReader = recipe.version
        self._lines = {staff: _line(music, recipe, staff) for staff in instrument.staves}
        shown = _pitched(instrument, whole=self._asked.whole)
        # A lead sheet is often typed on a piano's staves, of which one stays empty.
        self._read = [s for s in shown if self._lines[s] and self._asked.whole] or shown
        self._substitute = is_a_substitute(reader, instrument.held.first)
        self._together = self._asked.only or recipe.instruments
        self._among_others = len(recipe.instruments) > 1 and not self._asked.only

    def _holding(self, held: Held) -> Holding:
        """Say what the reader holds, in the octave that suits the staff if that is open."""
        reader, staff = self._reader, self._read[0]
        own = staff.written_clefs
        as_it_is = Holding(held.type, held.transposition, ())
        if self._asked.only and self._instrument.position not in self._asked.only:
            return as_it_is
        holding = holding_for(reader, held, self._instrument.held.first)
        banded = holding.transposition.fifths or reader.clef != "G"
        low_brass = banded and held.type and (held.type.treble or held.type.kin == "tuba")
        # Of a choir's score, "treble clef" asks only that the singers' old clefs go.
        only_treble = (reader.tonic, reader.clef) == (None, "G")
        modernises = only_treble and (reader.modern or self._among_others)
        a_tune = self._asked.whole and not (self._asked.only or is_one_players(self._music))
        a_tune |= bool(held.type and held.type.name == "Voice")
        if a_tune and not (
            reader.instrument or low_brass or modernises or holding.clefs == ("G8vb",)
        ):
            holding = for_anyone(reader, held)
        same_key = holding.transposition.fifths == held.transposition.fifths
        same_clef = reader.clef is None or all(clef.startswith(reader.clef) for clef in own)
        if same_key and same_clef and not self._substitute:
            return as_it_is
        if modernises and (own.isdisjoint(_OLD_CLEFS) or held.family not in ("voice", None)):
            return as_it_is
        if modernises and held.type and held.type.clefs[0] == "F":
            return replace(as_it_is, clefs=("F",))
        if self._read[1:]:  # The staves of a keyboard keep their clefs.
            return replace(holding, clefs=()) if not same_key else as_it_is
        if not holding.any_octave or self._asked.octave is not None:
            return holding
        line = (each for each in self._lines[staff] if staff.held.at(each.position) == held)
        written = [midi for each in line for midi in _written(staff, each, holding, 0)]
        for other in self._fellows(staff):
            written += (m for e in registers.line_of(other) for m in _written(other, e, holding, 0))
        floor = min((bound.midi for bound in _written_range(holding)), default=0)
        treble = holding.lowered(registers.octaves_to_fit(written, ("G",)))
        stays = reader.clef == "G" or (not reader.clef and all(c.startswith("G") for c in own))
        if stays and treble.transposition == Interval.octaves(-1):
            # At concert pitch, only an 8 under the clef tells the reader so.
            return Holding(holding.type, Interval(), ("G8vb",))
        return holding.lowered(registers.octaves_to_fit(written, holding.clefs, floor))

    def _fellows(self, staff: Staff) -> Iterator[Staff]:
        """Yield the other staves in its clef. They take one octave, or the tune might go under."""
        for each in (self._music.instruments[at - 1] for at in self._together):
            if each is not self._instrument and not each.staves[1:] and has_pitches(each):
                yield from (s for s in each.staves if s.written_clefs == staff.written_clefs)

    def _bounds(self) -> Sequence[Pitch]:
        """Give a substitute's range. A near relative can be taken to have the whole of its own."""
        kind, own = self._reader.instrument, self._instrument.type
        if not (self._substitute and kind):
            return ()
        if not kind.amateur or (own and own.kin == kind.kin == "tuba"):
            return kind.professional
        first = self._instrument.held.first
        return _lowest(kind, holding_for(self._reader, first, first)), kind.amateur[1]

    def _reach(self, holding: Holding) -> Sequence[Pitch]:
        """Give the range of the same kind of instrument in another key, which may lack notes."""
        kind = holding.type
        if kind and kind.kin == "saxophone" and holding.any_octave and holding.transposition.fifths:
            # Every saxophone is written within one range.
            ways = (kind.transpositions or [Interval()])[0].inverse, holding.transposition
            return [bound.moved(ways[0]).moved(ways[1]) for bound in kind.amateur]
        if holding.any_octave:
            return [bound.moved(holding.transposition) for bound in _written_range(holding)]
        if kind is None or kind.kin not in ("clarinet", "trumpet"):
            return ()
        low = _lowest(kind, holding)
        higher = holding.transposition.semitones > self._instrument.held.first.transposition[1]
        return (low, kind.professional[1]) if higher and not self._instrument.name.doubles else ()

    def _moves(self) -> list[Move]:
        staff, bounds = self._read[0], self._bounds()
        if self._asked.octave:
            return [Move(Position(1), Position(len(staff.meters)), self._asked.octave)]
        if self._asked.octave is None and bounds and not self._read[1:]:
            return registers.moves_into(bounds, self._lines[staff], staff)
        return []

    def _signatures(self, staff: Staff, holding: Holding) -> str:
        """An orchestra's horns and trumpets keep to their custom of having no signature."""
        if not has_no_signature(self._music, staff):
            return "own"
        crooked = holding.type and holding.type.family == "brass" and not self._substitute
        return "none" if crooked or not staff.shows_keys else "usual"

    def _clefs(self, planned: StaffVersion) -> dict[int, str]:
        staff, octaves, chosen = planned.staff, planned.octaves, dict[int, str]()
        by_clefs: dict[tuple[str, ...], dict[int, list[int]]] = defaultdict(dict)
        for each in planned.line:
            holding = planned.holdings[staff.held.at(each.position)]
            written = _written(staff, each, holding, octaves.at(each.position))
            by_clefs[holding.clefs].setdefault(each.position.measure, []).extend(written)
        first = planned.holdings[staff.held.first].clefs
        if not first or staff.kind != "pitched":
            return {}
        for clefs, measures in by_clefs.items():
            chosen |= registers.choose_clefs(measures, clefs or first)
        begun = {1: chosen[min(chosen)] if chosen else first[0]}
        for measure, clef in sorted(chosen.items()):
            if clef != begun[max(begun)]:
                begun[measure] = clef
        return begun

    def staves(self) -> Iterator[StaffVersion]:
        instrument = self._instrument
        if self._substitute and self._read[1:]:
            raise InvalidArgument(
                f"{instrument.name.plain} has several staves, so it cannot be given to another "
                "instrument. Send a key."
            )
        holdings = {held: self._holding(held) for held in instrument.held.values}
        moves, first = self._moves(), holdings[instrument.held.first]
        bounds = self._bounds() or self._reach(first)
        for staff in instrument.staves:
            wanted = Wanted(
                Interval(),
                lambda held: holdings[held].transposition,
                False,
                self._signatures(staff, first),
            )
            settings = settings_of(self._music, staff, wanted)
            line = self._lines[staff]
            planned = StaffVersion(staff, line, holdings, settings, moves, {}, bounds)
            yield replace(planned, clefs=self._clefs(planned))


def _pitched(instrument: Instrument, *, whole: bool) -> list[Staff]:
    """List the staves of notes that are printed. An instrument that is hidden still has a part."""
    shown = [staff for staff in instrument.staves if staff.shown]
    return [s for s in shown or (() if whole else instrument.staves) if s.kind == "pitched"]


def has_pitches(instrument: Instrument, *, whole: bool = True) -> bool:
    """Whether an instrument could be read in another key, in the `whole` score or in its part."""
    return bool(_pitched(instrument, whole=whole))


@dataclass(frozen=True)
class _Asked:
    recipe: MadeFrom

    def __call__(self, music: Music) -> Version:
        recipe, asked = self.recipe, self.recipe.version
        assert asked
        every = [music.instruments[at - 1] for at in recipe.instruments]
        pitched = [each for each in every if has_pitches(each, whole=asked.whole)]
        if not pitched:
            what = "only tablature" if every[0].staves[0].kind == "tablature" else "no pitches"
            raise InvalidArgument(f"{every[0].name.plain} has {what}, and cannot be transposed.")
        reader = reader_of(asked.to, asked.clef, pitched[0].type)
        substitute = any(is_a_substitute(reader, each.held.first) for each in pitched)
        if substitute and pitched[1:]:
            raise InvalidArgument(
                f"One {asked.to} cannot play the music of {len(pitched)} instruments. Send one "
                "part, or a key."
            )
        planners = (_Planner(music, recipe, each, reader) for each in pitched)
        staves = {each.staff.number: each for one in planners for each in one.staves()}
        return Version(reader, substitute, asked.whole, staves)


def version_of(music: Music, recipe: MadeFrom) -> Version:
    """Plan the part that a recipe with a `version` makes of a score, or refuse it."""
    return music.derived(_Asked(recipe))
