"""Makes the imports of `moved` work.

A module that has moved is the same object under both names. A name that has left a module is
looked up among that module's heirs when it is first asked for, so nothing is imported early.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from castoff.compat.moved import EMPTIED, HEIRS, LEFT, RENAMED

__all__ = ["install"]

_ROOT = "castoff."


def _forward(module: ModuleType, old: str, heirs: Sequence[str]) -> None:
    """Give `module` the names that the released module `old` had."""

    def look_up(name: str) -> object:
        # `from package import submodule` asks here first, and must not be answered.
        inner = PathFinder.find_spec(name, vars(module).get("__path__", []))
        wanted = RENAMED.get(old, {}).get(name, name)
        for heir in () if inner or name.startswith("__") else heirs:
            if wanted in (names := vars(import_module(_ROOT + heir))):
                return names[wanted]
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = look_up


class _Alias(Loader):
    """Loads a module that has moved, by putting its first heir in its place."""

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix(_ROOT)
        heir = import_module(_ROOT + HEIRS[old][0])
        _forward(heir, old, HEIRS[old])
        sys.modules[module.__name__] = heir


class _Forwarding(SourceFileLoader):
    """Loads a module that is still there, but has lost names."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        old = module.__name__.removeprefix(_ROOT)
        _forward(module, old, LEFT[old])


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith(_ROOT):
            return None
        old = fullname.removeprefix(_ROOT)
        if old in HEIRS:
            return ModuleSpec(fullname, _Alias())
        if old in EMPTIED:
            return ModuleSpec(fullname, None, is_package=True)
        if old in LEFT and (spec := PathFinder.find_spec(fullname, path)) and spec.origin:
            spec.loader = _Forwarding(fullname, spec.origin)
            return spec
        return None


def install() -> None:
    """Answer for the released names before any other finder does."""
    sys.meta_path.insert(0, _Finder())
