"""Movements in separate files, books, and the librarian's set."""

import re

import pypdfium2
import pytest

from castoff.engraving.drafts.version import Score
from castoff.engraving.music.markings import rehearsal_marks
from tests.actors.concert.test_mending import ARCO, says
from tests.actors.concert.test_preparing import texts
from tests.actors.concert.week import Concert
from tests.engraving.concert.test_joining import movement
from tests.engraving.parts.music import busy, tacet
from tests.support.notation import piece, sounded
from tests.support.scores import bar, frame, note, score

FIRST = {"Clarinet in A": r"\tempo=60 \p c5:1 | d5 | e5 | f5", "Cello": r"\p c3:1 | g2 | c3 | g2"}


def second(note="a4"):
    staves = {
        "Piccolo": r"\tempo=90 \p c6:1 | d6 | e6 | f6",
        "Clarinet in Bb": rf"\p g4:1 | {note} | b4 | c5",
    }
    return movement(staves | {"Cello": r"\p e3:1 | a2 | e3 | a2"}, "II. Reel")


@pytest.fixture
def concert(agent):
    made = Concert(agent)
    made.source("one").write_bytes(movement(FIRST, "I. Air"))
    made.source("two").write_bytes(second())
    return made


async def test_score_join_makes_one_score_that_the_engine_opens(concert, agent):
    paths = [str(concert.source(name)) for name in ("one", "two")]
    joined = await agent.call("score_join", paths=paths, title="R & <J>")
    assert (joined["title"], joined["measureCount"], joined["needs"]) == ("R & <J>", 8, [])
    assert joined["instruments"] == ["Piccolo", "Clarinet in A", "Cello"]
    assert joined["pageCount"] == 2


async def test_movements_are_joined_and_a_corrected_one_is_a_revision(concert):
    reply = await concert.prepare("one", "two", "Alpha", "Beta", title="Spring")
    assert [row["title"] for row in reply["pieces"]] == ["Suite", "Alpha", "Beta"]
    assert "are joined" in reply["warnings"][0]
    contents, music = texts(concert.out / "Players/Piccolo.pdf")
    assert all(words in contents for words in ("Spring", "Tacet in I. Air", "TACET"))
    assert all(words in music for words in ("I. Air", "Tacet", "II. Reel"))
    cover, forces, *_ = texts(concert.out / "01 Suite/Score.pdf")
    assert ("Full score" in cover, "estimates" in forces) == (True, True)

    suite = concert.id_of("Suite")
    await concert.mend("Suite", "marks_add", part="Cello", marks=ARCO)
    concert.source("two").write_bytes(second("f4"))
    reply = await concert.prepare()
    assert (concert.id_of("Suite"), says(concert, "Players/Cello.pdf", "at the tip")) == (
        suite,
        True,
    )
    assert ("Clarinet in A, B♭", [2]) in [(e["part"], e["measures"]) for e in reply["reprint"]]
    assert (await concert.prepare())["reprint"] == []


async def test_separate_pieces_stay_so_and_bring_their_mends_when_they_are_joined(concert, agent):
    await concert.prepare("one", "two", works=[])
    reply = await concert.prepare("one", "two")
    assert (len(reply["pieces"]), "works = [[1, 2]]" in str(reply["warnings"])) == (2, True)
    for row, text in zip(reply["pieces"], ("tip", "frog"), strict=True):
        marks = [ARCO[0] | {"text": text}]
        await agent.call("marks_add", score_id=row["score_id"], part="Cello", marks=marks)
    assert len((await concert.prepare(works=[[1, 2]]))["pieces"]) == 1
    assert all(says(concert, "Players/Cello.pdf", text) for text in ("tip", "frog"))


async def test_each_movement_keeps_its_mends_when_a_work_is_taken_apart_and_joined_again(concert):
    await concert.prepare("one", "two")
    for measure, text in ((2, "tip"), (6, "frog")):
        marks = [{"kind": "text", "measure": measure, "text": text}]
        await concert.mend("Suite", "marks_add", part="Cello", marks=marks)
    marks = [{"kind": "text", "measure": 6, "text": "airy"}]
    await concert.mend("Suite", "marks_add", part="Piccolo", marks=marks)
    for works in ([], [[1, 2]]):
        await concert.prepare(works=works)
        printed = " ".join(texts(concert.out / "Players/Cello.pdf"))
        assert [printed.count(text) for text in ("tip", "frog")] == [1, 1]
        assert concert.needs("not_carried") == []


async def test_the_mend_of_a_movement_that_is_dropped_is_asked_about(concert):
    await concert.prepare("one", "two")
    marks = [{"kind": "text", "measure": 6, "text": "frog"}]
    await concert.mend("Suite", "marks_add", part="Cello", marks=marks)
    await concert.prepare("one")
    assert len(concert.needs("not_carried")) == 1


async def test_a_change_of_key_in_a_tacet_is_no_error_of_a_transposed_part(concert):
    cello = r"\p c3:1 | g2 | \key=2 d3 | a2"
    concert.source("two").write_bytes(movement({"Cello": cello}, "II. Reel"))
    await concert.prepare("one", "two", also={"Clarinet": ["Bb"]})
    assert concert.needs("wrong_notes") == []


async def test_a_work_with_a_damaged_movement_is_not_printed_without_it(concert):
    await concert.prepare("one", "two", "Alpha")
    await concert.mend("Suite", "marks_add", part="Cello", marks=ARCO)
    concert.source("two").write_bytes(b"no score")
    assert [row["score_id"] is None for row in (await concert.prepare())["pieces"]] == [True, False]
    concert.source("two").write_bytes(second())
    await concert.prepare()
    assert says(concert, "Players/Cello.pdf", "at the tip")


async def test_desks_get_numbered_copies_and_the_report_orders_them(concert):
    assert (await concert.prepare("Alpha", "Beta", copies={"Viola": 2}))[
        "code"
    ] == "INVALID_ARGUMENT"
    await concert.prepare("Alpha", "Beta", copies={"Vc.": 2})
    assert all("Desk 2" in page for page in texts(concert.out / "Copies/Cello, desk 2.pdf"))
    assert "2, one of each" in (concert.out / "report.html").read_text("utf-8")


async def test_a_flip_folder_has_a_card_for_each_tune_and_names_one_that_will_not_fit(concert):
    long = " | ".join(["c5:8 d5 e5 f5 g5 f5 e5 d5"] * 130)
    concert.source("Gamma").write_bytes(
        piece({"Flute 1": long, "Tuba": "c2:1 | R*129"}, title="Gamma")
    )
    await concert.prepare("Alpha", "Gamma", "Beta", preset="flip_folder")
    assert [(need["piece"], need["part"]) for need in concert.needs("too_long")] == [(2, "Flute 1")]
    _, first, third = texts(concert.out / "Players/Cello.pdf")
    assert ("No. 1" in first, "No. 3" in third) == (True, True)


async def test_a_work_that_is_too_long_for_a_card_has_one_for_each_movement_if_asked(concert):
    for name, heading, tune in (
        ("one", "I. Air", "c5 d5 e5 f5"),
        ("two", "II. Reel", "g5 f5 e5 d5"),
    ):
        line = " | ".join([f"c5:8 d5 e5 f5 {tune}"] * 22)
        concert.source(name).write_bytes(movement({"Flute": line, "Oboe": line}, heading))
    await concert.prepare("one", "two", preset="flip_folder")
    assert ["works = []" in need["message"] for need in concert.needs("too_long")] == [True] * 2
    reply = await concert.prepare("one", "two", preset="flip_folder", works=[])
    assert (len(reply["pieces"]), concert.needs("too_long")) == (2, [])


async def test_a_movement_that_is_added_later_begins_a_page_of_the_score(concert):
    await concert.prepare("one", "two")
    concert.source("three").write_bytes(movement(FIRST, "III. Jig").replace(b">72<", b">74<"))
    await concert.prepare("one", "two", "three")
    (pdf,) = concert.out.rglob("Score.pdf")
    assert ["III. Jig" in page and "II. Reel" not in page for page in texts(pdf)][-1]


async def test_pieces_with_no_parts_are_one_book_and_one_for_each_key(concert):
    for title, name in (("Alpha", "Piano"), ("Beta", "Guitar"), ("Gamma", "Flute")):
        concert.source(title).write_bytes(piece({name: r"\chord=C c5:1"}, title=title))
    reply = await concert.prepare("Alpha", "Beta", "Gamma", also={"*": ["Bb"]})
    assert reply["players"] == ["Book", "B♭ Instruments"]
    contents, *pages = texts(concert.out / "Players/Book.pdf")
    assert ("CInstruments" in contents.replace(" ", ""), len(pages)) == (True, 3)


async def test_hymns_that_have_their_own_numbers_get_no_others(concert):
    for name, title in (("Alpha", "3. Ach Gott"), ("Beta", "202 Jesu"), ("Gamma", "1. Komm")):
        concert.source(name).write_bytes(piece({"Piano": "c5:1"}, title=title))
    await concert.prepare("Alpha", "Beta", "Gamma")
    (book,) = concert.out.glob("Players/*.pdf")
    contents, *pages = texts(book)
    assert re.findall(r"\d+\.", contents) == ["3.", "1."]
    assert not any("No." in page for page in pages)


async def test_an_added_tempo_survives_a_revision_of_a_source_that_hides_the_same(concert):
    def write(last):
        hidden = "<Tempo><tempo>2</tempo><visible>0</visible><text>Allegro</text></Tempo>"
        bars = [bar(hidden + note(60) * 4), *[bar(note(62) * 4)] * 3, bar(note(last) * 4)]
        concert.source("Alpha").write_bytes(score([frame("Alpha"), *bars], names=["Piano"]))

    write(60)
    await concert.prepare("Alpha")
    tempo = {"kind": "tempo", "measure": 1, "text": "Allegro"}
    await concert.mend("Alpha", "marks_add", marks=[tempo])
    write(64)
    await concert.prepare()
    assert "Allegro" in texts(next(concert.out.rglob("Score.pdf")))[0]


async def test_a_part_with_no_note_is_a_line_of_the_contents_and_has_no_page(concert):
    silent = piece({"Flute 1": "c5:1 | d5", "Cello": "R*2"}, title="Beta")
    concert.source("Beta").write_bytes(silent)
    await concert.prepare("Alpha", "Beta", "Gamma")
    contents, *music = texts(concert.out / "Players/Cello.pdf")
    assert ("TACET" in contents.replace(" ", ""), len(music)) == (True, 2)


async def test_a_silent_part_that_somebody_has_marked_is_bound_in(concert):
    silent = piece({"Flute 1": "c5:1 | d5", "Cello": "R*2"}, title="Beta")
    concert.source("Beta").write_bytes(silent)
    await concert.prepare("Alpha", "Beta", "Gamma")
    part = concert.out / "02 Beta/Parts/02 Cello.pdf"
    part.write_bytes((concert.out / "02 Beta/Parts/01 Flute 1.pdf").read_bytes())
    await concert.prepare()
    assert len(texts(concert.out / "Players/Cello.pdf")) == 4


async def test_the_pages_of_a_piece_that_is_dropped_are_to_be_taken_out(concert):
    await concert.prepare("Alpha", "Beta", "Gamma")
    reply = await concert.prepare("Alpha", "Gamma")
    (folder,) = (each for each in reply["reprint"] if each["file"] == "Players/Cello.pdf")
    assert folder["remove"] == [3, 4]


async def test_a_hymn_of_two_pages_lies_open_in_its_book(concert):
    voices = dict.fromkeys(("Soprano", "Alto"), " | ".join(["g4:4=la a4=la g4=la a4=la"] * 48))
    for title in ("Alpha", "Beta", "Gamma"):
        concert.source(title).write_bytes(piece(voices, title=title))
    reply = await concert.prepare("Alpha", "Beta", "Gamma")
    assert [row["pages"] for row in reply["pieces"]] == [2, 2, 2]
    assert len(texts(concert.out / "Players/Choir.pdf")) == 7


def flutes(subtitle, staves=None):
    shared = {"Flutes 1, 2": r"\tempo=60 \p c5:1 | d5 | e5 | c5+e5"}
    return movement((staves or shared) | {"Cello": r"\p c3:1 | g2 | c3 | g2"}, subtitle)


async def joined_after_an_answer(concert, first):
    """Give the second flute some bars of a second movement, and then join the two."""
    concert.source("one").write_bytes(flutes("I. Air", first))
    concert.source("two").write_bytes(flutes("II. Reel"))
    reply = await concert.prepare("one", "two", works=[])
    said = {"instrument": 1, "from": 1, "to": 3, "players": [2]}
    await concert.agent.call("parts_assign", score_id=reply["pieces"][1]["score_id"], **said)
    await concert.prepare()
    await concert.prepare(works=[[1, 2]])


async def test_a_mend_stays_in_its_own_movement_where_another_has_the_same_notes(concert):
    await joined_after_an_answer(concert, None)
    part = Score.of((concert.out / "01 Suite/Editable/01 Flute 1.mscz").read_bytes())
    assert sounded(part.full.music.staves[0]) == ["c5", "d5", "e5", "e5", "-", "-", "-", "e5"]


async def test_an_answer_for_a_staff_that_is_no_longer_shared_is_asked_about(concert):
    two = {"Flute 1": r"\tempo=90 \p g5:1 | a5 | b5 | c6", "Flute 2": r"\p e5:1 | f5 | g5 | a5"}
    await joined_after_an_answer(concert, two)
    assert {need["measure"] for need in concert.needs("not_carried")} == {5, 6, 7}


async def test_added_letters_stay_where_they_were_printed(concert):
    def letters(loud_from):
        bars = [r"\f " * (m == loud_from) + f"{'cdefgab'[m * m % 7]}5:1" for m in range(1, 41)]
        staves = {"Flute": r"\p " + " | ".join(bars), "Oboe": r"\p " + " | ".join(bars)}
        concert.source("one").write_bytes(piece(staves, title="Air"))

    def printed(made):
        music = Score.of((made.out / "01 Air/Score.mscz").read_bytes()).full.music
        return [(sign.measure, sign.text) for sign in rehearsal_marks(music)]

    letters(loud_from=15)
    await concert.prepare("one", add=["letters"])
    first = printed(concert)
    letters(loud_from=24)
    await concert.prepare()
    await (fresh := Concert(concert.agent, "fresh")).prepare("one", add=["letters"])
    assert printed(concert) == first != printed(fresh)


async def test_a_movements_own_subtitle_does_not_become_the_works(concert, agent):
    reply = await concert.prepare("one", "two", works=[])
    await agent.call("score_titles", score_id=reply["pieces"][0]["score_id"], subtitle="I. Lament")
    await concert.prepare(works=[[1, 2]])
    assert len(concert.needs("not_carried")) == 1
    assert not says(concert, "Players/Cello.pdf", "Lament")


async def test_files_of_one_title_that_name_no_movement_stay_apart_with_a_warning(concert):
    concert.source("one").write_bytes(piece(FIRST, title="Suite"))
    other = {"Clarinet in A": "g4:2 a4 | b4:1", "Cello": "e3:2 f3 | a2:1"}
    concert.source("two").write_bytes(piece(other, title="Suite"))
    reply = await concert.prepare("one", "two")
    assert (len(reply["pieces"]), "works = [[1, 2]]" in str(reply["warnings"])) == (2, True)


async def test_a_part_is_made_though_a_frame_stands_inside_its_rest(concert):
    note = "<VBox><height>5</height><Text><text>A note</text></Text></VBox>"
    flute = [frame("Air"), *tacet(3), note, *tacet(3), bar()]
    concert.source("one").write_bytes(
        score(flute, tacet(7), busy(7), names=["Flute", "Viola", "Cello"])
    )
    assert [n for n in (await concert.prepare("one"))["needs"] if n["severity"] == "failure"] == []


async def test_words_for_everyone_that_are_hidden_in_the_score_are_in_no_part(concert):
    staves = {"Flute": 'c5:1 | "G.P." R | d5', "Cello": "c3:1 | R | d3"}
    concert.source("one").write_bytes(piece(staves, title="Air"))
    await concert.prepare("one")
    assert says(concert, "Players/Cello.pdf", "G.P.")
    await concert.mend("Air", "element_set", id="STAFF_TEXT#0", visible=False)
    await concert.prepare()
    assert not says(concert, "Players/Cello.pdf", "G.P.")


@pytest.mark.parametrize("said", ["Menuetto da capo al Fine", "attacca subito il Finale"])
async def test_words_that_lead_on_from_the_last_beat_are_brought_onto_the_paper(concert, said):
    line = " | ".join(["c5:4 d5 e5 f5"] * 15) + f' | c5:4 d5 e5 f5:8 "{said}" g5'
    concert.source("one").write_bytes(piece({"Flute": line}, title="Air"))
    await concert.prepare("one")
    assert concert.needs("off_page") == []


async def test_an_ensembles_score_gets_the_conductors_paper_though_it_has_no_parts(concert):
    await concert.prepare("Alpha", parts=False, score_paper="a3")
    page = pypdfium2.PdfDocument((concert.out / "01 Alpha/Score.pdf").read_bytes())[0]
    assert round(page.get_height()) == 1191
