"""The bridge's flags and variables, checked before anything is opened."""

import ipaddress
import sys
from typing import NamedTuple

import msgspec

from castoff.actors.cubase.protocol import MS_PER_SECOND
from castoff.engraving.errors import BadSetting

TO_CUBASE = "Cubase MCP To Cubase"
FROM_CUBASE = "Cubase MCP From Cubase"

# For each bridge, its shortest timeout. Discovery must last long enough to hear a second Cubase.
MIN_TIMEOUT_MS = {"tcp": 1, "midi": 500, "mock": 1}
# Ten minutes, as in cubase_mcp, whose settings these are.
MAX_TIMEOUT_MS = 600_000
HIGHEST_PORT = 65_535


class PortNames(NamedTuple):
    """The MIDI port that the server reads, and the one that it writes to."""

    input: str
    output: str


class Settings(msgspec.Struct, frozen=True):
    """Which bridge to use, and how to reach it."""

    bridge: str
    host: str
    port: int
    timeout: float  # seconds
    midi_ports: PortNames | None  # None for virtual ports


def read_settings(
    bridge: str,
    bridge_address: str = "127.0.0.1:8765",
    timeout_ms: str = "2000",
    midi_input: str | None = None,
    midi_output: str | None = None,
) -> Settings:
    """Check the text of flags or variables, and raise `BadSetting` for the first bad one."""
    if bridge not in MIN_TIMEOUT_MS:
        raise BadSetting(f"The bridge must be tcp, midi or mock, not {bridge!r}.")
    host, port = _loopback(bridge_address)
    ports = _port_names(bridge, midi_input, midi_output)
    return Settings(bridge, host, port, _timeout(bridge, timeout_ms), ports)


def _timeout(bridge: str, text: str) -> float:
    """Read a timeout in milliseconds, and give it in seconds."""
    least = MIN_TIMEOUT_MS[bridge]
    if not (text.isdecimal() and least <= float(text) <= MAX_TIMEOUT_MS):
        raise BadSetting(
            f"The {bridge} bridge's timeout must be {least} to {MAX_TIMEOUT_MS} ms, not {text!r}."
        )
    return float(text) / MS_PER_SECOND


def _loopback(address: str) -> tuple[str, int]:
    """Split an address into its IP and port, and refuse any but a loopback one."""
    # The protocol has no authentication, and a host name could resolve to anywhere.
    host, _, port = address.rpartition(":")
    try:
        if host.startswith("[") and host.endswith("]"):
            ip: ipaddress.IPv4Address | ipaddress.IPv6Address = ipaddress.IPv6Address(host[1:-1])
        else:
            ip = ipaddress.IPv4Address(host)
        if ip.is_loopback and port.isdecimal() and 0 < int(port) <= HIGHEST_PORT:
            return str(ip), int(port)
    except ValueError:
        pass
    raise BadSetting(
        "The bridge address must be a loopback IP and a port, such as 127.0.0.1:8765 or "
        f"[::1]:8765, not {address!r}."
    )


def _port_names(bridge: str, reads: str | None, writes: str | None) -> PortNames | None:
    """Choose the existing ports to open, or None to make virtual ones."""
    if reads is None and writes is None:
        # Windows has no virtual ports, so the user has made two under the usual names.
        return PortNames(FROM_CUBASE, TO_CUBASE) if sys.platform == "win32" else None
    if bridge != "midi":
        raise BadSetting(f"--midi-input and --midi-output need the midi bridge, not {bridge}.")
    if reads is None or writes is None:
        raise BadSetting("Give both --midi-input and --midi-output, or neither.")
    for flag, name, part in (
        ("--midi-input", reads, FROM_CUBASE),
        ("--midi-output", writes, TO_CUBASE),
    ):
        if part.casefold() not in name.casefold():
            raise BadSetting(f'{flag} must contain "{part}", by which Cubase finds the port.')
    return PortNames(reads, writes)
