"""Writes docs/tools.md from the table of tools."""

import json
from pathlib import Path

import msgspec

from castoff.actors.frontend.schema import input_schema_of
from castoff.actors.frontend.tools.common import EditSummary, Summary
from castoff.actors.frontend.tools.registry import TOOLS

TARGET = Path(__file__).parents[1] / "docs/tools.md"

HEAD = """\
# Tools

<!-- Written by `python -m scripts.make_reference`. Edit the tools, not this page. -->

- Measures, pages and staves count from 1. A measure argument is its position in the score
  (`index`). Replies also give its printed number (`no`), which is 0 for an opening pickup.
- Lengths are in staff spaces (sp), y downward, from the page's top left corner. Page sizes are in
  inches, and `spatium` is in mm. A staff is four spaces high.
- Each argument is listed with one type. A number, a switch or a list may also come as its JSON
  text, a whole number as `2.0`, a part's position as a number, and `["all"]` as `"all"`. `null` is
  the same as leaving an argument out, and a switch with no default is off.
- A reply is one JSON object, as text and as `structuredContent`; with images, as text only.
- A reply stays under 8,000 characters. Where a list is cut, `omitted` counts what is missing and
  `more` says how to get it.
- A lasting warning, such as what the engine cannot draw, is given once. Later replies say "As
  before", but those of `layout_check`, `score_status` and the tools that save have it in full.
- A failure is `isError` with `{"error": {"code", "message"}}`, and changes nothing.
- Each edit makes one version, whose number is never used again. One that changes nothing makes
  none, and has `changed` false.
- A search replies within 50 s with the best that it has confirmed, and says so if it stopped
  early. The same call again goes on from there. With `background` it is a [job](jobs.md).

Three arguments are shared:

| Argument | Meaning |
|---|---|
| `score_id` | From `score_open` or `score_list` |
| `part` | A part's name, or its position from 1. Without it the tool works on the full score |
| `expected_version` | Refuses the call at any other version, so that a retry cannot apply twice |

A **summary** is `score_id`, `version`, `part`, `engine` {`name`, `version`}, `pageCount`, `systems`
[{`page`, `from`, `to`}], `spatiumMm` and `warnings`. An edit's has `changed` too.

The Cubase tools are in [cubase.md](cubase.md).
"""
SHARED = ("score_id", "part", "expected_version")


def type_of(schema):
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if fields := schema.get("properties"):
        return f"object with {', '.join(f'`{name}`' for name in fields)}"
    if schema.get("type") == "array":
        return f"list of {type_of(schema['items'])}"
    bounded = "minimum" in schema and "maximum" in schema
    bounds = f", {schema['minimum']:g} to {schema['maximum']:g}" if bounded else ""
    return schema.get("type", "any") + bounds


def section(tool):
    schema = input_schema_of(tool.arguments)
    names = [n if n in schema["required"] else f"{n}?" for n in schema["properties"]]
    lines = [f"## {tool.name}", "", f"`{tool.name}({', '.join(names)})`", "", tool.description, ""]
    own = {name: entry for name, entry in schema["properties"].items() if name not in SHARED}
    if own:
        lines += ["| Argument | Type | Default | Notes |", "|---|---|---|---|"]
        for name, entry in own.items():
            default = "" if entry.get("default") is None else json.dumps(entry["default"])
            lines.append(
                f"| `{name}` | {type_of(entry)} | {default} | {entry.get('description', '')} |"
            )
        lines.append("")
    summarised = issubclass(tool.reply, Summary)
    covered = {f.name for f in msgspec.structs.fields(EditSummary)} if summarised else ()
    replies = [
        f"`{f.encode_name}`" for f in msgspec.structs.fields(tool.reply) if f.name not in covered
    ]
    replies = ["a summary"] * summarised + replies + ["PNG images"] * tool.pictured
    return "\n".join([*lines, f"Replies: {', '.join(replies)}.", ""])


def reference():
    return "\n".join([HEAD, *map(section, TOOLS)])


if __name__ == "__main__":
    TARGET.write_text(reference(), encoding="utf-8")
