"""What a run says of its sources, and of how they stand to the earlier pieces."""

from collections import Counter
from collections.abc import Iterator, Sequence

from castoff.actors.concert import sources
from castoff.actors.concert.opening import Entry
from castoff.actors.concert.record import Kept, Stored


def _of_new_pieces(entries: Sequence[Entry], left: Sequence[Kept]) -> Iterator[str]:
    """Name each new piece that a person may have meant as a revision of one that has left."""
    for piece in (entry.piece for entry in entries if entry.piece and not entry.piece.own):
        heading = piece.heading
        for old, alike in ((k.cover.dossier, sources.has_the_notes_of(heading, k)) for k in left):
            if (old.title, old.movement) == (heading.title, heading.movement):
                yield (
                    f"{heading.title} has an earlier piece's title, but few of its notes, so it "
                    "has none of its mends or marked parts. If it should, save it as that file."
                )
            elif alike:
                yield (
                    f"{heading.title} has the notes of {old.title}, but another title and file "
                    "name, so it has none of that piece's mends or marked parts. If it should, "
                    "change only one of the two at a time."
                )


def warnings_of(
    entries: Sequence[Entry], own: Stored | None, left: Sequence[Kept]
) -> Iterator[str]:
    """Yield a run's warnings. `left` has the pieces that are no longer in its programme."""
    counts = Counter(tuple(origin.path for origin in entry.origins) for entry in entries)
    twice = (e.source for e in entries if counts[tuple(o.path for o in e.origins)] > 1)
    for name in dict.fromkeys(twice):
        yield (
            f"{name} is in the programme more than once. Each time has its own score_id, mends "
            "and marked parts, so mend each."
        )
    yield from _of_new_pieces(entries, [kept for kept in left if own and kept in own.pieces])
    for name in (name for entry in entries for name in entry.gone):
        yield f"{name} is no longer where it was, so the directory's own copy was used."
    for entry in entries:
        if entry.piece and entry.origins[1:]:
            yield f"{entry.source} are joined, as the movements of {entry.piece.heading.title}."
    for name in own.damaged if own else ():
        yield f".castoff/{name} was damaged, so its piece was prepared afresh, without its mends."
