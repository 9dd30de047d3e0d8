"""Real MIDI ports without hardware: a JACK dummy server, and the simulated Cubase on its ports.

Run as a module, this is that Cubase. It prints each write that the script makes to the transport.
"""

import os
import queue
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from castoff.actors.cubase.ports import find_port, load_library
from tests.actors.cubase.simulation import Cubase

ROOT = Path(__file__).parents[3]


@contextmanager
def running(command, environment, **options):
    """Yield a child process, and end it afterwards."""
    with subprocess.Popen(command, env=environment, cwd=ROOT, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def jack_server(period=1024):
    """Run a JACK server, and yield the environment in which a process finds it."""
    name = f"castoff-{os.getpid()}"
    environment = os.environ | {
        "JACK_DEFAULT_SERVER": name,
        "JACK_NO_START_SERVER": "1",
        "JACK_NO_AUDIO_RESERVATION": "1",
    }
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # In sync mode a client that is late delays the cycle, where otherwise it would lose frames.
    command = f"jackd -n {name} --no-realtime --sync -d dummy -r 48000 -p {period}".split()
    with running(command, environment, **quiet):
        subprocess.run(["jack_wait", "--wait", "--timeout", "20"], env=environment, **quiet)
        yield environment


@contextmanager
def cubase_on(environment, ports):
    """Start Cubase on its `own` ports, which stand for loopback ports, or on the `server`'s."""
    command = [sys.executable, "-m", __name__, ports]
    with running(command, environment, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


@contextmanager
def open_ports(client, reads, writes, virtual):
    """Open two ports. Yield a queue of the frames that arrive, and a function that sends one."""
    library, frames = load_library(), queue.SimpleQueue()
    reader = library.MidiIn(library.RtMidiAPI.UNIX_JACK, client)
    writer = library.MidiOut(library.RtMidiAPI.UNIX_JACK, client)
    reader.ignore_types(sysex=False)
    reader.set_callback(lambda sysex, *_: frames.put(sysex))
    for port, name in ((reader, reads), (writer, writes)):
        if virtual:
            port.open_virtual_port(name)
            continue
        while not any(name in listed for listed in port.get_ports()):
            time.sleep(0.02)  # Cubase too waits for the ports to appear.
        port.open_port(find_port(name, port.get_ports()))
    try:
        yield frames, writer.send_message
    finally:
        reader.cancel_callback()
        for port in (reader, writer):
            port.close_port()
            port.delete()


def main(ports):
    """Be Cubase on JACK's ports until terminated."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # JACK stalls on ports left open.
    cubase = Cubase(started=False)
    cubase.become("lagging")
    names = cubase.get("input"), cubase.get("output")
    with open_ports("cubase", *names, virtual=ports == "own") as (frames, cubase.send):
        cubase.start()
        cubase.clock = time.monotonic
        print("ready", flush=True)
        printed = 0
        while True:
            cubase.receive(frames.get())
            for name, _ in cubase.get("writes")[printed:]:
                print(name, flush=True)
                printed += 1


if __name__ == "__main__":
    main(sys.argv[1])
