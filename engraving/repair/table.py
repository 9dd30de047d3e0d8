"""How each kind of finding is cured. A new kind of fault is a row here, and one in `CHECKS`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from castoff.engraving.proof.findings import Finding, Kind
from castoff.engraving.repair import by_adding, by_breaks, by_cues, by_room, by_sides
from castoff.engraving.repair.cures import Cure
from castoff.engraving.repair.moves import Nudger
from castoff.engraving.repair.nudge import Nudge

# Offers moves of one finding's marks, which leave every system where it is.
Moves: TypeAlias = Callable[[Nudger, Finding], Iterator[Nudge]]


class Repair(NamedTuple):
    """The ways to cure one kind of finding."""

    # What `remaining` says of a finding that is left with no better reason.
    left: str
    cures: tuple[Cure, ...] = ()
    moves: Moves | None = None


def _is_for_breaks(finding: Finding) -> bool:
    return finding.kind != "off_page" or by_breaks.overhangs(finding)


def _is_for_width(finding: Finding) -> bool:
    return by_breaks.overhangs(finding) if finding.move else by_room.lacks_width(finding)


def _is_for_height(finding: Finding) -> bool:
    return finding.wants > 0


_ADD = Cure(by_adding.with_missing_marks, judged=True, stage="vital")
_IDLE = Cure(by_breaks.no_idle_breaks, judged=True)
_BLANK = Cure(by_breaks.no_blank_page, judged=True)
_SCALE = Cure(by_room.smaller_pictures, lambda finding: finding.subject is not None)
_TITLE = Cure(by_room.smaller_titles, by_room.is_a_wide_title)
_FRAME = Cure(by_room.taller_frames, by_room.is_about_frames)
_WORDS = tuple(Cure(by_room.word_space(share), by_room.is_about_words) for share in (1, 0.7))
RECAST = Cure(by_breaks.other_systems, _is_for_breaks, judged=True)
_WIDEN = tuple(Cure(by_room.wider_measures(times), _is_for_width) for times in (1.5, 3))
_PAGES = Cure(by_breaks.evener_pages)
_HEADING = Cure(by_breaks.headings_overleaf, by_breaks.is_a_stranded_heading)
_APART = Cure(by_room.systems_apart, _is_for_height)
_ABOVE = Cure(by_sides.upper_words_above, by_sides.is_of_two_voices)
_GAPS = Cure(by_room.gaps_in_barlines, by_room.is_on_a_barline, stage="last resort")
_UP_TO = Cure(by_room.gaps_in_hairpins, by_room.is_a_dynamic_inside_a_hairpin)
_ONCE = Cure(by_room.no_reminders, by_room.is_under_a_reminder)
_ENDINGS = Cure(by_room.endings_once, by_room.is_a_doubled_ending)
_THROUGH = Cure(by_room.gaps_in_hairpins, by_room.is_inside_a_hairpin, stage="last resort")
_CUES = Cure(by_cues.clear_cues, by_cues.is_in_a_cue, stage="last resort")

# In the order in which they are tried: each may undo the work of those after it.
CURES = (
    _ADD,
    _IDLE,
    _BLANK,
    _SCALE,
    _TITLE,
    _FRAME,
    _ABOVE,
    *_WORDS,
    RECAST,
    *_WORDS,
    *_WIDEN,
    _APART,
    _PAGES,
    _HEADING,
    _UP_TO,
    _ONCE,
    _ENDINGS,
    _GAPS,
    _THROUGH,
    _CUES,
)

_NO_PLACE = "There is no clear place for it on its own beat, staff and side."
_NO_ROOM = "There is no room for that on these pages: lower the spatium, or allow another page."
_RECAST = Repair("No casting-off within the same pages does better.", (RECAST,))
_MOVED = Repair(_NO_PLACE, moves=Nudger.cheapest_first)

REPAIRS: dict[Kind, Repair] = {
    "missing_mark": Repair(
        "Only a person can tell which is right: compare the two in MuseScore.", (_ADD,)
    ),
    "ignored_break": Repair("Taking it out changed the layout.", (_IDLE,)),
    "blank_page": Repair(
        "Its frame fits on no other page: make room with layout_fit_pages.", (_BLANK,)
    ),
    "crowded_system": _RECAST,
    "stray_system": _RECAST,
    "sparse_system": _RECAST,
    "sparse_page": _RECAST._replace(cures=(RECAST, _PAGES)),
    "tight_words": Repair(_NO_ROOM, (*_WORDS, *_WIDEN)),
    "close_systems": Repair(_NO_ROOM, (_APART, _PAGES)),
    "collision": _MOVED._replace(
        cures=(_FRAME, _ABOVE, *_WORDS, *_WIDEN, _UP_TO, _ONCE, _ENDINGS, _GAPS, _THROUGH, _CUES)
    ),
    "off_page": _MOVED._replace(
        left="That is a choice for a person to make.",
        cures=(_SCALE, _TITLE, RECAST, *_WIDEN, _CUES),
    ),
    "ambiguous_mark": _MOVED._replace(cures=(_APART,)),
    "title_block": _MOVED._replace(left=_NO_ROOM, cures=(_FRAME, _HEADING)),
    "misaligned": _MOVED,
    "far_mark": _MOVED,
    "not_drawn": Repair(
        "No layout can bring it back. If the embedded engine drew the page, use MuseScore Studio; "
        "else enter it again in MuseScore."
    ),
    "wrong_notes": Repair(
        "No layout can put it right. Remove the part or the cue, and make it in MuseScore."
    ),
    "small_staff": Repair("A larger staff would add pages: call its fix, then layout_fit_pages."),
    "unlabelled": Repair("Names and numbers take room: call its fix, or add them in MuseScore."),
    "missing_font": Repair("Install the font, or choose another with style_set."),
    "long_rest": Repair("Cues take room, and may take another page: call its fix."),
    "bad_turn": Repair("Better turns may take another page: call its fix."),
}
