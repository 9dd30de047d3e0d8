"""The six tools of protocol version 1. Their dotted aliases are the names in cubase_mcp."""

from collections.abc import Callable

import msgspec

from castoff.actors.cubase.project import WholeCapabilities
from castoff.actors.cubase.protocol import (
    BridgeError,
    Capabilities,
    Code,
    Declined,
    Done,
    Method,
    Position,
    Status,
    Tempo,
    TrackAccess,
    Transport,
)
from castoff.actors.cubase.remote import Remote
from castoff.actors.frontend.table import Arguments, Call, Effect, Tool, tool

# What Cubase shows once it has obeyed each command.
_GOALS: dict[Method, Callable[[Status], bool]] = {
    Method.PLAY: lambda status: status.playing is True,
    Method.STOP: lambda status: status.playing is False and status.recording is False,
    Method.RECORD: lambda status: status.recording is True,
}


class NoArguments(Arguments, frozen=True):
    """The arguments of a tool that takes none."""


class _TransportReply(msgspec.Struct, frozen=True):
    """The transport, with null for whatever Cubase has not reported."""

    playing: bool | None
    recording: bool | None
    tempo: Tempo | None
    position: Position | None


class _CapabilitiesReply(Capabilities, frozen=True):
    """What the tools can do through this bridge."""

    locate: bool = False
    loop: bool = False


async def _command(cubase: Remote, method: Method) -> Done:
    """Send Play, Stop or Record, and read back if the script could not wait for a report."""
    done = await cubase.ask(method, Done)
    if done.confirmed:
        return done
    _, confirmed = await cubase.read_back(
        method, lambda: cubase.ask(Method.STATUS, Status), _GOALS[method]
    )
    return Done(confirmed)


async def _transport(cubase: Remote) -> _TransportReply:
    """Read the transport. Where version 1 can only say BUSY, castoff's script gives nulls."""
    try:
        known = await cubase.ask(Method.TRANSPORT, Transport)
    except Declined as refusal:
        if refusal.code != Code.BUSY:
            raise
        try:
            whole = await cubase.transport()
        except Declined:
            raise refusal from None
        position = whole.cursor.position if whole.cursor else None
        return _TransportReply(whole.playing, whole.recording, whole.tempo, position)
    return _TransportReply(**msgspec.structs.asdict(known))


def _capabilities(claimed: WholeCapabilities) -> _CapabilitiesReply:
    """Count what castoff's own methods can do among the protocol's flags."""
    own = claimed.castoff
    all_of_it = TrackAccess(**dict.fromkeys(TrackAccess.__struct_fields__, True))
    return _CapabilitiesReply(
        transport=claimed.transport,
        tracks=all_of_it if own.mixer else claimed.tracks,
        markers=claimed.markers or own.commands,
        commands=claimed.commands or own.commands,
        audio_analysis=claimed.audio_analysis,
        plugin_parameters=claimed.plugin_parameters or own.controls,
        locate=own.locate,
        loop=own.loop,
    )


def make(cubase: Remote) -> list[Tool]:
    """Make the six tools."""

    @tool("Cubase status", Effect.READS_OUTSIDE, aliases=("cubase.get_status",))
    async def cubase_get_status(call: Call, args: NoArguments) -> Status:
        """Say whether Cubase is connected, playing or recording, and its tempo. In every Cubase
        reply, null means that Cubase has not reported the value, not false.
        """
        try:
            return await cubase.ask(Method.STATUS, Status)
        except BridgeError as error:
            if error.code != Code.NOT_CONNECTED:
                raise
            return Status(connected=False)

    @tool("Cubase transport", Effect.READS_OUTSIDE, aliases=("cubase.get_transport",))
    async def cubase_get_transport(call: Call, args: NoArguments) -> _TransportReply:
        """Read whether Cubase is playing or recording, its tempo, and the cursor's position."""
        return await _transport(cubase)

    @tool("Start playback in Cubase", Effect.SETS_OUTSIDE, aliases=("cubase.play",))
    async def cubase_play(call: Call, args: NoArguments) -> Done:
        """Play from Cubase's cursor; never toggles. Replies {} once Cubase shows it, or
        confirmed: false if it was sent but not reported.
        """
        return await _command(cubase, Method.PLAY)

    @tool("Stop Cubase", Effect.SETS_OUTSIDE, aliases=("cubase.stop",))
    async def cubase_stop(call: Call, args: NoArguments) -> Done:
        """Stop playback and recording in Cubase. Always sent, unless Cubase shows that it is
        stopped. Replies as cubase_play does.
        """
        try:
            return await _command(cubase, Method.STOP)
        except Declined as refusal:
            if refusal.code != Code.BUSY:
                raise
            raise BridgeError(
                Code.BUSY,
                f"{refusal} Stop was refused, so press Stop in Cubase. castoff's own script never "
                "refuses it: `castoff serve --install-midi-remote` installs that.",
            ) from None

    @tool("Start a real recording in Cubase", Effect.DESTROYS_OUTSIDE, aliases=("cubase.record",))
    async def cubase_record(call: Call, args: NoArguments) -> Done:
        """Start a real recording in Cubase on every record-enabled track. It can replace what is
        there, so call it only when the user asks to record. Replies as cubase_play does. Until
        cubase_stop, every other change is refused.
        """
        return await _command(cubase, Method.RECORD)

    @tool("Cubase capabilities", Effect.READS_OUTSIDE, aliases=("cubase.get_capabilities",))
    async def cubase_get_capabilities(call: Call, args: NoArguments) -> _CapabilitiesReply:
        """List what the bridge to Cubase supports."""
        return _capabilities(await cubase.ask(Method.CAPABILITIES, WholeCapabilities))

    return [
        cubase_get_status,
        cubase_get_transport,
        cubase_play,
        cubase_stop,
        cubase_record,
        cubase_get_capabilities,
    ]
