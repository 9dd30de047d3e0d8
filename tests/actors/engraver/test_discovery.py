import pytest

from castoff.actors.engraver import discovery
from castoff.actors.engraver.actor import GetInfo
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import EngineUnavailable
from tests.support.client import connect


def program(path, says="MuseScore4 4.7.0"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho '{says}'\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def machine(env, tmp_path, monkeypatch):
    """One on which only what the test installs is found."""
    real = discovery.candidates
    monkeypatch.setattr(
        discovery, "candidates", lambda *a: [f for f in real(*a) if f.is_relative_to(tmp_path)]
    )
    places = {"HOME": "home", "PATH": "bin", "PROGRAMFILES": "files", "LOCALAPPDATA": "local"}
    return env | {"CASTOFF_ENGINE": "auto"} | {k: str(tmp_path / v) for k, v in places.items()}


async def chosen(env):
    async with connect(env, None) as agent:
        info = await agent.services.engraver.ask(GetInfo())
    return info.name, info.version


@pytest.mark.parametrize(
    ("platform", "pattern", "versions"),
    [
        ("darwin", "home/Applications/MuseScore {}.app/Contents/MacOS/mscore", ["4", "3"]),
        ("win32", "files/MuseScore {0}/bin/MuseScore{0}.exe", ["4", "3"]),
        ("linux", "home/.local/bin/MuseScore-{}-x86_64.AppImage", ["Studio-4.10", "Studio-4.9"]),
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


async def test_mscore_bin_wins_and_may_name_an_app(machine, tmp_path):
    program(tmp_path / "bin/mscore")
    program(tmp_path / "My MuseScore.app/Contents/MacOS/mscore", "MuseScore4 4.5.1")
    named = {"MSCORE_BIN": str(tmp_path / "My MuseScore.app")}
    assert await chosen(machine | named) == ("studio", "4.5.1")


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
