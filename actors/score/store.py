"""One score's folder. Blocking calls, for a thread.

Several servers may share a folder. The log is only ever appended to, so reading needs no lock;
whoever appends holds the folder's lock, which the system frees when its holder dies.
"""

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import filelock
import msgspec

from castoff.actors.score import records
from castoff.actors.score.records import Manifest, Record
from castoff.actors.support import disk
from castoff.actors.support.paths import fingerprint
from castoff.engraving.errors import DamagedHistory, NotFound, Refusal, StorageFailed, TooNew

_ID = re.compile(r"[0-9a-f]{8}")
_MARK, _NOTES = "mark.json", "notes.json"
_LOST = b"records were lost here\n"  # It reads as damage from then on.
_SHORTEST_RECORD = 80  # The bytes of a line that makes a version, at the least.


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def new_id() -> str:
    """Make an id. It starts with a letter, or a client could take it for a number."""
    return secrets.choice("abcdef") + secrets.token_hex(4)[1:]


@contextmanager
def _storing(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageFailed(
            f"The history in {place} cannot be used, so nothing was changed: {error}. "
            "Put that right, or set MSCORE_MCP_WORK to another folder."
        ) from None


class _Format(msgspec.Struct):
    format: int


class _Mark(msgspec.Struct):
    """How far the log had got, kept apart from it so that a loss can be seen."""

    version: int
    log_bytes: int


class Store:
    """The files of one score's history."""

    def __init__(self, work: Path, score_id: str) -> None:
        self.score_id = score_id
        self.folder = work / "scores" / score_id
        self._log = self.folder / "history.log"
        self._read_up_to = 0
        self._last_line = b""
        self._written_at = 0
        self._lock = filelock.FileLock(self.folder / "lock", thread_local=False)
        if not _ID.fullmatch(score_id):
            raise self._unknown()

    def _unknown(self) -> NotFound:
        return NotFound(
            f"There is no score with score_id {self.score_id[:60]!r}. "
            "Send one from score_list, or score_open a file."
        )

    @classmethod
    def ids(cls, work: Path) -> list[str]:
        """List the scores in a work folder."""
        with _storing(work):
            return [folder.name for folder in work.glob("scores/*") if _ID.fullmatch(folder.name)]

    @classmethod
    def create(
        cls,
        work: Path,
        manifest: Manifest,
        original: bytes,
        base: bytes,
        source: str = "",
        versions: Mapping[str, bytes] | None = None,
        score_id: str | None = None,
    ) -> str:
        """Store a new score, and return its id. The folder gets its name only when it is whole.

        `source` names what it was converted from, and how. Scores with one source share files.
        `versions` has the files of a history that it starts with. It takes the place of any score
        that has this `score_id`.
        """
        score_id = cls(work, score_id or new_id()).score_id
        staging, replaced = (work / "scores" / f".{age}-{new_id()}" for age in ("new", "old"))
        suffix = re.sub(r"[^.a-z]", "", Path(manifest.path).suffix.lower())[:12]
        with _storing(work):
            try:
                staging.mkdir(parents=True)
                twin = cls.opened_from(work, source)
                for name, content in ((f"original{suffix}", original), ("base.mscz", base)):
                    disk.share_or_write(
                        staging / name, content, twin.folder / name if twin else None
                    )
                for name, content in {"history.log": b"", **(versions or {})}.items():
                    disk.write_new(staging / name, content)
                disk.write_new(staging / "score.json", msgspec.json.encode(manifest))
                disk.sync_folder(staging)
                if staging.with_name(score_id).exists():
                    disk.patiently(staging.with_name(score_id).rename, replaced)
                disk.patiently(staging.rename, staging.with_name(score_id))
            finally:
                for folder in (staging, replaced):
                    shutil.rmtree(folder, ignore_errors=True)
        disk.sync_folder(staging.parent)
        if source:
            with suppress(OSError):  # It only saves space and time.
                (work / "opened").mkdir(exist_ok=True)
                (work / "opened" / source).write_text(score_id)
        return score_id

    @classmethod
    def opened_from(cls, work: Path, source: str) -> "Store | None":
        """Find the score that was last opened from this source, if it is still there."""
        with suppress(OSError, ValueError, NotFound):
            store = cls(work, (work / "opened" / source).read_text())
            store.check_exists()
            return store
        return None

    def check_exists(self) -> None:
        """Refuse an id that has no folder."""
        if not os.path.isdir(self.folder):
            raise self._unknown()

    def _damaged(self, name: str) -> DamagedHistory:
        return DamagedHistory(
            f"{self.folder / name} is missing or damaged, so this score cannot be opened. "
            "score_open your file again; a copy of it as it was is in that folder."
        )

    def manifest(self) -> Manifest:
        """Read the manifest, or refuse a damaged or newer one."""
        self.check_exists()
        try:
            data = (self.folder / "score.json").read_bytes()
            if msgspec.json.decode(data, type=_Format).format > records.FORMAT:
                raise TooNew(records.NEWER)
            return msgspec.json.decode(data, type=Manifest)
        except (OSError, ValueError, msgspec.DecodeError):
            raise self._damaged("score.json") from None

    def base(self, manifest: Manifest) -> bytes:
        """Read version 0, or refuse it if it is damaged."""
        with suppress(OSError):
            data = (self.folder / "base.mscz").read_bytes()
            if fingerprint(data) == manifest.base_sha256:
                return data
        raise self._damaged("base.mscz")

    def original(self) -> bytes:
        """Read the user's file as it was opened. Empty if it is missing or damaged."""
        with suppress(OSError, StopIteration, Refusal):
            data = next(self.folder.glob("original*")).read_bytes()
            if fingerprint(data) == self.manifest().original_sha256:
                return data
        return b""

    def documents(self, name: str) -> bytes | None:
        """Read a zip of added documents. None if it is missing or damaged."""
        with suppress(OSError):
            data = (self.folder / Path(name).name).read_bytes()
            if documents_name(data) == name:
                return data
        return None

    def add_documents(self, zipped: bytes) -> str:
        """Store a zip of added documents, and return its name."""
        name = documents_name(zipped)
        staged = self.folder / "parts.tmp"
        with _storing(self.folder):
            staged.unlink(missing_ok=True)
            try:
                disk.write_new(staged, zipped)
                staged.replace(self.folder / name)
            finally:
                staged.unlink(missing_ok=True)
        disk.sync_folder(self.folder)
        return name

    def has_news(self) -> bool:
        """Whether the log has changed since it was read."""
        try:
            log = self._log.stat()
        except OSError:
            return True
        return (log.st_size, log.st_mtime_ns) != (self._read_up_to, self._written_at)

    def rewind(self) -> None:
        self._read_up_to, self._last_line = 0, b""

    def news(self) -> list[Record | None] | None:
        """Read the whole records since the last call.

        A last line without a newline is an unfinished write, and is skipped. None means that the
        log no longer holds what was read: `rewind`, and read it all again.
        """
        self.check_exists()
        with _storing(self.folder):
            if not self._log.exists():
                self._log.write_bytes(b"the log was missing\n")  # It reads as damage from now on.
            with self._log.open("rb") as log:
                self._written_at = os.fstat(log.fileno()).st_mtime_ns
                log.seek(self._read_up_to - len(self._last_line))
                if log.read(len(self._last_line)) != self._last_line:
                    return None
                lines = log.read().split(b"\n")[:-1]
        found = [records.decode(line) for line in lines]
        if lines:
            self._read_up_to += sum(len(line) + 1 for line in lines)
            self._last_line = lines[-1] + b"\n"
        return found

    def furthest(self) -> tuple[int, bool]:
        """Give the highest version known to have been made, and whether the log has lost its end.

        Call this with the news read.
        """
        mark = _Mark(0, 0)
        with suppress(OSError, msgspec.DecodeError):
            mark = msgspec.json.decode((self.folder / _MARK).read_bytes(), type=_Mark)
        with _storing(self.folder), self._log.open("rb") as log:
            log.seek(self._read_up_to)
            rest = log.read()
        # Whole lines are another server's news. A killed writer leaves text, and never zeros.
        whole = self._read_up_to + rest.rfind(b"\n") + 1
        zeroed = b"\0" in rest
        cut_short = whole < mark.log_bytes or zeroed
        if cut_short and not mark.log_bytes:
            # With no mark, as many versions as would fit are spent.
            return (self._read_up_to + len(rest)) // _SHORTEST_RECORD, True
        return mark.version, cut_short

    def append(self, record: Record, version: int = 0) -> None:
        """Add a record, which comes back as news. Call with the lock held and the news read.

        `version` is the highest that has been made, this record's included.
        """
        self.check_exists()
        line = (_LOST if self.furthest()[1] else b"") + records.encode(record)
        with _storing(self.folder), self._log.open("r+b", buffering=0) as log:
            if log.seek(0, os.SEEK_END) < self._read_up_to:
                raise OSError("its log was cut short during the edit")
            end = log.seek(self._read_up_to)
            mark = _Mark(version, end + len(line))
            log.truncate()  # whatever a killed writer left half done
            try:
                while line:
                    line = line[log.write(line) :]
                os.fsync(log.fileno())
            except OSError:
                log.truncate(end)
                raise
        with suppress(OSError):  # After the log, so that it never claims more than was stored.
            (self.folder / "mark.tmp").write_bytes(msgspec.json.encode(mark))
            (self.folder / "mark.tmp").replace(self.folder / _MARK)

    def notes(self) -> dict[str, str]:
        """Read what has been noted beside the history, by subject."""
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((self.folder / _NOTES).read_bytes(), type=dict[str, str])
        return {}

    def put_note(self, subject: str, text: str) -> None:
        """Note something beside the history. Call with the lock held."""
        with _storing(self.folder):
            (self.folder / "notes.tmp").write_bytes(
                msgspec.json.encode(self.notes() | {subject: text})
            )
            (self.folder / "notes.tmp").replace(self.folder / _NOTES)

    def try_lock(self) -> bool:
        """Take the folder's lock if it is free."""
        self.check_exists()
        with _storing(self.folder):
            try:
                self._lock.acquire(blocking=False)
            except filelock.Timeout:
                return False
        return True

    def unlock(self) -> None:
        self._lock.release()

    def discard(self) -> None:
        """Delete the score, with the lock held. It is gone at once, however far that gets."""
        doomed = self.folder.with_name(f".old-{self.score_id}")
        with _storing(self.folder):
            if os.name == "nt":
                self.unlock()  # Windows renames no folder that has an open file.
            disk.patiently(self.folder.rename, doomed)
        shutil.rmtree(doomed, ignore_errors=True)

    def last_change(self) -> float:
        """Give the time of the last record."""
        with suppress(OSError):
            return self._log.stat().st_mtime
        return 0.0

    def sizes(self) -> dict[tuple[int, int], int]:
        """Measure its files in bytes, by device and inode, so that a shared one can count once."""
        with suppress(OSError):
            return {(s.st_dev, s.st_ino): s.st_size for s in map(Path.stat, self.folder.iterdir())}
        return {}


def documents_name(zipped: bytes) -> str:
    return f"parts-{fingerprint(zipped)[:24]}.zip"
