"""The table of tools: the `Tool` in each module of this package that is named for one."""

import importlib
import pkgutil
from collections.abc import Iterable

import castoff.actors.frontend.tools as package
from castoff.actors.frontend.table import Tool
from castoff.actors.frontend.toolbox import Toolbox
from castoff.actors.services import Services
from castoff.actors.support.settings import Settings
from castoff.kernel import Supervisor

# Clients list the tools in this order of their first words. Any other family comes last.
_FAMILIES = (
    "score",
    "concert",
    "music",
    "marks",
    "layout",
    "element",
    "staff",
    "style",
    "parts",
    "job",
)


def in_order(tools: Iterable[Tool]) -> list[Tool]:
    """Sort tools by family, and then by name."""
    ranks = {family: rank for rank, family in enumerate(_FAMILIES)}
    return sorted(tools, key=lambda t: (ranks.get(t.name.split("_")[0], len(ranks)), t.name))


def _collect() -> list[Tool]:
    names = [module.name for module in pkgutil.iter_modules(package.__path__) if "_" in module.name]
    return in_order(getattr(importlib.import_module(f"{package.__name__}.{n}"), n) for n in names)


TOOLS = _collect()


def open_toolbox(supervisor: Supervisor, settings: Settings, extra: Iterable[Tool] = ()) -> Toolbox:
    """Start the actors, and return every tool, with the `extra` ones, ready to be called."""
    return Toolbox(Services.start(supervisor, settings), [*TOOLS, *extra])
