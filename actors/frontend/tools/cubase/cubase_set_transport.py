"""`cubase_set_transport`: the tempo, the cycle and the click."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from castoff.actors.cubase.project import TEMPO_TOLERANCE, WholeTransport
from castoff.actors.cubase.protocol import Method
from castoff.actors.cubase.remote import Remote
from castoff.actors.frontend.table import Arguments, Call, Effect, Tool, tool
from castoff.actors.frontend.tools.cubase.changes import Change, given, values_of

# Beyond any music, so that only a slip is refused. Cubase has the last word on its own range.
FASTEST_TEMPO = 999

_VALUES = ("tempo", "cycle", "metronome")


class _Arguments(Arguments, frozen=True, kw_only=True):
    """The new values."""

    tempo: Annotated[float, Meta(ge=1, le=FASTEST_TEMPO)] | UnsetType = UNSET
    cycle: bool | UnsetType = UNSET
    metronome: bool | UnsetType = UNSET


def make(cubase: Remote) -> Tool:
    """Make the tool."""

    @tool("Set Cubase's tempo, cycle and click", Effect.OVERWRITES_OUTSIDE)
    async def cubase_set_transport(call: Call, args: _Arguments) -> Change:
        """Set Cubase's tempo in BPM, which changes the project, and switch its cycle (loop) or
        metronome. With no arguments, only reads them.
        """
        wanted = given(args, *_VALUES)

        def confirms(now: WholeTransport) -> bool:
            values = values_of(now, *wanted)
            # A switch is 0 or 1, so the tempo's tolerance serves it too.
            return all(
                values[key] is not None and abs(values[key] - wanted[key]) <= TEMPO_TOLERANCE
                for key in wanted
            )

        before = await cubase.transport()
        after, confirmed = before, None
        if wanted:
            after, confirmed = await cubase.write(
                Method.SET_TRANSPORT, wanted, cubase.transport, confirms
            )
        return Change(values_of(before, *_VALUES), values_of(after, *_VALUES), confirmed)

    return cubase_set_transport
