"""What `castoff doctor` says about a chosen bridge. It asks Cubase for its status, no more."""

from collections.abc import Callable, Iterator

import trio

from castoff.actors.cubase import install, relay
from castoff.actors.cubase.actor import Send
from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.protocol import MS_PER_SECOND, BridgeError, Method, Status
from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE, Settings, read_settings
from castoff.actors.cubase.start import bridge_maker, spawn
from castoff.engraving.errors import BadSetting
from castoff.kernel import supervise


def report(options: dict[str, str]) -> list[tuple[str, str]]:
    """Check the settings, the installed scripts and Cubase, and give rows of label and text."""
    try:
        settings = read_settings(**options)
        make_bridge = bridge_maker(settings)
    except BadSetting as error:
        return [("Cubase bridge", f"unusable: {error}")]
    rows = [("Cubase bridge", _describe(settings))]
    if settings.bridge == "midi":
        rows += [("Cubase script", text) for text in _scripts()]
    return [*rows, ("Cubase", trio.run(_probe, settings, make_bridge))]


def _describe(settings: Settings) -> str:
    """Say which bridge is chosen, and where it leads."""
    if settings.bridge == "mock":
        return "mock, which stands in for Cubase"
    if settings.bridge == "tcp":
        where = f"{settings.host} port {settings.port}"
    else:
        reads, writes = settings.midi_ports or (FROM_CUBASE, TO_CUBASE)
        where = f'{"" if settings.midi_ports else "virtual "}ports "{reads}" and "{writes}"'
    return f"{settings.bridge}, {where}, timeout {settings.timeout * MS_PER_SECOND:.0f} ms"


def _scripts() -> Iterator[str]:
    """Say for each Steinberg product whether it has castoff's script."""
    documents = install.documents()
    paths = install.destinations(documents)
    if not paths:
        yield f"no MIDI Remote folder under {documents / 'Steinberg'}"
    for path in paths:
        try:
            same = path.read_bytes() == install.script()
            yield f"{'up to date' if same else 'differs from the one in castoff'}: {path}"
        except FileNotFoundError:
            yield f"not installed; castoff serve --install-midi-remote writes {path}"
        except OSError as error:
            yield f"unreadable: {error}"


async def _would_double_the_ports(settings: Settings) -> bool:
    """Say whether the bridge would make ports whose names are taken.

    Cubase would start a second controller for them.
    """
    if settings.bridge != "midi" or settings.midi_ports is not None:
        return False
    return any(TO_CUBASE in name or FROM_CUBASE in name for name in await relay.port_names())


async def _probe(settings: Settings, make_bridge: Callable[[], Bridge]) -> str:
    """Ask Cubase for its status, and say in a line what came of it."""
    try:
        if await _would_double_the_ports(settings):
            return (
                "not asked: the ports are already there. If castoff is running, call "
                "cubase_get_status on it. If they are loopback ports, name them in "
                "CUBASE_MCP_MIDI_INPUT and CUBASE_MCP_MIDI_OUTPUT"
            )
        async with supervise() as supervisor:
            status = await spawn(supervisor, make_bridge).ask(Send(Method.STATUS, Status))
    except BridgeError as error:
        return f"{error.code}: {error}"
    return "connected" if status.connected else "the bridge answers, but has no Cubase"
