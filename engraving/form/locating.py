"""Finds the bar of a DAW project that holds a measure or a rehearsal mark of the score.

Each measure is taken to fill one bar, however short it is, so bars are counted by position and
never by printed number. What the score cannot tell is whether the project has its repeats written
out. Where that would change the answer, the caller has to say.

Measures count from 1 in what this module offers, and from 0 inside it, as in `form.repeats`.
"""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from castoff.engraving import words
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.form.repeats import MOST_LAPS, Bar, movement_ends, playing_orders, read_bars
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.signatures import taking_effect

__all__ = ["Located", "Place", "Repeats", "locate"]

# "written": the project has each measure once. "played": it has them in the order of playing.
Repeats = Literal["written", "played"]

# No vamp is played out more often than this, and a damaged file must not make an endless order.
LONGEST_VAMP = 100
# A rehearsal mark can be a whole sentence. This much tells it from the others in a message.
MARK_CHARACTERS = 40
# A jump that is only words, as imports often have it. Nothing says where it leads.
_JUMP_IN_WORDS = re.compile(r"\bD\. ?[CS]\b|(?i:\bda capo\b|\bdal segno\b)")
_WORDS = ("StaffText", "SystemText", "Tempo", "Expression")


class Place(NamedTuple):
    """A measure of the score, and the bar that holds it."""

    measure: int
    no: int
    mark: str | None
    bar: int


@dataclass(frozen=True)
class Located:
    """Where a passage lies in the project, and what was assumed to say so."""

    start: Place
    # What was named as the end, if anything.
    end: Place | None
    # The first bar after the passage.
    end_bar: int | None
    assumption: str


@dataclass(frozen=True)
class _Form:
    """What locating needs of a document."""

    bars: list[Bar]
    # The rehearsal marks of each measure that has any, and whether each stands at its barline.
    marks: dict[int, dict[str, bool]]
    # The measures whose length is not that of their time signature.
    irregular: list[int]
    # The measures with a repeat or jump that cannot be followed, each with its description.
    obstacles: dict[int, str]


def _read_form(document: Document) -> _Form:
    """Read the repeats, rehearsal marks and irregular measures."""
    staves = [outline.measures_of(s) for s in outline.score_of(document.tree()).findall("Staff")]
    top = staves[0]
    bars = read_bars(top)
    marks: dict[int, dict[str, bool]] = {}
    obstacles = {}
    for staff in staves:
        for at, measure in enumerate(staff[: len(top)]):
            for voice in measure.iterfind("voice[RehearsalMark]"):
                for event in voices.events(voice):
                    text = xml.plain_text(event.element.find("text"))
                    if event.element.tag == "RehearsalMark" and text:
                        marks.setdefault(at, {})[text] = event.at == 0
            if _has_jump_in_words(measure) and bars[at].jump is None:
                obstacles[at] = "a jump that is only text"
    for at, (bar, measure) in enumerate(zip(bars, top, strict=True)):
        # `read_bars` cuts a long vamp short, which here would shift every later bar.
        laps = voices.whole(measure.findtext("endRepeat"))
        if laps > (MOST_LAPS if bar.ending else LONGEST_VAMP):
            obstacles[at] = f"a repeat of {laps} passes"
        elif laps > bar.laps:
            bar.laps = laps
    return _Form(bars, marks, _irregular(top), obstacles)


def _has_jump_in_words(measure: xml.Element) -> bool:
    return any(_JUMP_IN_WORDS.search(xml.plain_text(e.find("text"))) for e in measure.iter(*_WORDS))


def _irregular(measures: list[xml.Element]) -> list[int]:
    """List the measures that are shorter or longer than their time signature."""
    found, time = [], Fraction(1)
    for at, signs in enumerate(taking_effect(measures, "TimeSig")):
        for sign in signs:
            time = voices.ratio(sign, "sigN", "sigD") or time
        if (outline.fraction(measures[at].get("len")) or time) != time:
            found.append(at)
    return found


def _missing_signs(bars: list[Bar]) -> dict[int, set[str]]:
    """Give, for each jump among these measures, the signs that it names and that they lack."""
    labels = {"", "start", "end"}.union(*(bar.labels for bar in bars))
    jumps = {at: bar.jump for at, bar in enumerate(bars) if bar.jump}
    missing = {at: {jump.to or "?", jump.until, jump.then} - labels for at, jump in jumps.items()}
    return {at: signs for at, signs in missing.items() if signs}


def _playing_order(draft: Draft, form: _Form) -> tuple[list[int], dict[int, str]]:
    """Give the whole score's order of playing, and the measures after which it is not sure."""
    order: list[int] = []
    obstacles = dict(form.obstacles)
    ends, first = movement_ends(draft, form.bars), 0
    for end, next_end in pairwise([*ends, ends[-1]]):
        missing = _missing_signs(form.bars[first:end])
        following = {label for bar in form.bars[end:next_end] for label in bar.labels}
        codas = {jump.then for at in missing if (jump := form.bars[first + at].jump)}
        if any(codas & following & signs for signs in missing.values()):
            continue  # A coda that is set apart looks like a movement of its own.
        obstacles |= {first + at: "a jump whose sign is missing" for at in missing}
        for run in playing_orders(form.bars, first, end - 1):
            order += run
        first = end
    return order, obstacles


def _find_mark(form: _Form, wanted: str, after: int | None = None) -> tuple[int, str]:
    """Find a rehearsal mark's measure and its own spelling.

    Of several, the end of a passage is the first one `after` its start.
    """
    marks = [(at, text) for at in sorted(form.marks) for text in form.marks[at]]
    if not marks:
        raise InvalidArgument("The score has no rehearsal marks. Send a measure instead.")
    found = [(at, text) for at, text in marks if text == wanted] or [
        (at, text) for at, text in marks if _bare(text) == _bare(wanted)
    ]
    if not found:
        known = words.listing(dict.fromkeys(text[:MARK_CHARACTERS] for _, text in marks))
        raise InvalidArgument(
            f"There is no rehearsal mark {wanted[:MARK_CHARACTERS]!r}. The score has {known}."
        )
    if after is not None:
        return next((mark for mark in found if mark[0] > after), found[0])
    if len(found) > 1:
        raise InvalidArgument(
            f"The mark {wanted[:MARK_CHARACTERS]!r} stands at measures "
            f"{words.listing(at + 1 for at, _ in found)}. Send one of them as measure."
        )
    return found[0]


def _bare(mark: str) -> str:
    """Reduce a mark to what one would say: no case, brackets or full stop."""
    return mark.strip("[](). ").casefold()


class _Passage(NamedTuple):
    """The measures that were named."""

    first: int
    last: int | None

    def steps(self, order: list[int], lap: int) -> tuple[int, int | None]:
        """Find the steps of `order` that play the first and the last measure.

        The passage starts the `lap`th time that its first measure comes.
        """
        starts = [step for step, at in enumerate(order) if at == self.first]
        if lap > len(starts):
            raise InvalidArgument(
                f"Measure {self.first + 1} is played {words.count(len(starts), 'time')}, so there "
                f"is no pass {lap}."
            )
        start = starts[lap - 1]
        if self.last is None:
            return start, None
        if self.last not in order[start:]:
            raise InvalidArgument(
                f"Measure {self.last + 1} is not played after pass {lap} of measure "
                f"{self.first + 1}. Send another end, or another pass."
            )
        return start, order.index(self.last, start)


def _refuse_to_guess(passage: _Passage, order: list[int], obstacles: dict[int, str]) -> None:
    """Ask for `repeats` unless the music runs straight from the start to the passage's end."""
    reach = passage.first if passage.last is None else passage.last
    for at in range(reach):
        if at in obstacles or order[at : at + 2] != [at, at + 1]:
            raise InvalidArgument(
                f"A repeat or jump at measure {at + 1} comes first, so the bar depends on the "
                'project. Send repeats: "played" if it has the repeats played out, or "written" '
                "if it has each measure once."
            )


def _steps(
    draft: Draft, form: _Form, passage: _Passage, repeats: Repeats | None, lap: int
) -> tuple[tuple[int, int | None], str]:
    """Find the passage among the project's bars, from 0, and say how repeats were counted."""
    if repeats == "written":
        if lap > 1:
            raise InvalidArgument('With repeats "written" there is only pass 1. Send "played".')
        return (passage.first, passage.last), "Repeats are not played out."
    order, obstacles = _playing_order(draft, form)
    if repeats is None and lap == 1:
        _refuse_to_guess(passage, order, obstacles)
        return (passage.first, passage.last), "No repeat or jump comes first."
    try:
        steps = passage.steps(order, lap)
    except InvalidArgument:
        _refuse_obstacles(order, obstacles)  # One of them may be why it was not found.
        raise
    _refuse_obstacles(order[: steps[1] or steps[0]], obstacles)
    passes = order.count(passage.first)
    return steps, f"Repeats and jumps are played out, and this is pass {lap} of {passes}."


def _refuse_obstacles(played: list[int], obstacles: dict[int, str]) -> None:
    """Refuse to count through a repeat or jump that cannot be followed."""
    for at in played:
        if at in obstacles:
            raise InvalidArgument(
                f"Measure {at + 1} has {obstacles[at]}, which cannot be followed. Send the "
                'bar of the project, or repeats: "written" if it has each measure once.'
            ) from None


def _assumption(form: _Form, first_bar: int, counting: str, places: list[Place]) -> str:
    """Say what has to be true of the project for the bars to be right."""
    if form.irregular[:1] == [0]:
        opening = f"The pickup fills bar {first_bar}, and the next measure is bar {first_bar + 1}."
    else:
        opening = f"The score's first measure is bar {first_bar}."
    sentences = [opening, "Each measure fills one bar.", counting]
    if odd := [at + 1 for at in form.irregular if 0 < at < places[-1].measure]:
        sentences.append(f"Measures of irregular length count as bars too: {words.listing(odd)}.")
    sentences += [
        f"The mark {place.mark[:MARK_CHARACTERS]} stands inside its measure, whose start is used."
        for place in places
        if place.mark and not form.marks[place.measure - 1][place.mark]
    ]
    return " ".join([*sentences, "This cannot be checked against the project."])


def locate(
    draft: Draft,
    start: int | str,
    end: int | str | None = None,
    *,
    first_bar: int = 1,
    repeats: Repeats | None = None,
    lap: int = 1,
) -> Located:
    """Find the bars of a passage, whose ends are each a measure's position or a rehearsal mark.

    It runs through an `end` that is a measure, and up to one that is a mark. `first_bar` is the bar
    of the score's first measure, and `lap` is which playing of `start` is meant.
    """
    form = draft.document.derived(_read_form)

    def find(named: int | str, after: int | None = None) -> tuple[int, str | None]:
        if isinstance(named, str):
            return _find_mark(form, named, after)
        return draft.check_measures(named, named)[0] - 1, None

    def place(at: int, mark: str | None, step: int) -> Place:
        return Place(at + 1, draft.outline.measures[at].no, mark, first_bar + step)

    first, mark = find(start)
    last, last_mark = (None, None) if end is None else find(end, first)
    through = last_mark is None
    if last is not None and last + through <= first:
        raise InvalidArgument(
            f"The passage starts at measure {first + 1} and ends "
            f"{'with' if through else 'before'} measure {last + 1}. Send a later end."
        )
    (start_step, end_step), counting = _steps(draft, form, _Passage(first, last), repeats, lap)
    opening = place(first, mark, start_step)
    if last is None or end_step is None:
        return Located(opening, None, None, _assumption(form, first_bar, counting, [opening]))
    closing = place(last, last_mark, end_step)
    assumption = _assumption(form, first_bar, counting, [opening, closing])
    return Located(opening, closing, closing.bar + through, assumption)
