"""Reads a style sheet, and lays a house style over a draft."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lxml import etree

from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import is_cast_off
from castoff.engraving.errors import BadFile, InvalidArgument
from castoff.engraving.score import xml
from castoff.engraving.score.apply import apply_style
from castoff.engraving.score.edits import Raw, SetStyle
from castoff.engraving.score.outline import file_version
from castoff.engraving.style import catalogue, checking, legacy
from castoff.engraving.style.catalogue import Key

HOW_TO_MAKE_ONE = "In MuseScore, Format > Save style writes one."
# A line or page that changes by less than this share keeps its breaks without harm.
_SAME_SIZE = 0.03
_WRITTEN_AS = "4.70"
_SWITCHES = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class StyleSheet:
    """What was read from an .mss."""

    edits: list[SetStyle]
    # Keys that MuseScore 4.7 does not have, and those that it has but that were not taken.
    unknown: list[str]
    ignored: list[str]


def _checked(key: Key, raw: Raw) -> Raw:
    """Hold a value to the rules of style_set, but keep it to the digit as it was written."""
    value: object
    if isinstance(raw, dict):
        value = {name: xml.number(text, math.inf) for name, text in raw.items()}
        raw = {"a": "255", **raw} if key.type == "COLOR" else raw
    elif key.type == "STRING":
        value = raw
    else:
        raw = raw.strip()
        raw = _SWITCHES.get(raw, raw) if key.type == "BOOL" else raw
        if key.type == "ENUM" and re.fullmatch(r"\d", raw):
            return raw  # Most choices that have names now were once numbered.
        value = xml.number(raw, math.inf) if re.match(r"[-+.\d]", raw) else raw
        if key.type == "BOOL" and value in (0, 1):
            value = bool(value)
    try:
        # MuseScore itself writes fractions for some keys whose defaults are whole.
        checking.to_raw(replace(key, type="REAL") if key.type == "INT" else key, value)
    except InvalidArgument as error:
        raise BadFile(f"The style file has a bad value. {error}") from None
    return raw


def _entries(data: bytes) -> tuple[list[xml.Element], int]:
    if data.startswith(b"PK"):
        raise BadFile(f"The file is a zip, such as a score, and no .mss. {HOW_TO_MAKE_ONE}")
    root = xml.parse(data, "The style file")
    if root.tag != "museScore" or root.find("Style") is None or root.find("Score") is not None:
        raise BadFile(f"The file is not a MuseScore style (.mss). {HOW_TO_MAKE_ONE}")
    return root.findall("Style/*"), file_version(root)


def read_style_sheet(data: bytes) -> StyleSheet:
    """Read an .mss from any MuseScore as style edits, or refuse it."""
    entries, version = _entries(data)
    keys = catalogue.keys()
    values: dict[str, Raw] = {}
    unknown, ignored = set(), set()
    for entry in entries:
        if legacy.is_outdated(entry, version):
            ignored.add(str(entry.tag))
            continue
        for name, raw in legacy.restate(entry, version):
            if name in checking.NOT_LAYOUT:
                ignored.add(name)
            elif name in keys:
                values[name] = _checked(keys[name], raw)
            else:
                unknown.add(name[:80])
    if not values:
        found = f" It has only: {', '.join(sorted(unknown | ignored)[:8])}." if entries else ""
        raise BadFile(f"The style file sets nothing that can be applied.{found} {HOW_TO_MAKE_ONE}")
    values = {k: v for k, v in legacy.implied(values, version) if k in keys} | values
    return StyleSheet(
        [SetStyle(*item) for item in values.items()], sorted(unknown), sorted(ignored)
    )


def write_style_sheet(draft: Draft) -> bytes:
    """Write a draft's whole style as an .mss. Every key is in it, so it replaces any other."""
    root, style = xml.new("museScore", version=_WRITTEN_AS), xml.new("Style")
    root.append(style)
    keys = (key for key in catalogue.keys() if key not in checking.NOT_LAYOUT)  # noqa: SIM118
    apply_style(style, [SetStyle(key, draft.raw_style(key)) for key in keys])
    etree.indent(root)
    return xml.serialise(root)


def restyled(draft: Draft, edits: Sequence[SetStyle]) -> Draft:
    """Apply style edits, and refuse a result that has no room for music."""
    styled = draft.edited(edits)
    checking.check_room(styled)
    return styled


def _resized(before: Draft, after: Draft, key: str) -> bool:
    return not math.isclose(before.in_spaces(key), after.in_spaces(key), rel_tol=_SAME_SIZE)


def cautions(before: Draft, after: Draft) -> Iterator[Caution]:
    """Warn of what a new style spoils: breaks made for another page, and rests."""
    cast_off = is_cast_off(after)
    if cast_off and any(_resized(before, after, k) for k in ("pagePrintableWidth", "pageHeight")):
        yield (
            Caution(
                "next_step",
                "The breaks were chosen for the old page and staff size, and were kept. "
                "Choose new ones with layout_balance.",
            )
        )
    rests = "createMultiMeasureRests"
    if after.document.is_part and before.number(rests) and not after.number(rests):
        yield Caution(
            "next_step",
            f"This style turns multimeasure rests off. To keep them in a part, set {rests}.",
        )
