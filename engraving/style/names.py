"""Words for the style values that a file holds as numbers, such as "above" for 0."""

import re


def _counted(*names: str) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


def _font_styles() -> dict[str, int]:
    """Name each combination of the four flags, as in "bold italic"."""
    flags = ("bold", "italic", "underline", "strike")
    return _counted(
        *(
            " ".join(flag for bit, flag in enumerate(flags) if number >> bit & 1) or "normal"
            for number in range(1 << len(flags))
        )
    )


# The first pattern that is found in a key's name applies.
_NAMES = {
    "VoiceBasedPlacement$": _counted("auto", "above", "below"),
    "Placement$": _counted("above", "below"),
    "FontStyle$": _font_styles(),
    "FrameType$": _counted("none", "rectangle", "circle"),
    "OffsetType$": _counted("absolute", "spatium"),
    "HookType$": _counted("none", "square", "angled", "t", "arrow", "filled arrow", "rosette"),
    "InstNameVisibility$": _counted("long", "short", "hidden"),
    "CourtesyBarlineMode$": _counted("single", "double", "double before courtesy"),
    "^articulationAnchor": _counted("above", "below", "auto"),
    "^articulationStemHAlign": _counted("stem", "notehead", "auto"),
    "^lyricsDashPos": _counted("standard", "under header", "under first note"),
    "^keySigNaturals": _counted("none", "before", "after"),
    "^mmRestRangeBracketType": _counted("brackets", "parentheses", "none"),
    "^tupletDirection": _counted("auto", "up", "down"),
    "^tupletNumberType": _counted("number", "ratio", "none"),
    "^tupletBracketType": _counted("auto", "bracket", "none"),
    "^tremoloStyle": _counted("default", "traditional", "traditional alternate"),
    "^ornamentStyle": _counted("default", "baroque"),
    "^glissandoType": _counted("straight", "wavy"),
    "^glissandoStyle": _counted("chromatic", "white keys", "black keys", "diatonic", "portamento"),
    "^displayCapoChords": _counted("concert", "both", "transposed"),
    "^fretOrientation": _counted("vertical", "horizontal"),
    "^harmonyVoicing": _counted(
        "auto", "root only", "close", "drop two", "six note", "four note", "three note"
    ),
    "^harmonyDuration": _counted("until next symbol", "until end of measure", "chord or rest"),
    "^lhTappingShowItems": _counted("half slur", "symbol", "both"),
    "^tabShowTiedFret": _counted("tie and fret", "tie", "none"),
    "^tabParenthesizeTiedFret": _counted("start of system", "start of measure", "never"),
}


def names_for(key: str) -> dict[str, int]:
    """Give the number that each word stands for in a key that holds whole numbers."""
    return next((names for pattern, names in _NAMES.items() if re.search(pattern, key)), {})
