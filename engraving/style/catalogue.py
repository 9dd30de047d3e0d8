"""Every style key of MuseScore 4.7: its type and default, and words for those that matter."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.score.defaults import Value, defaults, typed
from castoff.engraving.score.edits import Raw
from castoff.engraving.style.names import names_for

UNITS = {"INCH": "in", "MM": "mm", "SPATIUM": "sp", "POINT": "sp"}

# For keys that are not described, the first pattern to match gives the category.
_CATEGORIES = {
    "page": r"^page|[hH]eader|[fF]ooter|^copyright",
    "lyrics": r"^lyrics",
    "chords": r"^chord[^lB]|^chordBass|[hH]armony|^romanNumeral|^nashville|^fret|^figuredBass",
    "dynamics": r"[dD]ynamics|^hairpin|^expression",
    "rests": r"[mM]MRest|^mmRest|MultiMeasure|multiMeasure",
    "numbers": r"[mM]easureNumber",
    "bars": r"[bB]ar[lL]ine|Bar(Width|Distance)|^bar|^repeat|^volta|Repeat",
    "signatures": r"[cC]lef|[kK]ey[sS]ig|[tT]ime[sS]ig",
    "lines": r"^slur|^tie|^pedal|^ottava|^trill|^vibrato|^glissando|extLine|^letRing|^palmMute",
    "notes": r"^stem|^beam|^dot|[aA]ccidental|^ledger|^tuplet|^articulation|^grace|^tremolo",
    "staves": r"^staff(?!Text)|^bracket|^akkolade|^divider|Spread|Instrument",
    "text": r"Font|Frame|Align$|Offset|Color$|Position$|Pos[AB]|Placement$|Text|LineSpacing$",
    "other": r"",
}
CATEGORIES = ("spacing", *_CATEGORIES)


@dataclass(frozen=True)
class Key:
    """A style key, with what is known of it."""

    name: str
    type: str
    default: Raw
    category: str
    description: str | None = None
    low: float | None = None
    high: float | None = None

    @property
    def unit(self) -> str | None:
        return "pt" if self.name.endswith("FontSize") else UNITS.get(self.type)

    @property
    def names(self) -> dict[str, int]:
        """The words that stand for its numbers, if it is a choice that a file holds as one."""
        numbered = self.type in ("ENUM", "INT") and str(self.default).isdigit()
        return names_for(self.name) if numbered else {}


@cache
def keys() -> Mapping[str, Key]:
    """Give every style key by its name."""
    notes = tomllib.loads(files("castoff.data").joinpath("style-notes.toml").read_text("utf-8"))
    found = {}
    for name, default in defaults().items():
        note = notes.get(name, {})
        found[name] = Key(
            name,
            default.type,
            default.value,
            note.get("category") or next(c for c, p in _CATEGORIES.items() if re.search(p, name)),
            note.get("description"),
            *note.get("range", (None, None)),
        )
    return found


def look_up(name: str) -> Key:
    """Find a key, or refuse its name and suggest the nearest."""
    if name in keys():
        return keys()[name]
    lowered = {key.lower(): key for key in keys()}
    wanted = name.lower()[:80]
    near = difflib.get_close_matches(wanted, lowered, 5, 0.6) or [k for k in lowered if wanted in k]
    hint = f"Nearest: {', '.join(lowered[key] for key in near[:5])}. " if near else ""
    raise InvalidArgument(f"There is no style key {name[:80]!r}. {hint}Search with style_list.")


def search(query: str | None, category: str | None) -> list[Key]:
    """Find keys by words and category, described ones first. With neither, only those."""
    if category is not None and category not in CATEGORIES:
        raise InvalidArgument(
            f"There is no category {category[:80]!r}. Send one of: {', '.join(CATEGORIES)}."
        )
    words = (query or "").lower().split()
    found = [
        key
        for key in keys().values()
        if category in (None, key.category)
        and all(word in f"{key.name} {key.description or ''}".lower() for word in words)
        and (words or category or key.description)
    ]
    return sorted(found, key=lambda k: (k.name.lower() != "".join(words), k.description is None))


def to_value(key: Key, raw: Raw) -> Value:
    return typed(key.type, raw)


def to_name(key: Key, raw: Raw) -> str | None:
    """Give the word for a key's value, if it has one."""
    return next((name for name, number in key.names.items() if number == to_value(key, raw)), None)
