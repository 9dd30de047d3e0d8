"""What a PDF says of itself: its title, composer and part, and where each movement begins."""

from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.parts.titles import composer_of
from castoff.engraving.score import outline, xml
from castoff.engraving.score.credits import credits_in
from castoff.engraving.score.document import Document


class Labels(NamedTuple):
    """A document's properties, by their names in a PDF, and each bookmark with its page."""

    properties: dict[str, str]
    bookmarks: list[tuple[str, int]]


def _headings(document: Document) -> dict[int, str]:
    """Name the place of each frame and tempo, by the measure that it stands at or before."""
    found: dict[int, list[str]] = {}
    staff = outline.score_of(document.tree()).findall("Staff")[0]
    for entry, measure, _ in outline.spans_of(staff):
        # The opening frames have the title of the whole work.
        framed = entry.tag != "Measure" and measure > 1
        texts = entry.findall("Text")[:1] if framed else entry.findall("voice/Tempo")[:1]
        words = (xml.plain_text(text.find("text")).partition("=")[0] for text in texts)
        found.setdefault(measure, []).extend(filter(None, (w.strip(" ([") for w in words)))
    return {measure: " ".join(dict.fromkeys(words)) for measure, words in found.items() if words}


def labels_of(draft: Draft, layout: Layout) -> Labels:
    """Work out the labels of a draft's PDF."""
    whole = draft.document.full_score or draft.document
    asked, part = credits_in(draft.edits.values()), draft.name if draft.document.is_part else ""
    title = asked.get("title", whole.outline.title or "")
    properties = {
        "Title": " - ".join(filter(None, (title, part))),
        "Author": asked.get("composer", composer_of(whole)),
        "Subject": part,
    }
    headings = draft.document.derived(_headings)
    bookmarks = [
        (headings.get(first, f"Movement {number}"), layout.system_of(first).page)
        for number, (first, _) in enumerate(draft.movements, 1)
    ]
    return Labels({name: text for name, text in properties.items() if text}, bookmarks)
