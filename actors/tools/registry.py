"""The table of tools: every `Tool` in this package's modules."""

import importlib
import pkgutil
from collections.abc import Iterable

import castoff.actors.tools
from castoff.actors.frontend.table import Tool
from castoff.actors.frontend.toolbox import Toolbox
from castoff.actors.services import Services
from castoff.actors.settings import Settings
from castoff.kernel import Supervisor

_FAMILIES = ("score", "layout", "element", "style", "parts")


def _collect() -> list[Tool]:
    found = {
        value.name: value
        for module in pkgutil.iter_modules(castoff.actors.tools.__path__, "castoff.actors.tools.")
        if module.name != __name__
        for value in vars(importlib.import_module(module.name)).values()
        if isinstance(value, Tool)
    }
    return sorted(found.values(), key=lambda t: (_FAMILIES.index(t.name.split("_")[0]), t.name))


TOOLS = _collect()


def open_toolbox(supervisor: Supervisor, settings: Settings, extra: Iterable[Tool] = ()) -> Toolbox:
    return Toolbox(Services.start(supervisor, settings), [*TOOLS, *extra])
