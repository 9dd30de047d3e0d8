"""The checks of systems and pages."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median_high

from castoff.engraving import words
from castoff.engraving.casting.costs import CRUSHED
from castoff.engraving.casting.meant import meant_breaks
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends
from castoff.engraving.geometry import Rect, Sides, around, way_in
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.layout import EDGE_ROUNDING, Layout, System
from castoff.engraving.proof.findings import (
    Evidence,
    Finding,
    Fix,
    Severity,
    area_of,
    by_layout_fix,
    on_system,
)
from castoff.engraving.proof.page.mark_checks import SLACK, is_squeezed
from castoff.engraving.score import xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.elements import is_visible
from castoff.engraving.style.papers import PAPERS, SMALLEST_SPATIUM
from castoff.engraving.style.text_styles import DIRECTION_STYLES, TINY, USUAL_SPATIUM, own_points
from castoff.engraving.turns.rating import PAGES_FOR_A_TURN, find_turns

# One or two measures that fill more of their line than this make a fair system.
FAIR = 0.6
# In sp: the room that marks need under the lowest staff.
_BELOW = 4
# In mm: a file may store a staff of 7 mm as a little less.
_ROUNDING = 0.02
# In sp: less text than this makes no page of verses or notes.
_FEW_LINES = 8
_SCORE_PAPERS = ("a4", "b4", "a3", "tabloid")
# The least size of words, for each mm of the least staff: 5 points in a score, and 8.75 in a part.
_POINTS_A_MM = 1.25


def _larger_paper(draft: Draft, room: Rect, spatium: float) -> str:
    """Name the paper for a system that fits this room only at a spatium too small to read."""
    if spatium >= SMALLEST_SPATIUM:
        return ""
    needed = room.height * draft.spatium * SMALLEST_SPATIUM / spatium if spatium else math.inf
    return f" To be read, {_paper_for(draft, room, needed)}"


def _paper_for(draft: Draft, room: Rect, needed: float) -> str:
    """Name the least paper that has so many mm between these margins."""
    height = draft.in_spaces("pageHeight") * draft.spatium
    margins = height - room.height * draft.spatium
    for name in _SCORE_PAPERS:
        # A file may store its own paper as a little less than it is.
        if PAPERS[name][1] >= max(needed + margins, height + 1):
            return f"it needs the paper {name}."
    return "no usual paper holds it: hide the empty staves."


def _paper_under_a_title(evidence: Evidence, spatium: float) -> str | None:
    """Name the paper that has room for the title and the tallest system, if this one has not."""
    draft, room = evidence.draft, evidence.printable(1)
    opening = (f for f in draft.frames if f.vertical and not f.after and "page" not in f.breaks)
    tallest = max(system.h for system in evidence.layout.systems)
    needed = (sum(frame.height for frame in opening) + tallest + _BELOW) * spatium
    return _paper_for(draft, room, needed) if needed > room.height * draft.spatium else None


def staves_off_page(evidence: Evidence) -> Iterator[Finding]:
    """Report each system that runs off the paper or into a margin."""
    draft, layout = evidence.draft, evidence.layout
    paper = Rect(0, 0, layout.width + EDGE_ROUNDING, layout.height)
    for system in layout.systems:
        area, printable = area_of(system), evidence.printable(system.page)
        beyond = any(way_in(area, paper))
        if not beyond and not any(way_in(area, printable.grown(SLACK, SLACK))):
            continue
        values: dict[str, float] = {}
        advice = ""
        if printable.right > paper.right:
            margin = max(page.printable.left for page in Sides.of(draft))
            values["pagePrintableWidth"] = round(draft.in_inches(layout.width - 2 * margin), 3)
        elif area.bottom > printable.bottom:
            room = (printable.bottom - printable.top) / (area.bottom - printable.top + _BELOW)
            values["spatium"] = math.floor(draft.spatium * room * 100) / 100
            advice = _larger_paper(draft, printable, values["spatium"])
        severity: Severity = "error" if beyond else "warning"
        fault = "runs off the paper" if beyond else "runs into the margin"
        message = f"The system of {evidence.numbers(system)} {fault}.{advice}"
        fix = Fix("style_set", {"values": values}) if values else None
        yield on_system("off_page", severity, system, message, fix)


def measure_before(layout: Layout, page: int) -> int:
    return max((system.last for system in layout.systems if system.page < page), default=0)


def _is_next_to_blank(evidence: Evidence, sheet: Sheet) -> bool:
    """Whether a page has only a line or two of text, and is no title page that was meant."""
    texts = list(sheet.marks.values())
    if sheet.setting.systems or sheet.pictures or not texts:
        return False
    closed = {frame.index for frame in evidence.draft.frames if "page" in frame.breaks}
    titled = any((text.element.style or "").lower() == "title" for text in texts)
    if titled and any(text.element.frame in closed for text in texts):
        return False
    return titled or sum(text.rect.height for text in texts) < _FEW_LINES


def blank_page(evidence: Evidence) -> Iterator[Finding]:
    """Report each page that has nothing but a header and footer, or next to nothing more."""
    for sheet in evidence.sheets:
        if sheet.blank or _is_next_to_blank(evidence, sheet):
            titled = sheet.page == 1 and not sheet.blank
            paper = _paper_under_a_title(evidence, evidence.draft.spatium) if titled else None
            advice = f" To have its first system under the title, {paper}" if paper else ""
            yield Finding(
                "blank_page",
                "error" if sheet.blank else "warning",
                sheet.page,
                max(measure_before(evidence.layout, sheet.page), 1),
                f"Page {sheet.page} has {'nothing' if sheet.blank else 'no music'} on it.{advice}",
                evidence.printable(sheet.page),
                by_layout_fix("blank_page"),
            )


def crowded_systems(evidence: Evidence, sheet: Sheet) -> dict[System, set[str]]:
    """Find a page's systems that are squeezed too far, each with whatever touches in it."""
    locks, fullness = evidence.draft.locks, evidence.fullness
    found: dict[System, set[str]] = {
        system: set()
        for system in sheet.setting.systems
        if system.first in locks and fullness.get(system.first, 0) > CRUSHED
    }
    touches = [(sheet.system_at(rect), "notes") for rect in sheet.crowded]
    touches += [
        (hit.a.staff.system, "syllables" if hit.a.type == "LYRICS" else "chord symbols")
        for hit in sheet.collisions
        if hit.a.staff and is_squeezed(evidence, hit)
    ]
    for system, what in touches:
        if evidence.is_squeezed(system):
            found.setdefault(system, set()).add(what)
    return found


def crowded_system(evidence: Evidence) -> Iterator[Finding]:
    """Report each system that is crushed. It is an error once its notes or words touch."""
    for sheet in evidence.sheets:
        for system, things in crowded_systems(evidence, sheet).items():
            harm = f"squeezed until its {' and '.join(sorted(things))} touch"
            message = (
                f"The system of {evidence.numbers(system)} needs "
                f"{evidence.fullness[system.first]:.0%} of a line, and is "
                f"{harm if things else 'crushed by its lock'}."
            )
            fix = by_layout_fix("crowded_system") if len(system.boxes) > 1 else None
            severity: Severity = "error" if things else "warning"
            yield on_system("crowded_system", severity, system, message, fix)


def _passage_ends(draft: Draft) -> set[int]:
    """Find the measures after which no casting-off should carry the system on."""
    framed = {frame.after for frame in draft.frames if frame.vertical}
    movements = {start - 1 for start in draft.form.movement_starts}
    return framed | draft.section_ends | movements | {draft.measure_count}


def _strays(evidence: Evidence) -> Iterator[System]:
    """Yield the short systems that an old break leaves when the line before it wraps."""
    forced, ends = forced_ends(evidence.draft), _passage_ends(evidence.draft)
    locked, form = evidence.draft.locks, evidence.draft.form
    for before, system in pairwise(evidence.layout.systems):
        if before.last in forced or system.last not in forced - ends or system.first in locked:
            continue
        short = FAIR if len(system.boxes) <= 2 else evidence.profile.min_system
        whole = form.is_whole_section(system.first, system.last)
        if evidence.fullness.get(system.first, 1) < short and not whole:
            yield system


def stray_system(evidence: Evidence) -> Iterator[Finding]:
    """Report the measures that an old break leaves alone on a system."""
    for system in _strays(evidence):
        message = (
            f"An old break leaves {evidence.numbers(system)} alone on a system, because the line "
            "before no longer has room."
        )
        yield on_system("stray_system", "warning", system, message, by_layout_fix("stray_system"))


def sparse_system(evidence: Evidence) -> Iterator[Finding]:
    """Report each system that is far emptier than the profile allows."""
    strays, ends = set(_strays(evidence)), _passage_ends(evidence.draft)
    form = evidence.draft.form
    for system in evidence.layout.systems:
        fullness = evidence.fullness.get(system.first, 1)
        opens, closes = system.first - 1 in ends, system.last in ends
        meant = form.is_whole_section(system.first, system.last)
        if system in strays or (opens and closes) or meant:
            continue
        if fullness >= evidence.profile.min_system:
            continue
        if not closes:
            message = (
                f"The system of {evidence.numbers(system)} has music for {fullness:.0%} of a line."
            )
        elif len(system.boxes) <= 2:
            message = f"The last system has only {evidence.numbers(system)}."
        else:
            continue
        yield on_system("sparse_system", "warning", system, message, by_layout_fix("sparse_system"))


def sparse_page(evidence: Evidence) -> Iterator[Finding]:
    """Report a page that is left short, and a last system alone on its page."""
    draft, layout = evidence.draft, evidence.layout
    framed = {frame.after for frame in draft.frames if frame.vertical}
    ends = _passage_ends(draft) | {m for m, kinds in meant_breaks(draft).items() if "page" in kinds}
    for page in range(1, layout.page_count + 1):
        systems, printable = layout.on_page(page), evidence.printable(page)
        # How much of a page a frame takes is not measured.
        if not systems or framed & {systems[0].first - 1, *(system.last for system in systems)}:
            continue
        first, last = systems[0], systems[-1]
        fill = (last.bottom - first.y) / (printable.bottom - printable.top)
        if fill >= evidence.profile.min_page:
            continue
        if last.last not in ends:
            message = f"The music fills {fill:.0%} of page {page}, and goes on overleaf."
        elif first is last and first.first - 1 not in ends and len(layout.on_page(page - 1)) > 2:
            message = f"The last system is alone on page {page}."
        else:
            continue
        area = around([area_of(system) for system in systems])
        fix = by_layout_fix("sparse_page")
        yield Finding("sparse_page", "warning", page, first.first, message, area, fix)


def _usual_scale(draft: Draft) -> float:
    """Give how large most staves are drawn, where 1 is the style's size."""
    small = draft.number("smallStaffMag")
    scales = [staff.scale * (small if staff.is_small else 1) for staff in draft.music.shown]
    return median_high(scales or [1])


def _sizes_of_words(document: Document) -> list[tuple[str, float]]:
    """List the text style of each direction, and its own size in points, or 0."""
    marks = (each for each in document.lean_tree().iter(*DIRECTION_STYLES) if is_visible(each))
    worded = (mark for mark in marks if not xml.plain_text(mark.find("text")).isdigit())
    return [(DIRECTION_STYLES[str(mark.tag)], own_points(mark)) for mark in worded]


def _small_words(evidence: Evidence, scale: float) -> Iterator[Finding]:
    """Report a document most of whose words are tiny beside their staves, and on the paper too."""
    draft = evidence.draft
    sizes = draft.shown.derived(_sizes_of_words)
    usual = {style: draft.number(f"{style}FontSize") for style in DIRECTION_STYLES.values()}
    nominal = median_high([own or usual[style] for style, own in sizes] or [TINY])
    points = nominal * scale * draft.spatium / USUAL_SPATIUM
    if nominal < TINY and points < _POINTS_A_MM * evidence.profile.min_staff_mm:
        message = f"Words such as tempos are printed at {points:.1f} points, too small to read."
        fix = Fix("layout_reset", {"what": ["fonts"]})
        found = on_system("small_staff", "warning", evidence.layout.systems[0], message, fix)
        yield replace(found, subject="words")


def small_staff(evidence: Evidence) -> Iterator[Finding]:
    """Report staves under the profile's size, and words that are too small for them."""
    scale, profile = _usual_scale(evidence.draft), evidence.profile
    height, spatium = 4 * evidence.draft.spatium * scale, round(profile.min_staff_mm / 4 / scale, 3)
    yield from _small_words(evidence, scale)
    if height < profile.min_staff_mm - _ROUNDING:
        shown = min(height, profile.min_staff_mm - 0.1)  # It must not be rounded up to that.
        message = (
            f"The staves are {shown:.1f} mm high, and the {profile.name} profile asks for "
            f"{profile.min_staff_mm:.1f} mm."
        )
        # The engine may have spread the staves to fill the page, so this is not sure.
        if paper := _paper_under_a_title(evidence, spatium):
            message += f" If they do not fit at that size, {paper}"
        fix = Fix("style_set", {"values": {"spatium": spatium}})
        yield on_system("small_staff", "warning", evidence.layout.systems[0], message, fix)


def idle_breaks(draft: Draft, layout: Layout) -> Iterator[tuple[int, str]]:
    """Yield the measure and kind of each break that has no effect.

    One after the last measure is left alone: most files have it, and it does no harm.
    """
    for measure in draft.outline.measures[:-1]:
        for kind in sorted(draft.breaks(measure.index) - {"section"}):
            system, following = (layout.system_of(measure.index + step) for step in (0, 1))
            worked = {
                "line": system is not following,
                "page": system.page != following.page,
                "nobreak": system is following or measure.in_measure_repeat,
            }
            if not worked.get(kind, True):
                yield measure.index, kind


def ignored_break(evidence: Evidence) -> Iterator[Finding]:
    """Report each break that has no effect."""
    draft, layout = evidence.draft, evidence.layout
    for measure, kind in idle_breaks(draft, layout):
        system, box = layout.system_of(measure), layout.box_of(measure)
        why = ", because it is inside a multimeasure rest" if measure != box.last else ""
        name = "“keep together” mark" if kind == "nobreak" else f"{kind} break"
        number = draft.outline.measures[measure - 1].no
        left = "section" if "section" in draft.breaks(measure) else "none"
        yield Finding(
            "ignored_break",
            "warning",
            system.page,
            measure,
            f"The {name} after measure {number} has no effect{why}.",
            Rect(box.x, system.y, box.x + box.w, system.bottom),
            Fix("layout_set_break", {"measures": [measure], "kind": left}),
        )


def bad_turn(evidence: Evidence) -> Iterator[Finding]:
    """Report each page turn for which a player has no time."""
    draft, layout = evidence.draft, evidence.layout
    for turn in find_turns(draft, layout) if evidence.profile.turns_pages else ():
        if turn.rating == "bad":
            system, box = layout.system_of(turn.measure), layout.box_of(turn.measure)
            action = "turn back from" if turn.backward else "turn"
            time = f"only {words.count(round(turn.seconds * 10), 'tenth')} of a second"
            yield Finding(
                "bad_turn",
                "warning",
                system.page,
                turn.measure,
                f"The player has {time if turn.seconds >= 0.05 else 'no rest'} to {action} page "
                f"{turn.page}.",
                Rect(box.x, system.y, box.x + box.w, system.bottom),
                Fix("layout_page_turns", {"apply": True, "max_extra_pages": PAGES_FOR_A_TURN}),
            )
