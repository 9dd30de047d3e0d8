"""A small project in memory, for trying the tools without Cubase. Its cursor does not run."""

from typing import Any

import msgspec
import trio
from msgspec.structs import replace

from castoff.actors.cubase import project
from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.project import (
    Bank,
    ChannelRow,
    ControlRow,
    Features,
    Time,
    WholeCapabilities,
    WholeTransport,
)
from castoff.actors.cubase.protocol import (
    COMMANDS,
    WRITES,
    BridgeError,
    Code,
    Done,
    Failure,
    Method,
    Position,
    Problem,
    Reply,
    Request,
    Response,
    Status,
    Transport,
    TransportAccess,
)

# As in a new Cubase project.
TEMPO = 120.0
BEATS_IN_A_BAR = 4
CHANNELS = ("Piano", "Bass", "Drums", "Voice")
CONTROLS = ("Cutoff", "Resonance", "Reverb")
# The bars of its markers, in the order of their numbers.
MARKERS = (1, 9, 17)
# Every level starts in the middle, and is displayed as a percentage.
MIDDLE = 0.5
# Its channels never change places.
GENERATION = 1


def _text(level: float) -> str:
    return f"{level:.0%}"


def _time(bar: int, beat: int = 1) -> Time:
    """Give the place in the project that is nearest to a bar and beat."""
    bars, beats = divmod(max((bar - 1) * BEATS_IN_A_BAR + beat - 1, 0), BEATS_IN_A_BAR)
    return Time(bars + 1, beats + 1)


class MockBridge(Bridge):
    """Answers every method as castoff's script would, in a Cubase that obeys and reports all."""

    def __init__(self) -> None:
        super().__init__()
        self._playing = self._recording = False
        self._cursor = Time(1)
        self._rest = WholeTransport(
            tempo=TEMPO,
            cycle=False,
            metronome=False,
            shows_bars=True,
            can_loop=True,
            left=Time(1),
            right=Time(1),
        )
        self._markers = [Time(bar) for bar in MARKERS]
        middle = (MIDDLE, _text(MIDDLE))
        self._channels = [
            ChannelRow(slot, name, slot == 1, False, False, False, *middle, *middle)
            for slot, name in enumerate(CHANNELS, 1)
        ]
        self._controls = {
            channel: [ControlRow(index, name, *middle) for index, name in enumerate(CONTROLS, 1)]
            for channel in CHANNELS
        }

    async def exchange(self, request: Request) -> Reply:
        """Carry out a request at once."""
        await trio.lowlevel.checkpoint()
        try:
            if request.method in WRITES:
                self._write(request.method, dict(request.params))
                result: msgspec.Struct = Done()
            else:
                result = self._read(request.method, request.params)
        except BridgeError as error:
            return Failure(1, request.id, Problem(Code(error.code), str(error)))
        return Response(1, request.id, msgspec.to_builtins(result))

    @property
    def _selected(self) -> str:
        """The name of the selected channel, or an empty one."""
        return next((channel.name for channel in self._channels if channel.selected), "")

    def _read(self, method: str, params: dict[str, Any]) -> msgspec.Struct:
        """Give the result of a method that changes nothing."""
        playing, recording, cursor = self._playing, self._recording, self._cursor
        slots = slice(params.get("first", 1) - 1, params.get("last"))
        match method:
            case Method.STATUS:
                return Status(True, True, playing, recording, self._rest.tempo)
            case Method.TRANSPORT:
                position = Position(cursor.bars, cursor.beats, cursor.ticks)
                return Transport(playing, recording, self._rest.tempo, position)
            case Method.CAPABILITIES:
                features = Features(
                    locate=True, loop=True, mixer=True, controls=True, commands=True
                )
                return WholeCapabilities(TransportAccess(read=True, write=True), castoff=features)
            case Method.GET_TRANSPORT:
                return replace(self._rest, playing=playing, recording=recording, cursor=cursor)
            case Method.GET_CHANNELS:
                return Bank(generation=GENERATION, rows=self._channels[slots])
            case Method.GET_CONTROLS:
                rows = self._controls.get(self._selected, [])[slots]
                return Bank(generation=GENERATION, rows=rows, owner=self._selected or None)
        raise BridgeError(Code.NOT_SUPPORTED, "No such method.")

    def _write(self, method: str, params: dict[str, Any]) -> None:
        """Carry out a method that changes something."""
        if self._recording and method not in COMMANDS:
            raise BridgeError(
                Code.BUSY,
                "Cubase is recording, so nothing was changed. cubase_stop ends the recording.",
            )
        match method:
            case Method.PLAY:
                self._playing = True
            case Method.STOP:
                self._playing = self._recording = False
            case Method.RECORD:
                self._playing = self._recording = True
            case Method.SET_TRANSPORT:
                self._rest = replace(self._rest, **params)
            case Method.LOCATE:
                self._cursor = _time(params["bar"], params["beat"])
                if "end_bar" in params:
                    end = _time(params["end_bar"])
                    self._rest = replace(self._rest, left=self._cursor, right=end, cycle=True)
            case Method.SET_CHANNEL:
                self._set_channel(params)
            case Method.SET_CONTROL:
                controls, at = self._controls[self._selected], params["slot"] - 1
                value = params["value"]
                controls[at] = replace(controls[at], value=value, text=_text(value))
            case Method.RUN_COMMAND:
                self._run_command(params["name"])

    def _set_channel(self, params: dict[str, Any]) -> None:
        """Set a channel's values. Selecting it takes the selection from any other."""
        at = params.pop("slot") - 1
        del params["generation"]
        texts = {f"{key}_text": _text(params[key]) for key in ("volume", "pan") if key in params}
        if params.get("selected"):
            self._channels = [replace(channel, selected=False) for channel in self._channels]
        self._channels[at] = replace(self._channels[at], **params, **texts)

    def _run_command(self, name: str) -> None:
        """Insert a marker, or move the cursor if there is somewhere to go."""
        cursor, markers = self._cursor, self._markers
        if name == project.INSERT_MARKER:
            markers.append(cursor)
        places = {
            project.RETURN_TO_ZERO: Time(1),
            project.NEXT_MARKER: min((at for at in markers if at > cursor), default=cursor),
            project.PREVIOUS_MARKER: max((at for at in markers if at < cursor), default=cursor),
            **dict(zip(project.TO_MARKERS, markers, strict=False)),
        }
        self._cursor = places.get(name, cursor)
