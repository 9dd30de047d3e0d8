"""Restates a style sheet in the keys and values of MuseScore 4.0."""

from castoff.engraving.score import xml
from castoff.engraving.style import legacy

_OLD_NAMES = {
    "spatium": "Spatium",
    "minStaffSpread": "minSpreadSpread",
    "maxStaffSpread": "maxSpreadSpread",
    "hairpinLineWidth": "hairpinWidth",
    "pedalLineStyle": "pedalListStyle",
    "chordSymbolAPosAbove": "chordSymbolPosAbove",
    "chordSymbolAPosBelow": "chordSymbolPosBelow",
    "measureNumberPosAbove": "measureNumberOffset",
    "tremoloStyle": "tremoloStrokeStyle",
    "tupletOutOfStaff": "tupletOufOfStaff",
    "measureNumberAllStaves": "measureNumberAllStaffs",
}
_OLD_FAMILIES = {"arpeggio": "Arpeggio", "staffText": "staff", "systemText": "system"}
# These begin like a renamed family, and were always called so.
_KEPT = ("LineSpacing", "Color", "Offset")
_SIDES = {"left": "0", "center": "1", "right": "2"}


def _old_name(key: str) -> str:
    for new, old in _OLD_FAMILIES.items():
        if key.startswith(new) and not key.endswith(_KEPT):
            return old + key.removeprefix(new)
    return _OLD_NAMES.get(key, key)


def _restate(entry: xml.Element, style: xml.Element, version: int) -> None:
    key, value = str(entry.tag), entry.text or ""
    if key in ("measureNumberHPlacement", "mmRestRangeHPlacement"):
        entry.text = _SIDES.get(value, value)
    elif key == "mmRestShowMeasureNumberRange":
        entry.text = "0"  # 4.0 draws the ranges garbled.
    elif key in ("pedalHookHeight", "ottavaHookBelow") and version >= 460:
        entry.text = f"{-xml.number(value, 0):g}"
    elif key == "measureNumberPlacementMode":
        style.append(xml.new("measureNumberAllStaffs", str(int(value == "on-all-staves"))))
    elif key == "chordSymbolSpelling":
        style.extend(xml.new(old, str(int(new == value))) for old, new in legacy.SPELLINGS.items())
    entry.tag = _old_name(key)


def restate_style(style: xml.Element, version: int) -> None:
    """Rewrite a `<Style>`. One from 4.0 needs it too, since edits are made in the keys of 4.7."""
    for entry in list(style.iterchildren("*")):
        _restate(entry, style, version)
