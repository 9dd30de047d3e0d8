"""What the checks of the music are given, and the fixes that they offer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music, music_of
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.strokes import Played, Strokes, strokes_of
from castoff.engraving.music.tracks import spare_tracks
from castoff.engraving.proof.findings import Fix
from castoff.engraving.proof.music.levels import Levels
from castoff.engraving.score import elements

Level = Literal["professional", "amateur"]
# The most instruments of a chamber group.
_CHAMBER = 9


@dataclass(frozen=True)
class Copy:
    """A score on the proofreader's desk, with the marks that were added to it or hidden."""

    draft: Draft
    level: Level = "professional"
    # What its file is called, which is the best guess at a title that it lacks.
    file_name: str = ""

    @property
    def music(self) -> Music:
        return self.draft.music

    @property
    def strokes(self) -> Strokes:
        return strokes_of(self.music)

    @cached_property
    def players(self) -> dict[Instrument, Played]:
        """What each instrument plays. One that is silent, hidden or only a click is left out."""
        spare = spare_tracks(self.music)
        return {each: own for each, own in self.strokes.by.items() if each not in spare}

    @property
    def is_large(self) -> bool:
        """Whether it is for an orchestra or a band, whose strings are sections."""
        return len(self.players) > _CHAMBER

    @cached_property
    def levels(self) -> Levels:
        return Levels(self.music, self.players)

    def movement(self, measure: int) -> tuple[int, int]:
        """Give the first and last measure of the movement that has this one."""
        spans = self.draft.movements
        return next((span for span in spans if measure <= span[1]), spans[-1])

    def mark(
        self, kind: str, position: Position, staff: int | None = None, text: str | None = None
    ) -> dict[str, object]:
        """Describe a mark as `marks_add` takes it."""
        beat = self.music.beat(position)
        mark: dict[str, object] = {"kind": kind, "measure": position.measure, "staff": staff}
        mark |= {"beat": None if beat == 1 else beat, "text": text}
        return {name: value for name, value in mark.items() if value is not None}

    def adding(self, kind: str, position: Position, staff: int | None, text: str) -> Fix:
        """Make the call that adds one mark."""
        return Fix("marks_add", {"marks": [self.mark(kind, position, staff, text)]})

    def hiding(self, sign: Sign) -> Fix | None:
        """Make the call that hides a sign. None for one that was added, which has no id."""
        base = music_of(self.draft.document).staves[sign.staff - 1]
        alike = [s for s in (*base.signs, *base.nuances) if s.measure == sign.measure]
        alike = [s for s in alike if s.tag == sign.tag]
        kind = elements.KINDS[sign.tag]
        named = [
            each
            for each in elements.elements_of(self.draft.shown)
            if each.measure == sign.measure and each.staff == sign.staff and each.kind == kind
        ]
        same = [
            element.id
            for element, own in zip(named, alike, strict=False)
            if element.visible
            if (own.at, own.voice, own.text, own.subtype)
            == (sign.at, sign.voice, sign.text, sign.subtype)
        ]
        if not same or len(named) != len(alike):
            return None
        return Fix("element_set", {"id": same[-1], "visible": False})
