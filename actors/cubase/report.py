"""What `castoff doctor` says about a chosen bridge. It asks Cubase for its status, no more."""

from collections.abc import Callable, Iterator

import trio

from castoff.actors.cubase import install
from castoff.actors.cubase.actor import Send
from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.protocol import BridgeError, Method, Status
from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE, Settings, read_settings
from castoff.actors.cubase.start import bridge_maker, spawn
from castoff.engraving.errors import BadSetting
from castoff.kernel import supervise


def report(options: dict[str, str]) -> list[tuple[str, str]]:
    try:
        settings = read_settings(**options)
        make_bridge = bridge_maker(settings)
    except BadSetting as error:
        return [("Cubase bridge", f"unusable: {error}")]
    rows = [("Cubase bridge", _describe(settings))]
    if settings.bridge == "midi":
        rows += [("Cubase script", text) for text in _scripts()]
    return [*rows, ("Cubase", trio.run(_probe, make_bridge))]


def _describe(settings: Settings) -> str:
    if settings.bridge == "mock":
        return "mock, which stands in for Cubase"
    if settings.bridge == "tcp":
        where = f"{settings.host} port {settings.port}"
    else:
        reads, writes = settings.midi_ports or (FROM_CUBASE, TO_CUBASE)
        where = f'{"" if settings.midi_ports else "virtual "}ports "{reads}" and "{writes}"'
    return f"{settings.bridge}, {where}, timeout {settings.timeout * 1000:.0f} ms"


def _scripts() -> Iterator[str]:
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


async def _probe(make_bridge: Callable[[], Bridge]) -> str:
    async with supervise() as supervisor:
        try:
            status = await spawn(supervisor, make_bridge).ask(Send(Method.STATUS, Status))
        except BridgeError as error:
            return f"{error.code}: {error}"
    return "connected" if status.connected else "the bridge answers, but has no Cubase"
