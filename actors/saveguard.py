"""Every write outside the work folder. A set of files is written whole or not at all."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import msgspec
import trio

from castoff.actors.support import disk
from castoff.actors.support.paths import fingerprint, fingerprint_beside, fingerprint_of
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import SaveRefused, StorageFailed
from castoff.kernel import Actor, Ask

# A temporary file this old was left by a server that was killed in mid-save.
LEFTOVER_SECONDS = 3600
TEMPORARY = ".castoff-{}.tmp"
# After a colon, the file would be saved as a hidden stream of another.
_NOT_ON_WINDOWS = '<>:"|?*'


class Original(msgspec.Struct, frozen=True):
    """The file that a score was opened from."""

    path: str
    # What castoff has read there or written there. Anything else is the user's newer work.
    fingerprints: frozenset[str]
    # Of the files that were read from beside it, if any were looked for.
    beside: str | None = None

    def is_at(self, target: Path) -> bool:
        return _same(target, Path(self.path))

    def changed(self) -> bool:
        """Whether the file, or one that goes with it, is no longer as castoff knew it."""
        path = Path(self.path)
        if fingerprint_of(path) not in self.fingerprints:
            return True
        return self.beside is not None and fingerprint_beside(path) != self.beside


class Rules(msgspec.Struct, frozen=True):
    """What a save may replace or make."""

    overwrite: bool = False
    original: Original | None = None
    may_replace_original: bool = False
    make_folder: bool = False
    # The fingerprints of files that castoff wrote and may replace, with no backup. If this is
    # set, a file that has the right content already is left as it is.
    ours: frozenset[str] | None = None

    def owns(self, target: Path) -> bool:
        return bool(self.ours) and fingerprint_of(target) in (self.ours or ())


class Written(msgspec.Struct, frozen=True):
    """The files that were saved, and the backups of those that they replaced."""

    paths: list[str]
    backups: list[str]


class Vet(Ask[None], frozen=True):
    """Refuses now what `Write` would, before time is spent on the content."""

    targets: Collection[Path]
    rules: Rules


class Write(Ask[Written], frozen=True):
    """Asks for these files to be written, all or none."""

    files: Mapping[Path, bytes]
    rules: Rules


class Tidy(Ask[None], frozen=True):
    """Asks for files inside a folder to be moved, or where they have no new place, deleted.

    The folders that they leave empty go too.
    """

    moves: Mapping[Path, Path | None]
    inside: Path


class SaveGuard(Actor):
    """The actor through which every file reaches the user's folders."""

    def __init__(self, settings: Settings) -> None:
        self._forbidden = _NOT_ON_WINDOWS if settings.platform == "win32" else ""
        self._protected = {
            settings.work: "castoff's work folder",
            settings.sandbox / "runs": "castoff's folder for engine runs",
            **dict.fromkeys(settings.readonly, "read-only (MSCORE_MCP_READONLY_DIRS)"),
        }

    async def handle(self, message: Ask[Any]) -> object:
        match message:
            case Vet():
                with _saving(message.targets):
                    await trio.to_thread.run_sync(self._vet, message.targets, message.rules)
                return None
            case Write():
                with _saving(message.files):
                    return await trio.to_thread.run_sync(self._write, message.files, message.rules)
            case Tidy():
                with _saving([message.inside]):
                    await trio.to_thread.run_sync(self._tidy, message.moves, message.inside)
                return None
        raise TypeError(message)

    def _tidy(self, moves: Mapping[Path, Path | None], inside: Path) -> None:
        for old, new in moves.items():
            for place in filter(None, (old, new)):
                self._vet_place(place, Rules(make_folder=True))
            if new is None:
                disk.patiently(partial(Path.unlink, missing_ok=True), old)
            else:
                new.parent.mkdir(parents=True, exist_ok=True)
                disk.patiently(os.replace, old, new)
            for folder in takewhile(inside.__ne__, old.parents):
                _quietly(os.rmdir, folder)

    def _vet(self, targets: Collection[Path], rules: Rules) -> None:
        for target in targets:
            self._vet_place(target, rules)
            if target.is_symlink():
                raise SaveRefused(f"{target} is a symbolic link. Send the path of a real file.")
            if target.exists():
                _vet_replacing(target, rules)

    def _vet_place(self, target: Path, rules: Rules) -> None:
        if bad := sorted(set("".join(target.parts[1:])) & set(self._forbidden)):
            raise SaveRefused(f"Windows allows no {' or '.join(bad)} in a name. Rename {target}.")
        real = Path(os.path.realpath(target.parent))
        for folder, why in self._protected.items():
            if any(_same(above, folder) for above in (real, *real.parents)):
                raise SaveRefused(f"{target} is inside {folder}, which is {why}. Save elsewhere.")
        if not real.is_dir() and (real.exists() or not rules.make_folder):
            raise SaveRefused(f"There is no folder {target.parent}. Save into one that exists.")

    def _write(self, files: Mapping[Path, bytes], rules: Rules) -> Written:
        """Stage every file and then publish them, undoing it all on any failure."""
        paths = [str(path) for path in files]
        if rules.ours is not None:
            files = {t: data for t, data in files.items() if fingerprint_of(t) != fingerprint(data)}
        self._vet(files, rules)
        folders = {target.parent for target in files}
        for folder in folders:
            _remove_leftovers(folder)
        backups: list[Path] = []
        spare: list[Path] = []
        with ExitStack() as rollback:

            def on_failure(action: Callable[..., object], *paths: Path) -> None:
                rollback.callback(_quietly, action, *paths)

            staged = {}
            for target, content in files.items():
                for folder in reversed(target.parents):
                    if not folder.exists():
                        folder.mkdir()
                        on_failure(os.rmdir, folder)
                staged[target] = _temporary_beside(target)
                on_failure(os.unlink, staged[target])
                disk.write_new(staged[target], content)
            self._vet(files, rules)  # Writing took time, in which the user may have saved.
            for target, temporary in staged.items():
                if target.exists() and ((owned := rules.owns(target)) or rules.overwrite):
                    (spare if owned else backups).append(backup := _back_up(target))
                    # One step, so that a backup that cannot be put back is at least not deleted.
                    on_failure(_restore, backup, target, temporary)
                    _quietly(shutil.copymode, target, temporary)
                    disk.patiently(os.replace, temporary, target)
                else:
                    _publish_new(temporary, target)
                    on_failure(os.unlink, target)
            rollback.pop_all()
        for backup in spare:
            _quietly(os.unlink, backup)
        for folder in folders:
            disk.sync_folder(folder)
        return Written(paths, [str(path) for path in backups])


@contextmanager
def _saving(targets: Collection[Path]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = "Put that right"
        if disk.is_held(error):
            held = error.filename2 or error.filename or min(targets)
            cure = f"If {Path(held).name} is open in a PDF reader or another program, close it"
        raise StorageFailed(
            f"Nothing was saved as {min(targets)}: {error.strerror or error}. "
            f"{cure}, or save to another place."
        ) from None


def _temporary_beside(target: Path) -> Path:
    return target.with_name(TEMPORARY.format(secrets.token_hex(6)))


def _remove_leftovers(folder: Path) -> None:
    for file in folder.glob(TEMPORARY.format("[0-9a-f]" * 12)):
        with suppress(OSError):
            # Not the time of writing, which a backup takes over from its original.
            if time.time() - file.stat().st_ctime > LEFTOVER_SECONDS:
                file.unlink()


def _restore(backup: Path, target: Path, temporary: Path) -> None:
    if temporary.exists():  # The target was never replaced.
        disk.patiently(backup.unlink)
    else:
        disk.patiently(backup.replace, target)


def _quietly(action: Callable[..., object], *paths: Path) -> None:
    with suppress(OSError):
        action(*paths)


def _same(a: Path, b: Path) -> bool:
    """Whether two paths are one file. Neither links nor letter case can hide that."""
    try:
        return a.samefile(b)
    except OSError:
        return os.path.realpath(a) == os.path.realpath(b)


def _vet_replacing(target: Path, rules: Rules) -> None:
    """Refuse to replace a file unless the rules allow it."""
    if not target.is_file():
        raise SaveRefused(f"{target} is a folder or a device. Send the path of a file.")
    if rules.original and rules.original.is_at(target):
        if not rules.may_replace_original:
            raise SaveRefused(f"{target} is the score's original file. Save elsewhere.")
        if rules.original.changed():
            raise SaveRefused(
                f"{target} has changed on disk since it was opened, and saving would lose those "
                "changes. Save under another name, or score_open it again and redo the layout."
            )
    if not (rules.overwrite or rules.owns(target)):
        raise SaveRefused(
            f"{target} exists. Choose another name, or have it replaced, after a backup, with "
            "overwrite (--overwrite on the command line)."
        )
    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise SaveRefused(f"{target} is write-protected. Save under another name.")


def _publish_new(temporary: Path, target: Path) -> None:
    """Give a staged file its name. A link, unlike a rename, cannot replace another."""
    try:
        os.link(temporary, target)
    except OSError:
        if os.path.lexists(target):
            raise FileExistsError(f"{target.name} exists") from None
        # FAT and many network shares have no links, and each has its own way of saying so.
        disk.patiently(os.rename, temporary, target)
    else:
        disk.patiently(temporary.unlink)


def _back_up(target: Path) -> Path:
    """Copy a file to a dated name beside it."""
    stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
    backup = target.with_name(f"{target.name}.bak-{stamp}")
    temporary = _temporary_beside(target)
    try:
        disk.write_new(temporary, target.read_bytes())
        _quietly(shutil.copystat, target, temporary)
        _publish_new(temporary, backup)
    finally:
        _quietly(os.unlink, temporary)
    disk.sync_folder(backup.parent)  # The backup must be on the disk before its original goes.
    return backup
