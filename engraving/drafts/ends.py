"""Where a draft's own breaks, locks and frames end a system, a page or a section."""

from castoff.engraving.drafts.draft import Draft

SOFT = frozenset({"line", "page"})
ENDING = SOFT | {"section"}


def forced_ends(draft: Draft) -> set[int]:
    """Find the measures after which a break, a lock or a frame ends the system."""
    ends = {m for m in range(1, draft.measure_count + 1) if draft.breaks(m) & ENDING}
    ends |= {f.after for f in draft.frames if f.vertical or f.breaks & ENDING}
    ends |= {end for first, last in draft.locks.items() for end in (first - 1, last)}
    return (ends | {draft.measure_count}) - {0}


def forced_page_ends(draft: Draft) -> set[int]:
    """Find the measures after which a break ends the page."""
    ends = {m for m in range(1, draft.measure_count) if "page" in draft.breaks(m)}
    return ends | {f.after for f in draft.frames if "page" in f.breaks and f.after}


def is_cast_off(draft: Draft) -> bool:
    """Whether anyone has given it a lock, a line break or a page break."""
    return bool(draft.locks) or any(draft.breaks(m) & SOFT for m in range(1, draft.measure_count))
