"""`cubase_run_command`: one of a fixed list of Cubase's commands, for markers and the cursor."""

from dataclasses import replace

import msgspec

from castoff.actors.cubase.project import COMMAND_NAMES, INSERT_MARKER, WholeTransport
from castoff.actors.cubase.protocol import BridgeError, Code, Done, Method
from castoff.actors.cubase.remote import Remote
from castoff.actors.frontend.table import Arguments, Call, Effect, Tool, tool
from castoff.actors.frontend.tools.cubase.changes import Beat, beat_of

# How long the cursor is watched. It often has nowhere to go, so this is short.
JUMP_SECONDS = 0.5


class _Arguments(Arguments, frozen=True, kw_only=True):
    """The command. It is any text here, so that one off the list gets the protocol's own error."""

    name: str


class _Sent(msgspec.Struct, frozen=True):
    """That the command was sent, and where the cursor is if it has moved."""

    sent: bool
    position: Beat | None


def make(cubase: Remote) -> Tool:
    """Make the tool."""

    # It destroys nothing, but is the one effect outside that may not be repeated safely.
    @tool("Run a Cubase command", Effect.DESTROYS_OUTSIDE)
    async def cubase_run_command(call: Call, args: _Arguments) -> _Sent:
        """Send Cubase one command: "Return to Zero", "Insert Marker", "Locate Next Marker",
        "Locate Previous Marker", or "To Marker 1" to 9. Cubase never says that it was done.
        position is the cursor's, if it moved.
        """
        if args.name not in COMMAND_NAMES:
            message = f"That command is not allowed. Send one of: {', '.join(COMMAND_NAMES)}."
            raise BridgeError(Code.COMMAND_NOT_ALLOWED, message)
        before = await cubase.transport()
        if args.name == INSERT_MARKER:
            await cubase.ask(Method.RUN_COMMAND, Done, name=args.name)
            return _Sent(True, None)

        def jumped(now: WholeTransport) -> bool:
            # A running cursor moves anyway, so it is watched for the whole time.
            return now.cursor != before.cursor and not now.playing

        after, _ = await replace(cubase, patience=JUMP_SECONDS).write(
            Method.RUN_COMMAND, {"name": args.name}, cubase.transport, jumped
        )
        return _Sent(True, beat_of(after.cursor) if after.cursor != before.cursor else None)

    return cubase_run_command
