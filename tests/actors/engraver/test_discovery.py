import sys

import pytest

from castoff.actors.engraver import discovery
from castoff.actors.engraver.actor import GetInfo, GetWarnings
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import EngineUnavailable
from tests.support.client import connect
from tests.support.executable import python, script
from tests.support.scores import as_draft, score, tune

UNIX_NAMES = pytest.mark.posix("programs with no .exe")


def program(path, says="MuseScore4 4.7.0"):
    return script(path, python(f"print({says!r})"))


@pytest.fixture
def machine(env, tmp_path, monkeypatch):
    """One on which only what the test installs is found."""
    real = discovery.candidates
    monkeypatch.setattr(
        discovery, "candidates", lambda *a: [f for f in real(*a) if f.is_relative_to(tmp_path)]
    )
    places = {"HOME": "home", "PATH": "bin", "PROGRAMFILES": "files", "LOCALAPPDATA": "local"}
    places["XDG_DATA_HOME"] = "data"
    return env | {"CASTOFF_ENGINE": "auto"} | {k: str(tmp_path / v) for k, v in places.items()}


async def chosen(env):
    async with connect(env, None) as agent:
        info = await agent.services.engraver.ask(GetInfo())
    return info.name, info.version


@UNIX_NAMES
@pytest.mark.parametrize(
    ("platform", "pattern", "versions"),
    [
        ("darwin", "home/Applications/MuseScore {}.app/Contents/MacOS/mscore", ["4", "3"]),
        ("win32", "files/MuseScore {0}/bin/MuseScore{0}.exe", ["4", "3"]),
        ("linux", "home/.local/bin/MuseScore-{}-x86_64.AppImage", ["Studio-4.10", "Studio-4.9"]),
        ("linux", "home/Downloads/MuseScore-{}-x86_64.AppImage", ["Studio-4.6", "4.2"]),
        ("linux", "bin/{}", ["mscore4portable", "mscore", "musescore"]),
    ],
)
def test_the_usual_places_newest_first(machine, tmp_path, platform, pattern, versions):
    installed = [program(tmp_path / pattern.format(version)) for version in versions]
    assert discovery.candidates(Settings.read(machine), platform) == installed


async def test_a_distributions_musescore_3_is_passed_over(machine, tmp_path):
    program(tmp_path / "bin/mscore", "MuseScore3 3.2.3")
    assert await chosen(machine) == ("embedded", "4.0")
    program(tmp_path / "bin/musescore", "MuseScoreStudio4 4.6.2\n" + "qt.warning: noise\n" * 99)
    assert await chosen(machine) == ("studio", "4.6.2")
    assert await chosen(machine | {"CASTOFF_ENGINE": "embedded"}) == ("embedded", "4.0")


@UNIX_NAMES
async def test_mscore_bin_wins_and_may_name_an_app(machine, tmp_path):
    program(tmp_path / "bin/mscore")
    program(tmp_path / "My MuseScore.app/Contents/MacOS/mscore", "MuseScore4 4.5.1")
    named = {"MSCORE_BIN": str(tmp_path / "My MuseScore.app")}
    assert await chosen(machine | named) == ("studio", "4.5.1")


@UNIX_NAMES
@pytest.mark.parametrize(
    ("says", "cause"),
    [
        (None, "not a program that can be run"),
        ("MuseScore3 3.6.2", r"is MuseScore 3\.6\.2"),
        ("hello", "did not name a MuseScore"),
    ],
)
async def test_an_unusable_mscore_bin_is_an_error_until_put_right(machine, tmp_path, says, cause):
    program(tmp_path / "bin/mscore")
    if says:
        program(tmp_path / "named", says)
    async with connect(machine | {"MSCORE_BIN": str(tmp_path / "named")}, None) as agent:
        with pytest.raises(EngineUnavailable, match=cause):
            await agent.services.engraver.ask(GetInfo())
        program(tmp_path / "named")
        assert (await agent.services.engraver.ask(GetInfo())).name == "studio"


async def test_asking_for_studio_where_there_is_none(machine):
    async with connect(machine | {"CASTOFF_ENGINE": "studio"}, None) as agent:
        with pytest.raises(EngineUnavailable, match="was not found"):
            await agent.services.engraver.ask(GetInfo())


async def test_mscore_bin_may_be_a_bare_name(machine, tmp_path):
    program(tmp_path / "bin/own", "MuseScore4 4.4.1")
    assert await chosen(machine | {"MSCORE_BIN": "own"}) == ("studio", "4.4.1")


async def test_a_supported_release_is_preferred_to_a_newer_or_older_one(machine, tmp_path):
    program(tmp_path / "bin/mscore4portable", "MuseScore5 5.0.0")
    program(tmp_path / "bin/mscore4", "MuseScore4 4.0.2")
    program(tmp_path / "bin/musescore4", "MuseScore4 4.8.0")
    assert await chosen(machine) == ("embedded", "4.0")
    program(tmp_path / "bin/mscore", "MuseScore4 4.2.1")
    assert await chosen(machine) == ("studio", "4.2.1")
    program(tmp_path / "bin/musescore", "MuseScore4 4.5.2")
    assert await chosen(machine) == ("studio", "4.5.2")


@pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's packages")
@pytest.mark.parametrize(
    ("place", "mode", "reason"),
    [
        ("bin/mscore", 0o755, "libjack is missing"),
        ("home/Downloads/MuseScore-Studio-4.6.AppImage", 0o644, "chmod"),
        ("data/flatpak/exports/bin/org.musescore.MuseScore", 0o755, "Flatpak or a snap"),
    ],
)
async def test_a_studio_that_is_passed_over_is_named(machine, tmp_path, place, mode, reason):
    program(tmp_path / place, "libjack is missing").chmod(mode)
    async with connect(machine, None) as agent:
        (warning,) = await agent.services.engraver.ask(GetWarnings(as_draft(score(tune(1)))))
    assert str(tmp_path / place) in warning.text
    assert reason in warning.text
    async with connect(machine | {"CASTOFF_ENGINE": "studio"}, None) as agent:
        with pytest.raises(EngineUnavailable, match=reason):
            await agent.services.engraver.ask(GetInfo())


@pytest.mark.skipif(sys.platform != "linux", reason="AppImages are Linux's")
async def test_an_appimage_without_fuse_is_unpacked_for_every_launch(
    machine, fake, tmp_path, folder
):
    launcher = (
        "import os, sys; os.environ.get('APPIMAGE_EXTRACT_AND_RUN') or sys.exit('no FUSE'); "
        f"os.execv({str(fake.binary)!r}, sys.argv)"
    )
    script(tmp_path / "home/bin/MuseScore-Studio-4.7.AppImage", python(launcher))
    async with connect(machine | fake.env | {"MSCORE_BIN": ""}, folder) as agent:
        assert (await agent.open(score(tune(2)))).opened["engine"]["name"] == "studio"
