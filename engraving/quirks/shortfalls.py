"""What MuseScore 4.0 cannot draw of a newer document, in any translation."""

from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import outline, xml
from castoff.engraving.score.document import Document

# Each is found by a path from a staff.
_NOT_DRAWN = {
    "guitar bends": ".//GuitarBend",
    "partial ties": ".//PartialTie",
    "string tunings": ".//StringTunings",
    "hammer-ons and pull-offs": ".//HammerOnPullOff",
    "note-anchored lines": ".//NoteLine",
    "cue notes and accidentals of ornaments": ".//Ornament/Chord | .//Ornament/Accidental",
    "brackets around signs": ".//parentheses[. != 'none'][not(parent::Note or parent::Harmony)]",
}
_COURTESIES_SINCE = 450
_SETTINGS = {
    "KeySig": "concertKey",
    "TimeSig": "concat(sigN, '/', sigD)",
    "Clef": "concertClefType",
}


def _returns_to_other_signs(staff: xml.Element) -> bool:
    """Whether a repeat or a jump goes back to another key, metre or clef."""
    now: dict[str, object] = {}
    at_repeat = at_segno = now
    for index, measure in enumerate(outline.measures_of(staff)):
        for sign in measure.iter(*_SETTINGS):
            now = now | {str(sign.tag): sign.xpath(f"string({_SETTINGS[str(sign.tag)]})")}
        if not index or measure.find("startRepeat") is not None:
            at_repeat = now
        if not index or measure.find("Marker[label='segno']") is not None:
            at_segno = now
        for tag, then in (("endRepeat", at_repeat), ("Jump", at_segno)):
            if measure.find(tag) is not None and now != then:
                return True
    return False


def _not_drawn(document: Document) -> list[str]:
    staves = outline.score_of(document.tree()).findall("Staff")
    found = [name for name, path in _NOT_DRAWN.items() if any(s.xpath(path) for s in staves)]
    if (
        document.outline.version >= _COURTESIES_SINCE
        and Draft(document).number("showCourtesiesRepeats")
        and _returns_to_other_signs(staves[0])
    ):
        found.append("courtesy signatures at repeats and jumps")
    return found


def warnings(draft: Draft) -> list[Caution]:
    """Say what the embedded engine leaves out of a draft, or draws otherwise."""
    found = []
    if missing := draft.document.derived(_not_drawn):
        found.append(
            Caution(
                "engine",
                f"The embedded engine cannot draw this score's {', '.join(missing)}. "
                "They stay in the .mscz, but are missing from its PDFs and images.",
            )
        )
    if draft.number("mmRestShowMeasureNumberRange") and draft.number("createMultiMeasureRests"):
        found.append(
            Caution(
                "engine",
                "The embedded engine leaves out the measure ranges under multimeasure rests.",
            )
        )
    if draft.raw_style("timeSigPlacement") != "normal":
        found.append(
            Caution(
                "engine", "The embedded engine draws large time signatures at their ordinary size."
            )
        )
    if draft.locks:
        found.append(
            Caution(
                "engine",
                "The embedded engine has no system locks and draws them as line breaks, "
                "so a tight system may split.",
            )
        )
    return found
