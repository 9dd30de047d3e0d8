"""Takes a call's arguments as clients really send them, and checks them.

Some clients send a number, a switch or a list as its JSON text, every number as a float, or null
for an argument that was left out. A value is changed only where that makes it what is wanted, so a
wrong one is still refused as it was sent.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec

from castoff.actors.frontend.schema import Schema, choices_of, schema_of
from castoff.actors.frontend.table import Tool
from castoff.engraving.errors import InvalidArgument

_TYPES = {
    type(None): {"null"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    list: {"array"},
    dict: {"object"},
}


def _whole(value: Any, types: Mapping[str, Schema]) -> Any:
    return int(value) if type(value) is float and "integer" in types and not value % 1 else value


def _meant(value: Any, schema: Schema) -> Any:
    """Give a value in the type that a schema wants, if it has such a form."""
    types = choices_of(schema)
    text = types.get("string")
    if isinstance(value, str) and (text is None or value not in text.get("enum", [value])):
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            parsed = _whole(msgspec.json.decode(value), types)
            if _TYPES.get(type(parsed), set()) & types.keys():
                value = parsed
    if isinstance(value, list) and "array" in types:
        # A list that may be one word instead is offered as a list alone: ["all"] is "all".
        if text and len(value) == 1 and value[0] in text.get("enum", ()):
            return value[0]
        return [_meant(item, types["array"].get("items", {})) for item in value]
    if isinstance(value, dict) and "object" in types:
        return _members(value, types["object"])
    return _whole(value, types)


def _members(given: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """Convert an object's members, and leave out the optional ones that are null."""
    named, others = schema.get("properties", {}), schema.get("additionalProperties") or {}
    optional = named.keys() - set(schema.get("required", ()))
    meant = {name: _meant(value, named.get(name, others)) for name, value in given.items()}
    return {
        name: value for name, value in meant.items() if not (value is None and name in optional)
    }


def checked(tool: Tool, arguments: Mapping[str, Any]) -> msgspec.Struct:
    """Convert raw arguments, or refuse them and say what the tool takes."""
    try:
        return msgspec.convert(_members(arguments, schema_of(tool.arguments)), tool.arguments)
    except (msgspec.ValidationError, UnicodeError) as error:
        fields = msgspec.structs.fields(tool.arguments)
        takes = ", ".join(f.encode_name + ("" if f.required else "?") for f in fields)
        cause = re.sub(r" - at `\$\.", " for `", str(error))[:300]
        cause = re.sub(r"^Object contains unknown field", "Unknown argument", cause)
        cause = re.sub(r"^Object missing required field", "Missing argument", cause)
        raise InvalidArgument(f"{cause}. {tool.name} takes {takes or 'no arguments'}.") from None
