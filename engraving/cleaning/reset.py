"""Hands a score's formatting back to its style. No note, stem, beam or voice is touched."""

from collections.abc import Collection
from typing import Literal, TypeAlias, get_args

from castoff.engraving import words
from castoff.engraving.casting import breaks, meant
from castoff.engraving.cautions import Caution
from castoff.engraving.cleaning import fonts, titles
from castoff.engraving.cleaning.doubles import doubles
from castoff.engraving.cleaning.restated import restated
from castoff.engraving.cleaning.sides import Marks
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.plan import Outcome, Plan
from castoff.engraving.score.edits import SetStretch

What: TypeAlias = Literal["fonts", "offsets", "sides", "stretch", "breaks", "titles"]
EVERYTHING: tuple[What, ...] = get_args(What)


def _unbroken(draft: Draft, first: int, last: int) -> Draft:
    """Take out the breaks and locks. Sections stay, and so does a movement's own page."""
    free = meant.freed(draft, meant.Keeping(meant.Respect.PAGES), first, last)
    return breaks.unbroken(free, first, last, kinds=frozenset({"nobreak"}))


def reset(
    draft: Draft, what: Collection[What], first: int | None, last: int | None
) -> Plan[Outcome[None]]:
    """Reset these kinds of formatting, in a range of measures. An end that is None is open."""
    first, last = draft.check_measures(first, last)
    whole, measures = (first, last) == (1, draft.measure_count), range(first, last + 1)
    before, warnings = draft, list[Caution]()
    if "fonts" in what:
        draft = fonts.without_own_fonts(draft, range(0 if whole else first, last + 1))
        draft = fonts.with_default_faces(draft) if whole else draft
    if {"offsets", "sides"} & {*what}:
        marks = Marks(draft, measures)
        draft = marks.without_sides(draft) if "sides" in what else draft
        draft = marks.without_offsets(draft) if "offsets" in what else draft
    if {"offsets", "titles"} & {*what}:
        draft = draft.edited(doubles(draft, measures))
    if "stretch" in what:
        draft = draft.edited(SetStretch(measure, 1.0) for measure in measures)
    if "titles" in what:
        draft, warnings = yield from titles.rebuilt(draft, measures, before)
    if "breaks" in what:  # After the titles, whose empty frames leave their breaks behind.
        draft = _unbroken(draft, first, last)
        draft = draft.edited(each for each in restated(draft) if each.measure in measures)
    did = f"reset {', '.join(kind for kind in EVERYTHING if kind in what)}"
    return Outcome(draft, did if whole else f"{did} in {words.span(first, last)}", None, warnings)
