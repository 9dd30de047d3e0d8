"""The bridge's flags, and how a port is found."""

import sys

import pytest

from castoff.actors.cubase.ports import find_port
from castoff.actors.cubase.protocol import BridgeError
from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE, Settings, read_settings
from castoff.engraving.errors import BadSetting


@pytest.mark.parametrize(
    ("platform", "ports"), [("darwin", None), ("linux", None), ("win32", (FROM_CUBASE, TO_CUBASE))]
)
def test_defaults(monkeypatch, platform, ports):
    monkeypatch.setattr(sys, "platform", platform)
    assert read_settings("midi") == Settings("midi", "127.0.0.1", 8765, 2.0, ports)


def test_the_ends_of_each_range_are_accepted():
    low, high = (
        read_settings("tcp", "[::1]:1", "1"),
        read_settings("tcp", "127.0.0.1:65535", "600000"),
    )
    assert (low.host, low.port, low.timeout) == ("::1", 1, 0.001)
    assert (high.port, high.timeout) == (65535, 600)
    assert read_settings("midi", timeout_ms="500").timeout == 0.5


@pytest.mark.parametrize(
    "address",
    ["localhost:1", "192.0.2.1:1", "0.0.0.0:1", "::1:1", "127.0.0.1", "127.0.0.1:0", "[::1]:65536"],
)
def test_an_address_is_a_loopback_literal_with_a_port(address):
    with pytest.raises(BadSetting, match="loopback"):
        read_settings("tcp", address)


@pytest.mark.parametrize(
    ("bridge", "options", "advice"),
    [
        ("osc", {}, "tcp, midi or mock"),
        ("tcp", {"timeout_ms": "0"}, "1 to 600000"),
        ("tcp", {"timeout_ms": "600001"}, "1 to 600000"),
        ("tcp", {"timeout_ms": "2s"}, "1 to 600000"),
        ("midi", {"timeout_ms": "499"}, "500 to"),
        ("midi", {"midi_input": FROM_CUBASE}, "both"),
        ("midi", {"midi_input": TO_CUBASE, "midi_output": FROM_CUBASE}, "must contain"),
        ("tcp", {"midi_input": FROM_CUBASE, "midi_output": TO_CUBASE}, "need the midi bridge"),
    ],
)
def test_a_bad_setting_says_what_to_give(bridge, options, advice):
    with pytest.raises(BadSetting, match=advice):
        read_settings(bridge, **options)


def test_a_port_is_found_by_its_exact_name_or_else_a_unique_part():
    ports = ["Loop 2", "Loop", "Piano"]
    assert (find_port("Loop", ports), find_port("PIA", ports)) == (1, 2)
    for wanted, count in (("loop", "2"), ("Organ", "No")):
        with pytest.raises(BridgeError, match=f"{count} MIDI ports match"):
            find_port(wanted, ports)
