"""The house style that is asked for, as it applies to the score and to each part."""

from dataclasses import dataclass, replace

from castoff.engraving.cleaning.fingerings import with_plain_fingerings
from castoff.engraving.cleaning.fonts import with_house_faces
from castoff.engraving.cleaning.sides import Marks
from castoff.engraving.cleaning.spacing import unpadded
from castoff.engraving.concert.forces import is_ensemble
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.parts.running_heads import fitted_heads
from castoff.engraving.score.edits import Placing
from castoff.engraving.score.part_edits import Binding
from castoff.engraving.style import papers, presets, sheets
from castoff.engraving.turns.binding import bound

# With parts, these presets go to the full score, and every other to the parts.
_FOR_A_SCORE = ("concert_score", "choral_octavo", "lead_sheet")
_FLIP_FOLDER = "flip_folder"
_OF_THE_LINES = ("pagePrintableWidth", "spatium")


def paper_of(draft: Draft) -> str | None:
    """Name a draft's paper, if it has a name."""
    return papers.name_of(draft.number("pageWidth"), draft.number("pageHeight"))


def look_of(draft: Draft) -> str:
    """Name a draft's fonts."""
    return ", ".join(str(draft.raw_style(key)) for key in ("musicalSymbolFont", "titleFontFace"))


def _undragged(part: Draft) -> Draft:
    """Hand back the marks that a file's author dragged about a page far larger than a card."""
    placed = {edit.element for edit in part.edits.values() if isinstance(edit, Placing)}
    free = Marks(part, range(1, part.measure_count + 1)).without_offsets(part)
    return part.edited(
        edit
        for edit in free.edits.values()
        if isinstance(edit, Placing) and edit.element not in placed
    )


@dataclass(frozen=True)
class House:
    """A preset, a paper and a binding. What is None stays as each document has it."""

    preset: str | None = None
    paper: str | None = None
    binding: Binding | None = None
    # Where no paper is asked for, the one that a concert's parts share.
    shared_paper: str | None = None
    # Whether the parts that castoff makes get MuseScore's own fonts, since the pieces' differ.
    one_look: bool = False
    # An ensemble's full score's.
    score_paper: str | None = None
    # These are for what the players read.
    landscape: bool | None = None
    max_pages: int | None = None

    def completed(self) -> "House":
        """Add what its preset implies: no page of a tablet or a flip folder faces another."""
        single = self.preset is not None and self.preset.startswith(("tablet", _FLIP_FOLDER))
        return replace(
            self,
            binding=self.binding or ("tablet" if single else None),
            max_pages=self.max_pages or (1 if self.preset == _FLIP_FOLDER else None),
        )

    def check(self) -> None:
        """Refuse a preset or a paper that does not exist."""
        if self.preset is not None:
            presets.preset(self.preset)
        for paper in (each for each in (self.paper, self.score_paper) if each is not None):
            papers.size_of(paper)

    @property
    def styles_parts(self) -> bool:
        """Whether it says what paper the parts have."""
        return bool(self.paper or (self.preset and self.preset not in _FOR_A_SCORE))

    @property
    def least_spatium(self) -> float | None:
        """How far a staff may shrink to keep to `max_pages`, if its preset says."""
        least = self.preset and presets.preset(self.preset).least_staff_mm
        return least / presets.SPACES_A_STAFF if least else None

    def _paper_for(self, draft: Draft, *, alone: bool) -> str | None:
        if not draft.document.is_part:
            conducted = self.score_paper and (not alone or is_ensemble(draft.music))
            return self.score_paper if conducted else self.paper
        return self.paper or (self.shared_paper if paper_of(draft) != self.shared_paper else None)

    def styled(self, draft: Draft, *, alone: bool = False) -> Draft:
        """Give a document the style. A full score is `alone` if no parts are printed."""
        is_part, lines = draft.document.is_part, [draft.number(key) for key in _OF_THE_LINES]
        if self.one_look and draft.is_made:
            draft = with_house_faces(draft)
        if self.preset and (alone or is_part != (self.preset in _FOR_A_SCORE)):
            draft = sheets.restyled(draft, presets.preset(self.preset).edits_for(draft))
        paper = self._paper_for(draft, alone=alone)
        across = draft.number("pageWidth") > draft.number("pageHeight")
        turned = self.landscape not in (None, across) and (alone or is_part)
        if paper or turned:
            draft = sheets.restyled(draft, papers.on_paper(draft, paper, across != turned))
        if is_part and [draft.number(key) for key in _OF_THE_LINES] != lines:
            draft = with_plain_fingerings(draft if draft.is_made else unpadded(draft))
            if self.preset == _FLIP_FOLDER and not draft.is_made:
                draft = _undragged(draft)
        return fitted_heads(draft)

    def bound(self, part: Draft) -> Draft:
        """Give a part the binding. The full score has none.

        A file that was once made for a tablet is printed on paper like any other.
        """
        on_a_tablet = part.binding == Draft(part.document).binding == "tablet"
        binding = self.binding or ("booklet" if on_a_tablet else None)
        return bound(part, binding) if binding and part.document.is_part else part

    def opens_on_the_left(self, draft: Draft) -> bool:
        """Whether a document starts on the other side from the rest of its folder."""
        opened_out = draft.binding == "side_by_side" and self.binding in (None, "booklet")
        return (draft.outline.first_page_number % 2 == 0) != opened_out
