"""A score's versions, as its records tell them. Does no I/O."""

from collections.abc import Callable

from castoff.actors.score.records import PREPARED, REVISED, Delta, Edited, Moved, Overwrote, Record
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score, parts_in
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.score.edits import Edit, Slot


class History:
    """The line of versions that undo and redo move along."""

    def __init__(self, base: Score, read_documents: Callable[[str], bytes | None]) -> None:
        self._read_documents = read_documents
        self._base = base
        self._additions: dict[int, tuple[Draft, ...]] = {}
        self._built: tuple[int, Score] = (0, base)
        # The versions that undo and redo can reach, after version 0.
        self.line: list[Edited] = []
        self.position = 0
        self.next_version = 1
        self.overwrites: set[str] = set()
        self.lost = 0
        # Whether records are known to be missing from the end of the log.
        self.cut_short = False

    @property
    def numbers(self) -> list[int]:
        return [0, *(record.version for record in self.line)]

    @property
    def version(self) -> int:
        return self.line[self.position - 1].version if self.position else 0

    def replay(self, record: Record | None) -> None:
        """Take in the next record, or None for a damaged one.

        A version that rests on a lost one is lost too.
        """
        match record:
            case None:
                self.lost += 1
                self.next_version += 1  # It may have been a version, whose number is spent.
            case Edited():
                self.next_version = max(self.next_version, record.version + 1)
                position = self._position_of(record.parent)
                if position is None or not self._add_documents(record):
                    self.lost += 1
                else:
                    for dropped in self.line[position:]:
                        self._additions.pop(dropped.version, None)
                    self.line[position:] = [record]
                    self.position = position + 1
            case Moved():
                position = self._position_of(record.version)
                self.position = self.position if position is None else position
            case Overwrote():
                self.overwrites.add(record.sha256)

    def reached(self, version: int, cut_short: bool) -> None:
        """Take in what is known apart from the log: the last number used, and any loss."""
        self.next_version, self.cut_short = max(self.next_version, version + 1), cut_short

    def _position_of(self, version: int) -> int | None:
        for position in range(len(self.line), 0, -1):
            if self.line[position - 1].version == version:
                return position
        return 0 if version == 0 else None

    def _add_documents(self, record: Edited) -> bool:
        if record.documents:
            zipped = self._read_documents(record.documents)
            if zipped is None:
                return False
            parts = parts_in(zipped, self._base.full.document)
            self._additions[record.version] = tuple(map(Draft, parts))
        return True

    def _stops(self) -> list[int]:
        """List the positions at which undo and redo stop.

        Preparing again goes with the mend before it, since the next run would only do it again.
        Nothing goes back past a revision, which would lose the mends that it has taken over.
        """
        said = [record.did for record in self.line]
        first = next((at for at, did in enumerate(said) if did in (PREPARED, REVISED)), len(said))
        mend = next((at for at in range(first + 1, len(said)) if said[at] != PREPARED), len(said))
        passed = {at for at in range(mend, len(said)) if said[at] == PREPARED}
        floor = min(first + 1 if REVISED in said else 0, self.position)
        return [at for at in range(floor, len(said) + 1) if at not in passed - {self.position}]

    def step(self, steps: int) -> int:
        """Find the version that many steps forward, or back if negative."""
        stops = self._stops()
        here = stops.index(self.position)
        if not 0 <= here + steps < len(stops):
            verb, room = ("undo", here) if steps < 0 else ("redo", len(stops) - here - 1)
            advice = f"Send steps up to {room}." if room else "See score_status."
            raise InvalidArgument(
                f"There {'is' if room == 1 else 'are'} {room} to {verb}. {advice}"
            )
        return self.numbers[stops[here + steps]]

    def leading_to(self, version: int) -> list[Edited]:
        """List the records that make a version, or refuse its number."""
        position = self._position_of(version)
        if position is None:
            numbers = self.numbers
            listing = ", ".join(map(str, numbers[-20:]))
            raise NotFound(
                f"There is no version {version}, or an edit after an undo dropped it. "
                f"The {'latest ' if len(numbers) > 20 else ''}versions are {listing}."
            )
        return self.line[:position]

    def score(self, version: int) -> Score:
        """Build a version."""
        records = self.leading_to(version)
        # Most calls are about the version last built, or one after it.
        start = self._position_of(self._built[0])
        if start is None or start > len(records):
            start, self._built = 0, (0, self._base)
        if start < len(records):
            self._built = (version, self._advance(self._built[1], records[start:]))
        return self._built[1]

    def _advance(self, score: Score, records: list[Edited]) -> Score:
        """Apply records to the version before them."""
        drafts = [*score.drafts, *score.removed]
        edits: dict[str, dict[Slot, Edit]] = {d.document.id: dict(d.edits) for d in drafts}
        for record in records:
            drafts += self._additions.get(record.version, ())
            for change in record.changes:
                standing = edits.setdefault(change.document, {})
                for edit in change.dropped:
                    standing.pop(edit.slot, None)
                standing.update((edit.slot, edit) for edit in change.added)
        full, *parts = (Draft(d.document, edits.get(d.document.id, {})) for d in drafts)
        return Score(full, tuple(parts)).settled()


def changes_between(before: Score, after: Score) -> tuple[Delta, ...]:
    """Work out how each document's edits differ between two versions."""
    old_edits = {draft.document.id: draft.edits for draft in before.drafts}
    found = []
    for draft in after.drafts:
        old, new = old_edits.get(draft.document.id, {}), draft.edits
        added = tuple(edit for slot, edit in new.items() if old.get(slot) != edit)
        dropped = tuple(edit for slot, edit in old.items() if slot not in new)
        if added or dropped:
            found.append(Delta(draft.document.id, added, dropped))
    return tuple(found)
