"""What a sequencer leaves in a score that it exports: tracks' names, a click and empty tracks.

The words here are model-labelled.
"""

import re
from typing import Literal

from castoff.engraving.music.identity import meanings_of
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.vocabulary import folded

Spare = Literal["click", "empty"]

_CLICK = re.compile(r"\b(?:click\w*|klick|clic|metronom\w*|count[ -]?in)\b")
_TRACK = re.compile(
    r"\b0\d$|^(?:midi|track|spur|piste|inst|instrument track|channel)\W*\d*$"
    r"|\b(?:kontakt|halion|spitfire|bbcso|vsl|synchron|eastwest|omnisphere|vsti?|keyswitch\w*|ks)\b"
)


def has_a_tracks_name(instrument: Instrument) -> bool:
    """Whether it is called such as "Trumpet 01", "MIDI 05" or "Kontakt Vlns"."""
    return _TRACK.search(folded(instrument.name.plain)) is not None


def is_named(instrument: Instrument) -> bool:
    """Whether its name says what it is. A staff called "Melody in C" only borrows a sound."""
    return not instrument.name.plain or bool(meanings_of(instrument.name.plain))


def _spare(instrument: Instrument) -> Spare | None:
    if _CLICK.search(folded(instrument.name.plain)):
        return "click"
    # A real player who is silent throughout still wants a sheet that says so.
    measures = (measure for staff in instrument.staves for measure in staff.measures)
    if has_a_tracks_name(instrument) and not any(m.played or m.has_chord_symbols for m in measures):
        return "empty"
    return None


def _spares(music: Music) -> dict[Instrument, Spare]:
    found = {each: why for each in music.instruments if (why := _spare(each))}
    return found if len(found) < len(music.instruments) else {}


def spare_tracks(music: Music) -> dict[Instrument, Spare]:
    """Find the tracks that nobody plays from."""
    return music.derived(_spares)
