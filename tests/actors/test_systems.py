"""What Windows and macOS need, tried here with a forced platform or the cause itself."""

import os
import plistlib
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import psutil
import pytest

from castoff.actors.engraver import download, fonts
from castoff.actors.pool.actor import Converse, Pool, Run
from castoff.actors.pool.child import Program
from castoff.actors.pool.failure import BadOutput, cause_of
from castoff.actors.pool.home import Home
from castoff.actors.saveguard import Rules, SaveGuard, Vet, Write
from castoff.actors.support import disk, paths
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import BadFile, EngineUnavailable, SaveRefused, StorageFailed
from castoff.kernel import supervise
from tests.support.command import castoff
from tests.support.disks import contents
from tests.support.executable import ROOT, python
from tests.support.fake import until
from tests.support.scores import score, tune


@pytest.fixture
def on(env, tmp_path):
    """Make the settings of a user on some system."""

    def settings(platform, **variables):
        user = {"HOME": str(tmp_path / "user"), "LOCALAPPDATA": "", "SYSTEMROOT": "", "WINDIR": ""}
        return replace(Settings.read(env | user | variables), platform=platform)

    return settings


def write(file, content=b""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return file


def test_output_is_utf_8_whatever_the_code_page(env, fake, folder):
    (folder / "Dvořák.mscx").write_bytes(score(tune(4)))
    done = castoff(env | fake.env | {"PYTHONIOENCODING": "cp1252"}, folder, "check", "Dvořák.mscx")
    assert "Dvořák.mscx" in done.stdout


@pytest.mark.parametrize(
    "text",
    [
        "file:///c%3A/Users/Zo%C3%AB/a.mscz",
        "file:///C:/Users/Zoë/a.mscz",
        "/c/Users/Zoë/a.mscz",
        "/mnt/c/Users/Zoë/a.mscz",
        "%UserProfile%/a.mscz",
        "\u202aC:/Users/Zoë/a.mscz",
        '"\u202aC:/Users/Zoë/a.mscz"',
    ],
)
def test_the_spellings_of_a_windows_path(text, monkeypatch):
    monkeypatch.setenv("USERPROFILE", "C:/Users/Zoë")
    monkeypatch.setattr(paths, "sys", mock.Mock(platform="win32"))
    assert paths.as_written(text).as_posix() == "C:/Users/Zoë/a.mscz"


@pytest.mark.parametrize("text", ["C:/50% or 60%.pdf", "/code/a.pdf", "//shelf/c/a.pdf"])
def test_what_only_looks_like_such_a_spelling_is_left(text):
    assert paths.windows_form(text, {}) == text


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (1303, "could not convert"),
        (1310, "output type"),
        (1330, "open its output"),
        (1331, "write its output"),
        (51, "write its output"),
        (0xC0000005, "crashed (access violation, 0xC0000005)"),
        (0xC0000374, "crashed (fault, 0xC0000374)"),
        (139, "crashed (Segmentation fault"),
        (3, "no output (exit code 3)"),
    ],
)
def test_exit_codes_have_names(code, cause):
    assert cause in cause_of(code, "no output")


async def test_on_windows_the_cause_is_read_from_the_logs_begun_since_the_launch(on):
    settings = on("win32")
    logs = settings.data_home / "MuseScore/MuseScore4/logs"
    earlier = write(logs / "a.log", b"t | ERROR | main | x | [2007] last week's\n")
    os.utime(earlier, (time.time() - 60,) * 2)
    said = b"t | INFO | main | x | chatter\n" * 20_000 + b"t | ERROR | main | x | [2010] bad bar\n"

    def collect(home):
        write(logs / "b.log", said)
        raise BadOutput("it wrote nothing")

    async with supervise() as supervisor:
        pool = supervisor.spawn("pool", lambda: Pool(settings), rank=1)
        with pytest.raises(BadFile, match=r"corrupt.*bad bar Log: .*b\.log"):
            await pool.ask(Run(Program("MuseScore", python(""), is_musescore=True), 60, collect))
    assert (logs / "b.log").read_bytes() == said


@pytest.mark.posix("stands in for Windows's redirection with a symbolic link")
def test_a_redirected_folder_is_given_to_a_child_by_its_real_path(on, tmp_path):
    (tmp_path / "package").mkdir()
    (tmp_path / "sandbox").symlink_to(tmp_path / "package")
    home = Home(on("win32"))
    home.create()
    assert home.cwd.is_relative_to(tmp_path / "package")
    home.remove()


def test_the_systems_fonts_are_found(on, tmp_path, monkeypatch):
    assert Path("D:/Win/Fonts") in fonts.font_folders(on("win32", SYSTEMROOT="D:/Win"))
    monkeypatch.setattr(fonts, "MAC_ASSETS", tmp_path)
    (tmp_path / "com_apple_MobileAsset_Font7").mkdir()
    folders = fonts.font_folders(on("darwin"))
    assert tmp_path / "com_apple_MobileAsset_Font7" in folders
    assert tmp_path / "user/Library/Application Support/Adobe/CoreSync/plugins/livetype" in folders


def held(times):
    """Make `os.replace` fail so many times, as on Windows when another program has the file."""
    real, error = os.replace, PermissionError(13, "Access is denied")
    error.winerror, failures = 5, iter(range(times))

    def replace(source, target):
        if next(failures, None) is not None:
            raise error
        real(source, target)

    return mock.patch("os.replace", replace)


async def test_a_held_file_is_waited_for_and_then_the_user_is_told_to_close_it(
    on, folder, monkeypatch
):
    monkeypatch.setattr(disk, "_PAUSES", (0, 0))
    guard, target = SaveGuard(on("win32")), write(folder / "a.pdf", b"old")
    with held(3), pytest.raises(StorageFailed, match=r"a\.pdf is open in a PDF reader.*close it"):
        await guard.handle(Write({target: b"new"}, Rules(overwrite=True)))
    assert contents(folder) == {"a.pdf": b"old"}
    with held(2):
        await guard.handle(Write({target: b"new"}, Rules(overwrite=True)))
    assert target.read_bytes() == b"new"


@pytest.mark.parametrize("name", ["Op. 1: Allegro.pdf", "why?.pdf", "a|b/c.pdf"])
async def test_a_name_that_windows_would_misread_is_refused(on, folder, name):
    with pytest.raises(SaveRefused, match="Windows allows no"):
        await SaveGuard(on("win32")).handle(Vet([folder / name], Rules(make_folder=True)))


def test_without_deno_only_the_embedded_engine_is_lost(env, fake, folder, monkeypatch):
    hidden = write(folder / "hiding/deno.py", b"raise ImportError")
    done = castoff(env | fake.env | {"PYTHONPATH": str(hidden.parent)}, folder, "doctor")
    assert done.returncode == 0
    monkeypatch.setitem(sys.modules, "deno", None)
    with pytest.raises(EngineUnavailable, match=r"Windows on ARM.*Install MuseScore"):
        download.deno_binary()


def test_a_clone_without_symbolic_links_runs_from_its_root(tmp_path):
    (tmp_path / "castoff").mkdir()
    shutil.copy(ROOT / "castoff/__init__.py", tmp_path / "castoff")
    write(tmp_path / "castoff/actors", b"../actors")
    write(tmp_path / "actors/__init__.py", b"print('found')")
    assert (
        subprocess.check_output(python("import castoff.actors"), cwd=tmp_path).strip() == b"found"
    )


@pytest.mark.posix("a private home is made of symbolic links")
def test_a_macs_private_home_has_the_music_fonts_and_leaves_documents_alone(on):
    settings, name = on("darwin"), "Library/Preferences/org.musescore.MuseScore4.plist"
    write(settings.home / name, plistlib.dumps({"application.paths.myMusicFonts": "/Fonts"}))
    write(settings.data_home / "SMuFL/Fonts/Quill/Quill.json")
    write(settings.home / "Documents/MuseScore4/MusicFonts/a")
    home = Home(settings)
    home.create()
    assert home.environment()["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] == "1"
    assert (home.path / "Library/Application Support/SMuFL/Fonts/Quill/Quill.json").exists()
    assert plistlib.loads((home.path / name).read_bytes()) == {
        "application.paths.myMusicFonts": "/Fonts",
        "diagnostics.is_dump_upload_allowed": False,
    }
    assert not (home.path / "Documents").exists()
    home.remove()


async def test_a_launchers_memory_is_that_of_its_program(on):
    large = python("import time; kept = b'1' * 50_000_000; open('up', 'w'); time.sleep(600)")
    launcher = Program("launcher", python(f"import subprocess; subprocess.run({large!r})"))

    async def weigh(resident):
        child = resident.child
        child.processor_seconds()  # A look before the program is there must not hide it later.
        await until((child.home.cwd / "up").exists)
        return child.memory() - psutil.Process(child.process.pid).memory_info().rss

    async with supervise() as supervisor:
        pool = supervisor.spawn("pool", lambda: Pool(on(sys.platform)), rank=1)
        assert await pool.ask(Converse(launcher, 60, "", weigh)) > 50_000_000


@pytest.mark.parametrize("place", ["root", "program"])
async def test_a_relative_path_is_refused_where_no_user_would_mean_it(
    fake_agent, folder, tmp_path, monkeypatch, place
):
    piece = await fake_agent.open(score(tune(2)))
    program = write(tmp_path / "Programs/Client/app").parent
    fake_agent.services.settings.environ["PROGRAMFILES"] = str(program.parent)
    monkeypatch.chdir(tmp_path.anchor if place == "root" else program)
    refusal = await piece.refused("score_save", path="no-such-folder/a.mscz")
    assert refusal.message.endswith(f"such as {folder / 'no-such-folder/a.mscz'}.")
    monkeypatch.chdir(folder)
    assert (await piece.call("score_save", path="a.mscz"))["paths"] == [str(folder / "a.mscz")]
