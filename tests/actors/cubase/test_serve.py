"""`castoff serve` as a client and a user meet it."""

import json
import os
import socket
import subprocess
import sys

import pytest
import trio

from castoff import __version__
from castoff.actors.cubase import install
from castoff.actors.frontend.cli.serve import bridge_report
from castoff.actors.frontend.schema import schema_of
from castoff.actors.frontend.tools.cubase import tools
from tests.actors.cubase.calls import CASTOFF, serving
from tests.actors.cubase.test_install import product

NAMES = ["get_status", "get_transport", "play", "stop", "record", "get_capabilities"]
NAMES += ["locate", "get_tracks", "set_track", "set_transport", "run_command", "set_parameter"]


@pytest.fixture
def run(tmp_path):
    def run(*flags, command=CASTOFF, input="", **variables):
        folders = dict.fromkeys(["HOME", "MSCORE_MCP_WORK", "MSCORE_SANDBOX"], str(tmp_path))
        return subprocess.run(
            [*command, "serve", *flags],
            env=os.environ | folders | variables,
            input=input,
            capture_output=True,
            text=True,
        )

    return run


def without(module):
    """The command line, in a Python that cannot import `module`."""
    hide = f"import runpy, sys; sys.modules[{module!r}] = None"
    return [sys.executable, "-c", f"{hide}; runpy.run_module('castoff', run_name='__main__')"]


def error_of(result):
    assert result.is_error
    return json.loads(result.content[0].text)["error"]


async def cubase_tools(client):
    listed = (await client.list_tools()).tools
    return {tool.name: tool for tool in listed if tool.name.startswith("cubase")}


async def test_the_mock_through_an_mcp_client(tmp_path, monkeypatch):
    monkeypatch.setenv("CUBASE_MCP_BRIDGE_MODE", "mock")
    async with serving(tmp_path) as client:
        tools = await cubase_tools(client)
        before = await client.call_tool("cubase_get_status")
        refused = await client.call_tool("cubase_play", {"from": 1})
        done = await client.call_tool("cubase.record")
        after = await client.call_tool("cubase_get_transport")
        capabilities = await client.call_tool("cubase_get_capabilities")
    assert list(tools) == [f"cubase_{name}" for name in NAMES]
    record = tools["cubase_record"]
    assert "real recording" in record.description
    assert (record.annotations.destructive_hint, record.annotations.read_only_hint) == (True, False)
    assert json.loads(before.content[0].text) == before.structured_content
    assert before.structured_content == {
        "connected": True,
        "project_open": True,
        "playing": False,
        "recording": False,
        "tempo": 120,
    }
    assert error_of(refused)["code"] == "INVALID_ARGUMENT"
    assert done.structured_content == {}
    assert after.structured_content == {
        "playing": True,
        "recording": True,
        "tempo": 120,
        "position": {"bars": 1, "beats": 1, "ticks": 0},
    }
    assert capabilities.structured_content["audio_analysis"] is False


def test_the_schemas_are_small_and_their_inputs_plain():
    listed = [(t.description, schema_of(t.arguments), schema_of(t.reply)) for t in tools(None)]
    assert len(json.dumps(listed)) < 10_000
    for _, takes, _ in listed:
        assert all(isinstance(each["type"], str) for each in takes["properties"].values())


def piped(*calls):
    """Make the whole input of a client that greets the server and calls tools, with ids from 1."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    messages = [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        *({"id": n, "method": "tools/call", "params": {"name": c}} for n, c in enumerate(calls, 1)),
    ]
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)


def results(done):
    return {m["id"]: m["result"] for m in map(json.loads, done.stdout.splitlines())}


def test_a_client_that_closes_its_input_gets_its_replies_however_slow_the_start(run):
    slow = (
        "import importlib, runpy, time; from castoff.actors.frontend import wire\n"
        "load = importlib.import_module\n"
        "def slowly(name, package=None):\n"
        "    if name.endswith('tools.registry'): time.sleep(2 * wire.DRAIN_SECONDS)\n"
        "    return load(name, package)\n"
        "importlib.import_module = slowly; runpy.run_module('castoff', run_name='__main__')"
    )
    requests = piped("cubase_play", "score_list", "cubase_stop")
    done = run("--bridge", "mock", command=[sys.executable, "-c", slow], input=requests)
    replies = results(done)
    assert done.returncode == 0
    assert [replies[n]["structuredContent"] for n in (1, 2, 3)] == [{}, {"scores": []}, {}]


def test_calls_that_wait_for_the_start_reach_cubase_in_the_order_they_came(run):
    requests = piped(
        *["cubase_record", "cubase_get_status", "cubase_stop", "cubase_get_status"] * 3
    )
    replies = results(run("--bridge", "mock", input=requests))
    recording = [replies[n]["structuredContent"]["recording"] for n in range(2, 13, 2)]
    assert recording == [True, False] * 3


def test_a_call_to_cubase_is_seen_through_after_the_input_ends(run):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"127.0.0.1:{mute.getsockname()[1]}"
        done = run("--bridge", "tcp", "--bridge-address", address, input=piped("cubase_stop"))
        with mute.accept()[0] as connection, connection.makefile() as lines:
            assert json.loads(lines.readline())["method"] == "transport.stop"
    assert "TIMEOUT" in results(done)[1]["content"][0]["text"]


async def test_without_a_bridge_no_cubase_tool_is_listed(tmp_path):
    async with serving(tmp_path) as client:
        assert await cubase_tools(client) == {}


def test_without_a_bridge_nothing_of_it_is_imported(run):
    assert run(command=without("castoff.actors.cubase")).returncode == 0


async def test_a_scores_tool_answers_while_the_bridge_is_stuck(tmp_path):
    (listener,) = await trio.open_tcp_listeners(0, host="127.0.0.1")
    address = f"127.0.0.1:{listener.socket.getsockname()[1]}"
    flags = "--bridge", "tcp", "--bridge-address", address, "--timeout-ms", "600000"
    outcomes = []

    async def play():
        outcomes.append(await client.call_tool("cubase_play"))

    async with listener, serving(tmp_path, *flags) as client, trio.open_nursery() as nursery:
        nursery.start_soon(play)
        async with await listener.accept() as stream:
            await stream.receive_some()
            assert not (await client.call_tool("score_list")).is_error
            assert outcomes == []
    assert error_of(outcomes[0])["code"] == "NOT_CONNECTED"


def test_a_flag_beats_its_variable_and_a_bad_value_exits_2(run):
    bad = {"CUBASE_MCP_BRIDGE_MODE": "mock", "CUBASE_MCP_TIMEOUT_MS": "soon"}
    refused = run(**bad)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "soon" in refused.stderr
    assert run("--timeout-ms", "5", **bad).returncode == 0


def test_a_bridges_flag_without_a_bridge_is_a_mistake(run):
    refused = run("--timeout-ms", "5")
    assert refused.returncode == 2
    assert "needs a bridge" in refused.stderr


@pytest.mark.parametrize("flags", [["--bridge", "midi"], ["--list-midi-ports"]])
def test_without_the_midi_library_the_install_command_is_given(run, flags):
    refused = run(*flags, command=without("supriya_midi"))
    assert refused.returncode == 2
    assert 'pip install ".[midi]"' in " ".join(refused.stderr.split())


def test_the_other_bridges_need_no_midi_library(run):
    assert run("--bridge", "mock", command=without("supriya_midi")).returncode == 0


def test_version(run):
    assert __version__ in run("-V").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="the Documents folder cannot be moved there")
def test_the_script_is_installed_under_documents(run, tmp_path):
    documents = tmp_path / "Documents"
    moved = {"XDG_DOCUMENTS_DIR": str(documents), "XDG_CONFIG_HOME": str(tmp_path)}
    assert run("--install-midi-remote", **moved).returncode == 2
    path = product(documents)
    assert str(path) in run("--install-midi-remote", **moved).stdout
    assert path.read_bytes() == install.script()


def test_the_doctor_on_no_bridge_a_working_one_and_a_bad_one(monkeypatch):
    assert "none chosen" in dict(bridge_report())["Cubase bridge"]
    monkeypatch.setenv("CUBASE_MCP_BRIDGE_MODE", "mock")
    assert dict(bridge_report())["Cubase"] == "connected"
    monkeypatch.setenv("CUBASE_MCP_TIMEOUT_MS", "0")
    assert "unusable" in dict(bridge_report())["Cubase bridge"]
