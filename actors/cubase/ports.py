"""Real MIDI ports. The only module that touches the MIDI library, which is an optional extra.

Run as a program, it holds a pair of ports open for `relay`, which describes its pipes. With
`--list`, it prints the names of the ports instead.
"""

import ctypes
import faulthandler
import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType
from typing import TYPE_CHECKING

from castoff.actors.cubase.protocol import BridgeError, Code
from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE, PortNames
from castoff.engraving.errors import BadSetting, Refusal

if TYPE_CHECKING:
    from supriya_midi import MidiIn, MidiOut

CLIENT_NAME = "castoff"
# Windows takes SysEx into fixed buffers, by default of 1 KB, which a reply nearly fills.
BUFFER_BYTES, BUFFER_COUNT = 8192, 16
# How often named ports are looked for: well inside the shortest timeout.
WATCH_SECONDS = 0.25
# How long closing may take. A client gives the whole server two seconds to go.
CLOSE_SECONDS = 1
LIST_FLAG = "--list"


def _uses_jack() -> bool:
    return sys.platform == "linux" and bool(os.environ.get("JACK_DEFAULT_SERVER"))


def load_library() -> ModuleType:
    """Import the MIDI library, or say how to install it."""
    try:
        if _uses_jack():
            # The wheel brings a libjack of its own, which the system's server may turn away.
            ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)
        import supriya_midi
    except OSError as error:
        raise BadSetting(f"JACK_DEFAULT_SERVER is set, but JACK did not load: {error}") from None
    except ImportError as error:
        raise BadSetting(
            f"MIDI needs an optional library ({error}). In castoff's source folder, run: "
            'pip install ".[midi]"'
        ) from None
    return supriya_midi


@contextmanager
def _clients() -> Iterator[tuple["MidiIn", "MidiOut"]]:
    """Make a MIDI reader and writer, with no port open yet."""
    library = load_library()
    api = library.RtMidiAPI.UNIX_JACK if _uses_jack() else library.RtMidiAPI.UNSPECIFIED
    try:
        with ExitStack() as stack:
            reader = library.MidiIn(api, CLIENT_NAME)
            stack.callback(reader.delete)  # Closing alone leaves a virtual port in place.
            writer = library.MidiOut(api, CLIENT_NAME)
            stack.callback(writer.delete)
            with reader, writer:
                yield reader, writer
    except (RuntimeError, library.RtMidiError) as error:
        message = f"The MIDI system failed: {error}"
        if sys.platform == "linux" and not _uses_jack():
            message += " To use JACK in place of ALSA, set JACK_DEFAULT_SERVER."
        raise BridgeError(Code.NOT_CONNECTED, message) from None


def list_ports() -> dict[str, list[str]]:
    """List the names of the ports that can be read, and of those that can be written to."""
    with _clients() as (reader, writer):
        return {"inputs": reader.get_ports(), "outputs": writer.get_ports()}


def find_port(wanted: str, ports: list[str]) -> int:
    """Find the index of the port with exactly this name, or of the only one that contains it."""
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


def _write(data: Iterable[int]) -> None:
    sys.stdout.buffer.write(bytes(data))
    sys.stdout.buffer.flush()


def _queue_input(lines: queue.Queue[bytes]) -> None:
    """Queue each line of the input, and an empty one at its end."""
    # Not sys.stdin: a thread that is blocked on it keeps the interpreter from exiting cleanly.
    with open(sys.stdin.fileno(), "rb") as pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")


def _send_input(names: PortNames | None, reader: "MidiIn", writer: "MidiOut") -> None:
    """Send each line of the input as a frame, until it ends or a named port is lost."""
    lines = queue.Queue[bytes](maxsize=1)
    threading.Thread(target=_queue_input, args=(lines,), daemon=True).start()
    while True:
        with suppress(queue.Empty):
            if not (line := lines.get(timeout=WATCH_SECONDS)):
                return
            writer.send_message(bytes.fromhex(line.decode()))
        if names is not None:
            # The library writes to a port that has gone without any error.
            find_port(names.input, reader.get_ports())
            find_port(names.output, writer.get_ports())


def _hold(names: PortNames | None) -> None:
    """Open the ports, and relay between them and this process's pipes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    opened = False
    try:
        with _clients() as (reader, writer):
            reader.set_buffer_size(BUFFER_BYTES, BUFFER_COUNT)
            reader.ignore_types(sysex=False)
            if names is None:
                reader.open_virtual_port(FROM_CUBASE)
                writer.open_virtual_port(TO_CUBASE)
            else:
                reader.open_port(find_port(names.input, reader.get_ports()), "in")
                writer.open_port(find_port(names.output, writer.get_ports()), "out")
            _write(b"\n")
            opened = True
            reader.set_callback(lambda chunk, _seconds, _data: _write(chunk))
            try:
                _send_input(names, reader, writer)
            finally:
                # Closing can deadlock with a frame that is arriving, on the interpreter's lock.
                # This is the one timer that works without that lock.
                faulthandler.dump_traceback_later(CLOSE_SECONDS, exit=True)
                reader.cancel_callback()
    except Refusal as error:
        if opened:
            sys.exit(str(error))
        _write(" ".join(str(error).split()).encode() + b"\n")


def _print_ports() -> None:
    """Print the ports as JSON, or else the reason why they cannot be listed, and fail."""
    try:
        _write(json.dumps(list_ports()).encode())
    except Refusal as error:
        _write(str(error).encode())
        sys.exit(1)


if __name__ == "__main__":
    if sys.argv[1:] == [LIST_FLAG]:
        _print_ports()
    else:
        _hold(PortNames(*sys.argv[1:]) if sys.argv[1:] else None)
