"""What the `castoff.*` methods show of a Cubase project. Does no I/O.

These methods add to protocol version 1, and only castoff's script and the mock have them. A write
answers `{}` as soon as it is made. What came of it is found by reading.

| Method | Parameters | Result |
|---|---|---|
| get_transport | | `WholeTransport` |
| set_transport | tempo?, cycle?, metronome? | |
| locate | bar, beat, end_bar? | |
| get_channels, get_controls | first, last | `Bank` |
| set_channel | slot, name, generation, selected?, mute?, solo?, volume?, pan? | |
| set_control | slot, name, generation, value | |
| run_command | name | |
"""

from typing import Generic, NamedTuple, TypeVar

import msgspec

from castoff.actors.cubase.protocol import Capabilities, Position, Tempo

# The sizes of the script's two banks.
CHANNEL_SLOTS = 64
CONTROL_SLOTS = 8
# Cubase has a command for each of its first nine markers.
NUMBERED_MARKERS = 9

RETURN_TO_ZERO, INSERT_MARKER = "Return to Zero", "Insert Marker"
NEXT_MARKER, PREVIOUS_MARKER = "Locate Next Marker", "Locate Previous Marker"
TO_MARKERS = tuple(f"To Marker {number}" for number in range(1, NUMBERED_MARKERS + 1))
# All that the script binds. None opens a dialog, deletes or undoes.
COMMAND_NAMES = (RETURN_TO_ZERO, INSERT_MARKER, NEXT_MARKER, PREVIOUS_MARKER, *TO_MARKERS)

# Cubase keeps a tempo to a thousandth of a beat a minute, and may round it.
TEMPO_TOLERANCE = 0.01
# The script rounds a level to four decimals.
LEVEL_DECIMALS = 4
# A fader has steps. The coarsest, a MIDI channel's, has 128, which is finer than this.
LEVEL_TOLERANCE = 0.01


class Time(NamedTuple):
    """A place in the project, as a display of bars and beats shows it."""

    bars: int
    beats: int = 1
    sixteenths: int = 1
    ticks: int = 0

    @property
    def position(self) -> Position:
        """The same place without ticks, whose resolution Cubase does not give."""
        return Position(self.bars, self.beats)


class WholeTransport(msgspec.Struct, frozen=True, kw_only=True):
    """All that Cubase has reported of its transport."""

    playing: bool | None = None
    recording: bool | None = None
    tempo: Tempo | None = None
    cycle: bool | None = None
    metronome: bool | None = None
    # Whether either time display shows bars. Only such a display can be told a bar.
    shows_bars: bool | None = None
    can_loop: bool = False
    cursor: Time | None = None
    left: Time | None = None
    right: Time | None = None


class Channel(msgspec.Struct, frozen=True):
    """A mixer channel. Volume and pan run from 0 to 1, and their texts are Cubase's own."""

    slot: int
    name: str
    selected: bool | None
    mute: bool | None
    solo: bool | None
    record_enabled: bool | None
    volume: float | None
    volume_text: str | None
    pan: float | None
    pan_text: str | None


class Control(msgspec.Struct, frozen=True):
    """A Quick Control of the selected channel."""

    index: int
    name: str
    value: float | None
    text: str | None


class ChannelRow(Channel, frozen=True, array_like=True):
    """A channel as it travels: without its keys, four or five fit a frame."""


class ControlRow(Control, frozen=True, array_like=True):
    """A Quick Control as it travels."""


Row = TypeVar("Row", ChannelRow, ControlRow)


class Bank(msgspec.Struct, Generic[Row], frozen=True, kw_only=True):
    """Some of the filled slots of the mixer, or of the Quick Controls."""

    # Changes whenever a name in the bank does.
    generation: int
    rows: list[Row]
    # How many of all its slots have reported neither a name nor that they are empty.
    unheard: int = 0
    # Its last slot is filled, so there may be more than it holds.
    full: bool = False
    # The slot to go on from, if not all that were asked for fitted the frame.
    next: int | None = None
    # The channel that Quick Controls belong to.
    owner: str | None = None


class Features(msgspec.Struct, frozen=True):
    """Which of the `castoff.*` methods work in this Cubase."""

    locate: bool = False
    loop: bool = False
    mixer: bool = False
    controls: bool = False
    commands: bool = False


class WholeCapabilities(Capabilities, frozen=True):
    """The protocol's capabilities, and castoff's own under a key that other servers pass over."""

    castoff: Features = msgspec.field(default_factory=Features)


def took(wanted: float, before: float | None, after: float | None) -> bool:
    """Say whether a switch or a level has the value that was written.

    Cubase rounds a level to its own steps. A level that is merely near counts only if it has
    moved, or a small write that Cubase ignored would pass.
    """
    if after is None:
        return False
    return after == wanted or (after != before and abs(after - wanted) <= LEVEL_TOLERANCE)


def landed(target: Time, before: WholeTransport, after: WholeTransport) -> bool:
    """Say whether the cursor went to `target`.

    A running cursor has moved on by the time it is read. It may then be up to a bar further,
    provided that it did not simply run on from a place past the target.
    """
    if after.cursor is None or after.cursor == target:
        return after.cursor == target
    near = target < after.cursor <= target._replace(bars=target.bars + 1)
    ran_on = before.cursor is not None and target < before.cursor <= after.cursor
    return after.playing is not False and near and not ran_on
