"""Writes the edits that hide or show an element or a staff into a document's XML."""

from collections.abc import Sequence

from castoff.engraving.score import elements, outline, pictures, xml
from castoff.engraving.score.edits import (
    DropRestated,
    Edit,
    SetHideWhenEmpty,
    SetStaffVisible,
    SetVisible,
)
from castoff.engraving.score.signatures import is_trailing

# Before this file version, hiding a staff when it is empty was a number.
_WORDS_SINCE = 460


def hide(root: xml.Element, edits: Sequence[Edit]) -> None:
    """Write each edit that hides or shows something."""
    score = outline.score_of(root)
    if marks := [edit for edit in edits if isinstance(edit, SetVisible)]:
        nodes = {name: [image] for name, image in pictures.nodes_in(score).items()}
        nodes |= {found.id: found.nodes for found in elements.walk(root)}
        for edit in marks:
            for node in nodes.get(edit.element, ()):  # An excerpt lacks most of them.
                _show_mark(node, edit.visible)
    if wanted := {e.staff: e.visible for e in edits if isinstance(e, SetStaffVisible)}:
        _show_staves(score, wanted)
    for each in (edit for edit in edits if isinstance(edit, SetHideWhenEmpty)):
        hide_when_empty(
            score.findall("Part/Staff")[each.staff - 1], outline.file_version(root), each.hide
        )
    if stale := {(e.staff, e.measure, str(e.sign)) for e in edits if isinstance(e, DropRestated)}:
        _drop_signs(score, stale)


def hide_when_empty(setup: xml.Element, file_version: int, hide: bool) -> None:
    """Tell the `<Staff>` of a `<Part>` whether it is left out of the systems in which it rests."""
    on, off = ("on", "off") if file_version >= _WORDS_SINCE else ("1", "2")
    _set(setup, "hideWhenEmpty", on if hide else off)


def _drop_signs(score: xml.Element, stale: set[tuple[int, int, str]]) -> None:
    """Take signs out, also from a multimeasure rest. Hidden, they would cost a line its own."""
    for number, staff in enumerate(score.iterchildren("Staff"), 1):
        for entry, first, last in outline.spans_of(staff):
            for sign in list(entry.iter("Clef", "KeySig")):
                if (number, last if is_trailing(sign) else first, sign.tag) in stale:
                    xml.remove(sign)


def _set(node: xml.Element, tag: str, value: str | None) -> None:
    xml.remove_all(node, tag)
    if value is not None:
        node.append(xml.new(tag, value))


def _show_mark(node: xml.Element, visible: bool) -> None:
    for each in (node, *node.iterchildren("Segment", "SlurSegment", "Number")):
        xml.remove_all(each, "visible")
        if not visible:  # First, since a line's segments take what it has when they are read.
            each.insert(0, xml.new("visible", "0"))
        elif elements.is_blank(each.find("color")):
            xml.remove_all(each, "color")


def _show_staves(score: xml.Element, wanted: dict[int, bool]) -> None:
    """Hide or show staves. An instrument that has none left is hidden itself."""
    shown, number = set(elements.shown_staves(score)), 0
    for part in score.iterchildren("Part"):
        staves = {(number := number + 1): staff for staff in part.iterchildren("Staff")}
        if staves.keys() & wanted.keys():
            seen = {at for at in staves if wanted.get(at, at in shown)}
            _set(part, "show", None if seen else "0")
            for at, staff in staves.items():
                _set(staff, "isStaffVisible", "0" if seen and at not in seen else None)


class StavesForInstruments:
    """Hides the staves of each hidden instrument in its place, in a copy. The page is the same.

    MuseScore saves the multimeasure rests that a score would have with every instrument shown.
    """

    key = "staves-hidden"

    def __call__(self, root: xml.Element) -> None:
        for part in outline.score_of(root).xpath("Part[show='0']"):
            _set(part, "show", None)
            for staff in part.iterchildren("Staff"):
                _set(staff, "isStaffVisible", "0")
