"""Finds the bar of a DAW project that holds a measure or a rehearsal mark of the score.

Each measure is taken to fill one bar, however short it is, so bars are counted by position and
never by printed number. What the score cannot tell is whether the project has its repeats written
out. Where that would change the answer, the caller has to say.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from castoff.engraving import words
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.reading import Music
from castoff.engraving.music.repeats import MOST_LAPS, Bars, playing_orders
from castoff.engraving.score.outline import Span

# "written": the project has each measure once. "played": it has them in the order of playing.
Repeats = Literal["written", "played"]

# No vamp is played out more often than this, and a damaged file must not make an endless order.
LONGEST_VAMP = 100
# A rehearsal mark can be a whole sentence. This much tells it from the others in a message.
MARK_CHARACTERS = 40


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

    bars: Bars
    # The rehearsal marks of each measure that has any, and whether each stands at its barline.
    marks: dict[int, dict[str, bool]]
    # The measures whose length is not that of their time signature.
    irregular: list[int]
    # The measures with a repeat or jump that cannot be followed, each with its description.
    obstacles: dict[int, str]


def _read_form(music: Music) -> _Form:
    """Read the repeats, rehearsal marks and irregular measures."""
    bars, marks = dict(music.bars), dict[int, dict[str, bool]]()
    obstacles = {
        at: "a jump that is only text" for at, bar in bars.items() if bar.jump and bar.jump.in_words
    }
    for sign in music.signs:
        if sign.tag == "RehearsalMark" and sign.text:
            marks.setdefault(sign.measure, {})[sign.text] = sign.at == 0
        elif sign.tag == "endRepeat" and sign.staff == 1:
            # `read_bars` cuts a long vamp short, which here would shift every later bar.
            bar, laps = bars[sign.measure], int(sign.text)
            if laps > (MOST_LAPS if bar.ending else LONGEST_VAMP):
                obstacles[sign.measure] = f"a repeat of {laps} passes"
            else:
                bars[sign.measure] = replace(bar, laps=laps)
    irregular = [at for at in bars if music.lengths[at - 1] != music.staves[0].metre(at).length]
    return _Form(bars, marks, irregular, obstacles)


def _missing_signs(bars: Bars, first: int, last: int) -> dict[int, set[str]]:
    """Give, for each jump among these measures, the signs that it names and that they lack."""
    own = {at: bars[at] for at in range(first, last + 1)}
    labels = {"", "start", "end"}.union(*(bar.labels for bar in own.values()))
    jumps = {at: bar.jump for at, bar in own.items() if bar.jump}
    missing = {at: {jump.to or "?", jump.until, jump.then} - labels for at, jump in jumps.items()}
    return {at: signs for at, signs in missing.items() if signs}


def _playing_order(movements: Sequence[Span], form: _Form) -> tuple[list[int], dict[int, str]]:
    """Give the whole score's order of playing, and the measures after which it is not sure."""
    order: list[int] = []
    obstacles, ends, first = dict(form.obstacles), [last for _, last in movements], 1
    for end, next_end in pairwise([*ends, ends[-1]]):
        missing = _missing_signs(form.bars, first, end)
        following = {label for at in range(end, next_end) for label in form.bars[at + 1].labels}
        codas = {jump.then for at in missing if (jump := form.bars[at].jump)}
        if any(codas & following & signs for signs in missing.values()):
            continue  # A coda that is set apart looks like a movement of its own.
        obstacles = dict.fromkeys(missing, "a jump whose sign is missing") | obstacles
        for run in playing_orders(form.bars, first, end):
            order += run
        first = end + 1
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
            f"{words.listing(at for at, _ in found)}. Send one of them as measure."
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
                f"Measure {self.first} is played {words.count(len(starts), 'time')}, so there "
                f"is no pass {lap}."
            )
        start = starts[lap - 1]
        if self.last is None:
            return start, None
        if self.last not in order[start:]:
            raise InvalidArgument(
                f"Measure {self.last} is not played after pass {lap} of measure "
                f"{self.first}. Send another end, or another pass."
            )
        return start, order.index(self.last, start)


def _refuse_to_guess(passage: _Passage, order: list[int], obstacles: dict[int, str]) -> None:
    """Ask for `repeats` unless the music runs straight from the start to the passage's end."""
    reach = passage.first if passage.last is None else passage.last
    for at in range(1, reach):
        if at in obstacles or order[at - 1 : at + 1] != [at, at + 1]:
            raise InvalidArgument(
                f"A repeat or jump at measure {at} comes first, so the bar depends on the "
                'project. Send repeats: "played" if it has the repeats played out, or "written" '
                "if it has each measure once."
            )


def _steps(
    movements: Sequence[Span], form: _Form, passage: _Passage, repeats: Repeats | None, lap: int
) -> tuple[tuple[int, int | None], str]:
    """Find the passage among the project's bars, from 0, and say how repeats were counted."""
    as_written = (passage.first - 1, passage.last and passage.last - 1)
    if repeats == "written":
        if lap > 1:
            raise InvalidArgument('With repeats "written" there is only pass 1. Send "played".')
        return as_written, "Repeats are not played out."
    order, obstacles = _playing_order(movements, form)
    if repeats is None and lap == 1:
        _refuse_to_guess(passage, order, obstacles)
        return as_written, "No repeat or jump comes first."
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
                f"Measure {at} has {obstacles[at]}, which cannot be followed. Send the "
                'bar of the project, or repeats: "written" if it has each measure once.'
            ) from None


def _assumption(form: _Form, first_bar: int, counting: str, places: list[Place]) -> str:
    """Say what has to be true of the project for the bars to be right."""
    if form.irregular[:1] == [1]:
        opening = f"The pickup fills bar {first_bar}, and the next measure is bar {first_bar + 1}."
    else:
        opening = f"The score's first measure is bar {first_bar}."
    sentences = [opening, "Each measure fills one bar.", counting]
    if odd := [at for at in form.irregular if 1 < at <= places[-1].measure]:
        sentences.append(f"Measures of irregular length count as bars too: {words.listing(odd)}.")
    sentences += [
        f"The mark {place.mark[:MARK_CHARACTERS]} stands inside its measure, whose start is used."
        for place in places
        if place.mark and not form.marks[place.measure][place.mark]
    ]
    return " ".join([*sentences, "This cannot be checked against the project."])


def locate(
    music: Music,
    movements: Sequence[Span],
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
    form = music.derived(_read_form)

    def find(named: int | str, after: int | None = None) -> tuple[int, str | None]:
        if isinstance(named, str):
            return _find_mark(form, named, after)
        if named not in music.bars:
            raise InvalidArgument(f"There is no measure {named}. Send 1 to {len(music.bars)}.")
        return named, None

    def place(at: int, mark: str | None, step: int) -> Place:
        return Place(at, music.number(at), mark, first_bar + step)

    first, mark = find(start)
    last, last_mark = (None, None) if end is None else find(end, first)
    through = last_mark is None
    if last is not None and last + through <= first:
        raise InvalidArgument(
            f"The passage starts at measure {first} and ends "
            f"{'with' if through else 'before'} measure {last}. Send a later end."
        )
    (start_step, end_step), counting = _steps(movements, form, _Passage(first, last), repeats, lap)
    opening = place(first, mark, start_step)
    if last is None or end_step is None:
        return Located(opening, None, None, _assumption(form, first_bar, counting, [opening]))
    closing = place(last, last_mark, end_step)
    assumption = _assumption(form, first_bar, counting, [opening, closing])
    return Located(opening, closing, closing.bar + through, assumption)
