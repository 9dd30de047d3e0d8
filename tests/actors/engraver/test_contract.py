"""What every engine must do, through the one protocol."""

import pytest

from castoff.actors.engraver.actor import GetEngine, GetLayout
from castoff.actors.support import pdf
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import BadFile, TooNew
from castoff.engraving.score import intake
from castoff.engraving.score.edits import SetBreak, SetStaffVisible, SetStretch
from tests.support.musicxml import directed, direction, musicxml
from tests.support.notation import piece
from tests.support.scores import bar, frame, rest, score, tune


@pytest.fixture
async def real(agent):
    return await agent.services.engraver.ask(GetEngine())


async def draft_of(real, content):
    return Score.of(await real.normalise(intake.recognise(content))).full


async def test_measures_draws_and_counts_a_last_page_of_text(real, engine):
    draft = await draft_of(real, score([bar(), bar(breaks="page"), frame("Notes")]))
    measured = await real.measure(draft, fresh=True)
    assert real.info.name == engine
    assert (measured.page_count, [box.page for box in measured.placed]) == (2, [1, 1])
    first, second = measured.placed
    assert second.x == pytest.approx(first.x + first.w, abs=0.01)
    assert first.h == pytest.approx(4 * 1.75 / 25.4, abs=0.01)
    assert pdf.page_count(await real.pdf(draft, fresh=True)) == 2
    assert b'class="Note"' in (await real.svg(draft, [1]))[1]
    assert b'class="Note"' not in (await real.svg(draft, [1, 2]))[2]


@pytest.mark.parametrize("fresh", [True, False])
async def test_edits_reach_the_layout(real, fresh):
    draft = await draft_of(real, score([bar()] * 4))
    await real.measure(draft, fresh=fresh)
    edited = draft.edited([SetBreak(2, frozenset({"page"})), SetStretch(1, 3)]).styled(spatium=1)
    placed = (await real.measure(edited, fresh=fresh)).placed
    assert [box.page for box in placed] == [1, 1, 2, 2]
    assert placed[0].w > 2 * placed[1].w
    assert placed[0].h == pytest.approx(4 / 25.4, abs=0.01)


async def test_musicxml_keeps_an_ampersand(real):
    draft = await draft_of(real, musicxml(title="Salt & Pepper <1>"))
    assert draft.outline.version >= 400
    assert draft.outline.title == "Salt & Pepper <1>"


async def test_a_newer_file_is_refused(real):
    with pytest.raises(TooNew, match="newer MuseScore"):
        await draft_of(real, score(tune(2), version="9.90"))


async def test_a_file_it_cannot_load_does_not_spoil_the_next(real):
    with pytest.raises(BadFile, match=r"Log: .*\.log"):
        await real.normalise(intake.Source("mscz", b"PK not a zip"))
    assert (await draft_of(real, musicxml())).measure_count == 4


async def test_a_multimeasure_rest_is_one_box_of_many_measures(agent, real):
    draft = await draft_of(real, score([bar(), *[bar(rest())] * 5, bar(), *[bar(rest())] * 2]))
    layout = await agent.services.engraver.ask(
        GetLayout(draft.styled(createMultiMeasureRests=True))
    )
    assert [(box.first, box.last) for box in layout.boxes] == [(1, 1), (2, 6), (7, 7), (8, 9)]


@pytest.mark.parametrize("in_the_file", [True, False])
async def test_rests_are_joined_beside_a_hidden_instrument_that_plays(agent, real, in_the_file):
    lines = {"Flute": " | ".join(["c5:1"] * 8), "Oboe": "c5:1 | R*6 | c5:1"}
    content = piece(lines, style={"createMultiMeasureRests": 1})
    if in_the_file:
        content = content.replace(b"<Instrument>", b"<show>0</show><Instrument>", 1)
    draft = (await draft_of(real, content)).edited([SetStaffVisible(1, False)] * (not in_the_file))
    layout = await agent.services.engraver.ask(GetLayout(draft))
    assert [(box.first, box.last) for box in layout.boxes] == [(1, 1), (2, 7), (8, 8)]


async def test_a_stray_release_does_not_spoil_the_pedal_marks_after_it(real):
    down, up = (
        direction(f'<pedal type="{kind}" line="yes"/>').encode() for kind in ("start", "stop")
    )
    content = directed(up.decode()).replace(b'<measure number="3">', b'<measure number="3">' + down)
    content = content.replace(
        b'</measure>\n<measure number="4">', up + b'</measure><measure number="4">'
    )
    root = (await draft_of(real, content)).document.tree()
    assert root.xpath("//Spanner[Pedal]/next/location/measures/text()") == ["1"]


async def test_dashes_that_begin_under_a_bracket_end_where_they_should(real):
    def sign(tag, kind):
        ending = ' line-end="none"' * (tag == "bracket")
        return direction(f'<{tag} type="{kind}" number="1"{ending}/>')

    steps = [("bracket", "start"), ("dashes", "start"), ("bracket", "stop"), ("dashes", "stop")]
    steps += [("dashes", "start"), ("dashes", "stop")]
    content = musicxml(measures=7).decode()
    for number, step in enumerate(steps, 1):
        opening = f'<measure number="{number + 1}">'
        content = content.replace(opening, opening + sign(*step))
    root = (await draft_of(real, content.encode())).document.tree()
    assert root.xpath("//Spanner[TextLine]/next/location/measures/text()") == ["2", "2", "1"]


@pytest.mark.parametrize(
    ("movement", "printed"),
    [("II. Andante", ["Quartet No. 2", "II. Andante"]), ("q2.mxl", ["Quartet No. 2"])],
)
async def test_a_work_is_named_over_its_movement(real, movement, printed):
    named = f"</work><movement-title>{movement}</movement-title>".encode()
    root = (
        await draft_of(real, musicxml("Quartet No. 2").replace(b"</work>", named))
    ).document.tree()
    assert ["".join(text.itertext()) for text in root.iterfind(".//VBox/Text/text")] == printed
