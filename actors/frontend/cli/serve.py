"""`castoff serve`, and what `castoff doctor` says about the bridge.

Imports are inside the functions: without a chosen bridge none of the Cubase code is loaded, and
no other command pays for importing mcp.
"""

import gc
import json
import os
from typing import Annotated, Any

import typer

from castoff import __version__
from castoff.engraving.errors import BadSetting

VARIABLES = {
    "bridge": "CUBASE_MCP_BRIDGE_MODE",
    "bridge_address": "CUBASE_MCP_BRIDGE_ADDRESS",
    "timeout_ms": "CUBASE_MCP_TIMEOUT_MS",
    "midi_input": "CUBASE_MCP_MIDI_INPUT",
    "midi_output": "CUBASE_MCP_MIDI_OUTPUT",
}


def _cubase_option(flag: str, text: str, metavar: str | None = None) -> Any:
    """Make an option of the help's Cubase panel, naming its variable if it has one."""
    # typer's own `envvar` would not tell a flag from a variable, and only a flag is a mistake
    # when no bridge is chosen.
    if variable := VARIABLES.get(flag.removeprefix("--").replace("-", "_")):
        text += f" Or set {variable}."
    return typer.Option(flag, help=text, metavar=metavar, rich_help_panel="Cubase")


def _bridge_options(flags: dict[str, str | None]) -> dict[str, str]:
    """Lay the flags over the variables. The result is empty when no bridge is chosen."""
    given = {name: value for name, value in flags.items() if value is not None}
    inherited = {name: os.environ[key] for name, key in VARIABLES.items() if os.environ.get(key)}
    options = inherited | given
    if "bridge" in options:
        return options
    if given:
        flag = "--" + next(iter(given)).replace("_", "-")
        raise BadSetting(f"{flag} needs a bridge: add --bridge tcp, midi or mock.")
    return {}


def serve(
    bridge: Annotated[
        str | None,
        _cubase_option("--bridge", "Add the Cubase tools, over tcp, midi or mock.", "KIND"),
    ] = None,
    bridge_address: Annotated[
        str | None,
        _cubase_option(
            "--bridge-address", "Where the tcp bridge listens; 127.0.0.1:8765 if unset.", "IP:PORT"
        ),
    ] = None,
    timeout_ms: Annotated[
        str | None,
        _cubase_option("--timeout-ms", "How long to wait for Cubase; 2000 if unset.", "MS"),
    ] = None,
    midi_input: Annotated[
        str | None, _cubase_option("--midi-input", "An existing port to read Cubase on.", "PORT")
    ] = None,
    midi_output: Annotated[
        str | None, _cubase_option("--midi-output", "An existing port to write to.", "PORT")
    ] = None,
    list_midi_ports: Annotated[
        bool, _cubase_option("--list-midi-ports", "Print the MIDI ports as JSON and exit.")
    ] = False,
    install_midi_remote: Annotated[
        bool, _cubase_option("--install-midi-remote", "Install the script in Cubase and exit.")
    ] = False,
    version: Annotated[
        bool, typer.Option("--version", "-V", help="Print the version and exit.")
    ] = False,
) -> None:
    """Run the MCP server on stdio."""
    if list_midi_ports and install_midi_remote:
        raise BadSetting("Give --list-midi-ports or --install-midi-remote, not both.")
    if version:
        print(f"castoff {__version__}")
    elif list_midi_ports:
        from castoff.actors.cubase.ports import list_ports

        print(json.dumps(list_ports(), indent=2))
    elif install_midi_remote:
        from castoff.actors.cubase.install import documents, install

        for line in install(documents()):
            print(line)
        print("In Cubase, choose Reload Scripts in the MIDI Remote tab, or restart it.")
    else:
        flags = {
            "bridge": bridge,
            "bridge_address": bridge_address,
            "timeout_ms": timeout_ms,
            "midi_input": midi_input,
            "midi_output": midi_output,
        }
        _run(_bridge_options(flags))


def _run(options: dict[str, str]) -> None:
    """Serve on stdio, with the Cubase tools if `options` choose a bridge."""
    extend = None
    if options:
        from castoff.actors.cubase.settings import read_settings
        from castoff.actors.frontend.tools.cubase import extension

        extend = extension(read_settings(**options))

    # Importing mcp makes no garbage, and looking for some takes a tenth of the time.
    gc.disable()
    from castoff.actors.frontend.stdio import serve as serve_stdio

    gc.freeze()
    gc.enable()

    serve_stdio(extend)


def bridge_report() -> list[tuple[str, str]]:
    """Check the bridge that the environment chooses, and give rows of label and text."""
    options = _bridge_options({})
    if not options:
        return [("Cubase bridge", f"none chosen; set {VARIABLES['bridge']} to check one")]

    from castoff.actors.cubase.report import report

    return report(options)
