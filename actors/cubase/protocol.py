"""Bridge Protocol v1: messages, results and error codes. Knows nothing of what carries them."""

import enum
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from castoff.engraving.errors import Refusal

T = TypeVar("T")

MAX_MESSAGES_BEFORE_REPLY = 1024

Text = Annotated[str, msgspec.Meta(min_length=1)]
Tempo = Annotated[float, msgspec.Meta(gt=0, description="Beats per minute")]


class Code(enum.StrEnum):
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
    DISCOVER = "system.discover"
    STATUS = "system.get_status"
    TRANSPORT = "transport.get"
    PLAY = "transport.play"
    STOP = "transport.stop"
    RECORD = "transport.record"
    CAPABILITIES = "capabilities.get"


COMMANDS = frozenset({Method.PLAY, Method.STOP, Method.RECORD})


class BridgeError(Refusal):
    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code.value

    def after_sending(self, request: "Request") -> "BridgeError":
        """This error, for a request that left and got no answer: a command may have been obeyed."""
        if request.method not in COMMANDS:
            return self
        return BridgeError(
            Code(self.code),
            f"{self} The outcome is unknown: {request.method} was sent once and will not be sent "
            "again. Call cubase_get_transport to see what Cubase is doing.",
        )


class _Message(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="type"):
    version: Literal[1]


class Request(_Message, frozen=True, tag="request"):
    id: Text
    method: Text
    params: dict[str, Any]


class Response(_Message, frozen=True, tag="response"):
    id: Text
    result: dict[str, Any]


class Problem(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    code: Code
    message: Text


class Failure(_Message, frozen=True, tag="error"):
    id: Text
    error: Problem


class Event(_Message, frozen=True, tag="event"):
    event: Text
    data: dict[str, Any]


Reply = Response | Failure
Incoming = Response | Failure | Event


class Status(msgspec.Struct, frozen=True):
    connected: bool
    project_open: bool | None = None
    playing: bool | None = None
    recording: bool | None = None
    tempo: Tempo | None = None


class Position(msgspec.Struct, frozen=True):
    bars: int | None = None
    beats: int | None = None
    ticks: int | None = None


class Transport(msgspec.Struct, frozen=True):
    playing: bool
    recording: bool
    tempo: Tempo | None = None
    position: Position | None = None


class Done(msgspec.Struct, frozen=True):
    """Cubase shows the state that was asked for."""


class TransportAccess(msgspec.Struct, frozen=True):
    read: bool = False
    write: bool = False


class TrackAccess(msgspec.Struct, frozen=True):
    list: bool = False
    select: bool = False
    mute: bool = False
    solo: bool = False
    volume: bool = False
    pan: bool = False


class Capabilities(msgspec.Struct, frozen=True):
    transport: TransportAccess = msgspec.field(default_factory=TransportAccess)
    tracks: TrackAccess = msgspec.field(default_factory=TrackAccess)
    markers: bool = False
    commands: bool = False
    audio_analysis: bool = False
    plugin_parameters: bool = False


def malformed(what: object) -> BridgeError:
    # The decoder quotes unknown keys, and a key can be as long as a whole message.
    return BridgeError(Code.PROTOCOL_ERROR, f"The bridge broke protocol v1: {str(what)[:200]}.")


def flooded() -> BridgeError:
    return malformed(f"over {MAX_MESSAGES_BEFORE_REPLY} messages came before the reply")


def timed_out(seconds: float) -> BridgeError:
    return BridgeError(Code.TIMEOUT, f"Cubase did not answer within {seconds * 1000:.0f} ms.")


def decode(data: bytes, decoder: msgspec.json.Decoder[T]) -> T:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise malformed(error) from None


def convert(fields: dict[str, Any], kind: type[T]) -> T:
    """A result or an event's data, checked. Keys that a newer bridge adds are passed over."""
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise malformed(error) from None
