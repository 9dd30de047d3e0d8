"""Hides or shows a staff, altogether or where it rests."""

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.placing.naming import check_staff
from castoff.engraving.plan import LayOut, Outcome, Plan, ask
from castoff.engraving.score import elements, outline
from castoff.engraving.score.edits import SetHideWhenEmpty, SetStaffVisible

_HIDES = {"on": True, "1": True, "off": False, "2": False}


def set_staff(
    draft: Draft, staff: int, visible: bool | None, hide_when_empty: bool | None
) -> Plan[Outcome[list[int]]]:
    """Set whether a staff is printed. None leaves a setting as it is. Gives the hidden staves."""
    check_staff(draft, staff)
    if visible is None and hide_when_empty is None:
        raise InvalidArgument("Send visible or hide_when_empty.")
    base = outline.score_of(draft.document.tree())
    edited, did, warnings = draft, [], []
    if visible is not None:
        edit = SetStaffVisible(staff, visible)
        restates = visible == (staff in elements.shown_staves(base))
        edited = edited.without([edit.slot]) if restates else edited.edited([edit])
        did.append("shown" if visible else "hidden")
    if hide_when_empty is not None:
        rule = SetHideWhenEmpty(staff, hide_when_empty)
        own = base.findall("Part/Staff")[staff - 1].findtext("hideWhenEmpty", "")
        restates = _HIDES.get(own) == hide_when_empty
        edited = edited.without([rule.slot]) if restates else edited.edited([rule])
        did.append("hidden when empty" if hide_when_empty else "kept when empty")
    shown = elements.shown_staves(outline.score_of(edited.shown.tree()))
    if not shown:
        raise InvalidArgument(f"Staff {staff} is the only one shown. Show another one first.")
    music = enumerate(outline.measures_of(base.findall("Staff")[staff - 1]), 1)
    played = [index for index, measure in music if measure.find("voice/Chord") is not None]
    if visible is False and played:
        warnings.append(
            Caution(
                "fell_short",
                f"Staff {staff} has notes in measure {words.ranges(played)}, and they are no "
                "longer printed. To hide it only where it rests, send visible true and "
                "hide_when_empty.",
            )
        )
    if hide_when_empty and staff in shown:
        systems = (yield from ask(LayOut(edited, fresh=False))).systems
        if all(any(s.first <= index <= s.last for index in played) for s in systems):
            warnings.append(
                Caution(
                    "fell_short",
                    f"Staff {staff} has notes on every system, so it is hidden on none.",
                )
            )
    if edited.key != draft.key and len(forced_ends(edited)) > 1:
        warnings.append(
            Caution(
                "adjusted",
                "The breaks were kept. layout_balance chooses new ones for these staves.",
            )
        )
    hidden = sorted({*range(1, draft.outline.staff_count + 1)} - {*shown})
    return Outcome(edited, f"staff {staff} {', '.join(did)}", hidden, warnings)
