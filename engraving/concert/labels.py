"""What a PDF says of itself: its title, composer and part, and where each movement begins."""

from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.music.movement_names import movement_names
from castoff.engraving.parts.titles import as_spoken, composer_of
from castoff.engraving.score.credits import credits_in


class Labels(NamedTuple):
    """A document's properties, by their names in a PDF, and each bookmark with its page."""

    properties: dict[str, str]
    bookmarks: list[tuple[str, int]]


def labels_of(draft: Draft, layout: Layout) -> Labels:
    """Work out the labels of a draft's PDF."""
    whole = draft.document.full_score or draft.document
    asked, part = credits_in(draft.edits.values()), draft.name if draft.document.is_part else ""
    title = asked.get("title", whole.outline.title or "")
    properties = {
        "Title": " - ".join(filter(None, (title, part))),
        "Author": as_spoken(asked.get("composer", composer_of(whole))),
        "Subject": part,
    }
    named = zip(movement_names(draft.music, draft.movements), draft.movements, strict=True)
    bookmarks = [(name, layout.system_of(first).page) for name, (first, _) in named]
    return Labels({name: text for name, text in properties.items() if text}, bookmarks)
