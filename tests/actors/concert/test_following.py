"""Which earlier piece, directory or concert.toml a run goes on from, and what it takes along."""

import shutil

import pypdf
import pytest

from tests.actors.concert.test_keeping import bow
from tests.actors.concert.test_mending import ARCO, FOLDER, PART, says
from tests.actors.concert.test_preparing import finished
from tests.actors.concert.week import Concert, tune
from tests.support.command import castoff
from tests.support.notation import piece


@pytest.fixture
def concert(agent):
    return Concert(agent)


async def test_like_brings_mends_and_bowings_to_a_piece_that_is_there_already(concert, agent):
    tour = Concert(agent, "tour")
    for each, text in ((concert, "tip"), (tour, "frog")):
        await each.prepare("Alpha")
        await each.mend("Alpha", "marks_add", part="Cello", marks=[ARCO[0] | {"text": text}])
    bowed = bow(concert.out / (part := "01 Alpha/Parts/01 Flute 1.pdf"))
    for _ in range(2):
        reply = await tour.prepare("Alpha", like=str(concert.out))
        assert all(says(tour, "Players/Cello.pdf", text) for text in ("tip", "frog"))
        assert ((tour.out / part).read_bytes(), tour.needs("not_carried")) == (bowed, [])
    assert reply["backups"] == []


async def test_another_work_of_the_same_title_gets_none_of_the_mends(concert):
    await concert.prepare("Alpha")
    first = concert.id_of("Alpha")
    other = {"Flutes 1, 2": '"a 2" a4:4 b4 a4 f4', "Cello": "d3:2 f3"}
    concert.source("other").write_bytes(piece(other, title="Alpha"))
    concert.source("revised").write_bytes(tune("Alpha", "f5"))
    reply = await concert.prepare("other", "revised")
    assert [row["score_id"] == first for row in reply["pieces"]] == [False, True]


async def test_a_repeat_reads_an_edited_programme_and_keeps_later_options(concert, agent, env):
    (programme := agent.folder / "concert.toml").write_text('paths = ["alpha.mscx"]\npaper = "a4"')
    castoff(env, agent.folder, "prepare", programme, "-o", concert.out)
    await finished(agent, "concert_prepare", directory=str(concert.out), impose=True)
    programme.write_text('paths = ["beta.mscx"]\npaper = "letter"')
    assert [row["title"] for row in (await concert.prepare())["pieces"]] == ["Beta"]
    assert (concert.out / "Booklets/Cello.pdf").exists()
    assert "Letter" in (concert.out / "report.html").read_text("utf-8")


async def test_a_project_that_is_copied_goes_by_its_own_programme(concert, agent):
    (spring := agent.folder / "spring").mkdir()
    (programme := spring / "concert.toml").write_text('paths = ["../alpha.mscx"]')
    await finished(agent, "concert_prepare", paths=[str(programme)], directory=str(spring / "out"))
    shutil.copytree(spring, agent.folder / "tour")
    programme.write_text('paths = ["../beta.mscx"]')
    tour = Concert(agent, "tour/out")
    assert (await tour.prepare())["pieces"][0]["title"] == "Alpha"
    (agent.folder / "tour/concert.toml").write_text('paths = ["../gamma.mscx"]')
    assert (await tour.prepare())["pieces"][0]["title"] == "Gamma"


async def test_after_like_reprints_and_late_bowings_go_by_the_new_directory(concert, agent):
    await concert.prepare("Alpha")
    sent = (concert.out / (name := "01 Alpha/Parts/01 Flute 1.pdf")).read_bytes()
    concert.revise("Alpha", "f5")
    second = Concert(agent, "second")
    assert (await second.prepare("Alpha", like=str(concert.out)))["reprint"]
    assert (await second.prepare("Alpha", like=str(concert.out)))["reprint"] == []
    (second.out / name).write_bytes(sent)
    bow(second.out / name)
    await second.prepare()
    assert [need["severity"] for need in second.needs("their_file")] == ["question"]


async def test_a_part_that_is_made_again_has_its_bowings_and_its_mends_are_asked_for(concert):
    await concert.prepare("Alpha")
    await concert.mend("Alpha", "marks_add", part="Flute 1", marks=ARCO)
    bowed = bow(concert.out / PART)
    for options in ({"paper": "9x12"}, {"parts": False}, {"parts": True}):
        await concert.prepare(**options)
    assert ((concert.out / PART).read_bytes(), len(concert.needs("not_carried"))) == (bowed, 1)


async def test_a_new_title_reaches_the_contents_and_outlasts_a_revision(concert):
    await concert.prepare("Alpha", "Beta", "Gamma")
    first = concert.id_of("Alpha")
    await concert.mend("Alpha", "score_titles", title="Aubade")
    (concert.out / "01 Alpha/Cello bowed.pdf").write_bytes(b"mine")
    assert "01 Alpha/Cello bowed.pdf" in str((await concert.prepare())["warnings"])
    concert.revise("Alpha", "f5")
    await concert.prepare()
    assert (concert.id_of("Aubade"), says(concert, FOLDER, "1. Aubade")) == (first, True)


def duet(title, flute="c5:1 | d5", **more):
    return piece({"Flute": flute, "Cello": "c3:1 | d3"}, title=title, **more)


async def test_a_source_that_gains_its_own_tempo_letter_and_credit_has_the_last_word(concert):
    concert.source("Alpha").write_bytes(duet("Alpha", composer="Anon"))
    await concert.prepare("Alpha")
    marks = [
        {"kind": "tempo", "measure": 1, "text": "Lento"},
        {"kind": "rehearsal", "measure": 1, "text": "A"},
    ]
    await concert.mend("Alpha", "marks_add", marks=marks)
    await concert.mend("Alpha", "score_titles", composer="J. Smith")
    await concert.prepare()
    revised = duet("Alpha", r"\tempo=96 c5:1 | \mark=A d5", composer="Jane Smyth")
    concert.source("Alpha").write_bytes(revised)
    await concert.prepare()
    printed = [says(concert, "Players/Cello.pdf", each) for each in ("Lento", "J. Sm", "Jane")]
    assert printed == [False, False, True]
    assert {need.get("measure") for need in concert.needs("not_carried")} == {1, None}


async def test_a_marked_part_that_comes_back_under_an_earlier_name_is_pointed_out(concert):
    await concert.prepare("Alpha", "Beta")
    sent = bow(path := concert.out / "01 Alpha/Parts/01 Flute 1.pdf")
    await concert.prepare("Beta", "Alpha")
    path.parent.mkdir(parents=True)
    path.write_bytes(sent)
    assert "01 Alpha/Parts/01 Flute 1.pdf" in str((await concert.prepare())["warnings"])


async def test_a_players_part_in_one_piece_stays_with_that_piece(concert, agent):
    players = {"Anna": ["2: Cello"]}
    await concert.prepare("Alpha", "Beta", players=players)
    await (tour := Concert(agent, "tour")).prepare("Beta", "Alpha", like=str(concert.out))
    folder = pypdf.PdfReader(tour.out / "Players/Anna.pdf").pages
    assert ["TACET" in page.extract_text() for page in folder] == [False, True]
    reply = await concert.prepare("Beta", "Alpha", players=players)
    assert "now another piece's number" in str(reply["warnings"])


async def test_later_bowings_follow_a_later_like(concert, agent):
    await concert.prepare("Alpha")
    for _ in range(2):
        bowed = bow(concert.out / (part := "01 Alpha/Parts/01 Flute 1.pdf"))
        await (tour := Concert(agent, "tour")).prepare("Alpha", like=str(concert.out))
        assert (tour.out / part).read_bytes() == bowed


async def test_a_programmes_like_is_followed_once_for_each_piece(concert, agent):
    await concert.prepare("Alpha", "Beta")
    await concert.mend("Alpha", "marks_add", part="Cello", marks=[ARCO[0] | {"text": "tip"}])
    programme, tour = agent.folder / "concert.toml", Concert(agent, "tour")
    programme.write_text(f'paths = ["beta.mscx"]\nlike = "{concert.out.name}"')
    await finished(agent, "concert_prepare", paths=[str(programme)], directory=str(tour.out))
    programme.write_text(programme.read_text().replace("[", '["alpha.mscx", '))
    for text in ("tip", "frog"):
        await finished(agent, "concert_prepare", paths=[str(programme)], directory=str(tour.out))
        assert says(tour, "Players/Cello.pdf", text) is (text == "tip")
        await concert.mend("Alpha", "marks_add", part="Cello", marks=[ARCO[0] | {"text": "frog"}])


async def test_like_brings_the_mends_and_bowings_of_a_piece_that_was_dropped(concert, agent):
    await concert.prepare("Alpha", "Beta")
    await concert.mend("Alpha", "marks_add", part="Cello", marks=[ARCO[0] | {"text": "tip"}])
    bowed = bow(concert.out / (part := "01 Alpha/Parts/01 Flute 1.pdf"))
    await concert.prepare()
    await concert.prepare("Beta")
    await (tour := Concert(agent, "tour")).prepare("Alpha", "Beta", like=str(concert.out))
    assert (says(tour, "Players/Cello.pdf", "tip"), (tour.out / part).read_bytes()) == (True, bowed)


async def test_only_the_marked_page_of_a_folder_is_to_be_printed_again(concert):
    await concert.prepare("Alpha", "Beta")
    bow(concert.out / "Players/Cello.pdf")
    assert [each["pages"] for each in (await concert.prepare())["reprint"]] == [[1]]
