"""How each kind of finding is cured. A new kind of fault is a row here, and one in `CHECKS`."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from castoff.engraving.plan import Plan
from castoff.engraving.proof.findings import Evidence, Finding, Kind
from castoff.engraving.repair import by_adding, by_breaks
from castoff.engraving.repair.moves import Nudge, Nudger
from castoff.engraving.score.draft import Draft

__all__ = ["REPAIRS", "Moves", "Redraft", "Repair"]

# Offers drafts that may be laid out otherwise, the likeliest first, within a number of pages.
Redraft: TypeAlias = Callable[[Evidence, Sequence[Finding], int], Plan[list[Draft]]]
# Offers moves of one finding's marks, which leave every system where it is.
Moves: TypeAlias = Callable[[Nudger, Finding], Iterator[Nudge]]


class Repair(NamedTuple):
    # What `remaining` says of a finding that is left with no better reason.
    left: str
    # Kinds that share a redraft are cured together. Redrafts are tried in the table's order.
    redraft: Redraft | None = None
    moves: Moves | None = None
    # Set for what is cured only when `kinds` names it: why.
    unasked: str | None = None
    # Its redraft comes first, and is kept whatever other faults it brings.
    vital: bool = False


_CHOICE = "That is a choice for a person to make: call its fix."
_RECAST = Repair("No casting-off within the same pages does better.", by_breaks.other_systems)
_MOVED = Repair(_CHOICE, moves=Nudger.cheapest_first)

REPAIRS: dict[Kind, Repair] = {
    "missing_mark": Repair(
        "Only a person can tell which is right: compare the two in MuseScore.",
        by_adding.with_missing_marks,
        vital=True,
    ),
    "ignored_break": Repair("Taking it out changed the layout.", by_breaks.no_idle_breaks),
    "blank_page": Repair(
        "It holds an empty frame that no break moves: delete that in MuseScore.",
        by_breaks.no_blank_page,
    ),
    "crowded_system": _RECAST,
    "stray_system": _RECAST,
    "sparse_system": _RECAST,
    "sparse_page": _RECAST,
    "collision": _MOVED,
    "off_page": _MOVED,
    "misaligned": _MOVED,
    "far_mark": _MOVED._replace(unasked="It may be meant: send kinds [far_mark] to move it back."),
    "not_drawn": Repair(
        "No layout can bring it back. If the embedded engine drew the page, use MuseScore Studio; "
        "else enter it again in MuseScore."
    ),
    "small_staff": Repair("A larger staff would add pages: call its fix, then layout_fit_pages."),
    "missing_font": Repair("Install the font, or choose another with style_set."),
    "bad_turn": Repair("Better turns may take another page: call its fix."),
}
