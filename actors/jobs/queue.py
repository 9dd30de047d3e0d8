"""The order in which a score's edits are made.

Each edit takes a ticket as it arrives, and waits for the earlier ones that touch a document of
its own. So edits to one document apply in order, and those to different parts run side by side.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import trio


@dataclass(eq=False)
class Ticket:
    """One edit's place in its score's line."""

    score_id: str
    # Whether its caller has no deadline, so that nobody can tell when it will end.
    unbounded: bool
    # The ids of its documents. None means all, as it does until they are known.
    documents: frozenset[str] | None = None


class Queue:
    """The tickets of every score."""

    def __init__(self) -> None:
        self._tickets: list[Ticket] = []
        self._moved = trio.Event()

    @contextmanager
    def ticket(self, score_id: str, *, unbounded: bool) -> Iterator[Ticket]:
        """Hold a place at the end of a score's line."""
        self._tickets.append(ticket := Ticket(score_id, unbounded))
        try:
            yield ticket
        finally:
            self._tickets.remove(ticket)
            self._move()

    def narrow(self, ticket: Ticket, documents: Collection[str]) -> None:
        """Say which documents an edit touches, so that it holds up no other's."""
        ticket.documents = frozenset(documents)
        self._move()

    def ahead(self, ticket: Ticket, documents: frozenset[str] | None) -> list[Ticket]:
        """List the earlier tickets that touch any of these documents."""
        return [
            other
            for other in self._tickets[: self._tickets.index(ticket)]
            if other.score_id == ticket.score_id
            and (other.documents is None or documents is None or other.documents & documents)
        ]

    async def wait(self, ticket: Ticket, documents: frozenset[str] | None) -> None:
        """Wait until no earlier ticket touches any of these documents."""
        while self.ahead(ticket, documents):
            await self._moved.wait()

    def _move(self) -> None:
        self._moved.set()
        self._moved = trio.Event()
