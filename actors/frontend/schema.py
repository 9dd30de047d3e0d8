"""JSON Schemas of arguments and replies, in the form that every client takes."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from castoff.engraving.cautions import Caution

Schema = dict[str, Any]

# Where an argument may have several types, it is offered as the first of these.
_OFFERED = ("array", "string", "number", "integer", "boolean", "object")
# A bound this high only stops absurd values, and tells a model nothing.
_FAR_BOUND = 10_000


def _of_other_types(kind: type) -> dict[str, Any]:
    if kind is Caution:
        return {"type": "string"}
    if kind is not object:
        raise NotImplementedError
    return {"description": "Any JSON value"}


@cache
def schema_of(struct: type[msgspec.Struct]) -> Schema:
    """Make a Struct's schema, with every `$ref` inlined: clients refuse a reference."""
    whole = msgspec.json.schema(struct, schema_hook=_of_other_types)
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


def schema_of_either(structs: Sequence[type[msgspec.Struct]]) -> Schema:
    """Make the schema of a reply that is one of these. It names the first's fields, and no more.

    Clients refuse a reference, so whole schemas would repeat every shared type for each tool, and
    be longer than the rest of `tools/list`. This one allows other fields, so it fits them all.
    """
    fields = msgspec.structs.fields(structs[0])
    return {"type": "object", "properties": {field.encode_name: {} for field in fields}}


def choices_of(schema: Schema) -> dict[str, Schema]:
    """Split a schema into one for each type that it allows. Any value at all gives none."""
    shared = {key: value for key, value in schema.items() if key != "anyOf"}
    found = {}
    for choice in schema.get("anyOf", [{}]):
        whole = choice | shared
        if "enum" in whole:
            whole["type"] = "string" if isinstance(whole["enum"][0], str) else "integer"
        if "type" in whole:
            found[whole["type"]] = whole
    return found


def _plain(schema: Schema) -> Schema:
    """Give a schema one type at every level, and leave out what says nothing."""
    choices = choices_of(schema)
    plain = next((choices[kind] for kind in _OFFERED if kind in choices), dict(schema))
    if "items" in plain:
        plain["items"] = _plain(plain["items"])
    if "properties" in plain:
        plain["properties"] = {name: _plain(each) for name, each in plain["properties"].items()}
    if plain.get("type") == "array" and isinstance(plain.get("default"), str):
        plain["default"] = [plain["default"]]
    return {
        key: value
        for key, value in plain.items()
        if not (key == "default" and (value is None or value is False))
        and not (key in ("maximum", "maxItems") and value >= _FAR_BOUND)
    }


def input_schema_of(arguments: type[msgspec.Struct]) -> Schema:
    """Make the schema of a tool's arguments, with one type for each.

    Some clients erase a choice of types, and then send the value as text. `arguments.py` still
    takes every type that the tool does.
    """
    return _plain(schema_of(arguments))
