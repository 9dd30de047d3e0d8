"""Chooses a benchmark by name. With none, runs the table of speeds."""

import importlib
import pkgutil
import sys

import scripts.bench

names = [
    module.name
    for module in pkgutil.iter_modules(scripts.bench.__path__)
    if module.name not in ("__main__", "bed", "harness", "planting", "planting_notes", "stdio")
]
name = sys.argv.pop(1) if sys.argv[1:] and not sys.argv[1].startswith("-") else "speed"
if name not in names:
    sys.exit(f"There is no benchmark {name!r}. Choose from: {', '.join(names)}")
importlib.import_module(f"scripts.bench.{name}").main()
