"""What follows every edit, before it becomes a version."""

from castoff.engraving.draft import Draft
from castoff.engraving.plan import Plan


def settle(before: Draft, after: Draft) -> Plan[tuple[Draft, list[str]]]:
    """The draft to store, and warnings."""
    yield from ()
    return after, []
