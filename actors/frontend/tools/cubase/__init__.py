"""The Cubase tools, which are listed only when a bridge is chosen.

They are made for a running bridge, so each module offers a function that makes its tools. Every
client reads their schemas and descriptions, which are kept under 10 KB in all.
"""

from collections.abc import Callable

from castoff.actors.cubase.remote import PATIENCE_SECONDS, Remote
from castoff.actors.cubase.settings import Settings
from castoff.actors.cubase.start import bridge_maker, spawn
from castoff.actors.frontend.table import Tool
from castoff.actors.frontend.tools.cubase import (
    cubase_get_tracks,
    cubase_locate,
    cubase_run_command,
    cubase_set_parameter,
    cubase_set_track,
    cubase_set_transport,
    transport,
)
from castoff.actors.frontend.tools.cubase.transport import NoArguments
from castoff.kernel import Address, Supervisor

__all__ = ["NoArguments", "extension", "tools"]

# A write waits one timeout for its confirmation, but a long timeout must not outlast the client.
LONGEST_PATIENCE_SECONDS = 10.0

_FURTHER = (
    cubase_locate,
    cubase_get_tracks,
    cubase_set_track,
    cubase_set_transport,
    cubase_run_command,
    cubase_set_parameter,
)


def tools(address: Address, patience: float = PATIENCE_SECONDS) -> list[Tool]:
    """Make the tools of the Cubase actor at `address`. A write waits `patience` to be confirmed."""
    cubase = Remote(address, patience)
    return [*transport.make(cubase), *(module.make(cubase) for module in _FURTHER)]


def extension(settings: Settings) -> Callable[[Supervisor], list[Tool]]:
    """Give the function with which the server starts the bridge and gets its tools."""
    make_bridge = bridge_maker(settings)
    patience = min(settings.timeout, LONGEST_PATIENCE_SECONDS)
    return lambda supervisor: tools(spawn(supervisor, make_bridge), patience)
