"""The tool `staff_set`."""

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import EditArguments, EditSummary, edit, fields
from castoff.actors.frontend.tools.marks import Staff
from castoff.engraving.placing.staves import set_staff


class StaffArguments(EditArguments, frozen=True, kw_only=True):
    staff: Staff
    visible: bool | None = None
    hide_when_empty: bool | None = None


class StaffSet(EditSummary, frozen=True, kw_only=True):
    hidden_staves: list[int]


@tool("Hide or show a staff", Effect.SETS)
async def staff_set(call: Call, args: StaffArguments) -> StaffSet:
    """Hide or show one staff. `visible` false hides it throughout, and warns if it has notes, which
    stay in the file. `hide_when_empty` true leaves it out of the systems where it only rests, and
    false keeps it in them, whatever the style's hideEmptyStaves says.
    """
    edited = await edit(
        call, args, lambda draft: set_staff(draft, args.staff, args.visible, args.hide_when_empty)
    )
    return StaffSet(**fields(edited.summary), hidden_staves=edited.result)
