"""Tells the fermatas that stop everyone from those that are on a few staves only."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.signs import Sign

# A score with this many stray fermatas, and this share of them, uses the sign for something else.
_MANY_STRAYS, _SHARE_OF_STRAYS = 3, 1 / 3
# Then a pause is believed only if at most this share of the instruments lack it.
_MAY_LACK_IT = 1 / 5


def _unmarked(instruments: Iterable[Instrument], pauses: Sequence[Sign]) -> list[Instrument]:
    paused = {sign.staff for sign in pauses}
    return [each for each in instruments if paused.isdisjoint(s.number for s in each.staves)]


def _stops_everyone(music: Music, fermata: Sign, pauses: Sequence[Sign]) -> bool:
    """Whether most of those who play have a fermata, or nobody starts a note while it is held."""
    playing = [each for each in music.instruments if each.sounds(fermata.measure)]
    unmarked = _unmarked(playing, pauses)
    chords = (c for each in unmarked for s in each.audible for c in s.played(fermata.measure))
    onsets = {c.at for c in chords if c.length and not all(note.tied_over for note in c.notes)}
    # Of a long note with a fermata, only the time of the last fermata under it is held.
    together = [s for s in pauses if s.at < fermata.until and fermata.at < s.until]
    held = max(sign.at for sign in (fermata, *together))
    return 2 * len(unmarked) < len(playing) or not any(held < at < fermata.until for at in onsets)


def general_pauses(music: Music, fermatas: Iterable[Sign]) -> set[Sign]:
    """Pick out the fermatas that every part must show."""
    measures: dict[int, list[Sign]] = defaultdict(list)
    for sign in fermatas:
        measures[sign.measure].append(sign)
    general = {s for own in measures.values() for s in own if _stops_everyone(music, s, own)}
    strays = len(measures.keys() - {sign.measure for sign in general})
    if strays < max(_MANY_STRAYS, _SHARE_OF_STRAYS * len(measures)):
        return general
    heard = [each for each in music.instruments if each.audible]
    most = _MAY_LACK_IT * len(heard)
    return {sign for sign in general if len(_unmarked(heard, measures[sign.measure])) <= most}


def second_pauses(music: Music, fermatas: Sequence[Sign], known: Sequence[Sign]) -> list[Sign]:
    """Pick out a measure's fermatas that new notes part from every one that is `known`."""
    chords = (chord for staff in music.shown for chord in staff.played(known[0].measure))
    onsets = {c.at for c in chords if c.length and not all(note.tied_over for note in c.notes)}

    def are_parted(a: Sign, b: Sign) -> bool:
        return any(min(a.until, b.until) <= at <= max(a.at, b.at) for at in onsets)

    def only_waits(sign: Sign) -> bool:
        """Whether it is a staff's one fermata, on a rest, through another's several pauses."""
        own = music.staves[sign.staff - 1].played(sign.measure)
        alone = all(other is sign for other in fermatas if other.staff == sign.staff)
        return len(known) > 1 and alone and all(chord.end <= sign.at for chord in own)

    parted = (sign for sign in fermatas if all(are_parted(sign, other) for other in known))
    return [sign for sign in parted if not only_waits(sign)]
