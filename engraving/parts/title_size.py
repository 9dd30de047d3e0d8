"""Sets a printed title smaller where it would be wider than its page."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.placing.setting import points_now
from castoff.engraving.score import credits
from castoff.engraving.score.edits import SetTextSize
from castoff.engraving.score.elements import Element, elements_of
from castoff.engraving.style.typefaces import POINTS_PER_INCH, ems_of

_LEAST_POINTS = 10
_WIDTH = "pagePrintableWidth"


def _title(draft: Draft) -> Element | None:
    texts = (each for each in elements_of(draft.shown) if each.frame and each.visible)
    return next((each for each in texts if (each.style or "").lower() == "title"), None)


def _fitted(draft: Draft, title: Element, ems: float) -> Draft:
    room = draft.number(_WIDTH) * POINTS_PER_INCH
    points = max(room // ems, _LEAST_POINTS)
    too_wide = points < (points_now(draft, title) or 0)
    return draft.edited([SetTextSize(title.id, points)]) if too_wide else draft


def for_a_new_title(draft: Draft) -> Draft:
    """Fit the title that has just been set."""
    title, ems = _title(draft), ems_of(credits.credits_in(draft.edits.values()).get("title", ""))
    if title is None or not ems:
        return draft
    # An earlier, longer title may have been set smaller.
    own = draft.without([SetTextSize(title.id, 0).slot])
    return _fitted(max(draft, own, key=lambda each: points_now(each, title) or 0), title, ems)


def for_another_page(before: Draft, after: Draft) -> Draft:
    """Fit the title of a draft that has just been put on other paper."""
    if after.number(_WIDTH) == before.number(_WIDTH) or (title := _title(after)) is None:
        return after
    lines = credits.of(after.shown.lean_tree(), "title").splitlines()
    if not (ems := max(map(ems_of, lines), default=0)):
        return after
    slot = SetTextSize(title.id, 0).slot
    # A size that was only for the old paper goes with it.
    if slot in before.edits and _fitted(before.without([slot]), title, ems).key == before.key:
        return _fitted(after.without([slot]), title, ems)
    return _fitted(after, title, ems) if after.number(_WIDTH) < before.number(_WIDTH) else after
