"""An actor microkernel: mailboxes, typed ask and supervision.

The call contract:

- `await address.ask(message)` ends in the reply, an exception, or the caller's cancellation.
- An exception in a handler is raised in its caller, and fails that call alone.
- Cancelling the caller cancels the handler, which is left to unwind on its own.
- An actor may only ask actors of a lower rank, so no two can wait for each other.
- An actor whose `live` raises is built again, a bounded number of times.
"""

from castoff.kernel.errors import ActorDied, ActorError, ActorStopped, RankViolation
from castoff.kernel.mailbox import Address, Ask, unranked
from castoff.kernel.supervisor import Actor, Supervisor, sole_exception, supervise

__all__ = [
    "Actor",
    "ActorDied",
    "ActorError",
    "ActorStopped",
    "Address",
    "Ask",
    "RankViolation",
    "Supervisor",
    "sole_exception",
    "supervise",
    "unranked",
]
