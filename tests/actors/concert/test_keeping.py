"""Nobody's work is lost: on another machine, in a copy, by an undo, or with a piece that leaves."""

import io
import shutil

import pypdf
import pytest
from pypdf.annotations import Rectangle

from castoff.actors.concert.publishing import Publisher
from castoff.actors.support import pdf
from castoff.engraving.concert.content import content_key
from castoff.engraving.errors import StorageFailed
from castoff.engraving.score.edits import SetLock
from tests.actors.concert.test_mending import ARCO, FOLDER, PART, says
from tests.actors.concert.week import Concert, tune
from tests.support.client import connect
from tests.support.command import castoff
from tests.support.notation import piece
from tests.support.scores import as_score


@pytest.fixture
async def concert(agent):
    made = Concert(agent)
    await made.prepare("Alpha", "Beta")
    return made


def bow(path):
    """Draw a black box on a PDF's first page, as an annotation."""
    writer = pypdf.PdfWriter(clone_from=path)
    writer.add_annotation(0, Rectangle(rect=(100, 100, 200, 200), interior_color="000000"))
    writer.write(out := io.BytesIO())
    path.write_bytes(out.getvalue())
    return out.getvalue()


def is_bowed(data):
    pages = (pdf.rasterise(data, n + 1, 20).convert("L") for n in range(pdf.page_count(data)))
    return any(page.histogram()[0] > 400 for page in pages)


def test_a_source_with_system_locks_has_a_key():
    score = as_score(tune("Alpha"))
    locked = type(score).of(score.with_draft(score.full.edited([SetLock(1, 2)])).pack())
    assert content_key(locked.full) != content_key(score.full)


async def test_a_mend_that_was_printed_on_another_machine_stays(concert, env, folder):
    elsewhere = env | {"MSCORE_MCP_WORK": str(folder / "elsewhere")}
    shutil.copytree(env["MSCORE_MCP_WORK"], elsewhere["MSCORE_MCP_WORK"])
    await concert.mend("Alpha", "marks_add", part="Cello", marks=ARCO)
    await concert.prepare()
    assert castoff(elsewhere, folder, "prepare", "-o", concert.out).returncode == 0
    assert says(concert, FOLDER, "at the tip")


async def test_a_copy_of_a_directory_is_mended_apart(concert, agent):
    tour = Concert(agent, "tour")
    shutil.copytree(concert.out, tour.out)
    await tour.prepare()
    await tour.mend("Alpha", "marks_add", part="Cello", marks=ARCO)
    await tour.prepare()
    await concert.prepare()
    assert (says(tour, FOLDER, "at the tip"), says(concert, FOLDER, "at the tip")) == (True, False)
    assert tour.needs("not_carried") == []


@pytest.mark.parametrize("then", [{}, {"paper": "9x12"}])
async def test_an_undo_takes_a_printed_mend_out_again(concert, then):
    await concert.mend("Alpha", "marks_add", marks=[ARCO[0] | {"staff": 2}])
    await concert.prepare(**then)
    assert says(concert, FOLDER, "at the tip")
    await concert.mend("Alpha", "score_undo")
    reply = await concert.prepare()
    assert not says(concert, FOLDER, "at the tip")
    assert {each["part"] for each in reply["reprint"]} == {None, "Cello"}


async def test_no_undo_goes_back_past_a_revision(concert, agent):
    await concert.mend("Alpha", "marks_add", part="Cello", marks=ARCO)
    concert.revise("Alpha", "f5")
    await concert.prepare()
    refused = await agent.refused("score_undo", score_id=concert.id_of("Alpha"))
    assert "0 to undo" in refused.message


async def test_bowings_come_back_with_their_piece_and_follow_like(concert, agent):
    bowed = bow(concert.out / PART)
    await concert.prepare("Beta")
    await concert.prepare("Beta")
    await concert.prepare("Alpha", "Beta", impose=True)
    assert (concert.out / PART).read_bytes() == bowed
    assert is_bowed((concert.out / "Booklets/Cello.pdf").read_bytes())
    assert not is_bowed((concert.out / "Booklets/Flute 1.pdf").read_bytes())
    second = Concert(agent, "second")
    await second.prepare("Alpha", like=str(concert.out))
    assert (second.out / PART).read_bytes() == bowed


async def test_another_work_in_a_file_of_the_same_name_is_no_revision(concert):
    bowed = bow(concert.out / PART)
    concert.source("Alpha").write_bytes(
        piece({"Flutes 1, 2": "g5+b5:2 a5+c6", "Cello": "d3:2 a2"}, title="Delta")
    )
    await concert.prepare()
    assert not is_bowed((concert.out / FOLDER).read_bytes())
    concert.revise("Alpha", "e5")
    await concert.prepare()
    assert (concert.out / PART).read_bytes() == bowed


async def test_an_edited_score_can_be_made_the_source(concert, agent):
    edited = as_score(tune("Alpha", "a5")).pack()
    for path in (concert.out / "01 Alpha/Score.mscz", agent.folder / "alpha.mscz"):
        path.write_bytes(edited)
    await concert.prepare(paths=[str(agent.folder / "alpha.mscz")])
    assert concert.needs("their_file") == []


async def test_a_lost_mend_is_asked_about_until_it_is_made_again(concert):
    mark = [{"kind": "text", "measure": 2, "text": "breathe"}]
    await concert.mend("Alpha", "marks_add", part="Flute 1", marks=mark)
    concert.revise("Alpha", "f5")
    await concert.prepare()
    await concert.prepare(paper="9x12")
    assert len(concert.needs("not_carried")) == 1
    await concert.mend("Alpha", "marks_add", part="Flute 1", marks=mark)
    await concert.prepare()
    assert concert.needs("not_carried") == []


async def test_a_run_that_never_gave_its_answer_is_no_measure_for_reprints(concert, monkeypatch):
    async def stopped(*_):
        raise StorageFailed("stopped")

    concert.revise("Alpha", "f5")
    with monkeypatch.context() as patch:
        patch.setattr(Publisher, "conclude", stopped)
        job = await concert.agent.call("concert_prepare", directory=str(concert.out))
        assert job["state"] == "failed"
    assert "Players/Flute 1.pdf" in [each["file"] for each in (await concert.prepare())["reprint"]]


def test_a_repeat_on_the_command_line_reads_an_edited_programme(env, folder):
    for title in ("Alpha", "Beta"):
        (folder / f"{title}.mscx").write_bytes(tune(title))
    (programme := folder / "concert.toml").write_text('paths = ["Alpha.mscx"]')
    castoff(env, folder, "prepare", programme, "-o", folder / "out")
    programme.write_text('paths = ["Beta.mscx", "Alpha.mscx"]')
    castoff(env, folder, "prepare", "-o", folder / "out")
    assert (folder / "out/02 Alpha/Score.pdf").exists()


async def test_a_part_that_comes_back_bowed_after_a_correction_is_asked_about(concert):
    name = "01 Alpha/Parts/01 Flute 1.pdf"
    sent = (concert.out / name).read_bytes()
    concert.revise("Alpha", "f5")
    await concert.prepare()
    (concert.out / name).write_bytes(sent)
    bow(concert.out / name)
    await concert.prepare()
    assert [need["severity"] for need in concert.needs("their_file")] == ["question"]


async def test_a_mend_that_another_machines_run_has_passed_by_is_asked_about(concert, env, folder):
    elsewhere = env | {"MSCORE_MCP_WORK": str(folder / "elsewhere")}
    shutil.copytree(env["MSCORE_MCP_WORK"], elsewhere["MSCORE_MCP_WORK"])
    await concert.mend("Alpha", "marks_add", part="Cello", marks=ARCO)
    async with connect(elsewhere, folder) as agent:
        other, mark = Concert(agent), [ARCO[0] | {"text": "frog"}]
        await agent.call("marks_add", score_id=concert.id_of("Alpha"), part="Cello", marks=mark)
        await other.prepare()
    await concert.prepare()
    assert len(concert.needs("not_carried")) == 1


async def test_an_encore_keeps_its_mend_when_the_first_time_is_dropped(concert, agent):
    reply = await concert.prepare("Alpha", "Beta", "Alpha")
    assert "more than once" in str(reply["warnings"])
    encore = reply["pieces"][2]["score_id"]
    await agent.call("marks_add", score_id=encore, part="Cello", marks=ARCO)
    await concert.prepare("Beta", "Alpha")
    assert concert.id_of("Alpha") == encore
    assert says(concert, FOLDER, "at the tip")
