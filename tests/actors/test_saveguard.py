import os
import re
import sys
from pathlib import Path
from unittest import mock

import pytest

from castoff.actors import saveguard
from castoff.actors.saveguard import Rules, SaveGuard, Vet, Write
from castoff.actors.support import disk
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import SaveRefused, StorageFailed
from tests.support.disks import contents, full_disk, no_hard_links, read_only

OVERWRITE = Rules(overwrite=True)
LINKS = pytest.mark.posix("symbolic links")


@pytest.fixture
def guard(env, tmp_path):
    for name in ("work/scores", "masters/old", "sandbox/runs"):
        (tmp_path / name).mkdir(parents=True)
    readonly = os.pathsep.join(str(tmp_path / name) for name in ("masters", "unmade"))
    return SaveGuard(Settings.read(env | {"MSCORE_MCP_READONLY_DIRS": readonly}))


@pytest.fixture(params=["links", "no links"])
def file_system(request):
    if request.param == "links":
        yield
    else:
        with no_hard_links():
            yield


@pytest.mark.usefixtures("file_system")
async def test_an_overwrite_must_be_asked_for_and_keeps_every_backup(guard, folder):
    target = folder / "-Étude 楽譜.pdf"
    assert (await guard.handle(Write({target: b"1"}, Rules()))).backups == []
    target.chmod(0o640)
    mode = target.stat().st_mode
    with pytest.raises(SaveRefused, match=r"exists.*overwrite"):
        await guard.handle(Write({target: b"2"}, Rules()))
    backups = [(await guard.handle(Write({target: n}, OVERWRITE))).backups[0] for n in (b"2", b"3")]
    names = [Path(backup).name for backup in backups]
    assert contents(folder) == {target.name: b"3", names[0]: b"1", names[1]: b"2"}
    assert re.fullmatch(rf"{target.name}\.bak-\d{{8}}-\d{{6}}-[0-9a-f]{{6}}", names[0])
    assert target.stat().st_mode == mode


@pytest.mark.usefixtures("file_system")
async def test_a_backup_never_replaces_another(guard, folder):
    (folder / "a.pdf").write_bytes(b"1")
    with (
        mock.patch("time.strftime", return_value="now"),
        mock.patch("secrets.token_hex", lambda n: "same" if n == 3 else os.urandom(n).hex()),
    ):
        await guard.handle(Write({folder / "a.pdf": b"2"}, OVERWRITE))
        with pytest.raises(StorageFailed, match="exists"):
            await guard.handle(Write({folder / "a.pdf": b"3"}, OVERWRITE))
    assert contents(folder) == {"a.pdf": b"2", "a.pdf.bak-now-same": b"1"}


@pytest.mark.parametrize("message", [Vet, Write])
@pytest.mark.parametrize(
    ("place", "why"),
    [
        ("work/a.pdf", "work folder"),
        ("work/scores/new/a.pdf", "work folder"),
        ("sandbox/runs/a.pdf", "engine runs"),
        ("masters/old/a.pdf", "read-only"),
        ("unmade/a.pdf", "read-only"),
        ("music/../masters/a.pdf", "read-only"),
        ("music/new/../../masters/a.pdf", "read-only"),
        pytest.param("music/shortcut/a.pdf", "read-only", marks=LINKS),
        pytest.param("music/link.pdf", "symbolic link", marks=LINKS),
        pytest.param("music/dangling.pdf", "symbolic link", marks=LINKS),
        ("music/folder.pdf", "is a folder"),
        ("music/locked.pdf", "write-protected"),
        ("music/real.pdf/a.pdf", "no folder"),
    ],
)
async def test_a_refusal_leaves_nothing(guard, tmp_path, folder, message, place, why):
    (folder / "real.pdf").write_bytes(b"real")
    if sys.platform != "win32":
        (folder / "shortcut").symlink_to(tmp_path / "masters/old")
        (folder / "link.pdf").symlink_to("real.pdf")
        (folder / "dangling.pdf").symlink_to("nowhere.pdf")
    (folder / "folder.pdf").mkdir()
    (folder / "locked.pdf").touch(0o444)
    before = contents(tmp_path)
    files = {folder / "fine.pdf": b"new", tmp_path / place: b"new"}
    with pytest.raises(SaveRefused, match=why):
        await guard.handle(message(files, Rules(overwrite=True, make_folder=True)))
    assert contents(tmp_path) == before


async def test_a_folder_is_known_by_its_inode_whatever_its_letter_case(guard, tmp_path):
    def folding(path, **options):
        return real(str(path).replace("MASTERS", "masters"), **options)

    real = os.stat
    with mock.patch("os.stat", folding), pytest.raises(SaveRefused, match="read-only"):
        await guard.handle(Vet([tmp_path / "MASTERS/old/a.pdf"], Rules()))


async def test_a_name_that_only_starts_like_a_protected_one_is_fine(guard, tmp_path):
    target = tmp_path / "masters 2/a.pdf"
    with pytest.raises(SaveRefused, match="no folder"):
        await guard.handle(Write({target: b"1"}, Rules()))
    await guard.handle(Write({target: b"1"}, Rules(make_folder=True)))
    assert target.read_bytes() == b"1"


@pytest.mark.parametrize("after", range(3))
async def test_a_disk_that_fills_undoes_the_whole_set(guard, folder, after):
    (folder / "old.png").write_bytes(b"old")
    files = {folder / "parts/new.png": b"new", folder / "old.png": b"new"}
    rules = Rules(overwrite=True, make_folder=True)
    with full_disk(after), pytest.raises(StorageFailed, match=r"saved as .*\.png: No space left"):
        await guard.handle(Write(files, rules))
    assert contents(folder) == {"old.png": b"old"}
    assert len((await guard.handle(Write(files, rules))).paths) == 2


async def test_a_read_only_folder_is_named(guard, folder):
    with read_only(folder), pytest.raises(StorageFailed, match=r"a\.pdf: Permission denied"):
        await guard.handle(Write({folder / "a.pdf": b"1"}, Rules()))
    assert contents(folder) == {}


@pytest.mark.parametrize("can_put_back", [True, False])
async def test_the_old_content_survives_a_rename_that_fails(guard, folder, can_put_back):
    files = {folder / "a.png": b"new", folder / "b.png": b"new"}
    for file in files:
        file.write_bytes(b"old " + file.name.encode())
    before, real = contents(folder), os.replace

    def replace(source, target):
        if Path(target).name == "b.png" or not (can_put_back or str(source).endswith(".tmp")):
            raise PermissionError("it is open in a viewer")
        real(source, target)

    with mock.patch("os.replace", replace), pytest.raises(StorageFailed, match="viewer"):
        await guard.handle(Write(files, OVERWRITE))
    assert set(before.values()) <= set(contents(folder).values())
    assert (contents(folder) == before) == can_put_back


@pytest.mark.usefixtures("file_system")
async def test_a_file_that_appears_meanwhile_is_not_replaced(guard, folder):
    def write_new(path, data):
        real(path, data)
        (folder / "a.pdf").write_bytes(b"theirs")

    real = disk.write_new
    with mock.patch.object(disk, "write_new", write_new), pytest.raises(SaveRefused):
        await guard.handle(Write({folder / "a.pdf": b"ours"}, Rules()))
    assert contents(folder) == {"a.pdf": b"theirs"}


@pytest.mark.usefixtures("file_system")
def test_a_kill_after_any_call_would_leave_only_whole_files(guard, folder):
    (folder / "a.pdf").write_bytes(b"old")
    seen = set()

    def look(frame, event, argument):
        if event == "c_return":
            files = contents(folder).items()
            seen.add(frozenset((n[:9], data) for n, data in files if not n.startswith(".")))

    sys.setprofile(look)
    try:
        guard._write({folder / "a.pdf": b"new", folder / "b.pdf": b"new"}, OVERWRITE)
    finally:
        sys.setprofile(None)
    backup = ("a.pdf.bak", b"old")
    assert seen == {
        frozenset(files)
        for files in (
            [("a.pdf", b"old")],
            [("a.pdf", b"old"), backup],
            [("a.pdf", b"new"), backup],
            [("a.pdf", b"new"), backup, ("b.pdf", b"new")],
        )
    }


async def test_what_a_killed_save_left_goes_with_a_later_one(guard, folder, monkeypatch):
    for name in (".castoff-0123456789ab.tmp", ".castoff-notes.tmp"):
        (folder / name).touch()
    await guard.handle(Write({folder / "a.pdf": b""}, Rules()))
    assert len(contents(folder)) == 3  # Another server may be writing it.
    monkeypatch.setattr(saveguard, "LEFTOVER_SECONDS", -1)
    await guard.handle(Write({folder / "b.pdf": b""}, Rules()))
    assert set(contents(folder)) == {"a.pdf", "b.pdf", ".castoff-notes.tmp"}
