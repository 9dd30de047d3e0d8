"""How each MCP client is told to start castoff."""

import enum
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from castoff.actors.support.settings import Settings

_PASSED_ON = ("CASTOFF_", "MSCORE_", "CUBASE_MCP_")
# Codex allows 10 s, and a first start on Windows, with every file being scanned, may take more.
_CODEX_START_SECONDS = 60


class Client(enum.StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    VSCODE = "vscode"
    CURSOR = "cursor"
    CODEX = "codex"

    @classmethod
    def named(cls, name: str) -> "Client":
        """Find a client by any spelling of its name, such as "VS Code"."""
        letters = "".join(filter(str.isalpha, name.lower()))
        return cls(next((each for each in cls if each.replace("-", "") == letters), name))


def _server(settings: Settings) -> dict[str, Any]:
    """Describe the command with absolute paths, since a client has a bare environment."""
    env = {name: value for name, value in settings.environ.items() if name.startswith(_PASSED_ON)}
    for name, value in env.items():
        if name.endswith(("_BIN", "_WORK", "_SANDBOX", "_CACHE")) and os.path.exists(value):
            env[name] = os.path.abspath(value)
    server = {"command": os.path.abspath(sys.executable), "args": ["-m", "castoff", "serve"]}
    return server | ({"env": env} if env else {})


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)


def _command_line(server: dict[str, Any], platform: str) -> str:
    words = ["claude", "mcp", "add", "--scope", "user", "castoff"]
    for name, value in server.get("env", {}).items():
        words += ["--env", f"{name}={value}"]
    words += ["--", server["command"], *server["args"]]
    return subprocess.list2cmdline(words) if platform == "win32" else shlex.join(words)


def _toml(server: dict[str, Any]) -> str:
    """Write Codex's tables. JSON's strings and lists are TOML's too."""
    own = {name: server[name] for name in ("command", "args")}
    tables = {
        "mcp_servers.castoff": own | {"startup_timeout_sec": _CODEX_START_SECONDS},
        "mcp_servers.castoff.env": server.get("env", {}),
    }
    return "\n\n".join(
        "\n".join([f"[{name}]", *(f"{key} = {_json(value)}" for key, value in table.items())])
        for name, table in tables.items()
        if table
    )


def config_for(client: Client, settings: Settings) -> str:
    """Write what makes a client start this castoff with these settings."""
    server = _server(settings)
    match client:
        case Client.CLAUDE_CODE:
            return _command_line(server, settings.platform)
        case Client.CODEX:
            return _toml(server)
        case Client.VSCODE:
            return _json({"servers": {"castoff": {"type": "stdio", **server}}}, 2)
    return _json({"mcpServers": {"castoff": server}}, 2)


def _claude_folder(settings: Settings) -> Path:
    """Find Claude Desktop's settings. On Windows it is a packaged app, with a folder of its own."""
    if settings.platform == "win32":
        for package in sorted(settings.data_home.glob("Packages/Claude_*")):
            return package / "LocalCache/Roaming/Claude"
    return settings.config_home / "Claude"


def place_for(client: Client, settings: Settings) -> str:
    """Say where a client's config goes."""
    files = {
        Client.CLAUDE_DESKTOP: _claude_folder(settings) / "claude_desktop_config.json",
        Client.VSCODE: settings.config_home / "Code/User/mcp.json",
        Client.CURSOR: settings.home / ".cursor/mcp.json",
        Client.CODEX: settings.home / ".codex/config.toml",
    }
    return f"Add this to {files[client]}:" if client in files else "Run this:"
