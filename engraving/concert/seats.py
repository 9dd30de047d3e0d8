"""Says which players a part is for, by what its instruments are and how it is named."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from castoff.engraving.cleaning.fingerings import fingerings_of
from castoff.engraving.concert.forces import choir_of
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.catalogue import WINDS, InstrumentType, types
from castoff.engraving.music.identity import Clues, identify, meanings_of, names_in
from castoff.engraving.music.names import parse
from castoff.engraving.music.players import shared_staves
from castoff.engraving.music.reading import Instrument, Music, music_of
from castoff.engraving.music.vocabulary import folded, patterns
from castoff.engraving.parts.lineup import CHOIR, recipe_of

PERCUSSION = "Percussion"
# Another instrument that may play the part: "Flute (or Oboe)", "Cello (Bass ad lib.)".
_OR_ELSE = re.compile(
    r"\((?!for |doubling |originally )"
    r"((?:or|o|oder|ou|with|and|con|e|opt\.?) |\+ ?)?([^()]+?)( ad lib\w*\.?| 8v[ab])?\)"
)
_ASIDE = re.compile(r"\((?:doubling|originally) [^)]*\)")
# These have players of their own. All other percussion is one section's.
_OWN_PLAYER = ("Timpani", "Drum Kit", "Handbells", "Steel Drums")
# A concert band gives these two names to one player.
_STANDS_IN = {"Baritone Horn": "Euphonium", "Euphonium": "Baritone Horn"}


class Seat(msgspec.Struct, frozen=True, omit_defaults=True):
    """A player whom a part is for. It is stored."""

    # Its name in the table of instruments, or else as it is printed.
    instrument: str
    number: int = 0
    # What sets a chair apart from the numbered ones, such as "Solo".
    title: str = ""
    # Whether it is for every player of that instrument.
    section: bool = False
    # Whether it is only for such a player if the concert has one anyway.
    optional: bool = False
    # Whether its number is castoff's own count of a staff such as "Horns".
    counted: bool = False
    # Whether its part has fingerings, which suit a tuba in only one key.
    fingered: bool = False

    @property
    def chair(self) -> "Seat":
        return Seat(self.instrument, self.number, self.title)

    @property
    def type(self) -> InstrumentType | None:
        return types().get(self.instrument)

    @property
    def name(self) -> str:
        pieces = [self.instrument, str(self.number or "")]
        pieces.insert(2 if self.title == "T.C." else 0, self.title)
        return " ".join(filter(None, pieces))


class Role(msgspec.Struct, frozen=True):
    """A part, or an instrument of a piece that has no parts. It is stored."""

    name: str
    seats: tuple[Seat, ...]
    # Where it is a version: what that was asked as, and the places of its models among the roles.
    version: str = ""
    models: tuple[int, ...] = ()
    # Whether it is one of a score that has no parts.
    whole: bool = False
    # Where it reads from such a score, and that is not at concert pitch for it: its key.
    key: str = ""


def _title(text: str) -> str:
    found = (
        name
        for name, words in patterns("chairs").items()
        if re.search(rf"\b(?:{words.pattern})\b", folded(text))
    )
    return next(found, "")


def _of_one(text: str, kind: InstrumentType | None, *, optional: bool = False) -> Iterator[Seat]:
    """Yield the seats of a name that speaks of one kind of instrument."""
    name, title = parse(text), _title(text)
    if kind and kind.family == "percussion" and kind.name not in _OWN_PLAYER:
        numbers = name.figures if kind.name == PERCUSSION else ()
        yield from (Seat(PERCUSSION, number, section=not number) for number in numbers or (0,))
        return
    several = name.is_plural and not name.numbers
    if kind is None:
        yield from (Seat(name.kind or text, n, section=several) for n in name.figures or (0,))
        return
    for number in name.figures or (0,):
        yield Seat(kind.name, number, title, several and not title, optional)


def _is_a_doubling(kind: InstrumentType | None, name: str) -> bool:
    other = identify(Clues(name, above=kind))
    return bool(kind and other and kind.family == "woodwind" and kind.kin == other.kin)


def seats_named(text: str, kind: InstrumentType | None = None) -> tuple[Seat, ...]:
    """List the seats that a name speaks of. `kind` is its first instrument, if that is known."""
    first, *others = names_in(" ".join(_ASIDE.sub("", text).split()))
    kind = kind or identify(Clues(first))
    numbers = parse(others[-1]).numbers if others else ()
    # "Trumpet/Cornet 2" is the second of either, and "Piccolo/Flute 3" the only piccolo.
    if numbers and not parse(first).numbers and not _is_a_doubling(kind, others[-1]):
        first, *others = (
            name if parse(name).numbers else f"{name} {', '.join(numbers)}"
            for name in (first, *others)
        )
    seats = list(_of_one(first, kind))
    if all(seat.instrument == PERCUSSION and seat.number for seat in seats):
        return tuple(seats)  # The rest of its name lists what that player plays.
    if any(each.type.kin == "continuo" for name in (first, *others) for each in meanings_of(name)):
        seats = [seat for seat in seats if kind and kind.kin != "continuo" and others]
        seats += [Seat(name, section=True) for name in ("Cello", "Double Bass")]
        return (*seats, *(Seat(name, optional=True) for name in ("Harpsichord", "Organ")))
    for name in others:
        other = identify(Clues(name, above=kind))
        # "Cello/Bass" is for two sections, and "Flute/Piccolo" for one player.
        both = other is not None and other.family in ("strings", "voice")
        # "Bass Trombone & Tuba" is for two.
        both |= bool(kind and other and other.kin != kind.kin and "/" not in text)
        seats += _of_one(name, other, optional=not both)
        if other and other.name in _STANDS_IN:
            seats += _of_one(name, types()[_STANDS_IN[other.name]], optional=True)
    for either, name, ad_lib in _OR_ELSE.findall(text):
        meanings = [each.type for each in meanings_of(name)]
        # A bare "(Bass)" or "(alto)" says which size of instrument it is.
        plain = either or ad_lib or all(each.family != "voice" for each in meanings)
        other = identify(Clues(name, above=kind)) if meanings and plain else None
        if kind and other and kind not in meanings and other.name not in kind.name:
            seats += _of_one(name, other, optional=True)
    return tuple(dict.fromkeys(seats))


def _of_instrument(instrument: Instrument, name: str) -> tuple[Seat, ...]:
    kind, held = instrument.type, instrument.held.first
    if kind is None and instrument.family == "percussion":
        kind = types()[PERCUSSION]
    # A part may have been given a person's name.
    own = (
        name if parse(name).numbers or meanings_of(_ASIDE.sub("", name)) else instrument.name.plain
    )
    seats = seats_named(own, kind)
    if kind and kind.kin == "tuba" and kind.treble == held.transposition and not kind.in_key:
        return tuple(msgspec.structs.replace(seat, title="T.C.") for seat in seats)
    if kind and kind.name in ("Double Bass", "Violone"):  # "Bassi" may be the cellos' part too.
        shared = any(each.type.family == "voice" for each in meanings_of(own))
        return (*seats, *([Seat("Cello", section=True, optional=True)] if shared else ()))
    if kind and kind.name == "Cello" and any(m.type.kin == "bass" for m in meanings_of(own)):
        return (*seats, Seat("Double Bass", section=True, optional=True))
    if not instrument.name.numbers and name != instrument.name.full:
        return tuple(msgspec.structs.replace(seat, counted=bool(seat.number)) for seat in seats)
    return seats


def _numbered_trombones(roles: Sequence[Role]) -> list[Role]:
    """Make an alto trombone the first, and the tenor beside it the second."""
    if not any(seat.instrument == "Alto Trombone" for role in roles for seat in role.seats):
        return list(roles)
    chairs = {"Alto Trombone": Seat("Trombone", 1), "Trombone": Seat("Trombone", 2)}

    def numbered(seat: Seat) -> Seat:
        return (
            chairs.get(seat.instrument, seat)
            if seat.instrument != "Trombone" or not seat.number
            else seat
        )

    return [Role(role.name, tuple(map(numbered, role.seats))) for role in roles]


def _numbered_twins(roles: Sequence[Role]) -> list[Role]:
    """Number the parts that have one bare name, in score order."""
    bare = [role.seats[0].chair if len(role.seats) == 1 else None for role in roles]
    numbered = []
    for at, (role, chair) in enumerate(zip(roles, bare, strict=True)):
        if (
            chair
            and not chair.number
            and chair.instrument not in (PERCUSSION, CHOIR)
            and bare.count(chair) > 1
        ):
            number = bare[: at + 1].count(chair)
            role = Role(role.name, (msgspec.structs.replace(chair, number=number),))
        numbered.append(role)
    return numbered


def _with_soloists(roles: Sequence[Role]) -> list[Role]:
    """Take a "Violin" that stands beside first and second violins for a soloist."""
    seats = {seat.chair for role in roles for seat in role.seats}

    def is_a_soloist(seat: Seat) -> bool:
        beside = {Seat(seat.instrument, 1), Seat(seat.instrument, 2)} <= seats
        return beside and seat == Seat(seat.instrument) and seat.instrument == "Violin"

    return [
        Role(role.name, (Seat(role.seats[0].instrument, title="Solo"),))
        if len(role.seats) == 1 and is_a_soloist(role.seats[0])
        else role
        for role in roles
    ]


def _named_otherwise(instrument: Instrument, name: str) -> InstrumentType | None:
    """Find the wind that a part's author named it for, where its staff is another in that key.

    A band's one staff in B♭ often makes both the trumpet's part and the tenor saxophone's.
    """
    kind, fifths = instrument.type, instrument.held.first.transposition.fifths
    winds = [each.type for each in meanings_of(name) if each.type.family in WINDS]
    if kind is None or kind.family not in WINDS or any(each.kin == kind.kin for each in winds):
        return None
    in_key = [each for each in winds if fifths in {t.fifths for t in each.transpositions}]
    return in_key[0] if len(in_key) == 1 else None


def _of_a_part(whole: Music, part: Draft) -> Role:
    held = [whole.instruments[at - 1] for at in recipe_of(part).instruments]
    if len(held) == 1 and (held[0] not in choir_of(whole) or len(choir_of(whole)) > 1):
        other = _named_otherwise(held[0], part.name)
        seats = seats_named(part.name, other) if other else _of_instrument(held[0], part.name)
        if any(seat.instrument == "Tuba" for seat in seats) and fingerings_of(part):
            seats = tuple(msgspec.structs.replace(seat, fingered=True) for seat in seats)
        return Role(part.name, seats)
    if len(held) == len(whole.instruments) > 1 and not part.is_made:
        return Role(part.name, ())  # It is a second score.
    if any(each in choir_of(whole) for each in held):
        return Role(part.name, (Seat(CHOIR), *_soloists(whole, held)))
    if all(each.family == "percussion" for each in held) and parse(part.name).numbers:
        return Role(part.name, seats_named(part.name))
    every = (seat for each in held for seat in _of_instrument(each, each.name.plain))
    return Role(part.name, tuple(dict.fromkeys(every)))


def _soloists(whole: Music, held: Sequence[Instrument]) -> Iterator[Seat]:
    for each in (one for one in held if one.family == "voice" and one not in choir_of(whole)):
        yield from _of_instrument(each, each.name.plain)


def roles_of_parts(whole: Music, parts: Sequence[Draft]) -> list[Role]:
    """Say who reads each of a score's parts."""
    roles = _numbered_trombones([_of_a_part(whole, part) for part in parts])
    return _with_soloists(_numbered_twins(roles))


def roles_of_instruments(music: Music) -> list[Role]:
    """Say who reads each of a score's instruments, as it stands in the score."""
    roles = []
    for each in music.instruments:
        name = each.held.first.name
        if numbers := shared_staves(music).get(each.position):
            name = replace(name, numbers=numbers, printed="")
        seats = _of_instrument(each, name.plain)
        roles.append(Role(each.name.plain, tuple(seats)))
    return _with_soloists(_numbered_twins(_numbered_trombones(roles)))


def roles_of_a_score(full: Draft) -> list[Role]:
    """List who reads from a score that has no parts. A choir's accompanist has the choir's."""
    music = music_of(full.document)
    choir, roles = choir_of(music), []
    for each in (one for one in music.instruments if one.audible and one not in choir):
        seats = _of_instrument(each, each.name.plain)
        if choir and each.family == "keyboard":
            seats = tuple(msgspec.structs.replace(seat, optional=True) for seat in seats)
        held = each.held.first
        transposed = held.transposition.fifths and not music.concert_pitch
        roles.append(Role(each.name.plain, seats, key=held.key if transposed else ""))
    return ([Role(CHOIR, (Seat(CHOIR),))] if choir else []) + _numbered_twins(roles)
