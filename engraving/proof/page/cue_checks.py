"""The checks of cues: their own ink, and the entries that have none."""

from collections.abc import Iterator

from castoff.engraving import words
from castoff.engraving.casting.phrasing import OVERHANG
from castoff.engraving.cues import entries
from castoff.engraving.geometry import Rect
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.music.reading import music_of
from castoff.engraving.proof.findings import Evidence, Finding, Fix, area_of_measure, by_layout_fix
from castoff.engraving.proof.page.mark_checks import ink_called
from castoff.engraving.score.part_edits import AddCue, among, label_move

_LABEL = "STAFF_TEXT"
_ANOTHER_CUE = "Another source, or a shorter cue, may do better: see parts_cues."
_PIECES = {"SLUR": "A slur", "TUPLET": "A tuplet", _LABEL: "The label"}


def _is_dragged(evidence: Evidence, cue: AddCue) -> bool:
    return label_move(evidence.draft.edits.values(), cue) is not None


def _cue_at(evidence: Evidence, sheet: Sheet, rect: Rect, *, label: bool) -> AddCue | None:
    """Find the cue that some ink belongs to. One may run on into the measure of its entry."""
    system, measure = sheet.system_at(rect), sheet.measure_at(rect)
    edits = evidence.draft.edits.values()
    cues = [
        cue for cue in among(edits, AddCue) if system.first <= cue.last + 1 and cue.first <= measure
    ]
    near = (c for c in cues if measure <= c.last + 1 or (label and _is_dragged(evidence, c)))
    return max(near, key=lambda cue: cue.first, default=None)


def _rests_on_notes(evidence: Evidence, sheet: Sheet) -> Iterator[Finding]:
    rests = (rect for own, _, rect in sheet.unguarded if own == "REST")
    for cue, rect in {_cue_at(evidence, sheet, rect, label=False): rect for rect in rests}.items():
        if cue:
            said = f"A rest collides with a note of the cue from {cue.label}. {_ANOTHER_CUE}"
            yield Finding("collision", "warning", sheet.page, cue.first, said, rect)


def cue_collision(evidence: Evidence) -> Iterator[Finding]:
    """Report each cue whose slur, tuplet or label lies on other ink, or a rest on its notes."""
    for sheet in (each for each in evidence.sheets if each.setting.systems):
        yield from _rests_on_notes(evidence, sheet)
        hits = {
            cue: hit
            for hit in sheet.unnamed
            if (cue := _cue_at(evidence, sheet, hit[2], label=hit[0] == _LABEL))
        }
        for cue, (own, other, rect) in hits.items():
            ink = "a number or other text" if other == "TEXT" else ink_called(other)
            said = f"{_PIECES[own]} of the cue from {cue.label} collides with {ink}."
            name = f"CUE#{cue.first}"
            by_hand = own == _LABEL and _is_dragged(evidence, cue)
            fix = Fix("element_offset", {"id": name}) if by_hand else by_layout_fix("collision")
            where = (sheet.page, cue.first, said, rect)
            yield Finding("collision", "warning", *where, fix, subject=name, in_cue=(cue, own))


def label_off_page(evidence: Evidence) -> Iterator[Finding]:
    """Report each cue whose label stands well into the margin."""
    for sheet in (each for each in evidence.sheets if each.setting.systems):
        end = evidence.printable(sheet.page).right
        beyond = (rect for rect in sheet.labels if rect.right > end + OVERHANG)
        for cue, rect in {
            _cue_at(evidence, sheet, rect, label=True): rect for rect in beyond
        }.items():
            if cue:
                said = f"The label of the cue from {cue.label} stands in the margin."
                move = {"id": f"CUE#{cue.first}", "dx": round(end - rect.right, 1)}
                fix = Fix("element_offset", move)
                where, back = (sheet.page, cue.first, said, rect), (end - rect.right, 0.0)
                yield Finding("off_page", "warning", *where, fix, move=back, in_cue=(cue, _LABEL))


def floating_rest(evidence: Evidence) -> Iterator[Finding]:
    """Report each cue that has pushed the player's rest far from the staff."""
    for sheet in evidence.sheets:
        pushed = {_cue_at(evidence, sheet, rect, label=False): rect for rect in sheet.far_rests}
        for cue, rect in pushed.items():
            if cue:
                said = (
                    f"The cue from {cue.label} has pushed a rest far from its staff. {_ANOTHER_CUE}"
                )
                yield Finding("ambiguous_mark", "warning", sheet.page, cue.first, said, rect)


def long_rest(evidence: Evidence) -> Iterator[Finding]:
    """Note each entry of a part that follows a long rest, and could have a cue but has none."""
    part, score = evidence.draft, evidence.draft.document.full_score
    if score is None or entries.unusable(part):
        return
    for rest in entries.uncued_rests(part, entries.Patience()):
        if entries.last_heard(music_of(score), rest) is not None:
            entry = rest.last + 1
            yield Finding(
                "long_rest",
                "note",
                evidence.layout.system_of(entry).page,
                entry,
                f"The entry in measure {part.outline.measures[entry - 1].no} follows "
                f"{words.count(rest.length, 'measure')} of rest, with no cue.",
                area_of_measure(evidence.layout, entry),
                Fix("parts_cues", {"apply": True}),
            )
