"""Tells a client of a lasting warning once, and after that only that it still holds.

A lasting warning is about the score, such as what its engine cannot draw. One about the call, such
as that a search stopped early, is always given in full.
"""

from typing import Any

from castoff.actors.engraver.actor import GetWarningsGiven
from castoff.actors.score.actor import Look
from castoff.actors.services import Services
from castoff.actors.support.cache import Cache
from castoff.engraving import words

# What these reply is passed on to a person, who has not seen the earlier replies.
_IN_FULL = ("layout_check", "score_save", "parts_export")
_REMINDER = "As before: {}. See layout_check and score_status."
_MOST_DOCUMENTS = 1000


class Reminders:
    """The warnings that one client was last given about each score and part."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._told = Cache[frozenset[str]](_MOST_DOCUMENTS)

    async def shortened(self, tool: str, reply: dict[str, Any]) -> dict[str, Any]:
        """Put one line in place of the lasting warnings that the last reply also had."""
        if not (reply.get("engine") and "warnings" in reply and "score_id" in reply):
            return reply
        document, warnings = (reply["score_id"], reply.get("part")), reply["warnings"]
        repeated = (self._told.peek(document) or frozenset()).intersection(warnings)
        self._told.put(document, frozenset(warnings))
        if not repeated or tool in _IN_FULL:
            return reply
        snapshot = await self._services.ask_score(reply["score_id"], Look())
        lasting = (*snapshot.warnings, *await self._services.engraver.ask(GetWarningsGiven()))
        repeated &= set(map(str, lasting))
        if not repeated:
            return reply
        reminder = _REMINDER.format(words.count(len(repeated), "warning"))
        return reply | {"warnings": [*(w for w in warnings if w not in repeated), reminder]}
