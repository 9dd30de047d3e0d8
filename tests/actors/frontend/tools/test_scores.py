"""Opening files, bad input, and the original's own life."""

import os
import unicodedata

import pytest

from castoff.engraving.score import archive, intake
from tests.support.client import Handle, connect, spans
from tests.support.disks import contents
from tests.support.killing import stretches
from tests.support.musicxml import musicxml
from tests.support.scores import bar, frame, score, tune
from tests.support.variants import TEXT_VARIANTS, ZIP_VARIANTS, mxl

ODD = pytest.mark.posix("FIFOs and symbolic links")
MSCX = score([frame("Étude"), *tune(12)], style={"spatium": 2.5})
MSCZ = intake.recognise(MSCX).data


def result(handle):
    return {name: value for name, value in handle.opened.items() if name != "score_id"}


async def test_musicxml_as_people_have_it_gives_the_clean_result(agent):
    clean = musicxml(measures=20)
    expected = result(await agent.open(clean, "clean.musicxml"))
    variants = {
        "UTF16.XML": TEXT_VARIANTS["UTF-16"](clean),
        "timewise.xml": musicxml(measures=20, timewise=True),
        "finder.MXL": ZIP_VARIANTS["zipped by Finder"](mxl(clean)),
    }
    for name, content in variants.items():
        assert result(await agent.open(content, name)) == expected, name


async def test_musescores_own_forms_give_the_clean_result(agent):
    expected = result(await agent.open(MSCZ, "clean.mscz"))
    continuous = MSCX.replace(b"<Division>", b"<layoutMode>line</layoutMode><Division>")
    variants = {"finder.mscz": ZIP_VARIANTS["zipped by Finder"](MSCZ), "line.mscx": continuous}
    for name, content in variants.items():
        assert result(await agent.open(content, name)) == expected, name
    assert len(expected["systems"]) > 1


@pytest.mark.parametrize(
    "name",
    [
        "A.MSCZ",
        "a.mscz~",
        ".a.mscz,",
        "a.mscz.autosave",
        "a",
        unicodedata.normalize("NFD", "É.mscz"),
    ],
)
async def test_the_name_does_not_matter(fake_agent, name):
    assert result(await fake_agent.open(MSCZ, name)) == result(
        await fake_agent.open(MSCZ, "b.mscz")
    )


async def test_an_uncompressed_score_comes_with_its_style_and_parts(agent, shared):
    zipped = (shared / "scores/choir-stainer-floras-queen.mscz").read_bytes()
    expected = result(await agent.open(zipped, "clean.mscz"))
    files = archive.unzip(zipped)
    for name, content in files.items():
        (agent.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (agent.folder / name).write_bytes(content)
    main = archive.main_entry(list(files))
    assert result(await agent.open(files[main], main)) == expected
    assert len(expected["parts"]) == 7


async def test_so_does_one_of_our_own_beside_a_copy(fake_agent, folder):
    (folder / "Excerpts/0_Flute").mkdir(parents=True)
    (folder / "Excerpts/0_Flute/0_Flute.mscx").write_bytes(
        score([bar()], extra="<name>Flûte</name>")
    )
    (folder / archive.STYLE).write_bytes(archive.unzip(MSCZ)[archive.STYLE])
    (folder / "a copy.mscx").touch()
    opened = (await fake_agent.open(score([bar()]), "a.mscx")).opened
    assert (opened["spatiumMm"], opened["parts"]) == (2.5, [{"name": "Flûte"}])


@pytest.mark.parametrize(
    ("make", "code", "cause"),
    [
        (lambda path: None, "NOT_FOUND", "no file"),
        (lambda path: path.mkdir(), "BAD_FILE", "is a folder"),
        pytest.param(lambda path: os.mkfifo(path), "BAD_FILE", "not an ordinary file", marks=ODD),
        pytest.param(lambda path: path.symlink_to(path), "BAD_FILE", "symbolic links", marks=ODD),
        (lambda path: path.touch(), "BAD_FILE", "empty"),
        (lambda path: path.write_bytes(b"%PDF-1.7"), "BAD_FILE", "a PDF"),
        (lambda path: path.write_bytes(MSCZ[:-40]), "BAD_FILE", "zip that is cut off"),
        (lambda path: path.write_bytes(musicxml()[:-40]), "BAD_FILE", "cut off"),
    ],
)
async def test_a_bad_file_is_named_and_changes_nothing(fake_agent, fake, folder, make, code, cause):
    make(folder / "a.mscz")
    error = await fake_agent.refused("score_open", path=str(folder / "a.mscz"))
    assert (error.code, cause in error.message) == (code, True), error.message
    assert str(folder / "a.mscz") in error.message
    assert (fake.launches, await fake_agent.call("score_list")) == ([], {"scores": []})


async def test_a_newer_musescores_file_leaves_no_score(agent, folder):
    (folder / "a.mscx").write_bytes(score([bar()], version="9.00"))
    error = await agent.refused("score_open", path=str(folder / "a.mscx"))
    assert (error.code, "newer MuseScore" in error.message) == ("TOO_NEW", True)
    assert await agent.call("score_list") == {"scores": []}


async def test_bad_arguments_are_named_and_change_nothing(fake_agent, folder):
    handle = await fake_agent.open(MSCX)
    before = contents(folder.parent / "work/scores"), contents(folder)
    for tool, arguments, cause in [
        ("score_undo", {"steps": "one"}, "Expected `int`, got `str` for `steps`"),
        ("score_undo", {"steps": True}, "got `bool`"),
        ("score_undo", {"steps": 0}, ">= 1"),
        ("score_undo", {"step": 1}, "Unknown argument `step`"),
        ("score_render", {"dpi": 201}, "<= 200"),
        ("score_render", {"pages": [9]}, "no page 9"),
        ("score_save", {}, "Missing argument `path`"),
        ("score_save", {"path": str(folder / "a.doc")}, ".mscz, .pdf"),
        ("score_save", {"path": str(folder / "no/a.pdf")}, "no folder"),
        ("score_save", {"path": str(folder / ("a" * 300 + ".pdf"))}, "too long"),
        ("score_safe", {}, "Nearest: score_save"),
    ]:
        assert cause in (await handle.refused(tool, **arguments)).message
    for score_id in ("", "abcdef12", "..", f"../scores/{handle.id}", "a\0", "x" * 9999):
        for tool in ("score_status", "score_close"):
            error = await fake_agent.refused(tool, score_id=score_id)
            assert (error.code, "score_list" in error.message) == ("NOT_FOUND", True)
    assert (contents(folder.parent / "work/scores"), contents(folder)) == before


async def test_too_many_pixels_are_refused(fake_agent, folder):
    handle = await fake_agent.open(MSCX)
    error = await handle.refused("score_save", path=str(folder / "a.png"), dpi=1200)
    assert (error.code, "Lower the dpi" in error.message) == ("TOO_LARGE", True)
    assert list(folder.iterdir()) == [handle.path]


@ODD
async def test_only_an_overwrite_touches_the_original_and_never_a_changed_one(fake_agent, folder):
    handle = await fake_agent.open(MSCZ, "a.mscz")
    (folder / "shortcut").symlink_to(folder)
    over = {"path": str(folder / "shortcut/a.mscz"), "overwrite": True}
    await handle.call("layout_set_stretch", from_=1, value=2)
    assert "exists" in (await handle.refused("score_save", path=str(handle.path))).message
    assert handle.path.read_bytes() == MSCZ
    for value in (3, 4):  # Its own save is not the user's change.
        await handle.call("layout_set_stretch", from_=1, value=value)
        await handle.call("score_save", **over)
        await handle.call("score_close")
        assert not (await handle.call("score_status"))["originalChanged"]
    assert stretches(handle.path.read_bytes())[0] == 4
    assert MSCZ in contents(folder).values()

    theirs = intake.recognise(score(tune(5))).data
    handle.path.write_bytes(theirs)
    status = await handle.call("score_status")
    assert (status["originalChanged"], "has changed" in status["warnings"][0]) == (True, True)
    error = await handle.refused("score_save", **over)
    assert (error.code, "Save under another name" in error.message) == ("SAVE_REFUSED", True)
    assert handle.path.read_bytes() == theirs
    handle.path.unlink()
    assert (await handle.call("score_status"))["originalChanged"]
    assert (await handle.call("score_save", **over))["backups"] == []


async def test_the_users_text_stays_text(agent, folder):
    text = "</text>\"'); throw 1; // ]]> &amp; $(true) `x` \\u0041 <b>"
    handle = await agent.open(score([frame(text), bar()], names=[text]))
    assert (handle.opened["title"], handle.opened["instruments"]) == (text, [text])
    await handle.call("style_set", values={"oddFooterL": text})
    saved = await handle.call("score_save", path=str(folder / "-$(true) 'a'.mscz"))
    again = Handle(agent, await agent.call("score_open", path=saved["paths"][0]))
    assert again.opened["title"] == text
    assert (await again.call("style_get", keys=["oddFooterL"]))["values"] == {"oddFooterL": text}


@pytest.mark.studio
@pytest.mark.parametrize("order", [1, -1], ids=["embedded first", "studio first"])
async def test_a_history_moves_between_engines(env, studio_env, folder, order):
    first_env, second_env = [env, studio_env][::order]
    async with connect(first_env, folder) as agent:
        first = await agent.open(musicxml(measures=6), "a.musicxml")
        await first.call("layout_set_break", measures=[2], kind="page")
        await first.call("score_save", path=str(folder / "first.mscz"))
        await first.call("layout_set_break", measures=[4], kind="line")
    async with connect(second_env, folder) as agent:
        second = Handle(agent, first.opened)
        undone = await second.call("score_undo")
        assert undone["engine"]["name"] != first.opened["engine"]["name"]
        assert (undone["pageCount"], spans(undone)) == (2, [(1, 2), (3, 6)])
        await second.call("score_save", path=str(folder / "second.mscz"))
        assert spans(await second.call("score_redo")) == [(1, 2), (3, 4), (5, 6)]
    assert (folder / "second.mscz").read_bytes() == (folder / "first.mscz").read_bytes()


async def test_the_awkward_files_of_the_musicxml_suite(agent, shared):
    suite = shared / "musicxml-suite"
    (compressed,) = suite.glob("90a-*")
    handle = await agent.open(compressed.read_bytes(), compressed.name)
    assert (await handle.call("score_render"))["images"]
    (broken,) = suite.glob("32ad-*")
    assert "not well-formed" in (await agent.refused("score_open", path=str(broken))).message


async def test_pages_left_by_a_longer_save_are_named(fake_agent, folder):
    piece = await fake_agent.open(score(tune(3)))
    await piece.call("layout_set_break", measures=[1, 2], kind="page")
    saved = await piece.call("score_save", path=str(folder / "a.png"), dpi=30)
    assert not any(".png" in warning for warning in saved["warnings"])
    await piece.call("score_undo")
    saved = await piece.call("score_save", path=str(folder / "a.png"), dpi=30, overwrite=True)
    assert saved["warnings"][0].endswith("a-2.png, a-3.png.")


@pytest.mark.parametrize("name", ["a.mss", "Excerpts/Flute/Flute.mscx"])
async def test_a_change_to_a_file_beside_the_original_counts(fake_agent, folder, name):
    (folder / "Excerpts/Flute").mkdir(parents=True)
    (folder / "a.mss").write_bytes(b'<museScore version="4.70"><Style/></museScore>')
    (folder / "Excerpts/Flute/Flute.mscx").write_bytes(score(tune(2)))
    piece = await fake_agent.open(score(tune(2)), "a.mscx")
    assert not (await piece.call("score_status"))["originalChanged"]
    (folder / name).write_bytes((folder / name).read_bytes() + b"\n")
    assert (await piece.call("score_status"))["originalChanged"]
