"""A document as its edits show it, for whoever must know what the pages should hold."""

from collections.abc import Callable
from functools import lru_cache

from castoff.engraving.rewriting.marks import add_marks
from castoff.engraving.score import archive, xml
from castoff.engraving.score.apply import apply_to_score
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import AddMark, Showing

# An edit looks at the version before it and the one after, an undo at one more, and a part that
# has added marks is read with and without them.
_KEPT = 4


def _maker(base: Document) -> Callable[[tuple[Showing | AddMark, ...]], Document]:
    @lru_cache(_KEPT)
    def make(edits: tuple[Showing | AddMark, ...]) -> Document:
        with base.parsing:
            root = base.tree()
            apply_to_score(root, edits)
            add_marks(root.findall("Score/Staff"), [e for e in edits if isinstance(e, AddMark)])
            files = {base.entry: xml.serialise(root)}
        files[base.style_entry] = xml.serialise(base.style_tree())
        return Document(archive.zipped(files), base.entry, base.full_score, base.original)

    return make


def shown(base: Document, edits: tuple[Showing | AddMark, ...]) -> Document:
    """Write these edits into a copy of a base. Drafts that have the same ones share it."""
    return base.derived(_maker)(edits) if edits else base
