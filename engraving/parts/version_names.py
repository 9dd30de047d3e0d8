"""Names a part for another reader, and says what was done to make it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from castoff.engraving import words
from castoff.engraving.music import names
from castoff.engraving.music.names import Name
from castoff.engraving.music.pitch import C, letter_of
from castoff.engraving.music.readers import CLEFS
from castoff.engraving.music.reading import Music
from castoff.engraving.music.registers import Move
from castoff.engraving.music.versions import Version, is_one_players

# These come in several keys, so their names say which.
_KEYED = ("horn", "wagner", "trumpet", "clarinet")


def _clef(version: Version) -> str:
    """Name the clef that was asked for, or that a band's player reads in place of the usual."""
    holding, asked = version.holding, version.reader.clef
    kind, was = holding.type, version.main.staff.held.first.transposition
    if kind and (kind.treble or kind.kin == "tuba") and not holding.any_octave:
        if holding.transposition.fifths:
            return "T.C."
        if was.fifths and not version.is_substitute:
            return "B.C."
    return next((f"{name} clef" for name, sign in CLEFS.items() if sign == asked), "")


def instrument_name(version: Version, model: Name) -> Name:
    """Name the reader's instrument, such as "Horn 1 in F"."""
    holding, own = version.holding, version.main.staff.held.first
    kind, banded = holding.type, _clef(version) in ("T.C.", "B.C.")
    if version.is_substitute and kind:
        keyed = kind.kin in _KEYED and not kind.in_key and len(kind.transpositions) != 1
        return Name(kind.name, key=f"in {holding.key}" * keyed, abbreviation=kind.abbreviation)
    # A note such as "[NB: B natural]" explains the old key, as "(treble clef)" does the old clef.
    plain = re.sub(r"(?i)\[.*?\]|\(?(?:treble|bass) clef\)?|\b[TB]C\b", " ", model.keyless)
    bare = " ".join(w for w in plain.split() if w.upper().strip("().") not in ("T.C", "B.C"))
    in_its_key = banded and kind and holding.transposition in (kind.treble, *kind.transpositions)
    if holding.transposition.fifths == own.transposition.fifths or in_its_key:
        sized = kind is not None and kind.in_key and _clef(version) == "B.C."
        return replace(
            model, kind=bare if banded and not sized else model.kind, printed="", doubles=()
        )
    return replace(model, kind=bare, key=f"in {holding.key}", printed="", doubles=())


def part_name(version: Version, model: Name | str) -> str:
    """Name the part, so that it says what it is: "Horn 1 in F (originally in D)"."""
    clef, holding = _clef(version), version.holding
    if isinstance(model, str):  # It has several instruments.
        key = f"in {holding.key}" if version.reader.tonic is not None else ""
        return f"{model} ({', '.join(filter(None, (key, clef)))})"
    name, asides = instrument_name(version, model).plain, []
    if clef.endswith("C."):
        name = f"{name} {clef}"
    elif clef:
        asides.append(clef)
    own = (h for h in version.main.holdings if h.type is version.main.staff.held.first.type)
    before = [*dict.fromkeys(held.transposition.fifths for held in own)]
    if version.is_substitute:
        asides.append(f"for {model.plain}")
    elif before != [holding.transposition.fifths] and not clef.endswith("C."):
        asides.append(f"originally in {', '.join(letter_of(C + fifths) for fifths in before)}")
    return f"{name} ({', '.join(asides)})" if asides else name


def whole_name(version: Version, to: str) -> str:
    """Name a version of a whole score, such as a lead sheet: "B♭ Instruments"."""
    if version.reader.instrument:
        return instrument_name(version, names.parse(to)).plain
    clef, kind = _clef(version), version.holding.type
    if version.reader.tonic is None:
        return f"{kind.name} {clef}" if kind and clef.endswith("C.") else clef.capitalize()
    return f"{version.holding.key} Instruments" + f" ({clef})" * bool(clef)


def _octaves(count: int) -> str:
    size = "an octave" if abs(count) == 1 else f"{abs(count)} octaves"
    return f"{size} {'higher' if count > 0 else 'lower'}"


def _bars(music: Music, move: Move) -> str:
    return words.span(music.number(move.first.measure), music.number(move.last.measure))


def octave_remarks(music: Music, version: Version) -> Iterator[str]:
    """Say which phrases sound in another octave, or on another instrument, than in the score."""
    moves, holding = version.main.moves, version.holding
    first = version.main.staff.held.first
    doubled = {h.type.name for h in version.main.holdings if h.type and h.type is not first.type}
    if version.is_substitute and doubled:
        yield f"It also has the passages for {words.listing(sorted(doubled))}, with no change."
    if version.is_substitute and _clef(version) == "T.C." and version.reader.clef is None:
        yield "It is in the treble clef, as its model is. For the bass clef, ask for 'B.C.' too."
    # In a key alone, a part is usually written less than an octave above its sound.
    if holding.any_octave and (beyond := -holding.transposition.semitones // 12):
        written = f"To lie on the staff, it is written {_octaves(beyond)} than"
        if not holding.transposition.fifths:
            yield f"{written} it sounds in the score."
        elif (not version.is_whole or is_one_players(music)) and holding.clefs[0] == "G":
            yield f"{written} is usual in that key."
    for each in version.staves.values() if holding.any_octave else ():
        theirs = each.holdings[held := each.staff.held.first]
        apart = (holding.transposition.semitones - theirs.transposition.semitones) // 12
        if apart and theirs.any_octave and theirs.clefs != ("G8vb",):
            yield f"{held.name.plain} is moved {_octaves(apart)} than the top staff is."
    for octaves in sorted({move.octaves for move in moves} - {0}):
        bars = [_bars(music, move) for move in moves if move.octaves == octaves]
        what = "It all sounds" if len(moves) == 1 else f"Bar {words.listing(bars)}: it sounds"
        yield f"{what} {_octaves(octaves)} than in the score."
