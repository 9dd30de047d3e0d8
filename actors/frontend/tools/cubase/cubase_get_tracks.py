"""`cubase_get_tracks`: the mixer's channels, and the Quick Controls of the selected one."""

from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import astuple, replace

from castoff.actors.cubase.project import CHANNEL_SLOTS, Channel, Control
from castoff.actors.cubase.remote import Remote
from castoff.actors.frontend.cutting import MAX_CHARACTERS, as_text
from castoff.actors.frontend.table import Arguments, Call, Effect, Tool, tool
from castoff.engraving import words


class _Arguments(Arguments, frozen=True, kw_only=True):
    """What to list."""

    quick_controls: bool = False
    from_slot: Annotated[int, Meta(ge=1, le=CHANNEL_SLOTS)] = 1


class _Tracks(msgspec.Struct, frozen=True, omit_defaults=True):
    """The channels. `note` says what may be missing from them, or from the Quick Controls."""

    generation: int
    complete: bool
    channels: list[Channel]
    quick_controls: list[Control] | msgspec.UnsetType = msgspec.UNSET
    note: str = ""


def _unheard(count: int, noun: str) -> str:
    """Say that slots have not reported, and what may get them to."""
    return (
        f"Cubase has not reported {words.count(count, noun)}, which may be empty. If something is "
        "missing, choose Reload Scripts in its MIDI Remote tab."
    )


def _fitted(whole: _Tracks) -> _Tracks:
    """Leave out the last channels of a reply that is too long, and say how to get them."""
    reply, kept = whole, len(whole.channels)
    while len(as_text(reply)) >= MAX_CHARACTERS and kept > 1:
        kept -= 1
        left_out = whole.channels[kept:]
        more = f"For {len(left_out)} more, call again with from_slot {left_out[0].slot}."
        note = f"{more} {whole.note}".strip()
        reply = replace(whole, complete=False, channels=whole.channels[:kept], note=note)
    return reply


def make(cubase: Remote) -> Tool:
    """Make the tool."""

    @tool("List Cubase's channels", Effect.READS_OUTSIDE)
    async def cubase_get_tracks(call: Call, args: _Arguments) -> _Tracks:
        """List Cubase's mixer channels, and with quick_controls the selected one's Quick Controls.
        If complete is false some may be missing, and note says why.
        """
        bank = await cubase.channels(args.from_slot)
        notes = [_unheard(bank.unheard, "slot")] if bank.unheard else []
        if bank.full:
            notes.append(f"Only {CHANNEL_SLOTS} channels can be reached, and there may be more.")
        reply = _Tracks(bank.generation, not notes, [Channel(*astuple(row)) for row in bank.rows])
        if args.quick_controls:
            controls = await cubase.controls()
            reply = replace(reply, quick_controls=[Control(*astuple(r)) for r in controls.rows])
            notes += [_unheard(controls.unheard, "Quick Control")] if controls.unheard else []
        return _fitted(replace(reply, note=" ".join(notes)))

    return cubase_get_tracks
