"""A piece as it was last prepared, with what people have done to it since.

Each document has three drafts. Its `start` is what castoff was given, its `auto` what castoff made
of that, and what differs from there in its `current` draft is a person's mends.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import msgspec

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.parts.lineup import recipe_of
from castoff.engraving.parts.wanted_marks import sign_for
from castoff.engraving.revising.aligning import Alignment, Movement, align
from castoff.engraving.revising.carrying import carrier_for
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import AddMark, Edit, SetCredit, SetVisible, is_added
from castoff.engraving.score.part_edits import AddTacet, MadeFrom, SetPlayers, among


class Made(msgspec.Struct, frozen=True, kw_only=True):
    """How castoff laid one document out. It is stored."""

    # It stays the same through revisions and changes of name.
    identity: str
    start: tuple[Edit, ...]
    auto: tuple[Edit, ...]
    # Whether castoff made the part of its own accord, and so may make it otherwise.
    own: bool
    # Of all that `auto` depends on.
    key: str
    warnings: tuple[str, ...] = ()


class Line(NamedTuple):
    """One document's drafts. One that a person has made since has no `auto` and no `made`."""

    start: Draft
    auto: Draft | None
    current: Draft
    made: Made | None

    @property
    def own(self) -> bool:
        return self.made is not None and self.made.own


def as_draft(document: Document, edits: Iterable[Edit]) -> Draft:
    """Put stored edits on their document, without reading it."""
    return Draft(document, {edit.slot: edit for edit in edits})


def in_order(draft: Draft) -> tuple[Edit, ...]:
    return tuple(draft.edits[slot] for slot in sorted(draft.edits))


def is_content(edit: Edit) -> bool:
    """Whether an edit of the full score changes what its parts are made from."""
    added = isinstance(edit, AddMark) and is_added(edit.markup)
    return added or isinstance(edit, SetPlayers | SetVisible | SetCredit)


def bare(part: Draft) -> Draft:
    """Give a part as it was written, with no layout."""
    return as_draft(
        part.document, (e for e in part.edits.values() if isinstance(e, MadeFrom | AddTacet))
    )


@dataclass(frozen=True)
class Past:
    """A piece's current version, and the record of its last preparation."""

    score: Score
    # By the documents' ids.
    made: Mapping[str, Made] = field(default_factory=dict)
    # The parts that a person removed before that.
    removed: Sequence[MadeFrom] = ()
    # Where its files are in the score that takes over from it, if either is a joined work.
    movements: Sequence[Movement] = ()
    # Its measures that other pieces take over, where a work is taken apart.
    elsewhere: frozenset[int] = frozenset()

    def aligned_with(self, full_score: Document) -> Alignment:
        match = align(self.score.full.document, full_score, self.movements)
        return replace(match, elsewhere=self.elsewhere)

    def _full(self) -> Line:
        """Take what a person has changed of the music itself as given from the start."""
        current = self.score.full
        if (made := self.made.get(current.document.id)) is None:
            return Line(current, None, current, None)
        start, auto = (as_draft(current.document, each) for each in (made.start, made.auto))
        added = [e for s, e in current.edits.items() if is_content(e) and auto.edits.get(s) != e]
        gone = [s for s, e in auto.edits.items() if is_content(e) and s not in current.edits]
        start, auto = (
            as_draft(d.document, (*d.without(gone).edits.values(), *added)) for d in (start, auto)
        )
        return Line(start, auto, current, made)

    def _forerunner(self, part: Draft) -> Draft:
        """Follow a part that was written again back to the one that was prepared."""
        gone = {each.document.id: each for each in self.score.removed}
        while part.document.id not in self.made:
            replaces = next((r.replaces for r in among(part.edits.values(), MadeFrom)), None)
            if replaces not in gone:
                break
            part = gone[replaces]
        return part

    def _part(self, current: Draft) -> Line:
        first = self._forerunner(current)
        if (made := self.made.get(first.document.id)) is None:
            return Line(current, None, current, None)
        start, auto = (as_draft(first.document, each) for each in (made.start, made.auto))
        if first is not current:
            same, new = Alignment.identity(self.score.full.document), bare(current)
            auto = carrier_for(auto, new, same).carried()
            start = new if made.own else carrier_for(start, new, same).carried()
        return Line(start, auto, current, made)

    @cached_property
    def lines(self) -> list[Line]:
        """Its documents, the full score first."""
        return [self._full(), *map(self._part, self.score.parts)]

    @property
    def unwanted(self) -> list[MadeFrom]:
        """The parts that castoff made and a person has removed, and not made again."""
        firsts = ((part, self._forerunner(part).document.id) for part in self.score.dropped)
        since = [
            recipe_of(part) for part, first in firsts if first in self.made and self.made[first].own
        ]
        there = (
            {recipe_of(part).reader for part in self.score.parts}
            if since or self.removed
            else set()
        )
        return [recipe for recipe in (*self.removed, *since) if recipe.reader not in there]

    @property
    def letters(self) -> dict[int, str]:
        """The rehearsal letters that castoff chose, by their measures."""
        made = self.made.get(self.score.full.document.id)
        if made is None:
            return {}
        marks = (edit for edit in made.auto if isinstance(edit, AddMark) and is_added(edit.markup))
        added = (mark for mark in marks if mark not in made.start)
        return {m.measure: s.text for m in added if (s := sign_for(m)).tag == "RehearsalMark"}

    @property
    def is_only_mended(self) -> bool:
        """Whether it has the same music and parts as when it was prepared."""
        full = self.lines[0]
        same = full.made is not None and in_order(full.start) == full.made.start
        return same and all(each.current.document.id in self.made for each in self.printed[1:])

    @property
    def with_parts(self) -> bool:
        """Whether its parts were printed. A lead sheet has only versions."""
        return any(line.made and not line.current.is_a_version for line in self.lines[1:])

    @property
    def printed(self) -> list[Line]:
        full, *parts = self.lines
        return [full, *(each for each in parts if self.with_parts or each.current.is_a_version)]
