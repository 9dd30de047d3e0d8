"""The six Cubase tools. Their dotted aliases are the names that the server cubase_mcp uses."""

from collections.abc import Callable

from castoff.actors.cubase.actor import Send
from castoff.actors.cubase.protocol import (
    BridgeError,
    Capabilities,
    Code,
    Done,
    Method,
    Status,
    Transport,
)
from castoff.actors.cubase.settings import Settings
from castoff.actors.cubase.start import bridge_maker, spawn
from castoff.actors.frontend.table import Arguments, Call, Effect, Tool, tool
from castoff.kernel import Address, Supervisor


class NoArguments(Arguments, frozen=True):
    pass


def tools(address: Address) -> list[Tool]:
    @tool("Cubase status", Effect.READS_OUTSIDE, aliases=("cubase.get_status",))
    async def cubase_get_status(call: Call, args: NoArguments) -> Status:
        """Say whether Cubase is connected and, if so, whether a project is open, whether it is
        playing or recording, and its tempo in BPM. A null means that Cubase has not reported the
        value; it does not mean false. With no Cubase, connected is false and the rest is null.
        """
        try:
            return await address.ask(Send(Method.STATUS, Status))
        except BridgeError as error:
            if error.code != Code.NOT_CONNECTED:
                raise
            return Status(connected=False)

    @tool("Cubase transport", Effect.READS_OUTSIDE, aliases=("cubase.get_transport",))
    async def cubase_get_transport(call: Call, args: NoArguments) -> Transport:
        """Read Cubase's transport: playing, recording, the tempo in BPM, and the cursor's position
        in bars, beats and ticks. What Cubase has not reported is null. Fails with BUSY while it is
        unknown whether Cubase is playing or recording. Call this after a command has timed out.
        """
        return await address.ask(Send(Method.TRANSPORT, Transport))

    @tool("Start playback in Cubase", Effect.SETS_OUTSIDE, aliases=("cubase.play",))
    async def cubase_play(call: Call, args: NoArguments) -> Done:
        """Start playback in Cubase from the cursor. Succeeds only once Cubase shows that it is
        playing, and changes nothing if it already is. After a TIMEOUT the outcome is unknown:
        call cubase_get_transport before trying again.
        """
        return await address.ask(Send(Method.PLAY, Done))

    @tool("Stop Cubase", Effect.SETS_OUTSIDE, aliases=("cubase.stop",))
    async def cubase_stop(call: Call, args: NoArguments) -> Done:
        """Stop playback and recording in Cubase. Succeeds only once Cubase shows that it is doing
        neither, and changes nothing if it is already stopped. After a TIMEOUT the outcome is
        unknown: call cubase_get_transport before trying again.
        """
        return await address.ask(Send(Method.STOP, Done))

    @tool("Start a real recording in Cubase", Effect.DESTROYS_OUTSIDE, aliases=("cubase.record",))
    async def cubase_record(call: Call, args: NoArguments) -> Done:
        """Start a real recording in Cubase on every record-enabled track. It changes the user's
        project and can replace what is there, so call it only when the user asks to record.
        Succeeds only once Cubase shows that it is recording, and changes nothing if it already
        is; cubase_stop ends it. After a TIMEOUT the outcome is unknown and Cubase may be
        recording: call cubase_get_transport before trying again.
        """
        return await address.ask(Send(Method.RECORD, Done))

    @tool("Cubase capabilities", Effect.READS_OUTSIDE, aliases=("cubase.get_capabilities",))
    async def cubase_get_capabilities(call: Call, args: NoArguments) -> Capabilities:
        """List what the bridge to Cubase says it supports: reading and driving the transport,
        tracks, markers, commands, audio analysis and plug-in parameters. What it does not claim
        is false. This server has tools for the transport only.
        """
        return await address.ask(Send(Method.CAPABILITIES, Capabilities))

    return [
        cubase_get_status,
        cubase_get_transport,
        cubase_play,
        cubase_stop,
        cubase_record,
        cubase_get_capabilities,
    ]


def extension(settings: Settings) -> Callable[[Supervisor], list[Tool]]:
    make_bridge = bridge_maker(settings)
    return lambda supervisor: tools(spawn(supervisor, make_bridge))
