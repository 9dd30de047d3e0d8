"""Works out what a run is asked for, from its call, a concert.toml and the last run."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from castoff.actors.concert import sources
from castoff.actors.concert.options import Choices, Options
from castoff.actors.concert.programme_file import Read
from castoff.actors.concert.record import Origin, Programme, Record
from castoff.actors.score.actor import Snapshot
from castoff.actors.support import paths
from castoff.engraving.errors import InvalidArgument


@dataclass(frozen=True)
class Scores:
    """What is to be prepared. With no files and no open score, the last request is repeated."""

    files: Sequence[str] = ()
    opened: Snapshot | None = None
    alone: bool = False


@dataclass(frozen=True)
class Request:
    """All that one run is asked for."""

    scores: Scores
    options: Options
    programme: Programme | None = None
    # The last run's sources, where its request is being repeated.
    again: Sequence[Origin] = ()
    # Whether `like` was followed by an earlier run, and is now only for pieces that are new here.
    like_is_old: bool = False


def _kept_since(old: Record, now: Choices) -> Choices:
    """Pick the options that were given after the concert.toml, and that its edit leaves alone."""
    assert old.concert_file
    then, fields = old.concert_file.choices, Choices.__struct_fields__
    unedited = (name for name in fields if getattr(then, name) == getattr(now, name))
    return Choices(**{name: getattr(old.choices, name) for name in unedited})


def _from_a_file(
    path: Path, read: Read, options: Options, old: Record | None, *, repeats: bool
) -> Request:
    """Follow a concert.toml. Its `like` is followed once for a piece, or it would undo mends."""
    written = read.written
    own = Choices.of(written)
    last = old.concert_file if old else None
    followed = last is not None and last.like == written.like and not options.like
    kept = _kept_since(old, own) if old and repeats else None
    options = msgspec.structs.replace(
        options,
        choices=Choices.of(options.choices, kept, own),
        like=options.like or written.like,
        accept=written.accept if options.accept is None else options.accept,
    )
    origin = sources.origin_of(path, paths.user_path(options.directory))
    programme = Programme(msgspec.structs.replace(origin, sha256=read.sha256), own, written.like)
    return Request(Scores(written.paths), options, programme, like_is_old=followed)


def request_of(
    scores: Scores, options: Options, old: Record | None, read: Callable[[Path], Read]
) -> Request:
    """Complete a call. One with no scores repeats `old`, with any edit of its concert.toml."""
    if any(name.lower().endswith(".toml") for name in scores.files):
        if scores.files[1:]:
            raise InvalidArgument("Name either scores or one concert.toml, which lists them.")
        path = paths.user_path(scores.files[0])
        return _from_a_file(path, read(path), options, old, repeats=False)
    if scores.files or scores.opened or old is None:
        return Request(scores, options)
    file = old.concert_file
    if file:
        path = sources.found_again(file.origin, paths.user_path(options.directory))
        if os.path.isfile(path) and read(path).sha256 != file.origin.sha256:
            return _from_a_file(path, read(path), options, old, repeats=True)
    options = msgspec.structs.replace(options, choices=Choices.of(options.choices, old.choices))
    return Request(replace(scores, alone=old.alone), options, file, old.sources)
