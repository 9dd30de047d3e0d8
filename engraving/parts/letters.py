"""Chooses where rehearsal letters go: at sections and tutti entries, 10 to 30 measures apart."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from string import ascii_uppercase

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music import markings
from castoff.engraving.music.strokes import strokes_of

_NEAREST, _USUAL, _FURTHEST = 10, 18, 30
# A shorter movement is rehearsed from its start.
_SHORTEST = 32
# What a place is worth: a section's start, everyone's entry, and everyone's new dynamic.
_SECTION, _ENTRY, _DYNAMIC = 3.0, 2.5, 1.5
# A section's opening is known by so many measures, and has returned if this share of its notes has.
_AN_OPENING, _MOSTLY = 3, 0.7
# What each letter costs, so that a weak place gets one only to bridge a gap.
_PRICE = 1.0
# On a page, I is taken for a first player or a 1.
_LETTERS = ascii_uppercase.replace("I", "")


def _is_short(draft: Draft, measure: int) -> bool:
    return draft.music.lengths[measure - 1] < draft.music.staves[0].metre(measure).length


def _returns(draft: Draft) -> Iterator[int]:
    """Yield each measure where the opening of a section comes again, as at a recapitulation."""
    clock = strokes_of(draft.music)
    notes: dict[int, set[tuple[int, int, int]]] = {measure: set() for measure in draft.music.bars}
    for instrument, own in clock.by.items():
        for stroke in own.strokes:
            at = stroke.start - clock.barlines[stroke.measure - 1]
            notes[stroke.measure] |= {
                (instrument.position, at, note.sounding.midi) for note in stroke.notes
            }

    def recurs(model: int, measure: int) -> bool:
        bars = ((notes[model + step], notes[measure + step]) for step in range(_AN_OPENING))
        return all(theirs and len(theirs & ours) >= _MOSTLY * len(theirs) for theirs, ours in bars)

    for first, last in draft.movements:
        models = {first, *(start for start in draft.form.sections if first < start <= last)}
        # An upbeat is only the end of its measure when it returns.
        for model in {start + _is_short(draft, start) for start in models}:
            found = [m for m in range(model + 1, last - _AN_OPENING + 2) if recurs(model, m)]
            # A figure that is repeated bar after bar, or a phrase that is answered, is no return.
            yield from (b for a, b in pairwise([model, *found]) if b - a >= _NEAREST)


def _worth(draft: Draft) -> dict[int, float]:
    """Rate each measure as a place to start from."""
    music, worth = draft.music, dict.fromkeys(draft.music.bars, 0.0)
    clock = strokes_of(music)
    for measure in {*draft.form.sections, *_returns(draft)}:
        worth[measure] += _SECTION
    for instrument, own in clock.by.items():
        share = 1 / len(clock.by)
        sounding = sorted({stroke.measure for stroke in own.strokes})
        for before, measure in pairwise([0, *sounding]):
            worth[measure] += _ENTRY * share * (measure - before > 1)
        downbeats = (d for d in markings.dynamics_of(music)[instrument] if not d.sign.at)
        for measure in {each.sign.measure for each in downbeats if each.level is not None}:
            worth[measure] += _DYNAMIC * share
        # Nobody can start in the middle of a tie.
        for measure in {s.measure for s in own.strokes if not s.struck and not s.chord.at}:
            worth[measure] -= share
    for measure, bar in music.bars.items():
        inside = measure > 1 and music.measures[measure - 2].in_measure_repeat
        if bar.ending or inside or _is_short(draft, measure):
            worth[measure] -= 2 * _SECTION
    return worth


def _places(worth: Mapping[int, float], first: int, last: int) -> list[int]:
    """Find the best chain of places from a movement's start to its end."""
    best: dict[int, tuple[float, list[int]]] = {first: (0.0, [])}
    for here in range(first + _NEAREST, last + 2):
        gain = worth[here] - _PRICE if here <= last else 0.0
        reached = [
            (best[before][0] + gain - ((here - before - _USUAL) / _USUAL) ** 2, before)
            for before in range(here - _FURTHEST, here - _NEAREST + 1)
            if before in best
        ]
        score, before = max(reached)
        best[here] = score, [*best[before][1], here]
    return best[last + 1][1][:-1]


def _still_serve(letters: Sequence[tuple[int, str]], first: int, last: int) -> bool:
    """Whether a movement's earlier letters are each there once, and leave no long gap."""
    places = [first, *(measure for measure, _ in letters), last + 1]
    once = len({letter for _, letter in letters}) == len(letters) > 0
    return once and all(b - a <= 2 * _FURTHEST for a, b in pairwise(places))


def letters_for(draft: Draft, earlier: Mapping[int, str]) -> Iterator[list[tuple[int, str]]]:
    """Yield the measures and letters for each long movement that has no rehearsal marks.

    The `earlier` ones stay where they were, since players have them on their stands.
    """
    music = draft.music
    marked = [sign.measure for sign in markings.rehearsal_marks(music)]
    lacking = [
        (first, last)
        for first, last in draft.movements
        if last - first + 1 >= _SHORTEST and not any(first <= m <= last for m in marked)
    ]
    worth = _worth(draft) if lacking else {}
    for first, last in lacking:
        kept = sorted(each for each in earlier.items() if first <= each[0] <= last)
        if _still_serve(kept, first, last):
            yield kept
            continue
        laps = (divmod(count, len(_LETTERS)) for count in range(last))
        names = (_LETTERS[at] * (lap + 1) for lap, at in laps)
        yield list(zip(_places(worth, first, last), names, strict=False))
