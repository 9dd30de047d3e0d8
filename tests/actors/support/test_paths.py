import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from castoff.actors.support import paths
from castoff.engraving.errors import InvalidArgument, Refusal

NAME = "-Étude 楽譜 #1{} 100%.mscz".format("" if sys.platform == "win32" else "?")


@pytest.mark.parametrize("stored", ["NFC", "NFD"])
@pytest.mark.parametrize(
    "spell",
    [
        str,
        Path.as_uri,
        lambda path: path.as_uri().replace("file://", "FILE://localhost"),
        lambda path: path.as_uri().replace("file://", "file:"),
        lambda path: f'"{path}"',
        lambda path: f" '{path}'\n",
        lambda path: f"“{path.as_uri()}”",
        lambda path: f"~/Zoë/{path.name}",
        lambda path: f"Zoë/{path.name}",
        lambda path: unicodedata.normalize("NFD", str(path)),
    ],
)
def test_every_spelling_finds_the_file(folder, monkeypatch, spell, stored):
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.chdir(folder)
    file = folder / unicodedata.normalize(stored, f"Zoë/{NAME}")
    file.parent.mkdir()
    file.write_bytes(b"music")
    assert paths.read_file(paths.user_path(spell(folder / "Zoë" / NAME))) == b"music"


def test_a_name_that_really_has_quotes_is_taken_as_it_is(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "'a'").touch()
    assert paths.user_path("'a'") == folder / "'a'"


@pytest.mark.parametrize("text", ["", "  ", "a\0", "file:///a%00", "\udce9", "file://shelf/a"])
def test_what_is_no_local_path_is_refused(text):
    with pytest.raises(InvalidArgument):
        paths.user_path(text)


@given(st.lists(st.sampled_from(["file:", "/", "~", "'", '"', "%0", "0", "[", "x" * 300, "é"])))
def test_any_text_is_a_path_or_a_refusal(pieces):
    with suppress(Refusal):
        assert paths.user_path("".join(pieces)).is_absolute()


def test_only_the_pictures_that_a_score_shows_come_with_it(folder):
    (folder / "Pictures").mkdir()
    for name in ("Pictures/logo.png", "Pictures/holiday.png", "a.mss", "._a.mscx"):
        (folder / name).write_bytes(b"x")
    (folder / "a.mscx").write_bytes(b"<Image><path>logo.png</path></Image>")
    assert set(paths.files_beside(folder / "a.mscx")) == {"score_style.mss", "Pictures/logo.png"}
