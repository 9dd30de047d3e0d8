"""`cubase_set_track`: select, mute, solo, level or pan one mixer channel."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from castoff.actors.cubase.project import CHANNEL_SLOTS, ChannelRow, took
from castoff.actors.cubase.protocol import Method
from castoff.actors.cubase.remote import Remote
from castoff.actors.frontend.table import Arguments, Call, Effect, Tool, tool
from castoff.actors.frontend.tools.cubase.changes import (
    Change,
    Level,
    given,
    named_row,
    stale,
    values_of,
)
from castoff.engraving.errors import InvalidArgument

_SWITCHES = ("selected", "mute", "solo")
_LEVELS = ("volume", "pan")


class _Arguments(Arguments, frozen=True, kw_only=True):
    """A channel as it was listed, and its new values."""

    slot: Annotated[int, Meta(ge=1, le=CHANNEL_SLOTS)]
    name: str
    generation: int
    selected: bool | UnsetType = UNSET
    mute: bool | UnsetType = UNSET
    solo: bool | UnsetType = UNSET
    volume: Level | UnsetType = UNSET
    pan: Level | UnsetType = UNSET


def make(cubase: Remote) -> Tool:
    """Make the tool."""

    @tool("Set a Cubase channel", Effect.OVERWRITES_OUTSIDE)
    async def cubase_set_track(call: Call, args: _Arguments) -> Change:
        """Change a mixer channel in Cubase. slot, name and generation come from cubase_get_tracks;
        stale ones are refused. volume is the fader's travel, not dB; pan 0.5 is the centre.
        confirmed says whether Cubase reported the new values.
        """
        wanted = given(args, *_SWITCHES, *_LEVELS)
        if not wanted:
            raise InvalidArgument("Send at least one of selected, mute, solo, volume and pan.")
        bank = await cubase.channels(args.slot, args.slot)
        if bank.generation != args.generation:
            raise stale("Cubase's channels have changed since they were listed")
        before = named_row(bank, args.name, f"Slot {args.slot}")

        async def read() -> ChannelRow | None:
            """Read the channel, unless the slot may hold another by now."""
            now = await cubase.channels(args.slot, args.slot)
            return now.rows[0] if now.rows and now.generation == bank.generation else None

        def confirms(now: ChannelRow | None) -> bool:
            was, values = values_of(before, *wanted), values_of(now, *wanted)
            return all(took(wanted[key], was[key], values[key]) for key in wanted)

        params = given(args, "slot", "name", "generation") | wanted
        after, confirmed = await cubase.write(Method.SET_CHANNEL, params, read, confirms)
        shown = [*wanted, *(f"{key}_text" for key in _LEVELS if key in wanted)]
        return Change(values_of(before, *shown), values_of(after, *shown), confirmed)

    return cubase_set_track
