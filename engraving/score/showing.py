"""A document as its edits show it, for whoever must know what the pages should hold."""

from collections.abc import Callable
from functools import lru_cache

from castoff.engraving.score import archive, xml
from castoff.engraving.score.apply import apply_to_score
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import Showing

__all__ = ["shown"]

# An edit looks at the version before it and the one after, and an undo at one more.
_KEPT = 3


def _maker(base: Document) -> Callable[[tuple[Showing, ...]], Document]:
    @lru_cache(_KEPT)
    def make(edits: tuple[Showing, ...]) -> Document:
        with base.parsing:
            root = base.tree()
            apply_to_score(root, edits)
            files = {base.entry: xml.serialise(root)}
        files[base.style_entry] = xml.serialise(base.style_tree())
        return Document(archive.zipped(files), base.entry, base.full_score, base.original)

    return make


def shown(base: Document, edits: tuple[Showing, ...]) -> Document:
    """Write these edits into a copy of a base. Drafts that have the same ones share it."""
    return base.derived(_maker)(edits) if edits else base
