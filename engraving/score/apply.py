"""Writes primitive edits into a document's XML, touching nothing else."""

from collections.abc import Sequence

from castoff.engraving.score import credits, elements, hiding, lettering, outline, pictures, xml
from castoff.engraving.score.edits import (
    DropLeadingSpace,
    Edit,
    MovePicture,
    RemoveFrame,
    SetBreak,
    SetFrameBreak,
    SetFrameSize,
    SetLock,
    SetScale,
    SetSpacer,
    SetStretch,
    SetStyle,
)
from castoff.engraving.score.placement import place_marks


def apply_style(style: xml.Element, edits: Sequence[Edit], *, add: bool = True) -> None:
    """Write the style edits into a `<Style>`. Without `add`, only the keys that it has."""
    entries = {outline.OLD_STYLE_KEYS.get(str(entry.tag), entry.tag): entry for entry in style}
    for edit in edits:
        if not isinstance(edit, SetStyle):
            continue
        entry = entries.get(edit.key)
        if entry is None:
            if not add:
                continue
            entry = xml.new(edit.key)
            style.append(entry)
        entry.clear(keep_tail=True)
        if isinstance(edit.value, str):
            entry.text = edit.value
        else:
            entry.attrib.update(edit.value)


def apply_to_score(root: xml.Element, edits: Sequence[Edit]) -> None:
    """Write every edit into a document's tree."""
    score = outline.score_of(root)
    top = score.findall("Staff")[0]
    measures = outline.measures_of(top)
    frames = list(top.iterchildren(*outline.FRAME_TAGS))
    rests = [
        span
        for span in outline.spans_of(top)
        if span[0].tag == "Measure" and outline.is_rest_entry(span[0])
    ]
    # A multimeasure rest's entry repeats its last measure's breaks, and has its own stretch.
    rest_from = {first: [entry] for entry, first, _ in rests}
    rest_to = {last: [entry] for entry, _, last in rests}
    for edit in edits:
        match edit:
            case SetBreak():
                for entry in [measures[edit.measure - 1], *rest_to.get(edit.measure, [])]:
                    set_breaks(entry, edit.kinds)
            case SetFrameBreak():
                set_breaks(frames[edit.frame - 1], edit.kinds)
            case SetFrameSize():
                _size_frame(frames[edit.frame - 1], edit)
            case SetSpacer():
                for entry in [measures[edit.measure - 1], *rest_from.get(edit.measure, [])]:
                    xml.remove_all(entry, "vspacerUp")
                    _add_property(entry, xml.new("vspacerUp", f"{edit.gap:g}"))
            case DropLeadingSpace():
                for space in score.findall("Staff/Measure/voice/Segment/leadingSpace"):
                    xml.remove(space)
            case SetStretch():
                for entry in [measures[edit.measure - 1], *rest_from.get(edit.measure, [])]:
                    xml.remove_all(entry, "stretch")
                    if edit.value != 1:
                        _add_property(entry, xml.new("stretch", f"{edit.value:g}"))
    _set_locks(score, measures, [edit for edit in edits if isinstance(edit, SetLock)])
    lettering.letter(root, edits)  # First, since a text's new style resets its place.
    hiding.hide(root, edits)
    credits.reword(score, edits)
    place_marks(root, edits)
    pictures.move(score, [edit for edit in edits if isinstance(edit, MovePicture)])
    pictures.scale(score, [edit for edit in edits if isinstance(edit, SetScale)])
    _remove_frames(root, [frames[e.frame - 1] for e in edits if isinstance(e, RemoveFrame)])
    for inline in score.iterchildren("Style"):
        apply_style(inline, edits, add=False)


def _remove_frames(root: xml.Element, frames: list[xml.Element]) -> None:
    """Take frames out. If that would shift the ids of marks, the marks are labelled first."""
    if any(frame.find(".//Text") is not None for frame in frames):
        elements.label(root, [(number, found.id) for number, found in elements.numbered(root)])
    for frame in frames:
        xml.remove(frame)


def set_breaks(entry: xml.Element, kinds: frozenset[str]) -> None:
    """Give a measure or frame exactly these breaks.

    One that stays keeps its own settings, such as a section break's pause.
    """
    for mark in entry.findall("LayoutBreak"):
        if mark.findtext("subtype", "line") not in kinds:
            entry.remove(mark)
    for kind in sorted(kinds - outline.breaks_of(entry)):
        mark = xml.new("LayoutBreak")
        mark.append(xml.new("subtype", kind))
        _add_property(entry, mark)


def _size_frame(frame: xml.Element, edit: SetFrameSize) -> None:
    values = {} if edit.gap is None else {"bottomGap": edit.gap}
    if edit.height is not None:
        values |= {"height": edit.height, "boxAutoSize": 0}
    xml.remove_all(frame, *values)
    frame[:0] = [xml.new(tag, f"{value:g}") for tag, value in values.items()]


def _add_property(entry: xml.Element, element: xml.Element) -> None:
    voice = entry.find("voice")
    if voice is None:
        entry.append(element)
    else:
        voice.addprevious(element)


def _set_locks(score: xml.Element, measures: list[xml.Element], edits: list[SetLock]) -> None:
    """Replace the system locks that start where these edits do."""
    if not edits:
        return
    replaced = {edit.first for edit in edits}
    for lock, first, _ in list(outline.locks_of(score)):
        if first in replaced:
            xml.remove(lock)
    locks = score.find("SystemLocks")
    if locks is None:
        locks = xml.new("SystemLocks")
        score.append(locks)
    for edit in edits:
        if edit.last is not None:
            lock = xml.new("systemLock")
            lock.append(xml.new("startMeasure", _lock_start(measures[edit.first - 1])))
            lock.append(xml.new("endMeasure", _lock_end(measures[edit.last - 1])))
            locks.append(lock)
    if not len(locks):
        score.remove(locks)


# A lock must take in the horizontal frames beside its measures, or each gets a line of its own.
# A frame goes with the measure after it, unless it ends a line or no measure follows.


def _lock_start(measure: xml.Element) -> str | None:
    first = measure
    for entry in measure.itersiblings("Measure", *outline.FRAME_TAGS, preceding=True):
        if entry.tag != "HBox" or outline.breaks_of(entry) - {"nobreak"}:
            break
        first = entry
    return first.findtext("eid") or measure.findtext("eid")


def _lock_end(measure: xml.Element) -> str | None:
    last = measure
    for entry in measure.itersiblings("Measure", *outline.FRAME_TAGS):
        if outline.breaks_of(last) - {"nobreak"} or entry.tag not in ("Measure", "HBox"):
            break
        if entry.tag == "Measure":
            return measure.findtext("eid")
        last = entry
    return last.findtext("eid") or measure.findtext("eid")
