"""How little is printed again after a correction, and how the report says which pages."""

import random

import pytest
from lxml import html

from castoff.engraving.drafts.version import Score
from castoff.engraving.score import archive
from tests.actors.concert.test_preparing import texts
from tests.actors.concert.week import Concert
from tests.support.notation import piece
from tests.support.scores import bar, note, score, tune

FLUTE = "01 Study/Parts/01 Flute.pdf"
BUSY = "c5:16 d5 e5 f5 " * 4
_BARS = ("c5:2 d5", "e5:4 d5 c5 d5", "c5:8 d5 e5 f5 g5:4 e5", "g5:8 f5 e5 d5 c5 d5 e5 f5", "e5:1")


def study(count=125, **corrected):
    """Make a duet of a few pages. `m7="c5:1"` corrects the flute's measure 7."""
    bars = random.Random(1).choices(_BARS, k=count)
    for measure, notes in corrected.items():
        bars[int(measure[1:]) - 1] = notes
    return piece(
        {"Flute": " | ".join(bars), "Cello": f"c3:1 | R*{count - 2} | c3:1"}, title="Study"
    )


@pytest.fixture
async def concert(agent):
    made = Concert(agent)
    made.source("Study").write_bytes(study())
    await made.prepare("Study", cues=False)
    return made


async def lines(concert):
    reply = await concert.mend("Study", "layout_inspect", part="Flute")
    return [(system["page"], system["to"]) for system in reply["systems"]]


def pages_of(reply, file):
    return [page for each in reply["reprint"] if each["file"] == file for page in each["pages"]]


@pytest.mark.parametrize(("measure", "notes", "page"), [("m3", BUSY, 1), ("m110", BUSY, 2)])
async def test_a_corrected_measure_changes_only_its_own_page(concert, measure, notes, page):
    before = await lines(concert)
    concert.source("Study").write_bytes(study(**{measure: notes}))
    reply = await concert.prepare()
    others = [line for line in before if line[0] != page]
    assert ({*others} <= {*await lines(concert)}, pages_of(reply, FLUTE)) == (True, [page])
    assert "not followed" not in str(reply["warnings"])


async def test_a_mark_for_everyone_keeps_the_lines_and_goes_when_it_is_undone(concert):
    before, pages = await lines(concert), concert.pages()
    mark = {"kind": "tempo", "measure": 3, "text": "Poco meno mosso"}
    await concert.mend("Study", "marks_add", marks=[mark])
    reply = await concert.prepare()
    assert (await lines(concert), pages_of(reply, FLUTE)) == (before, [1])
    await concert.mend("Study", "score_undo")
    await concert.prepare()
    assert concert.pages()[FLUTE] == pages[FLUTE]


async def test_a_piece_that_is_mostly_new_is_laid_out_afresh(concert, agent):
    concert.source("Study").write_bytes(study(**{f"m{at}": "d5:1" for at in range(1, 100)}))
    await concert.prepare()
    await (fresh := Concert(agent, "fresh")).prepare("Study", cues=False)
    assert concert.pages()[FLUTE] == fresh.pages()[FLUTE]


async def test_a_source_whose_own_staff_size_has_changed_gets_it(agent):
    concert = Concert(agent)
    concert.source("Solo").write_bytes(solo := piece({"Flute": "c5:1 | d5 | e5"}, title="Solo"))
    await concert.prepare("Solo")
    opened = await agent.open(solo)
    await agent.call("style_set", score_id=opened.id, values={"spatium": 2.1})
    await agent.call("score_save", score_id=opened.id, path=str(path := agent.folder / "solo.mscz"))
    await concert.prepare(paths=[str(path)])
    assert "2.1" in str(await concert.mend("Solo", "style_get", keys=["spatium"]))


async def test_the_report_has_a_whole_list_for_each_state_that_may_have_been_printed(agent):
    concert = Concert(agent)
    await concert.prepare("Alpha", "Beta")
    for title in ("Alpha", "Beta"):
        concert.revise(title, "f5")
        await concert.prepare()
    await concert.prepare()
    page = html.parse(concert.out / "report.html")
    tables = page.xpath("//h3[starts-with(., 'If you printed')]/following::table[1]")
    rows = [{r.findtext("th/a"): r.findtext("td") for r in each.iter("tr")} for each in tables]
    assert [each["Players/Flute 1.pdf"] for each in rows] == ["2", "1-2"]
    assert ["01 Alpha/Score.pdf" in each for each in rows] == [False, True]


async def test_a_card_that_new_credits_would_push_over_is_fitted_again(agent):
    concert = Concert(agent)
    whole, part = (score(tune(60), names=["Flute"]) for _ in range(2))
    files = {"card.mscx": whole, "Excerpts/0_Flute/0_Flute.mscx": part}
    (path := agent.folder / "card.mscz").write_bytes(archive.zipped(files))
    await concert.prepare(paths=[str(path)], preset="flip_folder", parts=True)
    first = concert.pages()
    await concert.mend("card", "score_titles", title="March", subtitle="Quick", composer="Anon")
    await concert.prepare()
    (pdf,) = concert.out.glob("01 March/Parts/*.pdf")
    (card,) = texts(pdf)
    assert (card.count("March"), "Anon" in card, concert.needs("too_long")) == (1, True, [])
    await concert.mend("March", "score_undo")
    await concert.prepare()
    assert concert.pages() == first


async def test_a_corrected_measure_of_a_card_has_its_fingerings_set_like_the_others(agent):
    concert, path = Concert(agent), agent.folder / "card.mscz"
    position = '<StaffText><size>16</size><offset x="0" y="-4"/><text>4</text></StaffText>'
    for pitch in (60, 62):
        measures = [bar((position + note(each)) * 4) for each in (pitch, 64, 65, 67)]
        own = score(measures, names=["Trombone"])
        path.write_bytes(archive.zipped({"card.mscx": own, "Excerpts/0_Bone/0_Bone.mscx": own}))
        await concert.prepare(paths=[str(path)], preset="flip_folder", parts=True)
    (editable,) = concert.out.glob("01 card/Editable/*.mscz")
    marks = Score.of(editable.read_bytes()).full.document.tree().iter("StaffText")
    # Studio writes no size that is the style's own.
    assert {(text.findtext("size", "10"), text.find("offset")) for text in marks} == {("10", None)}


async def test_a_slip_in_the_music_counts_against_each_part_that_has_it(agent):
    names = ["Flute", "Oboe", "Violin", "Viola"]
    staves = dict.fromkeys(names, 'c5:1 | "?" c5') | {"Cello": "c3:1 | c3"}
    concert = Concert(agent)
    concert.source("Study").write_bytes(piece(staves, title="Study"))
    await concert.prepare("Study")
    page = html.parse(concert.out / "report.html")
    rows = page.xpath("//tr[td/@data-of = 'Left']")
    left = {row.xpath("string(th)"): row.xpath("string(td[@data-of = 'Left'])") for row in rows}
    assert [left[name] for name in (*names, "Cello")] == [*["1 warning"] * 4, "-"]
    assert "It is in these parts: Flute, Oboe, Violin, Viola." in page.xpath("string(/)")


async def test_a_line_makes_room_for_a_cue_that_a_revision_brings(agent):
    def duet(oboe):
        return piece({"Flute": " | ".join([BUSY] * 40), "Oboe": oboe}, title="Study")

    concert, held = Concert(agent), ["c5:1"] * 40
    concert.source("Study").write_bytes(duet(" | ".join([*held[:8], "R*10", *held[:22]])))
    await concert.prepare("Study")
    concert.source("Study").write_bytes(duet(" | ".join([*held[:8], "R*16", *held[:16]])))
    reply = await concert.prepare()
    assert "crowded_system" not in [each["kind"] for each in reply["needs"]]
