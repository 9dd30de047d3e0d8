"""A private home still sees a font that is installed only in the user's."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import ImageFont

from castoff.actors.pool.home import Home
from castoff.actors.support.settings import Settings
from tests.support.client import connect
from tests.support.scores import bar, lyric, note, score

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has fontconfig")

FAMILY = "Quillon"


def install_font(folder, name="own.ttf"):
    """Pillow's own font, under a name that no system has."""
    data = ImageFont.load_default(10).font_bytes
    for encoding in ("ascii", "utf-16-be"):
        data = data.replace("Aileron".encode(encoding), FAMILY.encode(encoding))
    folder.mkdir(parents=True)
    (folder / name).write_bytes(data)


@pytest.fixture
def user(tmp_path):
    home = tmp_path / "Zoë & <co>"
    home.mkdir()
    return {"HOME": str(home), "XDG_DATA_HOME": "", "XDG_CONFIG_HOME": ""}


@pytest.mark.skipif(not shutil.which("fc-list"), reason="needs fontconfig")
@pytest.mark.parametrize("place", [".fonts", ".local/share/fonts/sub", "elsewhere"])
def test_fontconfig_finds_it_by_its_real_path(env, user, place):
    home = Path(user["HOME"])
    install_font(home / place)
    (home / ".config/fontconfig").mkdir(parents=True)
    (home / ".config/fontconfig/fonts.conf").write_text(
        '<fontconfig><dir prefix="relative">../../elsewhere</dir></fontconfig>'
    )
    private = Home(Settings.read(env | user))
    private.create()
    command = ["fc-list", FAMILY, "--format=%{file}"]
    found = subprocess.check_output(command, env=private.environment(), text=True)
    private.remove()
    assert Path(found).resolve() == home / place / "own.ttf"
    assert private.environment()["HOME"] == str(private.path)


@pytest.mark.studio
async def test_studio_draws_with_it(studio_env, user, folder):
    sung = score([bar(note(inside=lyric("la")) * 4)], style={"lyricsOddFontFace": FAMILY})

    async def pdf(name):
        async with connect(studio_env | user, folder) as agent:
            await (await agent.open(sung)).call("score_save", path=str(folder / name))
        return (folder / name).read_bytes()

    assert FAMILY.encode() not in await pdf("without.pdf")
    install_font(Path(user["HOME"], ".local/share/fonts"))
    assert FAMILY.encode() in await pdf("with.pdf")


@pytest.mark.studio
@pytest.mark.parametrize("place", [".fonts", ".local/share/fonts", f"Music Fonts/{FAMILY}"])
def test_studio_loads_an_added_music_font(studio_env, user, place):
    home = Path(user["HOME"])
    install_font(home / place, f"{FAMILY}.ttf")
    listed = home / (place if FAMILY in place else f".local/share/SMuFL/Fonts/{FAMILY}")
    listed.mkdir(parents=True, exist_ok=True)
    (listed / "metadata.json").write_text("{}")
    (home / ".config/MuseScore").mkdir(parents=True)
    (home / ".config/MuseScore/MuseScore4.ini").write_text(
        f'[application]\npaths\\myMusicFonts="{home}/Music Fonts"\n'
    )
    settings = Settings.read(studio_env | user)
    private = Home(settings)
    private.create()
    (private.cwd / "a.mscx").write_bytes(score([bar()]))
    command = [settings.mscore_bin, "-o", "a.mpos", "a.mscx"]
    subprocess.run(command, env=private.environment(), cwd=private.cwd, check=False)
    assert f"{place}/{FAMILY}.ttf" in private.logs()[0].read_text()
    private.remove()
