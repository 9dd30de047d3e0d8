"""What a style key is worth where a score does not set it, and how its values compare."""

import csv
import math
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple, TypeAlias

from castoff.engraving.score.edits import Raw

Value: TypeAlias = bool | int | float | str | dict[str, float]
COMPOUND_TYPES = ("POINT", "SCALE", "COLOR")


def same(a: Raw, b: Raw) -> bool:
    """Whether two style values are equal as values: "1.0" is "1"."""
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


class Default(NamedTuple):
    """A style key's type, and its value where a score sets none."""

    type: str
    value: Raw


@cache
def defaults() -> Mapping[str, Default]:
    """Every style key of MuseScore 4.7, with its type and default."""
    rows = files("castoff.data").joinpath("style-keys.tsv").read_text("utf-8").splitlines()[1:]
    return {
        name: Default(
            kind, dict(re.findall(r"(\w)=(\S+)", text)) if kind in COMPOUND_TYPES else text
        )
        for name, kind, text in csv.reader(rows, delimiter="\t", quoting=csv.QUOTE_NONE)
    }


def typed(kind: str, raw: Raw) -> Value:
    """Turn a file's text into a value of this style type, as a reply gives it."""
    if isinstance(raw, dict):
        return {name: _numeric(text) or 0 for name, text in raw.items()}
    number = _numeric(raw)
    if kind == "STRING" or number is None:
        return raw
    return bool(number) if kind == "BOOL" else number
