"""Finds the texts that an import wrote twice at one place."""

import re
from collections.abc import Hashable, Iterator

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import elements, markup, outline, voices, xml
from castoff.engraving.score.edits import SetVisible, TrimText
from castoff.engraving.score.placement import side_of

# Of two that say the same, the earlier of these stays: a tempo also plays, and reaches the parts.
_WORDS = ("Tempo", "RehearsalMark", "SystemText", "PlayTechAnnotation", "Expression", "StaffText")
_TAGS = (*_WORDS, "Dynamic", "Harmony")
_A_WORD = re.compile(r"[^\W\d]{2}")
# In sp: a text that was dragged further than this may be meant for a later moment.
_ASIDE = 2
# The end of a metronome mark, with the note before it if that is a character.
_RATE = re.compile("[\ue000-\uf8ff\u2669-\u266c\U0001d15c-\U0001d16d.\\s]*=\\s*(\\S.*?)\\s*$")


def _said(node: xml.Element, element: elements.Element) -> Hashable:
    """Give what two texts share only if the second adds nothing."""
    words = " ".join("".join(t for text in node.findall("text") for t in text.itertext()).split())
    if node.tag not in _WORDS:  # One on each side is for each of two voices.
        return str(node.tag), element.text, words, side_of(node) == "above"
    below = side_of(node) == "below" or (node.tag == "Expression" and side_of(node) == "auto")
    return words, below, node.tag == "RehearsalMark"


def _repeated_rate(tempo: xml.Element) -> tuple[int, int] | None:
    """Find the words "= 50" before a metronome mark that says the same.

    Dorico writes a mark both as words and as a mark, and MuseScore joins the two.
    """
    runs = [run for text in tempo.findall("text") for run in markup.runs_of(text)]
    note = next((at for at, r in enumerate(runs) if r.is_tail and r.node.tag == "sym"), len(runs))
    before, after = ("".join(run.text for run in some) for some in (runs[:note], runs[note:]))
    first, second = _RATE.search(before), _RATE.search(after)
    if not (first and second and first[1] == second[1]):
        return None
    # A space stays between the mark and any words before it.
    return first.start() + (first.start() > 0 and first[0][0] == " "), len(before)


def doubles(draft: Draft, measures: range) -> Iterator[SetVisible | TrimText]:
    """Yield the edits that show each doubled text of these measures once."""
    root, known = draft.shown.tree(), elements.by_id(draft.shown)
    marks = {found.nodes[0]: known[found.id] for found in elements.walk(root)}
    for staff in outline.score_of(root).iterchildren("Staff"):
        for index, measure in enumerate(outline.measures_of(staff), 1):
            events = [
                event
                for voice in (measure.iterchildren("voice") if index in measures else ())
                for event in voices.events(voice)
                if event.element.tag in _TAGS and marks[event.element].visible
            ]
            seen = set()
            for node, at, _ in sorted(events, key=lambda e: _TAGS.index(str(e.element.tag))):
                if (said := (at, _said(node, marks[node]))) in seen:
                    yield SetVisible(marks[node].id, visible=False)
                elif span := _repeated_rate(node):
                    yield TrimText(marks[node].id, *span)
                seen.add(said)


def doubled_words(draft: Draft) -> list[SetVisible]:
    """List the edits that hide each second copy of some words, where that surely loses nothing.

    A dynamic, chord symbol or sign may come twice under one note, and so may words that have been
    dragged along it.
    """
    known = elements.by_id(draft.shown)
    hidden = doubles(draft, range(1, draft.measure_count + 1))

    dragged = {
        (mark.staff, mark.measure, mark.text)
        for mark in known.values()
        if abs((mark.placing(0).offset or (0, 0))[0]) > _ASIDE
    }

    def is_plain(mark: elements.Element) -> bool:
        worded = _A_WORD.search(mark.text or "") and mark.type not in ("DYNAMIC", "HARMONY")
        return bool(worded) and (mark.staff, mark.measure, mark.text) not in dragged

    return [e for e in hidden if isinstance(e, SetVisible) and is_plain(known[e.element])]
