"""Runs an extension in Deno, and answers each use that it makes of a Python object."""

import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple


class Module(NamedTuple):
    """JavaScript that reaches the extension as what it exports."""

    source: str


class ScriptError(Exception):
    """Is thrown inside the extension."""


class Host:
    def __init__(self, deno):
        self._process = subprocess.Popen(
            [deno, "run", "--no-config", "--no-lock", Path(__file__).with_name("host.js")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"DENO_NO_UPDATE_CHECK": "1", "DENO_DIR": "deno"},
        )
        self._objects = []

    def run(self, source, names):
        """Call the script's `main`, with the public attributes of `names` as its globals."""
        self._objects.clear()
        public = (name for name in dir(names) if not name.startswith("_"))
        self._send(
            {"source": source, "globals": {n: self._pack(getattr(names, n)) for n in public}}
        )
        while (question := json.loads(self._process.stdout.readline()))["action"] != "return":
            values = map(self._unpack, question["values"])
            try:
                self._send(self._do(question["action"], self._objects[question["target"]], *values))
            except ScriptError as error:
                self._send({"error": str(error)})

    def _do(self, action, target, *values):
        if action == "call":
            return self._pack(target(*values))
        if not hasattr(target, values[0]):
            if action == "set":
                raise ScriptError(f"Cannot assign to non-existent property {values[0]}")
            return {}  # undefined
        return self._pack((getattr if action == "get" else setattr)(target, *values))

    def _pack(self, value):
        if value is None or isinstance(value, int | float | str):
            return {"value": value}
        if isinstance(value, Module):
            return {"module": value.source}
        if isinstance(value, list):
            return {"list": [self._pack(each) for each in value]}
        self._objects.append(value)
        return {"object": len(self._objects) - 1}

    def _unpack(self, packed):
        return self._objects[packed["object"]] if "object" in packed else packed.get("value")

    def _send(self, message):
        print(json.dumps(message), file=self._process.stdin, flush=True)
