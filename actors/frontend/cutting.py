"""Keeps a reply short, by cutting its longest lists and saying so."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

MAX_CHARACTERS = 8000
# Of a job's result, which leaves room for the rest of the job's reply.
MAX_OF_A_RESULT = MAX_CHARACTERS - 200
_MORE = {
    "systems": "layout_inspect with page, or with measure_from and measure_to",
    "did": "score_compare",
}
# `did` repeats what another tool can tell, so it gets this share of the room that other lists do.
_SHARE_OF_DID = 0.5


def as_text(reply: object) -> str:
    """Write a reply as JSON. A `Caution` becomes its text."""
    return msgspec.json.encode(reply, enc_hook=str).decode()


def _lists(node: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, value in node.items():
        if isinstance(value, list):
            yield prefix + name, value
        elif isinstance(value, dict):
            yield from _lists(value, f"{prefix}{name}.")


def cut(
    reply: dict[str, Any], more: Mapping[str, str], most: int = MAX_CHARACTERS
) -> dict[str, Any]:
    """Shorten a reply that is too long, adding `omitted` (a count for each list) and `more`.

    Only lists that `more` says how to get the rest of are cut.
    """
    if len(as_text(reply)) < most:
        return reply
    hints = _MORE | dict(more)
    lists = {name: items for name, items in _lists(reply) if name in hints}
    sizes = {name: [len(as_text(item)) + 1 for item in items] for name, items in lists.items()}
    totals = {name: sum(each) for name, each in sizes.items()}
    omitted: dict[str, int] = dict(reply.get("omitted") or {})
    while (excess := len(as_text(reply)) - most + 1) > 0 and any(totals.values()):
        while excess > 0 and any(totals.values()):
            name = max(totals, key=lambda n: totals[n] / (_SHARE_OF_DID if n == "did" else 1))
            lists[name].pop()
            size = sizes[name].pop()
            totals[name] -= size
            excess -= size
            omitted[name] = omitted.get(name, 0) + 1
        reply["omitted"] = omitted
        reply["more"] = " ".join(
            f"For the other {n}, use {hints[n]}." for n in omitted if n in hints
        )
    return reply


def as_fields(reply: object, more: Mapping[str, str], most: int = MAX_CHARACTERS) -> dict[str, Any]:
    """Turn a tool's reply into JSON values, cut to length."""
    return cut(msgspec.json.decode(as_text(reply)), more, most)
