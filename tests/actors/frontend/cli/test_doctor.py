"""`castoff doctor --client` and `--self-test`."""

import json
import shlex
import sys
import tomllib
from dataclasses import replace

import pytest

from castoff.actors.frontend.cli.clients import Client, config_for, place_for
from castoff.actors.frontend.cli.selftest import anonymous
from castoff.actors.support.settings import Settings
from tests.support.command import castoff

ENV = {"MSCORE_BIN": 'C:\\Zoë\'s "Apps"\\Muse $core.exe'}
SERVER = {"command": sys.executable, "args": ["-m", "castoff", "serve"], "env": ENV}


def test_each_client_gets_its_own_format():
    settings = replace(Settings.read(ENV), platform="linux")
    text = {client: config_for(Client.named(client), settings) for client in Client}
    for client in ("claude-desktop", "cursor"):
        assert json.loads(text[client]) == {"mcpServers": {"castoff": SERVER}}
    assert json.loads(text["vscode"]) == {"servers": {"castoff": SERVER | {"type": "stdio"}}}
    codex = tomllib.loads(text["codex"])["mcp_servers"]["castoff"]
    assert codex == SERVER | {"startup_timeout_sec": 60}
    assert shlex.split(text["claude-code"]) == [
        *("claude", "mcp", "add", "--scope", "user", "castoff"),
        *("--env", f"MSCORE_BIN={ENV['MSCORE_BIN']}", "--", sys.executable, *SERVER["args"]),
    ]


@pytest.mark.parametrize(
    ("platform", "place"), [("darwin", "Application Support"), ("win32", "Roaming")]
)
def test_the_place_is_the_systems(platform, place):
    settings = replace(Settings.read({}), platform=platform)
    assert place in place_for(Client.named("Claude Desktop"), settings)


def test_on_windows_claude_desktops_own_package_comes_first(tmp_path):
    folders = {"LOCALAPPDATA": str(tmp_path / "Local"), "APPDATA": str(tmp_path / "Roaming")}
    settings = replace(Settings.read(folders), platform="win32")
    usual, package = tmp_path / "Roaming/Claude", tmp_path / "Local/Packages/Claude_pzs8sxrjxfjjc"
    usual.mkdir(parents=True)
    assert str(usual) in place_for(Client.CLAUDE_DESKTOP, settings)
    package.mkdir(parents=True)
    config = package / "LocalCache/Roaming/Claude/claude_desktop_config.json"
    assert str(config) in place_for(Client.CLAUDE_DESKTOP, settings)


def test_only_the_config_is_on_stdout(env, folder):
    done = castoff(env, folder, "doctor", "--client", "VS Code")
    assert (list(json.loads(done.stdout)), "mcp.json" in done.stderr) == (["servers"], True)
    unknown = castoff(env, folder, "doctor", "--client", "ed")
    assert (unknown.returncode, "claude-code, claude-desktop" in unknown.stderr) == (2, True)


def test_the_self_test_passes(engine_env, engine, folder, tmp_path):
    done = castoff(engine_env, folder, "doctor", "--self-test")
    assert done.returncode == 0, done.stdout
    assert f"In use           {engine}" in done.stdout
    assert done.stdout.count(" ok, ") == 5
    assert tmp_path.name not in done.stdout
    assert list(folder.iterdir()) == []


def test_a_failed_self_test_names_the_step_and_no_private_path(env, fake, folder, tmp_path):
    fake.will("fail cannot read /srv/Acme Opera/fonts/a.otf")
    done = castoff(env | fake.env, folder, "doctor", "--self-test")
    assert done.returncode == 1
    assert "Open             FAILED, ENGINE_FAILED" in done.stdout
    assert "cannot read …/a.otf" in done.stdout
    assert not any(private in done.stdout for private in (tmp_path.name, "Acme"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"at C:\Users\Zoë Ball\My Apps\MuseScore4.exe", "at …/MuseScore4.exe"),
        (r"at \\shelf\zoe\a.log", "at …/a.log"),
        ("'/home/zoe/Acme/mscore' failed: and/or", "'…/mscore' failed: and/or"),
        ("in /home/zoe, as zoe", "in …/…, as USER"),
    ],
)
def test_a_path_keeps_only_its_files_name(text, shown):
    assert anonymous(text, Settings.read({"HOME": "/home/zoe"})) == shown
