"""What people do between two runs: mends, revisions, and files of their own."""

import shutil
from pathlib import Path

import pytest

from castoff.actors.engraver import actor as engraver
from tests.actors.concert.test_preparing import files_in, finished, texts
from tests.actors.concert.week import Concert
from tests.support.command import castoff

PART, FOLDER = "01 Alpha/Parts/03 Cello.pdf", "Players/Cello.pdf"
ARCO = [{"kind": "text", "measure": 4, "text": "at the tip"}]


@pytest.fixture
async def concert(agent):
    made = Concert(agent)
    await made.prepare("Alpha", "Beta", impose=True)
    return made


def says(concert, name, words):
    return any(words in page for page in texts(concert.out / name))


async def test_a_mend_reaches_the_folders_and_follows_revisions_and_other_paper(concert, agent):
    first = concert.id_of("Alpha")
    await concert.mend("Alpha", "marks_add", part="Cello", marks=ARCO)
    await concert.mend("Alpha", "layout_set_break", part="Cello", measures=[1], kind="line")
    own = str(concert.out / "01 Alpha")
    reply = await finished(agent, "score_prepare", score_id=first, directory=own)
    assert reply["directory"] == str(concert.out)
    assert all(says(concert, name, "at the tip") for name in (PART, FOLDER, "Booklets/Cello.pdf"))

    concert.revise("Alpha", "f5")
    reply = await concert.prepare()
    assert [(each["file"], each["measures"]) for each in reply["reprint"] if each["piece"]] == [
        (f"01 Alpha/{name}.pdf", [2]) for name in ("Score", "Parts/01 Flute 1", "Parts/02 Flute 2")
    ]
    await concert.prepare(paper="9x12")
    assert (concert.id_of("Alpha"), says(concert, FOLDER, "at the tip")) == (first, True)
    systems = (await concert.mend("Alpha", "layout_inspect", part="Cello"))["systems"]
    assert systems[0]["to"] == 1
    assert len((await agent.call("score_list"))["scores"]) == 2


async def test_like_keeps_mends_that_were_not_yet_printed_and_the_earlier_options(concert, agent):
    await concert.prepare(players={"Anna": ["Cello"]})
    await concert.mend("Alpha", "marks_add", part="Cello", marks=ARCO)
    second = Concert(agent, "second")
    reply = await second.prepare("Alpha", "Gamma", like=str(concert.out))
    assert says(second, "Booklets/Anna.pdf", "at the tip")
    assert "Players/Flute 1.pdf" in [each["file"] for each in reply["reprint"]]


async def test_an_answer_is_in_the_parts_and_one_that_cannot_follow_is_a_question(concert, agent):
    question = concert.needs("who_plays")[0]
    await agent.call(question["fix"]["tool"], **question["fix"]["arguments"] | {"players": [1]})
    await concert.mend("Alpha", "parts_assign", instrument=1, players=[1], **{"from": 2})
    reply = await concert.prepare()
    assert [need["piece"] for need in concert.needs("who_plays")] == [2]
    assert "01 Alpha/Parts/02 Flute 2.pdf" in [each["file"] for each in reply["reprint"]]
    concert.revise("Alpha", "f5")
    await concert.prepare()
    (lost,) = concert.needs("not_carried")
    assert (lost["severity"], lost["measure"]) == ("question", 2)
    reply = await concert.prepare(accept=[need["id"] for need in concert.reply["needs"]])
    assert (reply["needs"], "beside 2 accepted" in reply["headline"]) == ([], True)


async def test_a_persons_pdf_is_kept_and_bound_until_its_music_changes(concert):
    theirs = (concert.out / "02 Beta/Score.pdf").read_bytes()
    (concert.out / "01 Alpha/Parts/01 Flute 1.pdf").write_bytes(theirs)
    reply = await concert.prepare("Beta", "Alpha")
    place = concert.out / "02 Alpha/Parts/01 Flute 1.pdf"
    assert (place.read_bytes(), "error" in reply["counts"]) == (theirs, False)
    assert "Cello" in texts(concert.out / "Players/Flute 1.pdf")[-1]
    concert.revise("Alpha", "f5")
    await concert.prepare()
    assert [need["severity"] for need in concert.needs("their_file")] == ["error"]
    reply = await concert.prepare(overwrite=True)
    (backup,) = reply["backups"]
    assert (Path(backup).read_bytes(), place.read_bytes() != theirs) == (theirs, True)


async def test_what_no_longer_belongs_is_set_aside_and_an_input_is_never_written(concert):
    reply = await concert.prepare("Beta")
    assert sorted(path.name for path in concert.out.iterdir() if path.name[0] != ".") == [
        *("01 Beta", "Players", "Superseded", "report.html")
    ]
    assert {"Superseded/Booklets/Cello.pdf", f"Superseded/{PART}"} <= {*reply["superseded"]}
    before = files_in(concert.out)
    inputs = [str(concert.out / "01 Beta/Score.mscz")]
    refusal = await concert.prepare(paths=inputs, overwrite=True)
    assert (refusal["code"], files_in(concert.out)) == ("SAVE_REFUSED", before)


async def test_a_run_with_nothing_changed_asks_no_engine(concert, monkeypatch):
    before = files_in(concert.out)
    monkeypatch.setattr(engraver.Engraver, "handle", None)
    reply = await concert.prepare()
    assert (reply["reprint"], files_in(concert.out)) == ([], before)


async def test_another_machine_has_the_ids_and_the_mends(concert, agent, env, folder):
    await concert.mend("Alpha", "marks_add", part="Cello", marks=ARCO)
    done = castoff(env, folder, "prepare", "-o", "out")
    assert (done.returncode, says(concert, FOLDER, "at the tip")) == (0, True), done.stderr
    first = concert.id_of("Alpha")
    await concert.mend("Alpha", "score_close", discard=True)
    shutil.move(concert.out, folder / "moved")
    concert.source("Beta").unlink()
    moved = Concert(agent, "moved")
    moved.source("Beta").unlink()
    reply = await moved.prepare(paper="a5")
    assert (moved.id_of("Alpha"), says(moved, FOLDER, "at the tip")) == (first, True)
    assert "beta.mscx is no longer where it was" in reply["warnings"][0]


async def test_a_report_names_a_file_that_failed_without_its_folder(concert):
    await concert.prepare("Alpha", "Missing")
    report = (concert.out / "report.html").read_text("utf-8")
    assert ("missing.mscx" in report, str(concert.out.parent) in report) == (True, False)
