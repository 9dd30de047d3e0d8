"""Bridge Protocol v1: messages, results and error codes. Knows nothing of what carries them."""

import enum
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from castoff.engraving.errors import Refusal

T = TypeVar("T")

# The protocol's limit, so that a bridge that only sends events cannot hold a call for ever.
MAX_MESSAGES_BEFORE_REPLY = 1024
# The decoder quotes unknown keys, and a key can be as long as a whole message.
MAX_QUOTED_CHARACTERS = 200
MS_PER_SECOND = 1000

Text = Annotated[str, msgspec.Meta(min_length=1)]
Tempo = Annotated[float, msgspec.Meta(gt=0, description="Beats per minute")]


class Code(enum.StrEnum):
    """The protocol's error codes. A server refuses any other, so none can be added."""

    NOT_CONNECTED = "NOT_CONNECTED"
    PROJECT_NOT_OPEN = "PROJECT_NOT_OPEN"
    NOT_SUPPORTED = "NOT_SUPPORTED"
    INVALID_ARGUMENT = "INVALID_ARGUMENT"
    TRACK_NOT_FOUND = "TRACK_NOT_FOUND"
    MARKER_NOT_FOUND = "MARKER_NOT_FOUND"
    COMMAND_NOT_FOUND = "COMMAND_NOT_FOUND"
    COMMAND_NOT_ALLOWED = "COMMAND_NOT_ALLOWED"
    TIMEOUT = "TIMEOUT"
    BUSY = "BUSY"
    PROTOCOL_ERROR = "PROTOCOL_ERROR"
    INTERNAL_ERROR = "INTERNAL_ERROR"


class Method(enum.StrEnum):
    """What a request can ask for."""

    DISCOVER = "system.discover"
    STATUS = "system.get_status"
    TRANSPORT = "transport.get"
    PLAY = "transport.play"
    STOP = "transport.stop"
    RECORD = "transport.record"
    CAPABILITIES = "capabilities.get"
    # Only castoff's script has the rest. Their results are in `project`.
    GET_TRANSPORT = "castoff.get_transport"
    SET_TRANSPORT = "castoff.set_transport"
    LOCATE = "castoff.locate"
    GET_CHANNELS = "castoff.get_channels"
    SET_CHANNEL = "castoff.set_channel"
    GET_CONTROLS = "castoff.get_controls"
    SET_CONTROL = "castoff.set_control"
    RUN_COMMAND = "castoff.run_command"


COMMANDS = frozenset({Method.PLAY, Method.STOP, Method.RECORD})

# Every method that changes something, with the tool that shows what came of it.
WRITES: dict[str, str] = {
    **dict.fromkeys([*COMMANDS, Method.LOCATE, Method.RUN_COMMAND], "cubase_get_transport"),
    Method.SET_TRANSPORT: "cubase_set_transport with no arguments",
    Method.SET_CHANNEL: "cubase_get_tracks",
    Method.SET_CONTROL: "cubase_get_tracks with quick_controls",
}


class BridgeError(Refusal):
    """A call to Cubase that failed, with one of the protocol's codes."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code.value

    def after_sending(self, request: "Request") -> "BridgeError":
        """Word this error for a request that left and got no answer."""
        return self.after_writing(request.method)

    def after_writing(self, method: str) -> "BridgeError":
        """Add that Cubase may have obeyed `method`, if that is one that changes something."""
        if method not in WRITES:
            return self
        return BridgeError(
            Code(self.code),
            f"{self} The outcome is unknown: {method} was sent once and will not be sent "
            f"again. Call {WRITES[method]} to see what Cubase is doing.",
        )


class Declined(BridgeError):
    """The error with which the far end answered a request, as against a failure to reach it."""


class _Message(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="type"):
    """What every message has: the protocol's version, and its type."""

    version: Literal[1]


class Request(_Message, frozen=True, tag="request"):
    """A call of one method. The reply repeats its id."""

    id: Text
    method: Text
    params: dict[str, Any]


class Response(_Message, frozen=True, tag="response"):
    """The reply to a request that succeeded."""

    id: Text
    result: dict[str, Any]


class Problem(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Why a request failed."""

    code: Code
    message: Text


class Failure(_Message, frozen=True, tag="error"):
    """The reply to a request that failed."""

    id: Text
    error: Problem


class Event(_Message, frozen=True, tag="event"):
    """A message that no request asked for."""

    event: Text
    data: dict[str, Any]


Reply = Response | Failure
Incoming = Response | Failure | Event


class Status(msgspec.Struct, frozen=True):
    """Whether Cubase is there, and what it has reported of itself."""

    connected: bool
    project_open: bool | None = None
    playing: bool | None = None
    recording: bool | None = None
    tempo: Tempo | None = None


class Position(msgspec.Struct, frozen=True):
    """A place in the project. Bars and beats count from 1."""

    bars: int | None = None
    beats: int | None = None
    ticks: int | None = None


class Transport(msgspec.Struct, frozen=True):
    """The transport as version 1 gives it, which is only once Play and Record are known."""

    playing: bool
    recording: bool
    tempo: Tempo | None = None
    position: Position | None = None


class Done(msgspec.Struct, frozen=True, omit_defaults=True):
    """The end of Play, Stop or Record. It is empty when Cubase shows the state asked for."""

    confirmed: bool = True


class TransportAccess(msgspec.Struct, frozen=True):
    """Whether a bridge can read the transport, and drive it."""

    read: bool = False
    write: bool = False


class TrackAccess(msgspec.Struct, frozen=True):
    """What a bridge can do with tracks."""

    list: bool = False
    select: bool = False
    mute: bool = False
    solo: bool = False
    volume: bool = False
    pan: bool = False


class Capabilities(msgspec.Struct, frozen=True):
    """What a bridge says it can do. Whatever is absent or null is false."""

    transport: TransportAccess = msgspec.field(default_factory=TransportAccess)
    tracks: TrackAccess = msgspec.field(default_factory=TrackAccess)
    markers: bool = False
    commands: bool = False
    audio_analysis: bool = False
    plugin_parameters: bool = False


def malformed(what: object) -> BridgeError:
    """Make the error for a message that breaks the protocol."""
    cause = str(what)[:MAX_QUOTED_CHARACTERS]
    return BridgeError(Code.PROTOCOL_ERROR, f"The bridge broke protocol v1: {cause}.")


def flooded() -> BridgeError:
    """Make the error for a reply that never came among too many other messages."""
    return malformed(f"over {MAX_MESSAGES_BEFORE_REPLY} messages came before the reply")


def timed_out(seconds: float) -> BridgeError:
    """Make the error for a reply that did not come in time."""
    ms = seconds * MS_PER_SECOND
    return BridgeError(Code.TIMEOUT, f"Cubase did not answer within {ms:.0f} ms.")


def decode(data: bytes, decoder: msgspec.json.Decoder[T]) -> T:
    """Decode a message, or raise PROTOCOL_ERROR."""
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise malformed(error) from None


def _without_nulls(flags: dict[str, Any]) -> dict[str, Any]:
    """Leave out the null capabilities and groups of them, which then read as false."""
    return {
        name: {k: v for k, v in flag.items() if v is not None} if isinstance(flag, dict) else flag
        for name, flag in flags.items()
        if flag is not None
    }


def convert(fields: dict[str, Any], kind: type[T]) -> T:
    """Check a result or an event's data. Keys that a newer bridge adds are passed over."""
    if isinstance(kind, type) and issubclass(kind, Capabilities):
        fields = _without_nulls(fields)
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise malformed(error) from None
