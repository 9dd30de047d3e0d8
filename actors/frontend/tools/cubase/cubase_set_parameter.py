"""`cubase_set_parameter`: one Quick Control of the selected channel."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from castoff.actors.cubase.project import CONTROL_SLOTS, ControlRow, took
from castoff.actors.cubase.protocol import Method
from castoff.actors.cubase.remote import Remote
from castoff.actors.frontend.table import Arguments, Call, Effect, Tool, tool
from castoff.actors.frontend.tools.cubase.changes import Level, given, named_row, stale, values_of


class _Arguments(Arguments, frozen=True, kw_only=True):
    """A Quick Control as it was listed, and its new value."""

    index: Annotated[int, Meta(ge=1, le=CONTROL_SLOTS)]
    name: str
    value: Level
    channel: str | UnsetType = UNSET


class _Parameter(msgspec.Struct, frozen=True):
    """What Cubase shows of the Quick Control after the write."""

    channel: str | None
    before: float | None
    value: float | None
    text: str | None
    confirmed: bool


def make(cubase: Remote) -> Tool:
    """Make the tool."""

    @tool("Set a Quick Control in Cubase", Effect.OVERWRITES_OUTSIDE)
    async def cubase_set_parameter(call: Call, args: _Arguments) -> _Parameter:
        """Set a Quick Control (a plug-in parameter) of Cubase's selected channel. index and name
        come from cubase_get_tracks. With channel, a name, it is refused if another is selected.
        """
        bank = await cubase.controls(args.index, args.index)
        if args.channel is not UNSET and args.channel != bank.owner:
            raise stale(f"The selected channel is {repr(bank.owner) if bank.owner else 'unknown'}")
        before = named_row(bank, args.name, f"Quick Control {args.index}")

        async def read() -> ControlRow | None:
            """Read the Quick Control, unless it may be another channel's by now."""
            now = await cubase.controls(args.index, args.index)
            return now.rows[0] if now.rows and now.generation == bank.generation else None

        params = given(args, "name", "value") | {"slot": args.index, "generation": bank.generation}
        after, confirmed = await cubase.write(
            Method.SET_CONTROL,
            params,
            read,
            lambda now: now is not None and took(params["value"], before.value, now.value),
        )
        shown = values_of(after, "value", "text")
        return _Parameter(bank.owner, before.value, **shown, confirmed=confirmed)

    return cubase_set_parameter
