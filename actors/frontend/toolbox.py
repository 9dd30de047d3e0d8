"""Dispatch: from a tool's name and raw arguments to its reply. Shared with the command line."""

import difflib
import math
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
import trio

from castoff.actors.frontend.arguments import checked
from castoff.actors.frontend.cutting import MAX_OF_A_RESULT, as_fields
from castoff.actors.frontend.places import refuse_stray_paths
from castoff.actors.frontend.reminders import Reminders
from castoff.actors.frontend.table import Call, Tool
from castoff.actors.jobs.actor import StartJob
from castoff.actors.services import Services
from castoff.actors.support.progress import Progress, no_progress
from castoff.engraving.errors import Refusal

# A call that differs only in these takes up the same unfinished search.
_NOT_OF_A_REQUEST = ("background", "expected_version")


class UnknownTool(Refusal):
    code = "UNKNOWN_TOOL"


class Toolbox:
    """The tools of a running castoff."""

    def __init__(self, services: Services, tools: Iterable[Tool]) -> None:
        self.services = services
        self.tools = list(tools)
        self.reminders = Reminders(services)
        self._named = {name: tool for tool in self.tools for name in (tool.name, *tool.aliases)}

    def find(self, name: str) -> Tool:
        """Find a tool by name, or refuse it and suggest the nearest."""
        if name not in self._named:
            near = difflib.get_close_matches(name[:80], [tool.name for tool in self.tools])
            hint = f"Nearest: {', '.join(near)}." if near else "See the list of tools."
            raise UnknownTool(f"There is no tool {name[:80]!r}. {hint}")
        return self._named[name]

    async def call(
        self, name: str, arguments: Mapping[str, Any], progress: Progress = no_progress
    ) -> Any:
        """Run a tool and return its whole reply, or start it as a job and return that."""
        tool, settings = self.find(name), self.services.settings
        args = checked(tool, arguments)
        given = msgspec.structs.asdict(args)
        if not settings.patient:  # On the command line, the user chose the working folder.
            await refuse_stray_paths(self.services, given)
        request = repr((tool.name, {k: v for k, v in given.items() if k not in _NOT_OF_A_REQUEST}))
        if not given.get("background"):
            deadline = trio.current_time() + (
                math.inf if settings.patient else settings.reply_seconds
            )
            return await tool.handler(Call(self.services, progress, deadline, request), args)

        async def task(progress: Progress) -> dict[str, Any]:
            reply = await tool.handler(Call(self.services, progress, math.inf, request), args)
            return as_fields(reply, tool.more, MAX_OF_A_RESULT)

        return await self.services.jobs.ask(StartJob(tool.name, task))
