"""Real MIDI ports. The only module that touches the MIDI library, which is an optional extra."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType
from typing import TYPE_CHECKING

from castoff.actors.cubase.protocol import BridgeError, Code
from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE, PortNames
from castoff.engraving.errors import BadSetting

if TYPE_CHECKING:
    from supriya_midi import MidiIn, MidiOut

CLIENT_NAME = "castoff"
# Windows takes SysEx into fixed buffers, by default of 1 KB, which a reply nearly fills.
BUFFER_BYTES, BUFFER_COUNT = 8192, 16


def _uses_jack() -> bool:
    return sys.platform == "linux" and bool(os.environ.get("JACK_DEFAULT_SERVER"))


def load_library() -> ModuleType:
    try:
        if _uses_jack():
            # The wheel brings a libjack of its own, which the system's server may turn away.
            ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)
        import supriya_midi
    except OSError as error:
        raise BadSetting(f"JACK_DEFAULT_SERVER is set, but JACK did not load: {error}") from None
    except ImportError as error:
        raise BadSetting(
            f'MIDI needs an optional library ({error}). Run: pip install "castoff[midi]"'
        ) from None
    return supriya_midi


@contextmanager
def _driver_errors() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, load_library().RtMidiError) as error:
        hint = sys.platform == "linux" and not _uses_jack()
        raise BridgeError(
            Code.NOT_CONNECTED,
            f"The MIDI system failed: {str(error).strip()}"
            + (" To use JACK in place of ALSA, set JACK_DEFAULT_SERVER." if hint else ""),
        ) from None


@contextmanager
def _clients() -> Iterator[tuple["MidiIn", "MidiOut"]]:
    library = load_library()
    api = library.RtMidiAPI.UNIX_JACK if _uses_jack() else library.RtMidiAPI.UNSPECIFIED
    with ExitStack() as stack:
        clients = []
        for kind in (library.MidiIn, library.MidiOut):
            client = kind(api, CLIENT_NAME)
            stack.callback(client.delete)  # Closing alone leaves a virtual port in place.
            clients.append(stack.enter_context(client))
        yield clients[0], clients[1]


def list_ports() -> dict[str, list[str]]:
    with _driver_errors(), _clients() as (reader, writer):
        return {"inputs": reader.get_ports(), "outputs": writer.get_ports()}


def find_port(wanted: str, ports: list[str]) -> int:
    """The index of the port with exactly this name, or of the only one that contains it."""
    found = [index for index, name in enumerate(ports) if name == wanted] or [
        index for index, name in enumerate(ports) if wanted.casefold() in name.casefold()
    ]
    if len(found) != 1:
        raise BridgeError(
            Code.NOT_CONNECTED,
            f'{len(found) or "No"} MIDI ports match "{wanted}", and exactly one must. '
            "`castoff serve --list-midi-ports` shows their names.",
        )
    return found[0]


class SystemPorts:
    """The two ports that `names` picks, or without names two virtual ones."""

    def __init__(self, names: PortNames | None) -> None:
        self._names = names
        self._stack = ExitStack()
        self._open: tuple[MidiIn, MidiOut] | None = None

    def connect(self, receive: Callable[[bytes], None], suspect: bool) -> bool:
        with self._closing_on_error():
            if self._open is not None:
                if self._names is None:
                    return False  # They are ours, and remaking them would unload the script.
                # A port that went and came back has its old name but is no longer connected,
                # and nothing but silence shows it.
                if not suspect:
                    find_port(self._names.input, self._open[0].get_ports())
                    find_port(self._names.output, self._open[1].get_ports())
                    return False
                self.close()
            reader, writer = self._stack.enter_context(_clients())
            reader.set_buffer_size(BUFFER_BYTES, BUFFER_COUNT)
            reader.ignore_types(sysex=False)
            reader.set_callback(lambda chunk, _seconds, _data: receive(bytes(chunk)))
            self._stack.callback(reader.cancel_callback)
            if self._names is None:
                reader.open_virtual_port(FROM_CUBASE)
                writer.open_virtual_port(TO_CUBASE)
            else:
                reader.open_port(find_port(self._names.input, reader.get_ports()), "in")
                writer.open_port(find_port(self._names.output, writer.get_ports()), "out")
            self._open = reader, writer
            return True

    def send(self, frame: bytes) -> None:
        if self._open is None:
            raise BridgeError(Code.NOT_CONNECTED, "The MIDI ports are closed.")
        with self._closing_on_error():
            self._open[1].send_message(frame)

    def close(self) -> None:
        self._open = None
        # A port whose device is gone may fail to close, and is rid of all the same.
        with suppress(BridgeError), _driver_errors():
            self._stack.close()

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        try:
            with _driver_errors():
                yield
        except BridgeError:
            self.close()
            raise
