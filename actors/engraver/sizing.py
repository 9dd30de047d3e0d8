"""How a score's size changes what is asked of an engine, and how long it is given."""

from castoff.engraving.drafts.draft import Draft

# In measures times staves. A resident can only draw every page, and past this that takes longer
# than starting a process to draw one.
LONG_SCORE = 1000
# A symphony movement of 80 pages has about this many. MuseScore's time to load a longer score
# grows with the square of its length, and some are four times as dense.
_A_MOVEMENT = 5000


def _size(draft: Draft) -> int:
    measures = len(draft.excerpt.measures) if draft.excerpt else draft.measure_count
    return measures * draft.outline.staff_count


def is_long(draft: Draft) -> bool:
    """Whether an engine would take seconds to draw all of it."""
    return _size(draft) > LONG_SCORE


def load_factor(draft: Draft) -> float:
    """Give how many times the usual timeout an engine may take over this draft."""
    return max(_size(draft) / _A_MOVEMENT, 1) ** 2
