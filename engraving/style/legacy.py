"""Restates the entries of an older MuseScore's style sheet in the keys of 4.7."""

import re
from collections.abc import Callable, Iterator, Mapping

from castoff.engraving.score import xml
from castoff.engraving.score.edits import Raw
from castoff.engraving.style import catalogue

Entries = Iterator[tuple[str, Raw]]

RENAMED = {
    "Spatium": "spatium",
    "displayInConcertPitch": "concertPitch",
    "minSpreadSpread": "minStaffSpread",
    "maxSpreadSpread": "maxStaffSpread",
    "dontHidStavesInFirstSystm": "dontHideStavesInFirstSystem",
    "firstSystemInsNameVisibility": "firstSystemInstNameVisibility",
    "lyricsDashMaxLegth": "lyricsDashMaxLength",
    "hairpinWidth": "hairpinLineWidth",
    "pedalListStyle": "pedalLineStyle",
    "chordSymbolPosAbove": "chordSymbolAPosAbove",
    "chordSymbolPosBelow": "chordSymbolAPosBelow",
    "measureNumberOffset": "measureNumberPosAbove",
    "tremoloStrokeStyle": "tremoloStyle",
    "tupletOufOfStaff": "tupletOutOfStaff",
    "lineEndToSystemEndDistance": "lineEndToBarlineDistance",
}
# Whole families were renamed by their first word: `staffFontSize` is now `staffTextFontSize`.
_FAMILIES = {"Arpeggio": "arpeggio", "staff": "staffText", "system": "systemText"}

# Keys that meant something else before this version, in a way that cannot be converted.
_CHANGED_IN = {
    **dict.fromkeys(("propertyDistance", "propertyDistanceHead", "propertyDistanceStem"), 400),
    **dict.fromkeys(("articulationMinDistance", "bracketDistance"), 400),
    **dict.fromkeys(("chordlineThickness", "articulationAnchorDefault"), 410),
    **dict.fromkeys(("articulationAnchorLuteFingering", "articulationAnchorOther"), 410),
    **dict.fromkeys(("pedalText", "pedalContinueText"), 420),
    **dict.fromkeys(("chordModifierAdjust", "chordExtensionAdjust", "fretFrets"), 460),
    "measureNumberPosAbove": 440,
    **dict.fromkeys(("endBarDistance", "lyricsMinBottomDistance"), 300),
}

SPELLINGS = {
    "useStandardNoteNames": "standard",
    "useGermanNoteNames": "german",
    "useFullGermanNoteNames": "germanPure",
    "useSolfeggioNoteNames": "solfeggio",
    "useFrenchNoteNames": "french",
}
# By version 4.60: the words for what had been numbers, and the new names of old chord styles.
_SIDES = {"0": "left", "1": "center", "2": "right"}
_RESTATED = {
    "measureNumberHPlacement": _SIDES,
    "mmRestRangeHPlacement": _SIDES,
    "chordStyle": {"std": "legacy"},
    "chordDescriptionFile": {"chords_std.xml": "chords_legacy.xml"},
}

# MuseScore 1 and 2 kept each kind of text in a `<TextStyle>` with a name.
_TEXT_STYLES = {
    "title": "title",
    "subtitle": "subTitle",
    "composer": "composer",
    "lyricist": "lyricist",
    "lyrics odd lines": "lyricsOdd",
    "lyrics even lines": "lyricsEven",
    "fingering": "fingering",
    "instrument name (long)": "longInstrument",
    "instrument name (short)": "shortInstrument",
    "instrument name (part)": "partInstrument",
    "instrument change": "instrumentChange",
    "dynamics": "dynamics",
    "technique": "expression",
    "tempo": "tempo",
    "metronome": "metronome",
    "measure number": "measureNumber",
    "translator": "translator",
    "tuplet": "tuplet",
    "system": "systemText",
    "staff": "staffText",
    "chord symbol": "chordSymbolA",
    "rehearsal mark": "rehearsalMark",
    "repeat text left": "repeatLeft",
    "repeat text right": "repeatRight",
    "volta": "volta",
    "frame": "frame",
    "text line": "textLine",
    "glissando": "glissando",
    "header": "header",
    "footer": "footer",
}
_FONT_BITS = {"bold": 1, "italic": 2, "underline": 4}
_PAGE_UNITS_PER_INCH = 144
_WIDE_BEAMS_FROM = 0.75
_WITH_A_CHORD_GAP = 460


def raw(entry: xml.Element) -> Raw:
    return dict(entry.attrib) or "".join(entry.itertext())


def _text_style(entry: xml.Element) -> Entries:
    """Restate one of MuseScore 2's named text styles."""
    name = entry.findtext("name") or entry.get("name", "")
    if not (kind := _TEXT_STYLES.get(name.lower())):
        yield f"TextStyle {name}", ""
        return
    for old, new in (("family", "FontFace"), ("size", "FontSize")):
        if text := entry.findtext(old):
            yield kind + new, text
    bits = sum(bit for tag, bit in _FONT_BITS.items() if entry.findtext(tag) == "1")
    yield f"{kind}FontStyle", str(bits)
    yield f"{kind}FontSpatiumDependent", entry.findtext("sizeIsSpatiumDependent", "0")


def _page_layout(entry: xml.Element) -> Entries:
    """Restate MuseScore 2's page, which is in 144ths of an inch."""

    def inches(parent: xml.Element, tag: str) -> float:
        return xml.number(parent.findtext(tag), 0) / _PAGE_UNITS_PER_INCH

    for side in ("Width", "Height"):
        if entry.find(f"page-{side.lower()}") is not None:
            yield f"page{side}", f"{inches(entry, f'page-{side.lower()}'):g}"
    taken = []
    for margins in entry.iterchildren("page-margins"):
        kind = margins.get("type", "both")
        yield "pageTwosided", str(int(kind != "both"))
        for page in ("Odd", "Even") if kind == "both" else (kind.title(),):
            for edge in ("Left", "Top", "Bottom"):
                yield f"page{page}{edge}Margin", f"{inches(margins, f'{edge.lower()}-margin'):g}"
        taken.append(inches(margins, "left-margin") + inches(margins, "right-margin"))
    if taken and (width := inches(entry, "page-width")):
        yield "pagePrintableWidth", f"{width - max(taken):g}"


def _beam_distance(entry: xml.Element) -> Entries:
    yield "useWideBeams", str(int(xml.number(entry.text, 0) > _WIDE_BEAMS_FROM))


def _numbers_on_all_staves(entry: xml.Element) -> Entries:
    yield "measureNumberPlacementMode", "on-all-staves" if entry.text == "1" else "above-system"


def _spelling(entry: xml.Element) -> Entries:
    if entry.text == "1":
        yield "chordSymbolSpelling", SPELLINGS[str(entry.tag)]


_CONVERTERS: dict[str, Callable[[xml.Element], Entries]] = {
    "TextStyle": _text_style,
    "page-layout": _page_layout,
    "beamDistance": _beam_distance,
    "measureNumberAllStaffs": _numbers_on_all_staves,
    "measureNumberAllStaves": _numbers_on_all_staves,
    **dict.fromkeys(SPELLINGS, _spelling),
}


def current_name(tag: str) -> str:
    """Give the name that an old key has in 4.7."""
    keys = catalogue.keys()
    renamed = (new + tag.removeprefix(old) for old, new in _FAMILIES.items() if tag.startswith(old))
    return tag if tag in keys else next((n for n in renamed if n in keys), RENAMED.get(tag, tag))


def is_outdated(entry: xml.Element, version: int) -> bool:
    """Whether an entry meant something else in its version, and cannot be converted."""
    # Early releases of MuseScore 3 wrote one number for some positions.
    key = catalogue.keys().get(current_name(str(entry.tag)))
    flat_point = key is not None and key.type == "POINT" and not entry.attrib
    return version < _CHANGED_IN.get(str(entry.tag), 0) or (flat_point and version < 420)


def restate(entry: xml.Element, version: int) -> Entries:
    """Yield an entry under 4.7's keys. One that 4.7 has no key for keeps its own name."""
    tag, value = str(entry.tag), raw(entry)
    if tag in _CONVERTERS:
        yield from _CONVERTERS[tag](entry)
    elif version < 460 and tag in _RESTATED and isinstance(value, str):
        yield tag, _RESTATED[tag].get(value, value)
    else:
        yield current_name(tag), value


def implied(values: Mapping[str, Raw], version: int) -> Entries:
    """Yield the values of new keys whose work an old key also did."""
    keys = catalogue.keys()
    for name, value in values.items():
        if version < 430 and re.fullmatch("slur(EndWidth|MidWidth|DottedWidth|MinDistance)", name):
            yield name.replace("slur", "tie"), value
        if version < 460 and keys[name].type == "ALIGN":
            yield name.removesuffix("Align") + "Position", str(value).split(",")[0]
        symbols = keys.get(name.replace("FontSize", "MusicalSymbolSize"))
        if version < 470 and name.endswith("FontSize") and symbols:
            share = float(str(symbols.default)) / float(str(keys[name].default))
            yield symbols.name, f"{float(str(value)) * share:g}"


def chord_gap_key(file_version: int) -> str:
    """Name the style key that keeps chord symbols apart. The older one is now only a height."""
    return "harmonyHarmonyDistance" if file_version >= _WITH_A_CHORD_GAP else "minHarmonyDistance"
