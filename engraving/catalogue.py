"""Every style key of MuseScore 4.7: its type and default, and words for those that matter."""

import csv
import difflib
import math
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TypeAlias

from castoff.engraving.edits import Raw
from castoff.engraving.errors import InvalidArgument

Value: TypeAlias = bool | int | float | str | dict[str, float]

UNITS = {"INCH": "in", "MM": "mm", "SPATIUM": "sp", "POINT": "sp"}
COMPOUND_TYPES = ("POINT", "SCALE", "COLOR")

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


@cache
def keys() -> Mapping[str, Key]:
    data = files("castoff.data")
    notes = tomllib.loads(data.joinpath("style-notes.toml").read_text("utf-8"))
    rows = data.joinpath("style-keys.tsv").read_text("utf-8").splitlines()[1:]
    found = {}
    for name, kind, text in csv.reader(rows, delimiter="\t", quoting=csv.QUOTE_NONE):
        note = notes.get(name, {})
        found[name] = Key(
            name,
            kind,
            dict(re.findall(r"(\w)=(\S+)", text)) if kind in COMPOUND_TYPES else text,
            note.get("category") or next(c for c, p in _CATEGORIES.items() if re.search(p, name)),
            note.get("description"),
            *note.get("range", (None, None)),
        )
    return found


def look_up(name: str) -> Key:
    if name in keys():
        return keys()[name]
    lowered = {key.lower(): key for key in keys()}
    wanted = name.lower()[:80]
    near = difflib.get_close_matches(wanted, lowered, 5, 0.6) or [k for k in lowered if wanted in k]
    hint = f"Nearest: {', '.join(lowered[key] for key in near[:5])}. " if near else ""
    raise InvalidArgument(f"There is no style key {name[:80]!r}. {hint}Search with style_list.")


def search(query: str | None, category: str | None) -> list[Key]:
    """Described keys first. With no query and no category, only those."""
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


def same(a: Raw, b: Raw) -> bool:
    """Equal as values: "1.0" is "1"."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[name], b[name]) for name in a)
    if isinstance(a, str) and isinstance(b, str):
        return a == b or (_numeric(a) is not None and _numeric(a) == _numeric(b))
    return False


def _numeric(text: str) -> int | float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    if not math.isfinite(value):
        return None
    return int(value) if value.is_integer() else value


def to_value(key: Key, raw: Raw) -> Value:
    if isinstance(raw, dict):
        return {name: _numeric(text) or 0 for name, text in raw.items()}
    number = _numeric(raw)
    if key.type == "STRING" or number is None:
        return raw
    return bool(number) if key.type == "BOOL" else number
