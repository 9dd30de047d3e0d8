"""Renames or removes a part."""

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.score.part_edits import RemovePart, SetName


def edit_part(
    score: Score, which: str | int, name: str | None, *, remove: bool
) -> Plan[tuple[Proposal[None], list[Caution]]]:
    """Give a part another name, or else remove it."""
    yield from ()
    part = score.draft(which)
    if remove == (name is not None):
        raise InvalidArgument("Send either name or remove.")
    if remove:
        return Proposal(
            score.with_draft(part.edited([RemovePart()])), f"removed {part.name}", None
        ), []
    if not (name := words.one_line(name or "")):
        raise InvalidArgument("The name is empty. Send one such as 'Flute 1'.")
    if any(other is not part and other.name.casefold() == name.casefold() for other in score.parts):
        raise InvalidArgument(f"Another part is called {name!r}. Send a name of its own.")
    renamed = score.with_draft(part.edited([SetName(name)]))
    return Proposal(renamed, f"renamed {part.name} to {name}", None), []
