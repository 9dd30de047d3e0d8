"""Writes the edits of `part_edits.py` into a part's XML, after all the others."""

from collections.abc import Collection, Iterable

from castoff.engraving.cautions import Caution
from castoff.engraving.rewriting.cues import write_cue
from castoff.engraving.rewriting.marks import break_rests_at
from castoff.engraving.rewriting.tacets import write_tacet
from castoff.engraving.score import credits, outline, voices, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import SetStretch, SetStyle
from castoff.engraving.score.part_edits import (
    BINDING_TAG,
    AddCue,
    AddTacet,
    AddTurnSign,
    SetBinding,
    SetName,
    among,
)

# By this a turn sign is known in a file that the first release saved, where it is a marker.
TURN_LABEL = "turn"
# MuseScore draws a movement's last line out to the margin only if it fills a third by itself.
_TACET_STRETCH = 4


def _rename(score: xml.Element, document: Document, name: str) -> None:
    """Change the part's name in its tags, and wherever a frame prints it."""
    printed = [
        text
        for text in score.iterfind("Staff/VBox/Text[style='instrument_excerpt']/text")
        if xml.plain_text(text) == document.name
    ] or score.findall("Staff/VBox/Text[style='instrument_excerpt']/text")[:1]
    for node in (*score.findall("name"), *score.findall("metaTag[@name='partName']"), *printed):
        node[:], node.text = [], name


def _sign_turn(measure: xml.Element, words: str) -> None:
    """Put words under a measure's last note or rest, so that they end there.

    They are staff text. MuseScore would play a marker, and export it, as a Fine.
    """
    # MuseScore goes by `align` before 4.6, and by `position` since.
    sign = xml.holding("StaffText", placement="below", align="right,baseline", position="right")
    sign.append(text := xml.new("text"))
    text.append(xml.new("b", words))
    lines = measure.iterchildren("voice")
    timed = [event for line in lines for event in voices.events(line) if event.length]
    if timed:
        max(timed, key=lambda event: event.at).element.addprevious(sign)


def _words(root: xml.Element, document: Document, edits: Collection[object]) -> None:
    score = outline.score_of(root)
    credits.add_missing(score, edits)
    for edit in among(edits, SetName):
        _rename(score, document, edit.name)
    for bound in among(edits, SetBinding):
        credits.set_tag(score, BINDING_TAG, bound.binding)
    for sign in among(edits, AddTurnSign):
        measure = outline.measures_of(score.findall("Staff")[0])[sign.measure - 1]
        if "page" in outline.breaks_of(measure):
            _sign_turn(measure, sign.text)


def _forget_rests(score: xml.Element) -> None:
    """Take out the multimeasure rests as they were last laid out. MuseScore makes them afresh."""
    staves = score.findall("Staff")
    measures = outline.measures_of(staves[0])
    for lock, first, last in list(outline.locks_of(score)):
        for tag, measure in (("startMeasure", first), ("endMeasure", last)):
            if staves[0].xpath("Measure[multiMeasureRest][eid = $id]", id=lock.findtext(tag, "")):
                lock.findall(tag)[0].text = measures[measure - 1].findtext("eid")
    for staff in staves:
        for entry in staff.findall("Measure[multiMeasureRest]"):
            staff.remove(entry)


def _widen_rests(score: xml.Element, document: Document, edits: Collection[object]) -> None:
    """Give an entry to each multimeasure rest that is stretched and has none.

    MuseScore finds a rest's length afresh, but takes its stretch from nowhere else.
    """
    wide = [edit for edit in edits if isinstance(edit, SetStretch) and edit.value > 1]
    if not (wide and document.is_part):
        return
    columns = list(zip(*map(outline.measures_of, score.iterchildren("Staff")), strict=True))
    for edit in wide:
        column = columns[edit.measure - 1]
        following = column[0].getnext()
        has_entry = following is not None and outline.is_rest_entry(following)
        if not has_entry and all(measure.find("voice/Chord") is None for measure in column):
            for measure in column:
                entry = xml.holding("Measure", multiMeasureRest="1", stretch=f"{edit.value:g}")
                measure.addnext(entry)


def _keep_breaks_sound(score: xml.Element, cues: list[AddCue], tacets: list[AddTacet]) -> None:
    """Fit the breaks to a part that is without its cues and tacets.

    A multimeasure rest would swallow a break in a cue, and a tacet's lock would crush its movement.
    """
    measures = outline.measures_of(score.findall("Staff")[0])
    ends = {at for at, measure in enumerate(measures, 1) if outline.breaks_of(measure)}
    for lock, first, last in list(outline.locks_of(score)):
        ends |= {first - 1, last}
        if any(first <= tacet.last and tacet.first <= last for tacet in tacets):
            xml.remove(lock)
    for end in ends & {end for cue in cues for end in range(cue.first - 1, cue.last + 1)}:
        for measure in measures[end:][:1]:
            break_rests_at(measure)


def for_the_stand(root: xml.Element, document: Document, edits: Collection[object]) -> None:
    """Write them into a part that stands alone, to be drawn or exported."""
    score, cues, tacets = outline.score_of(root), among(edits, AddCue), among(edits, AddTacet)
    if cues or tacets:
        _forget_rests(score)
    for cue in cues:
        write_cue(score, document, cue, edits)
    tacets = [] if SetStyle("createMultiMeasureRests", "0") in edits else tacets
    for tacet in tacets:
        write_tacet(score, tacet)
    wide = (SetStretch(tacet.first, _TACET_STRETCH) for tacet in tacets)
    _widen_rests(score, document, [*edits, *wide])
    _words(root, document, edits)


def for_the_file(root: xml.Element, document: Document, edits: Collection[object]) -> None:
    """Write those that a part can have while it is linked to its score."""
    cues, tacets = among(edits, AddCue), among(edits, AddTacet)
    if cues or tacets:
        _keep_breaks_sound(outline.score_of(root), cues, tacets)
    _widen_rests(outline.score_of(root), document, edits)
    _words(root, document, edits)


def not_in_the_file(parts: Iterable[Collection[object]]) -> list[Caution]:
    """Warn of what linked parts lack in an .mscz, given the edits of each."""
    kinds = {type(edit) for edits in parts for edit in edits}
    lacks = [noun for kind, noun in ((AddCue, "cues"), (AddTacet, "tacet lines")) if kind in kinds]
    warning = Caution(
        "unlinked",
        f"The parts in the .mscz are without their {' and '.join(lacks)}, because MuseScore keeps "
        "a linked part's music the same as the score's. parts_export writes them whole.",
    )
    return [warning] if lacks else []
