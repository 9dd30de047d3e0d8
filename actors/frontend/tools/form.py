"""A score's form, as score_open and score_status give it."""

from collections.abc import Iterable

from castoff.actors.frontend.tools.common import Range, Reply
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.form import Label

_LISTS = ("movements", "headings", "rehearsalMarks", "repeats", "jumps", "sungLineEnds")
MORE_FORM = {f"form.{name}": "layout_inspect with types, or score_render" for name in _LISTS}


class Labelled(Reply, frozen=True, kw_only=True):
    measure: int
    text: str


class FormInfo(Reply, frozen=True, kw_only=True):
    movements: list[Range]
    headings: list[Labelled]
    rehearsal_marks: list[Labelled]
    repeats: list[Range]
    jumps: list[Labelled]
    verses: int
    # The measures after which a line of the words ends.
    sung_line_ends: list[int]
    hidden_staves: list[int]


def _labelled(labels: Iterable[Label]) -> list[Labelled]:
    return [Labelled(measure=label.measure, text=label.text) for label in labels]


def describe_form(draft: Draft) -> FormInfo:
    """Read a draft's form for a reply."""
    form = draft.form
    return FormInfo(
        movements=[Range(first=first, last=last) for first, last in form.movements],
        headings=_labelled(form.headings),
        rehearsal_marks=_labelled(form.marks),
        repeats=[Range(first=first, last=last) for first, last in form.repeats],
        jumps=_labelled(form.jumps),
        verses=form.poem.verses,
        sung_line_ends=sorted(form.poem.line_ends),
        hidden_staves=list(form.hidden_staves),
    )
