"""What a tool is. Schemas, dispatch, the command line and the reference all derive from this.

Imports no mcp, so that the command line does not pay for it.
"""

import enum
import inspect
import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from castoff.actors.support.progress import Progress

if TYPE_CHECKING:
    from castoff.actors.services import Services


class Arguments(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of every tool's arguments."""


A = TypeVar("A", bound=msgspec.Struct)
R = TypeVar("R", bound=msgspec.Struct)


@dataclass(frozen=True)
class Pictured(Generic[R]):
    """A reply with PNG images."""

    reply: R
    images: list[bytes]


@dataclass(frozen=True)
class Call:
    """What a handler may reach."""

    services: "Services"
    progress: Progress
    # When a search must stop and reply, on trio's clock.
    deadline: float = math.inf
    # The tool and its arguments, which are the same when the same call comes again.
    request: str = ""


class Effect(enum.Enum):
    """A tool's annotations: (read only, destructive, idempotent, open world)."""

    READS = (True, False, True, False)
    SETS = (False, False, True, False)
    CHANGES = (False, False, False, False)
    DESTROYS = (False, True, False, False)
    READS_OUTSIDE = (True, False, True, True)
    SETS_OUTSIDE = (False, False, True, True)
    OVERWRITES_OUTSIDE = (False, True, True, True)
    DESTROYS_OUTSIDE = (False, True, False, True)


@dataclass(frozen=True)
class Tool:
    """One row of the table of tools."""

    name: str
    title: str
    description: str
    effect: Effect
    arguments: type[msgspec.Struct]
    reply: type[msgspec.Struct]
    pictured: bool
    handler: Callable[[Call, Any], Awaitable[Any]]
    # Names that are accepted in calls but not listed.
    aliases: tuple[str, ...] = ()
    # For each list in the reply that may be cut, how to ask for the rest.
    more: Mapping[str, str] = field(default_factory=dict)
    # What it may reply with in place of `reply`.
    other_reply: type[msgspec.Struct] | None = None

    @property
    def runs_as_job(self) -> bool:
        """Whether it takes `background`."""
        return "background" in self.arguments.__struct_fields__


def tool(
    title: str,
    effect: Effect,
    *,
    aliases: tuple[str, ...] = (),
    more: Mapping[str, str] | None = None,
) -> Callable[[Callable[[Call, A], Awaitable[object]]], Tool]:
    """Make a tool of `async def name(call, args) -> Reply`. Its docstring is the description."""

    def build(handler: Callable[[Call, A], Awaitable[object]]) -> Tool:
        hints = get_type_hints(handler)
        pictured = get_origin(hints["return"]) is Pictured
        reply, *others = get_args(hints["return"]) or [hints["return"]]
        return Tool(
            name=handler.__name__,
            title=title,
            description=" ".join((inspect.getdoc(handler) or "").split()),
            effect=effect,
            arguments=hints["args"],
            reply=reply,
            pictured=pictured,
            handler=handler,
            aliases=aliases,
            more=more or {},
            other_reply=others[0] if others else None,
        )

    return build
