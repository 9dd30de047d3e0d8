"""Compares a part with the instructions of its score, and says what would complete it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from castoff.engraving.form.instructions import Instruction, family_of, held_apart, instructions_of
from castoff.engraving.form.signs import Sign, signs_of
from castoff.engraving.score import elements, outline, voices, xml
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.edits import AddMark
from castoff.engraving.score.elements import shown_staves

__all__ = ["Standing", "compare", "standings"]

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
    """A part's tree, read once for all the instructions."""

    def __init__(self, score: xml.Element) -> None:
        self._staves = [outline.measures_of(staff) for staff in score.iterchildren("Staff")]
        self._shown = shown_staves(score) or [1]
        setups = score.findall("Part/Staff")
        whole = (n for n in self._shown if setups[n - 1].findtext("cutaway") != "1")
        # The staff that takes a pause: the top one that is no ossia.
        self._main = next(whole, self._shown[0])
        self._meters = list(voices.meters(self._staves[self._main - 1]))
        self._signs: dict[tuple[int, str], list[Sign]] = defaultdict(list)
        for sign in signs_of(score):
            if sign.staff in self._shown or sign.staff == 1:
                self._signs[sign.measure, family_of(sign)].append(sign)

    def stands(self, wanted: Instruction, fellows: Sequence[Instruction]) -> Standing:
        """Look for one instruction. `fellows` are all of its family in its measure."""
        signs = self._signs[wanted.measure, family_of(wanted)]
        seen, splits = [sign for sign in signs if sign.visible], tuple(self._splits(wanted))
        if self._has(wanted, fellows, seen):
            return Standing(wanted, "there", splits=splits)
        marks = tuple(self._marks(wanted))
        if self._has(wanted, fellows, signs):
            return Standing(wanted, "hidden", "", marks, splits)
        for sign in seen if wanted.tag in _ONE_TO_A_BEAT else ():
            stray = sign.tokens and not any(_says(sign, each) for each in fellows)
            if stray and (sign.tag, sign.at) == (wanted.tag, wanted.at):
                return Standing(wanted, "differs", sign.text)
        return Standing(wanted, "absent", "", marks, splits)

    def _has(self, wanted: Instruction, fellows: Sequence[Instruction], signs: list[Sign]) -> bool:
        if wanted.kind in _PAUSES:
            return len(held_apart(signs)) >= len(fellows) or any(
                sign.at == self._place(wanted)
                or (sign.at < wanted.until and wanted.at < sign.until)
                for sign in signs
            )
        saying = [sign for sign in signs if _says(sign, wanted)]
        # A measure may say the same twice: "rit.", "a tempo", "rit.".
        twins = [each for each in fellows if wanted.tokens <= each.tokens]
        enough = len({sign.at for sign in saying}) >= len({each.at for each in twins})
        return enough or any(sign.at == wanted.at for sign in saying)

    def _place(self, pause: Instruction) -> Fraction:
        """Find where this player pauses: on, or after, the last note that begins in time."""
        length, stretch = self._meters[pause.measure - 1]
        if pause.at >= length:
            return length
        measure = self._staves[self._main - 1][pause.measure - 1]
        begun = [
            event
            for voice in measure.iterchildren("voice")
            for event in voices.events(voice, stretch)
            if event.length and event.at < pause.until and elements.is_visible(event.element)
        ]
        last = max(begun, key=lambda event: event.at, default=None)
        if last is None:
            return voices.ZERO
        return last.at if pause.kind == "fermata" else last.at + last.length

    def _marks(self, wanted: Instruction) -> Iterator[AddMark]:
        if wanted.kind in _PAUSES:
            yield AddMark(wanted.measure, str(self._place(wanted)), wanted.markup, self._main)
            return
        for staff in range(len(self._staves) if wanted.kind == "time signature" else 1):
            yield AddMark(wanted.measure, str(wanted.at), wanted.markup, staff + 1)
        if wanted.end:
            measure, at, markup = wanted.end
            if 1 <= measure <= len(self._meters):
                yield AddMark(measure, str(at), markup)

    def _splits(self, wanted: Instruction) -> Iterator[AddMark]:
        """Yield the breaks that give an instruction its place in a multimeasure rest.

        Such a rest shows only what stands on its first beat, and that then reads as for all of it.
        """
        entries = (self._staves[staff - 1][wanted.measure - 1] for staff in self._shown)
        if wanted.tag in _AT_A_BARLINE or any(e.find("voice/Chord") is not None for e in entries):
            return
        alone = wanted.at or wanted.kind in (*_PAUSES, "general pause", "jump")
        if alone or wanted.end:
            last = min(wanted.measure + bool(alone), len(self._meters))
            yield from (AddMark(m, "0", _BREAK_REST) for m in range(wanted.measure, last + 1))


def _says(sign: Sign, wanted: Instruction) -> bool:
    if wanted.kind == "time signature":
        return sign.text in wanted.others
    if family_of(wanted) == "words":
        return wanted.tokens <= sign.tokens and (
            wanted.kind != "jump" or wanted.tokens == sign.tokens
        )
    return wanted.tokens == sign.tokens


def compare(score: xml.Element, instructions: Sequence[Instruction]) -> list[Standing]:
    """Look for each instruction in the `<Score>` of a part that has as many measures."""
    part, families = _Part(score), defaultdict(list)
    for each in instructions:
        families[each.measure, family_of(each)].append(each)
    return [part.stands(each, families[each.measure, family_of(each)]) for each in instructions]


def _standings(part: Draft) -> list[Standing]:
    assert part.document.full_score is not None
    wanted = instructions_of(part.document.full_score).certain
    return compare(outline.score_of(part.trees()[0]), wanted)


def standings(part: Draft) -> list[Standing]:
    """Look for each of the score's instructions in a part that has as many measures."""
    return part.derived(_standings)
