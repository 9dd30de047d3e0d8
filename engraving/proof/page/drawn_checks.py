"""The checks for what is in the file and not on the page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.proof.findings import Evidence, Finding, area_of
from castoff.engraving.proof.page.accounting import Absence, absences
from castoff.engraving.proof.page.importing import Loss, losses_of
from castoff.engraving.proof.page.inventory import inventory_of
from castoff.engraving.score import roster
from castoff.engraving.score.edits import is_added
from castoff.engraving.score.elements import MAX_TEXT
from castoff.engraving.score.part_edits import AddCue, AddTacet, among

_ADDED_AS = {"dynamic": "Dynamic", "fermata": "Fermata", "rehearsal mark": "RehearsalMark"}


def _finding(evidence: Evidence, page: int, measure: int, message: str, subject: str) -> Finding:
    system = evidence.layout.system_of(measure)
    area = area_of(system) if system.page == page else None
    return Finding("not_drawn", "error", page, measure, message, area, subject=subject)


def _things(noun: str, number: int, text: str | None) -> str:
    """Name one thing by its words, and several by their number."""
    if number > 1:
        return words.count(number, noun)
    return f"The {noun} “{text}”" if text else f"1 {noun}"


def _measures(draft: Draft, measures: Sequence[int]) -> str:
    numbers = (draft.outline.measures[min(m, draft.measure_count) - 1].no for m in measures)
    return f"measure {words.ranges(sorted(set(numbers)))}"


def _message(draft: Draft, group: Sequence[Absence]) -> str:
    first, number = group[0], sum(absence.number for absence in group)
    where = _measures(draft, [absence.measure for absence in group])
    if first.noun == "staff":
        name = inventory_of(draft.shown).staves[first.staff or 1].name[:MAX_TEXT]
        named = f"Staff {first.staff} ({name})" if name else f"Staff {first.staff}"
        return f"{named} has notes in {where}, and is not drawn there."
    staves = sorted({absence.staff for absence in group if absence.staff})
    place = f"in {where} on staff {words.ranges(staves)}" if staves else f"at {where}"
    what = _things(first.noun, number, first.element.text if first.element else None)
    return f"{what} {place} {'is' if number == 1 else 'are'} in the file and not on the page."


def not_drawn(evidence: Evidence) -> Iterator[Finding]:
    """Report what the document shows and the ink lacks, once for each kind of thing on a page."""
    groups: dict[tuple[int, str, int | None], list[Absence]] = defaultdict(list)
    tacets = among(evidence.draft.edits.values(), AddTacet)
    cues = among(evidence.draft.edits.values(), AddCue)
    for absence in absences(evidence.draft, evidence.layout, evidence.sheets):
        if any(tacet.first <= absence.measure <= tacet.last for tacet in tacets):
            continue
        # Beside a cue, two voices' rests are shown as one.
        if absence.noun == "rest" and any(c.first <= absence.measure <= c.last for c in cues):
            continue
        staff = absence.staff if absence.noun == "staff" else None
        groups[absence.page, absence.noun, staff].append(absence)
    for (page, noun, staff), group in groups.items():
        measure = min(absence.measure for absence in group)
        message = _message(evidence.draft, group)
        yield _finding(evidence, page, measure, message, f"{noun} {staff} {measure}")


def _is_made_good(draft: Draft, loss: Loss) -> bool:
    """Whether somebody has since added the lost words, or a mark of the lost kind, in that bar."""
    staves = draft.music.staves
    if not draft.document.is_part:
        own = (
            s for each in draft.music.instruments[loss.instrument - 1 :][:1] for s in each.staves
        )
        staves = (*staves[:1], *own) if loss.noun != "dynamic" else tuple(own)
    signs = (sign for staff in staves for sign in (*staff.signs, *staff.nuances))
    added = (s for s in signs if s.measure == loss.measure and is_added(s.markup.decode()))
    if loss.text:
        return any(loss.text.casefold() in sign.text.casefold() for sign in added)
    return sum(sign.tag == _ADDED_AS.get(loss.noun) for sign in added) >= loss.number


def import_losses(draft: Draft) -> Iterator[tuple[Loss, str]]:
    """Yield each instrument's first loss of each kind, with a message about all of them."""
    document = draft.document
    full = document.full_score or document
    groups: dict[tuple[int, str], list[Loss]] = defaultdict(list)
    for loss in (each for each in losses_of(full) if not _is_made_good(draft, each)):
        groups[loss.instrument, loss.noun].append(loss)
    for (position, noun), group in groups.items():
        if document.is_part and position not in roster.held_by(document):
            continue
        number = sum(loss.number for loss in group)
        names = [each.name[:MAX_TEXT] for each in roster.entries_of(full)[position - 1 : position]]
        verb, them = ("is", "it") if number == 1 else ("are", "them")
        message = (
            f"{_things(noun, number, group[0].text)} of {''.join(names) or 'a missing part'} in "
            f"{_measures(draft, [loss.measure for loss in group])} {verb} in the MusicXML file, "
            f"and MuseScore's import left {them} out."
        )
        yield group[0], message


def lost_at_import(evidence: Evidence) -> Iterator[Finding]:
    """Report what the original MusicXML file shows and its import lacks."""
    for loss, message in import_losses(evidence.draft):
        measure = min(loss.measure, evidence.draft.measure_count)
        page = evidence.layout.system_of(measure).page
        yield _finding(evidence, page, measure, message, f"{loss.noun} of {loss.instrument}")
