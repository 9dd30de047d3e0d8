"""Clears from a document what no reader wants, before it is laid out."""

from castoff.engraving.cleaning.doubles import doubled_words
from castoff.engraving.cleaning.restated import restated
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_page_ends
from castoff.engraving.parts.credits import with_one_title
from castoff.engraving.parts.running_heads import labelled
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.score.credits import credits_in
from castoff.engraving.score.edits import SetBreak


def _without_a_lone_line(draft: Draft) -> Plan[Draft]:
    """Take out a file's page break before the last line, if the page before has room for that."""
    last = max(forced_page_ends(draft), default=0)
    headed = any(frame.after >= last for frame in draft.frames)
    by_the_file = last and SetBreak(last, frozenset()).slot not in draft.edits
    if not by_the_file or headed or draft.breaks(last) - {"line"} != {"page"}:
        return draft
    layout = yield from ask(LayOut(draft, fresh=False))
    if layout.systems[-1].first != last + 1:
        return draft
    closed = draft.edited([SetBreak(last, frozenset({"line"}))])
    pages = (yield from ask(LayOut(closed, fresh=False))).page_count
    return closed if pages < layout.page_count else draft


def tidied(draft: Draft, *, alone: bool) -> Plan[Draft]:
    """Print a clef, a key, a text and a title once. A score is `alone` if players read from it."""
    draft = draft.edited(restated(draft))
    if alone or draft.document.is_part:
        draft = draft.edited(doubled_words(draft))
    title = credits_in(draft.edits.values()).get("title")
    if title and draft.document.is_part and not draft.is_made:
        draft = with_one_title(labelled(draft, title))
    return (yield from _without_a_lone_line(draft)) if alone else draft
