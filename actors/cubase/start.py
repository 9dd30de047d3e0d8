"""From settings to a running actor and its tools."""

from collections.abc import Callable

from castoff.actors.cubase.actor import CubaseActor
from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.midi import MidiBridge
from castoff.actors.cubase.mock import MockBridge
from castoff.actors.cubase.ports import load_library
from castoff.actors.cubase.relay import open_relay
from castoff.actors.cubase.settings import Settings
from castoff.actors.cubase.tcp import TcpBridge
from castoff.kernel import Address, Supervisor


def bridge_maker(settings: Settings) -> Callable[[], Bridge]:
    """Give a function that makes the chosen bridge.

    This raises at once if the bridge could never work. A Cubase that is absent may yet come.
    """
    if settings.bridge == "midi":
        load_library()
        return lambda: MidiBridge(lambda: open_relay(settings.midi_ports), settings.timeout)
    if settings.bridge == "tcp":
        return lambda: TcpBridge(settings.host, settings.port, settings.timeout)
    return MockBridge


def spawn(supervisor: Supervisor, make_bridge: Callable[[], Bridge]) -> Address:
    """Start the Cubase actor. It asks no other, so it has the lowest rank."""
    return supervisor.spawn("cubase", lambda: CubaseActor(make_bridge()), rank=1)
