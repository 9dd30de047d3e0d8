"""Every tool, argument, reply field, flag and setting of the last release is still offered."""

from pathlib import Path

import msgspec
import pytest
import typer

from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE, read_settings
from castoff.actors.frontend.cli import serve
from castoff.actors.frontend.cli.app import app
from castoff.actors.frontend.prompts import PROMPTS
from castoff.actors.frontend.tools import cubase, prepared
from castoff.actors.frontend.tools.registry import TOOLS
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import BadSetting

LIST = Path(__file__).with_name("a6daf58.txt").read_text().splitlines()
NAMED = {tool.name: tool for tool in [*TOOLS, *cubase.tools(None)]}


def released(kind):
    return [tuple(line.split()[1:]) for line in LIST if line.startswith(f"{kind} ")]


def names_of(struct):
    return {field.encode_name for field in msgspec.structs.fields(struct)}


def test_every_tool_argument_field_and_prompt_is_offered():
    assert {name for (name,) in released("tool")} <= NAMED.keys()
    assert [(t, a) for t, a in released("argument") if a not in names_of(NAMED[t].arguments)] == []
    assert [(t, f) for t, f in released("field") if f not in names_of(NAMED[t].reply)] == []
    assert {name for (name,) in released("prompt")} <= {prompt.name for prompt in PROMPTS}


def test_no_tool_has_gained_a_required_argument():
    known = set(released("argument"))
    for (name,) in released("tool"):
        required = (f for f in msgspec.structs.fields(NAMED[name].arguments) if f.required)
        assert {(name, field.encode_name) for field in required} <= known


def test_every_flag_is_offered():
    commands = typer.main.get_command(app).commands
    for command, flag in released("flag"):
        options = commands[command].params
        assert flag in {"--help", *(n for o in options for n in (*o.opts, *o.secondary_opts))}


def test_the_result_of_a_preparation_has_its_fields():
    assert [
        (s, f) for s, f in released("prepared") if f not in names_of(getattr(prepared, s))
    ] == []


@pytest.mark.parametrize("name", [n for (n,) in released("setting") if "CUBASE" not in n])
def test_every_setting_is_read(name):
    def read(environ):
        try:
            return vars(Settings.read(environ)) | {"environ": None}
        except BadSetting as refusal:
            return str(refusal)

    assert read({name: "77"}) != read({})


@pytest.mark.parametrize(
    ("name", "value", "field", "read"),
    [
        ("CUBASE_MCP_BRIDGE_MODE", "midi", "bridge", "midi"),
        ("CUBASE_MCP_BRIDGE_ADDRESS", "127.0.0.1:77", "port", 77),
        ("CUBASE_MCP_TIMEOUT_MS", "7700", "timeout", 7.7),
        (
            "CUBASE_MCP_MIDI_INPUT",
            f"7 {FROM_CUBASE}",
            "midi_ports",
            (f"7 {FROM_CUBASE}", TO_CUBASE),
        ),
        ("CUBASE_MCP_MIDI_OUTPUT", f"7 {TO_CUBASE}", "midi_ports", (FROM_CUBASE, f"7 {TO_CUBASE}")),
    ],
)
def test_every_setting_of_the_cubase_bridge_is_read(monkeypatch, name, value, field, read):
    assert (name,) in released("setting")
    usual = {"BRIDGE_MODE": "midi", "MIDI_INPUT": FROM_CUBASE, "MIDI_OUTPUT": TO_CUBASE}
    for each, text in ({f"CUBASE_MCP_{k}": v for k, v in usual.items()} | {name: value}).items():
        monkeypatch.setenv(each, text)
    assert getattr(read_settings(**serve._bridge_options({})), field) == read
