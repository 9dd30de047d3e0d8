"""The files that a programme is made from, and which earlier piece each is a revision of."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path, PureWindowsPath

from castoff.actors.concert.record import Kept, Origin
from castoff.actors.support import paths
from castoff.engraving import words
from castoff.engraving.concert import content
from castoff.engraving.concert.describing import Heading
from castoff.engraving.errors import InvalidArgument

# Shares of the measures of two scores.
_HARDLY_THE_SAME, _MOSTLY_THE_SAME = 0.15, 0.8


def origin_of(path: Path, directory: Path, sha256: str = "", beside: str | None = None) -> Origin:
    """Describe a source of a directory."""
    relative = ""
    with suppress(ValueError):  # They are on two drives.
        relative = Path(os.path.relpath(path, directory)).as_posix()
    whole, relative = words.printable(str(path)), words.printable(relative)
    return Origin(path=whole, relative=relative, sha256=sha256, beside=beside)


def name_of(origin: Origin) -> str:
    return PureWindowsPath(origin.path).name  # That takes either kind of slash.


def found_again(origin: Origin, directory: Path) -> Path:
    """Find an earlier run's source, which may have been moved with the directory."""
    near = Path(os.path.normpath(directory / origin.relative))
    return near if origin.relative and os.path.isfile(near) else Path(origin.path)


def is_unchanged(path: Path, origin: Origin) -> bool:
    """Whether a file, and any that are read with it, are as they were."""
    same = paths.fingerprint_of(path) == origin.sha256
    return same and (origin.beside is None or paths.fingerprint_beside(path) == origin.beside)


def take_unchanged(files: Sequence[Path], earlier: list[Kept]) -> list[Kept | None]:
    """Find the earlier piece that each file still is, and take it out of the list."""
    found: list[Kept | None] = [None] * len(files)
    # A file that is in the programme twice keeps its own piece, which its neighbours tell.
    before = list(earlier)
    order = SequenceMatcher(
        None, [kept.cover.origins[0].path for kept in before], list(map(str, files)), False
    )
    for old, new, size in order.get_matching_blocks():
        for at, kept in enumerate(before[old : old + size], new):
            (origin, *others) = kept.cover.origins
            if not others and is_unchanged(files[at], origin):
                found[at] = earlier.pop(earlier.index(kept))
    for same_path in (True, False):
        for at, path in enumerate(files):
            for kept in list(earlier) if found[at] is None else ():
                (origin, *others) = kept.cover.origins
                if (
                    not others
                    and (origin.path == str(path) or not same_path)
                    and is_unchanged(path, origin)
                ):
                    found[at] = earlier.pop(earlier.index(kept))
                    break
    return found


def has_the_notes_of(heading: Heading, kept: Kept) -> bool:
    return content.likeness(heading.sample, kept.cover.sample) > _MOSTLY_THE_SAME


def is_other_music(heading: Heading, kept: Kept) -> bool:
    sample = kept.cover.sample
    return bool(sample) and content.likeness(heading.sample, sample) <= _HARDLY_THE_SAME


def take_revised(
    origin: Origin, heading: Heading, earlier: list[Kept], *, sure: bool
) -> Kept | None:
    """Find the earlier piece that a score is a revision of, and take it out of the list.

    It goes by title, movement and file. With `sure`, a score that fits several is refused.
    """
    tests: list[Callable[[Kept], bool]] = [
        lambda kept: kept.cover.dossier.title == heading.title,
        lambda kept: any(name_of(each) == name_of(origin) for each in kept.cover.origins),
    ]

    def likeness(kept: Kept) -> tuple[int, bool, bool, bool]:
        movement = kept.cover.dossier.movement == heading.movement
        titled, named = (test(kept) for test in tests)
        # Another movement of the same work is no revision.
        titled = titled and (movement or named or kept.cover.follows)
        # Nor is another work, though many a file is called "score".
        named = named and (titled or not is_other_music(heading, kept))
        return (
            titled + named,
            movement,
            has_the_notes_of(heading, kept),
            kept.cover.origins[0].path == origin.path,
        )

    ranks = list(map(likeness, earlier))
    if not ranks or not max(ranks)[0]:
        return None
    if ranks.count(max(ranks)) > 1 and sure:
        raise InvalidArgument(
            f"It is not clear which earlier piece {name_of(origin)} is a revision of. Give it that "
            "piece's title and file name, or prepare it alone with that piece's own folder as like."
        )
    return earlier.pop(ranks.index(max(ranks)))
