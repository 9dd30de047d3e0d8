"""Compares a part with the instructions of its score, and says what would complete it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.instructions import (
    Instruction,
    candidates,
    family_of,
    held_apart,
    instructions_of,
)
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.music.signs import Sign
from castoff.engraving.rewriting import new_marks
from castoff.engraving.rewriting.instructions import closing_markup, markup_for_a_part
from castoff.engraving.score import voices
from castoff.engraving.score.edits import AddMark

_BREAK_REST = "<breakMultiMeasureRest>1</breakMultiMeasureRest>"
_PAUSES = ("fermata", "caesura")
# Two of these on one beat would contradict each other.
_ONE_TO_A_BEAT = ("RehearsalMark", "Tempo", "TimeSig", "Volta", "Jump", "endRepeat")
# MuseScore itself ends or begins a multimeasure rest at these.
_AT_A_BARLINE = ("Marker", "Jump", "startRepeat", "endRepeat", "Volta", "TimeSig")


@dataclass(frozen=True)
class Standing:
    """How a part stands with one instruction."""

    instruction: Instruction
    state: Literal["there", "absent", "hidden", "differs"]
    # What the part says instead, where it differs.
    instead: str = ""
    # What adds it.
    marks: tuple[AddMark, ...] = ()
    # What keeps a multimeasure rest from swallowing it.
    splits: tuple[AddMark, ...] = ()


class _Part:
    """A part's music, sorted once for all the instructions."""

    def __init__(self, music: Music) -> None:
        self._staves, self._count = music.staves, len(music.bars)
        self._shown = [staff for staff in music.staves if staff.shown] or [music.staves[0]]
        # The staff that takes a pause: the top one that is no ossia.
        self._main = next((staff for staff in self._shown if not staff.is_ossia), self._shown[0])
        self._signs: dict[tuple[int, str], list[Sign]] = defaultdict(list)
        for sign in candidates(music):
            if sign.staff == 1 or music.staves[sign.staff - 1].shown:
                self._signs[sign.measure, family_of(sign)].append(sign)

    def stands(self, wanted: Instruction, fellows: Sequence[Instruction]) -> Standing:
        """Look for one instruction. `fellows` are all of its family in its measure."""
        signs = self._signs[wanted.sign.measure, family_of(wanted.sign)]
        seen, splits = [sign for sign in signs if sign.visible], tuple(self._splits(wanted))
        if count := self._count_of_pauses(wanted, fellows, seen):
            return Standing(wanted, "absent", "", (count,), splits)
        if self._has(wanted, fellows, seen):
            return Standing(wanted, "there", splits=splits)
        marks = tuple(self._marks(wanted))
        if self._has(wanted, fellows, signs):
            return Standing(wanted, "hidden", "", marks, splits)
        for sign in seen if wanted.sign.tag in _ONE_TO_A_BEAT else ():
            stray = sign.tokens and not any(_says(sign, each) for each in fellows)
            if stray and (sign.tag, sign.at) == (wanted.sign.tag, wanted.sign.at):
                return Standing(wanted, "differs", sign.text)
        return Standing(wanted, "absent", "", marks, splits)

    def _count_of_pauses(
        self, wanted: Instruction, fellows: Sequence[Instruction], seen: Sequence[Sign]
    ) -> AddMark | None:
        """Give the words that count a measure's fermatas, if some fall on one note or rest."""
        if wanted.kind != "fermata" or len(held_apart(seen)) >= len(fellows):
            return None
        measure, places = wanted.sign.measure, [self._place(each) for each in fellows]
        together = [each for each, at in zip(fellows, places, strict=True) if places.count(at) > 1]
        said = f"{len(fellows)} fermatas"
        there = any((sign.measure, sign.text) == (measure, said) for sign in self._main.signs)
        if there or not together or wanted is not together[-1]:
            return None
        markup = new_marks.words("StaffText", said)
        return AddMark(measure, str(self._place(wanted)), markup, self._main.number)

    def _has(self, wanted: Instruction, fellows: Sequence[Instruction], signs: list[Sign]) -> bool:
        if wanted.kind in _PAUSES:
            return len(held_apart(signs)) >= len(fellows) or any(
                sign.at == self._place(wanted)
                or (sign.at < wanted.sign.until and wanted.sign.at < sign.until)
                for sign in signs
            )
        saying = [sign for sign in signs if _says(sign, wanted)]
        # A measure may say the same twice: "rit.", "a tempo", "rit.".
        twins = [each for each in fellows if wanted.sign.tokens <= each.sign.tokens]
        enough = len({sign.at for sign in saying}) >= len({each.sign.at for each in twins})
        return enough or any(sign.at == wanted.sign.at for sign in saying)

    def _place(self, pause: Instruction) -> Fraction:
        """Find where this player pauses: on, or after, the last note that begins in time."""
        length, _ = self._main.meters[pause.sign.measure - 1]
        if pause.sign.at >= length:
            return length
        events = self._main.measures[pause.sign.measure - 1].events
        seen = [event for event in events if event.length and (event.visible or event.notes)]
        begun = [event for event in seen if event.at < pause.sign.until]
        last = max(begun, key=lambda event: event.at, default=None)
        if last is None:
            return voices.ZERO
        if pause.kind == "fermata" and last.notes and all(e.end < pause.sign.until for e in begun):
            # Only hidden rests are under the pause, and the note before them must not be held.
            after = min((e for e in seen if e.at >= last.end), key=lambda e: e.at, default=None)
            return after.at if after and not after.notes else last.end
        return last.at if pause.kind == "fermata" else last.end

    def _marks(self, wanted: Instruction) -> Iterator[AddMark]:
        sign, markup = wanted.sign, markup_for_a_part(wanted.sign)
        if wanted.kind in _PAUSES:
            yield AddMark(sign.measure, str(self._place(wanted)), markup, self._main.number)
            return
        for staff in self._staves if wanted.kind == "time signature" else self._staves[:1]:
            yield AddMark(sign.measure, str(sign.at), markup, staff.number)
        if sign.is_line and sign.end and 1 <= sign.end.measure <= self._count:
            yield AddMark(sign.end.measure, str(sign.end.at), closing_markup(sign))

    def _splits(self, wanted: Instruction) -> Iterator[AddMark]:
        """Yield the breaks that give an instruction its place in a multimeasure rest.

        Such a rest shows only what stands on its first beat, and that then reads as for all of it.
        """
        events = (
            e for staff in self._shown for e in staff.measures[wanted.sign.measure - 1].events
        )
        if wanted.sign.tag in _AT_A_BARLINE or any(event.notes for event in events):
            return
        alone = wanted.sign.at or wanted.kind in (*_PAUSES, "general pause", "jump")
        if alone or wanted.sign.is_line:
            last = min(wanted.sign.measure + bool(alone), self._count)
            yield from (AddMark(m, "0", _BREAK_REST) for m in range(wanted.sign.measure, last + 1))


def _says(sign: Sign, wanted: Instruction) -> bool:
    if wanted.kind == "time signature":
        return sign.text in wanted.others
    if family_of(wanted.sign) == "words":
        return wanted.sign.tokens <= sign.tokens and (
            wanted.kind != "jump" or wanted.sign.tokens == sign.tokens
        )
    return wanted.sign.tokens == sign.tokens


def compare(music: Music, instructions: Sequence[Instruction]) -> list[Standing]:
    """Look for each instruction in a part that has as many measures."""
    part, families = _Part(music), defaultdict(list)
    for each in instructions:
        families[each.sign.measure, family_of(each.sign)].append(each)
    return [
        part.stands(each, families[each.sign.measure, family_of(each.sign)])
        for each in instructions
    ]


@dataclass(frozen=True)
class _Against:
    """Compares a part with one score. Equal ones share their answer."""

    score: Music

    def __call__(self, part: Music) -> list[Standing]:
        return compare(part, instructions_of(self.score).certain)


def standings(part: Draft) -> list[Standing]:
    """Look for each of the score's instructions in a part that has as many measures."""
    assert part.document.full_score is not None
    return part.music.derived(_Against(music_of(part.document.full_score)))
