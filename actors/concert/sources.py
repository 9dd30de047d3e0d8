"""The files that a programme is made from, and which earlier piece each is a revision of."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from operator import attrgetter
from pathlib import Path, PureWindowsPath

from msgspec.structs import replace

from castoff.actors.concert.record import Kept, Origin
from castoff.actors.score.records import Manifest
from castoff.actors.support import paths
from castoff.engraving import words
from castoff.engraving.concert import content
from castoff.engraving.concert.describing import Heading
from castoff.engraving.revising.aligning import Movement, paired

# Shares of the measures of two scores.
_HARDLY_THE_SAME, _MOSTLY_THE_SAME = 0.15, 0.8
_Rank = tuple[int, ...]


def origin_of(path: Path, directory: Path, like: Origin | None = None) -> Origin:
    """Describe a source of a directory. It has the content and label of `like`."""
    relative = ""
    with suppress(ValueError):  # They are on two drives.
        relative = Path(os.path.relpath(path, directory)).as_posix()
    whole, relative = words.printable(str(path)), words.printable(relative)
    return replace(like or Origin(path="", relative="", sha256=""), path=whole, relative=relative)


def read_as(origin: Origin, manifest: Manifest) -> Origin:
    """Give a source the content that was read from it."""
    return replace(origin, sha256=manifest.original_sha256, beside=manifest.beside_sha256)


def name_of(origin: Origin) -> str:
    return PureWindowsPath(origin.path).name  # That takes either kind of slash.


def found_again(origin: Origin, directory: Path) -> Path:
    """Find an earlier run's source, which may have been moved with the directory."""
    near = Path(os.path.normpath(directory / origin.relative))
    return near if origin.relative and os.path.isfile(near) else Path(origin.path)


def known_as(path: Path, earlier: Sequence[Origin]) -> Origin | None:
    """Find an earlier source that a file, and any that are read with it, still are."""
    sha256 = paths.fingerprint_of(path)
    same = (origin for origin in earlier if origin.sha256 == sha256)
    return next((o for o in same if o.beside in (None, paths.fingerprint_beside(path))), None)


def _paths(origins: Sequence[Origin]) -> tuple[str, ...]:
    return tuple(origin.path for origin in origins)


def is_made_of(kept: Kept, origins: Sequence[Origin]) -> bool:
    return [o.content for o in kept.cover.origins] == [o.content for o in origins]


def take_unchanged(pieces: Sequence[Sequence[Origin]], earlier: list[Kept]) -> list[Kept | None]:
    """Find the earlier piece that each still is, and take it out of the list."""
    old, new = [_paths(kept.cover.origins) for kept in earlier], list(map(_paths, pieces))
    # A file that is in the programme twice keeps its own piece, which its neighbours tell.
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    in_place = {(a + step, b + step) for a, b, size in blocks for step in range(size)}
    ranks = {
        (a, b): ((a, b) in in_place, old[a] == new[b])
        for a, kept in enumerate(earlier)
        for b, origins in enumerate(pieces)
        if is_made_of(kept, origins)
    }
    return _take(ranks, len(pieces), earlier)


def _take(
    ranks: Mapping[tuple[int, int], _Rank], count: int, earlier: list[Kept]
) -> list[Kept | None]:
    """Pair earlier pieces with new ones, the likeliest pair first. `ranks` is by their places."""
    taken: dict[int, int] = {}
    for a, b in sorted(ranks, key=ranks.__getitem__, reverse=True):
        if b not in taken and a not in taken.values():
            taken[b] = a
    found = [earlier[taken[b]] if b in taken else None for b in range(count)]
    earlier[:] = [kept for a, kept in enumerate(earlier) if a not in taken.values()]
    return found


def has_the_notes_of(heading: Heading, kept: Kept) -> bool:
    return content.likeness(heading.sample, kept.cover.sample) > _MOSTLY_THE_SAME


def _likeness(origins: Sequence[Origin], heading: Heading, kept: Kept) -> _Rank | None:
    """Rank a score as a revision of an earlier piece. None if it is another one."""
    cover = kept.cover
    notes = content.likeness(heading.sample, cover.sample) if cover.sample else 1.0
    title, movement = cover.as_titled[0], cover.as_titled[1] == heading.movement
    named = not {*map(name_of, origins)}.isdisjoint(map(name_of, cover.origins))
    same_file = not {*_paths(origins)}.isdisjoint(_paths(cover.origins))
    # Another movement of the same work is no revision.
    titled = heading.title in (title, cover.dossier.title) and (movement or named or cover.follows)
    # Nor is another "Gloria", or another "score.mscz". Its own file may have been transposed.
    is_other = notes <= _HARDLY_THE_SAME and not (titled and same_file)
    shares = not {o.content for o in origins}.isdisjoint(o.content for o in cover.origins)
    if not shares and (is_other or not (titled or named)):
        return None
    return notes > _HARDLY_THE_SAME, titled + named, movement, notes > _MOSTLY_THE_SAME, same_file


def take_revised(
    pieces: Sequence[tuple[Sequence[Origin], Heading]], earlier: list[Kept]
) -> list[Kept | None]:
    """Find the earlier piece that each score is a revision of, and take it out of the list.

    It goes by title, movement, file and notes.
    """
    ranks = {
        (a, b): rank
        for a, kept in enumerate(earlier)
        for b, piece in enumerate(pieces)
        if (rank := _likeness(*piece, kept))
    }
    return _take(ranks, len(pieces), earlier)


def _are_among(some: Sequence[Origin], every: Sequence[Origin]) -> bool:
    """Whether each of some files is one of the others, by its path or by its bytes."""
    keys = {key for origin in every for key in (origin.path, origin.sha256)}
    return all({origin.path, origin.sha256} & keys for origin in some)


def movements_among(origins: Sequence[Origin], earlier: Sequence[Kept]) -> list[Kept]:
    """Find the earlier pieces that are now movements of a joined one."""
    return [kept for kept in earlier if origins[1:] and _are_among(kept.cover.origins, origins)]


def works_with(origins: Sequence[Origin], earlier: Sequence[Kept]) -> list[Kept]:
    """Find the earlier joined piece of whose files these are some."""
    larger = (kept for kept in earlier if len(kept.cover.origins) > len(origins))
    return [kept for kept in larger if _are_among(origins, kept.cover.origins)]


def _spans(origins: Sequence[Origin]) -> list[range]:
    """Give each file's measures in their joined score, from 0."""
    counts = (origin.label.measures if origin.label else 0 for origin in origins)
    return [range(*ends) for ends in pairwise(accumulate(counts, initial=0))]


def shared_movements(old: Sequence[Origin], new: Sequence[Origin]) -> list[Movement]:
    """Find where the files of an earlier piece are in a later one, where either has several.

    It is empty unless all of one's files are found in the other, and in the same order.
    """
    keys = (attrgetter("content"), attrgetter("path"), name_of)
    found = sorted(paired(*(([*map(key, old)], [*map(key, new)]) for key in keys)).items())
    in_order = all(a[1] < b[1] for a, b in pairwise(found))
    known = all(origin.label for origin in (*old, *new))
    if not (known and in_order and (old[1:] or new[1:])) or len(found) < min(len(old), len(new)):
        return []
    were, are = _spans(old), _spans(new)
    return [Movement(were[a], are[b]) for a, b in found]
