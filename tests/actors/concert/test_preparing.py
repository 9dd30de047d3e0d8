import re
import shutil
import tomllib
import zipfile
from pathlib import Path

import pypdf
import pypdfium2
import pytest

from castoff.actors.concert import directories, documents
from castoff.engraving.errors import EngineFailed
from tests.engraving.parts.music import tacet
from tests.engraving.revising.test_revision import line
from tests.support.notation import piece
from tests.support.scores import bar, frame, note, score


def duo(title="Duo", names=("Oboe", "Violin I"), changed=False):
    violin = line(20, 2)
    violin[2] = bar(note(60, "whole")) if changed else violin[2]
    return score([frame(title), *tacet(16), *line(4, 1)], violin, names=list(names))


async def finished(agent, tool, **arguments):
    job = await agent.call(tool, **arguments)
    while job["state"] == "running":
        job = await agent.call("job_status", job_id=job["job_id"])
    return job["result"] or job["error"]


async def prepared(agent, content, name, **options):
    opened = await agent.open(content)
    directory = str(agent.folder / name)
    return opened, await finished(
        agent, "score_prepare", score_id=opened.id, directory=directory, **options
    )


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".castoff" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def texts(path):
    pages = pypdfium2.PdfDocument(path.read_bytes())
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pages]


async def test_a_score_its_parts_and_then_its_revision(agent, folder):
    opened, result = await prepared(agent, duo(), "first")
    first = files_in(folder / "first")
    assert sorted(first) == [
        "Editable/01 Oboe.mscz",
        "Editable/02 Violin I.mscz",
        "Parts/01 Oboe.pdf",
        "Parts/02 Violin I.pdf",
        "Score.mscz",
        "Score.pdf",
        "report.html",
    ]
    row = result["pieces"][0]
    assert (row["parts"], row["cues"], row["errors"]) == (2, 1, 0)
    assert (await opened.call("score_status"))["version"] == row["version"] > 0
    assert "Violin" in texts(folder / "first/Parts/01 Oboe.pdf")[0]

    again = await finished(
        agent, "score_prepare", score_id=opened.id, directory=result["directory"]
    )
    assert again["pieces"] == [row | {"reused": True}]
    assert files_in(folder / "first") == first

    _, revised = await prepared(agent, duo(changed=True), "second", like=result["directory"])
    assert [(each["part"], each["pages"]) for each in revised["reprint"]] == [
        (None, [1]),
        ("Violin I", [1]),
    ]
    assert files_in(folder / "second")["Parts/01 Oboe.pdf"] == first["Parts/01 Oboe.pdf"]

    carried = await (await agent.open(duo(changed=True))).call(
        "layout_carry", from_score_id=opened.id
    )
    assert [each["name"] for each in carried["changedParts"]] == [None, "Violin I"]
    assert carried["notCarried"] == []


async def test_a_concert_with_a_bad_piece_and_then_without(agent, folder):
    (folder / "a.mscx").write_bytes(duo("R & <J>/1"))
    (folder / "b.mscx").write_bytes(b"no score")
    asked = {"paths": [str(folder / n) for n in ("a.mscx", "b.mscx")], "impose": True}
    asked["directory"] = str(out := folder / "out")
    result = await finished(agent, "concert_prepare", **asked)
    assert (result["needs"][0]["severity"], result["needs"][0]["piece"]) == ("failure", 2)
    assert "could not be prepared" in texts(out / "Players/Oboe.pdf")[1]

    (folder / "b.mscx").write_bytes(duo("Air", ("Flute", "Vln. 1")))
    result = await finished(agent, "concert_prepare", **asked)
    assert [row["reused"] for row in result["pieces"]] == [True, False]
    assert (result["players"], result["backups"]) == (["Oboe", "Violin 1", "Flute"], [])
    assert not list(out.rglob("*.bak-*"))
    assert sorted(texts(out / "Players/Oboe.pdf")[1].split()) == ["2", "Air", "Oboe", "TACET"]
    violin = pypdf.PdfReader(out / "Players/Violin 1.pdf")
    marks = [mark for mark in violin.outline if not isinstance(mark, list)]
    assert [(mark.title, violin.get_destination_page_number(mark)) for mark in marks] == [
        ("1. R & <J>/1", 0),
        ("2. Air", 1),
    ]
    outside, inside = texts(out / "Booklets/Violin 1.pdf")
    assert "R & <J>/1" in outside
    assert "Air" in inside
    reused = result["pieces"][0]
    cues = await agent.call("parts_cues", score_id=reused["score_id"])
    assert (cues["version"], [cue["applied"] for cue in cues["cues"]]) == (
        reused["version"],
        [True],
    )


async def test_a_name_that_is_taken_stops_it_before_any_work(agent, folder):
    (folder / "out/Parts").mkdir(parents=True)
    (folder / "out/Parts/02 Violin I.pdf").write_bytes(b"mine")
    opened, error = await prepared(agent, duo(), "out")
    assert error["code"] == "SAVE_REFUSED"
    assert (await opened.call("score_status"))["version"] == 0
    assert [path.name for path in (folder / "out").rglob("*")] == ["Parts", "02 Violin I.pdf"]


async def test_a_part_that_fails_spoils_no_other(agent, folder, monkeypatch):
    draw = documents.labelled_pdf

    async def failing(shop, draft, *layout):
        if draft.name == "Oboe":
            raise EngineFailed("It crashed.")
        return await draw(shop, draft, *layout)

    with monkeypatch.context() as patch:
        patch.setattr(documents, "labelled_pdf", failing)
        _, result = await prepared(agent, duo(), "out")
    assert (result["needs"][0]["part"], result["needs"][0]["message"]) == ("Oboe", "It crashed.")
    assert list(files_in(folder / "out/Parts")) == ["02 Violin I.pdf"]
    _, result = await prepared(agent, duo(), "out")
    assert "failure" not in result["counts"]
    assert len(files_in(folder / "out/Parts")) == 2


@pytest.mark.parametrize(("cover", "code"), [('{"format": 3}', "TOO_NEW"), ("{", "BAD_FILE")])
async def test_an_earlier_folder_that_cannot_be_read_is_refused(fake_agent, folder, cover, code):
    (folder / "old/.castoff").mkdir(parents=True)
    with zipfile.ZipFile(folder / "old/.castoff/Score.zip", "w") as kept:
        kept.writestr("piece.json", cover)
    assert (await prepared(fake_agent, duo(), "out", like=str(folder / "old")))[1]["code"] == code


FORMAT_1 = Path(__file__).parent / "prepared-1"


async def test_a_directory_of_format_1_opens_whole_and_is_followed(agent, folder, newest_files):
    (kept,) = directories.earlier_in(str(FORMAT_1)).pieces
    assert [item.name for item in kept.cover.dossier.items] == [None, "Oboe", "Violin I"]
    _, revised = await prepared(agent, duo(changed=True), "out", like=str(FORMAT_1))
    assert revised["pieces"][0]["cues"] == 1
    assert "Violin" in texts(folder / "out/Parts/01 Oboe.pdf")[0]


async def test_a_directory_of_format_1_is_prepared_again_in_place(agent, folder, newest_files):
    out = shutil.copytree(FORMAT_1, folder / "out")
    (piece,) = out.glob(".castoff/*.zip")
    with zipfile.ZipFile(piece) as kept:
        for name in (each for each in kept.namelist() if each.startswith("outputs/")):
            (place := out / piece.stem / name.removeprefix("outputs/")).parent.mkdir(
                parents=True, exist_ok=True
            )
            place.write_bytes(kept.read(name))
    result = await finished(agent, "concert_prepare", directory=str(out))
    assert (result["pieces"][0]["cues"], result["backups"], result["superseded"]) == (1, [], [])
    assert result["players"] == ["Oboe", "Violin 1"]
    assert not piece.exists()
    again = await finished(agent, "concert_prepare", directory=str(out))
    assert (again["pieces"][0]["reused"], again["reprint"]) == (True, [])


async def test_every_need_can_be_had_from_a_reply_that_is_cut(agent, folder):
    players = {f"Flute {number}": f"{'cdefg'[number % 5]}3:1" for number in range(1, 8)}
    paths = [folder / f"{title}.mscx" for title in "abcde"]
    for path in paths:
        path.write_bytes(piece(players, title=path.stem))
    asked = {"paths": list(map(str, paths)), "directory": str(folder / "out"), "parts": False}
    reply = await finished(agent, "concert_prepare", **asked)
    needs, total = reply["needs"], sum(reply["counts"].values())
    assert len(needs) < total
    while offset := re.search(r"offset=(\d+)", reply.get("more", "")):
        reply = await finished(agent, "concert_prepare", **asked, offset=int(offset[1]))
        needs += reply["needs"]
    assert len({(need["piece"], need["id"]) for need in needs}) == len(needs) == total


async def test_a_concert_file_is_read_once(agent, folder, monkeypatch):
    (folder / "duo.mscx").write_bytes(piece({"Flute": "c5:1"}))
    (programme := folder / "concert.toml").write_text('paths = ["duo.mscx"]')
    read, loads = [], tomllib.loads
    monkeypatch.setattr(tomllib, "loads", lambda text: read.append(text) or loads(text))
    await finished(agent, "concert_prepare", paths=[str(programme)], directory=str(folder / "out"))
    assert read.count(programme.read_text()) == 1
