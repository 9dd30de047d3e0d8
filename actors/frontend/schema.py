"""JSON Schemas of arguments and replies, in the form that every client takes."""

from collections.abc import Sequence
from typing import Any

import msgspec


def _anything(kind: type) -> dict[str, Any]:
    if kind is not object:
        raise NotImplementedError
    return {"description": "Any JSON value"}


def schema_of(struct: type[msgspec.Struct]) -> dict[str, Any]:
    """Make a Struct's schema, with every `$ref` inlined: clients refuse a reference."""
    whole = msgspec.json.schema(struct, schema_hook=_anything)
    definitions = whole.pop("$defs", {})

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            definition = definitions[node["$ref"].rpartition("/")[2]]
            # A class's name and docstring are for programmers.
            own = {k: v for k, v in definition.items() if k not in ("title", "description")}
            node = own | {key: value for key, value in node.items() if key != "$ref"}
        return {key: inline(value) for key, value in node.items()}

    result: dict[str, Any] = inline(whole)
    return result


def schema_of_either(structs: Sequence[type[msgspec.Struct]]) -> dict[str, Any]:
    """Make the schema of a reply that is one of these. Clients want an object at the top."""
    first, *others = schemas = list(map(schema_of, structs))
    if not others:
        return first
    return {
        "type": "object",
        "properties": {k: v for schema in schemas for k, v in schema["properties"].items()},
        "anyOf": [{"required": schema["required"]} for schema in schemas],
    }
