"""`castoff doctor`: what this machine has, and how to tell a client about it."""

import json
import os
import sys
from pathlib import Path

import typer

from castoff.actors.frontend.cli.serve import bridge_report
from castoff.actors.support.settings import Settings

_PASSED_ON = ("CASTOFF_", "MSCORE_", "CUBASE_MCP_")


def client_config(settings: Settings) -> str:
    """Write a client's config with absolute paths, since it starts with a bare environment."""
    server: dict[str, object] = {
        "command": os.path.abspath(sys.executable),
        "args": ["-m", "castoff", "serve"],
    }
    env = {name: value for name, value in settings.environ.items() if name.startswith(_PASSED_ON)}
    for name, value in env.items():
        if name.endswith(("_BIN", "_WORK", "_SANDBOX", "_CACHE")) and os.path.exists(value):
            env[name] = os.path.abspath(value)
    if env:
        server["env"] = env
    return json.dumps({"mcpServers": {"castoff": server}}, indent=2, ensure_ascii=False)


def _folder_row(label: str, folder: Path) -> tuple[str, str]:
    existing = next(place for place in (folder, *folder.parents) if place.exists())
    usable = existing.is_dir() and os.access(existing, os.W_OK)
    return label, f"{folder}{'' if usable else '  (cannot be written)'}"


def doctor() -> None:
    """Check the engines, folders and fonts, and print a client configuration."""
    from castoff.actors.frontend.cli.diagnosis import engine_report, font_report
    from castoff.actors.frontend.cli.session import in_session, out

    settings = Settings.read()
    engines, healthy = in_session(engine_report)
    rows = [
        *engines,
        _folder_row("Work folder", settings.work),
        _folder_row("Engine runs", settings.sandbox / "runs"),
        *(("Read-only", str(folder)) for folder in settings.readonly),
        *font_report(settings),
        *bridge_report(),
    ]
    for label, text in rows:
        out.print(f"{label:<17}{text}")
    out.print(f"\nFor an MCP client:\n{client_config(settings)}")
    if not healthy:
        raise typer.Exit(1)
