"""Real MIDI ports on a JACK dummy server, with the real script at their other end."""

import json
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
import trio

from castoff.actors.cubase import install, relay, start
from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE, read_settings
from castoff.actors.cubase.start import bridge_maker
from castoff.actors.frontend.cli.serve import bridge_report
from tests.actors.cubase.calls import CASTOFF, DISCONNECTED, calling, serving
from tests.actors.cubase.jack import cubase_on, jack_server
from tests.actors.cubase.test_install import product
from tests.support.client import Agent

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("jackd"), reason="needs JACK (jackd2) on Linux"
)

NAMED = read_settings("midi", timeout_ms="1000", midi_input=FROM_CUBASE, midi_output=TO_CUBASE)


@pytest.fixture(scope="module")
def environment():
    with jack_server() as environment:
        yield environment


@pytest.fixture
def jack(environment, monkeypatch):
    for name, value in environment.items():
        if name.startswith("JACK_"):
            monkeypatch.setenv(name, value)
    return environment


def children(word):
    return [
        child
        for child in psutil.Process().children()
        if child.status() != psutil.STATUS_ZOMBIE and word in child.cmdline()
    ]


async def test_from_an_mcp_client_through_virtual_ports_to_the_script(jack, tmp_path):
    async with serving(tmp_path, "--bridge", "midi", "--timeout-ms", "1000") as client:
        with cubase_on(jack, "server") as cubase:
            shown = []
            for name in ("play", "play", "record", "stop"):
                assert (await client.call_tool(f"cubase_{name}")).structured_content == {}
                status = (await client.call_tool("cubase_get_status")).structured_content
                shown.append((status["playing"], status["recording"]))
            cubase.terminate()
            assert cubase.stdout.read().split() == ["mStart", "mRecord", "mStop"]
    assert shown == [(True, False), (True, False), (True, True), (False, False)]
    assert (status["tempo"], status["project_open"]) == (96.5, None)


async def test_the_mixer_and_a_loop_the_whole_way_through_jack(jack, tmp_path):
    async with serving(tmp_path, "--bridge", "midi", "--timeout-ms", "1000") as client:
        call = Agent(client, tmp_path).call
        with cubase_on(jack, "server") as cubase:
            tracks = await call("cubase_get_tracks")
            cello = {"slot": 3, "name": "Cello", "generation": tracks["generation"]}
            muted = await call("cubase_set_track", **cello, mute=True)
            looped = await call("cubase_locate", bar=5, loop_to_bar=8)
            cubase.terminate()
            written = cubase.stdout.read().split()
    assert [channel["name"] for channel in tracks["channels"]] == ["Violin", "Viola", "Cello"]
    assert muted == {"before": {"mute": False}, "after": {"mute": True}, "confirmed": True}
    assert (looped["confirmed"], looped["loop"]["end"]) == (True, {"bars": 9, "beats": 1})
    assert written == ["Cello.mMute", "left", "right", "left", "mCycleActive", "cursor"]


async def test_the_doctor_makes_ports_only_if_no_server_has_them(jack, monkeypatch):
    monkeypatch.setenv("CUBASE_MCP_BRIDGE_MODE", "midi")
    monkeypatch.setenv("CUBASE_MCP_TIMEOUT_MS", "500")
    opened = []

    def open_relay(names):
        opened.append(names)
        return relay.open_relay(names)

    monkeypatch.setattr(start, "open_relay", open_relay)
    async with relay.open_relay(None):
        beside_a_server = dict(await trio.to_thread.run_sync(bridge_report))["Cubase"]
    assert (opened, beside_a_server.split(":")[0]) == ([], "not asked")
    alone = dict(await trio.to_thread.run_sync(bridge_report))["Cubase"]
    assert opened == [None]
    assert "No Cubase answered" in alone


async def test_named_ports_may_come_late_vanish_and_come_back(jack):
    async with calling(bridge_maker(NAMED)) as call:
        assert "No MIDI ports match" in await call.fails("play", "NOT_CONNECTED")
        for _ in range(2):
            with cubase_on(jack, "own"):
                assert (await call("get_transport"))["playing"] is False
                assert await call("play") == {}
            assert await call("get_status") == DISCONNECTED
    assert children(relay.ports.__name__) == []


async def test_a_frozen_midi_system_fails_the_call_and_not_the_process(jack, monkeypatch):
    (server,) = children(jack["JACK_DEFAULT_SERVER"])
    with cubase_on(jack, "own"):
        server.send_signal(signal.SIGSTOP)
        try:
            monkeypatch.setattr(relay, "OPEN_SECONDS", 1)
            async with calling(bridge_maker(NAMED)) as call:
                assert "not responding" in await call.fails("play", "NOT_CONNECTED")
                monkeypatch.setattr(relay, "OPEN_SECONDS", 30)
                server.send_signal(signal.SIGCONT)
                assert await call("play") == {}
        finally:
            server.send_signal(signal.SIGCONT)


async def test_the_ports_are_listed_as_json(jack):
    with cubase_on(jack, "own"):
        listed = await trio.run_process(
            [*CASTOFF, "serve", "--list-midi-ports"], capture_stdout=True, stderr=subprocess.STDOUT
        )
    ports = json.loads(listed.stdout)
    assert {side: [name.split(":")[1] for name in names] for side, names in ports.items()} == {
        "inputs": [FROM_CUBASE],
        "outputs": [TO_CUBASE],
    }


def test_the_doctor_on_each_script_and_on_ports_that_are_missing(jack, monkeypatch, tmp_path):
    monkeypatch.setattr(install, "documents", lambda: tmp_path)
    product(tmp_path, "A")
    changed = product(tmp_path, "B")
    list(install.install(tmp_path))
    changed.write_text("// mine")
    product(tmp_path, "C")
    for name, value in {
        "CUBASE_MCP_BRIDGE_MODE": "midi",
        "CUBASE_MCP_MIDI_INPUT": FROM_CUBASE,
        "CUBASE_MCP_MIDI_OUTPUT": TO_CUBASE,
    }.items():
        monkeypatch.setenv(name, value)
    texts = [text for _, text in bridge_report()]
    starts = ["midi, ports", "up to date", "differs", "not installed", "NOT_CONNECTED"]
    assert [text[: len(start)] for text, start in zip(texts, starts, strict=True)] == starts
