import pypdfium2
import pytest

from tests.actors.frontend.tools.test_parts import with_parts
from tests.support.marks import line, marked, text
from tests.support.notation import piece
from tests.support.scores import bar, rest, score


def box_of(pdf, words):
    page = pypdfium2.PdfDocument(pdf.read_bytes())[0].get_textpage()
    page.count_rects(*page.search(words).get_next())
    return page.get_rect(0)


@pytest.mark.studio
@pytest.mark.parametrize(
    ("words", "on_one_line"), [("rit. molto", True), ("poco a poco più " * 5 + "molto", False)]
)
async def test_a_rit_is_parted_from_the_tempo_that_it_is_kept_level_with(
    studio_agent, folder, words, on_one_line
):
    inside = f"<tempoChangeType>ritardando</tempoChangeType><beginText>{words}</beginText>"
    start, end = line("GradualTempoChange", 1, inside + "<lineVisible>0</lineVisible>")
    resting = [bar(start + rest()), bar(end + text("a tempo", tag="Tempo") + rest())]
    handle = await studio_agent.open(score([marked(), *resting, *[bar(rest())] * 14]))
    fixed = await handle.call("layout_fix", kinds=["collision"])
    assert (fixed["fixedCounts"], fixed["remaining"]) == ({"collision": 1}, [])
    await handle.call("score_save", path=str(pdf := folder / "out.pdf"))
    (_, low, right, high), (left, bottom, _, top) = (box_of(pdf, w) for w in ("molto", "tempo"))
    level = low < top and bottom < high
    a_space = 5  # in points
    assert (level and right + a_space < left) if on_one_line else not level


@pytest.mark.parametrize("following", [r"\tempo=62", r"\mark=Tempo"])
async def test_a_short_multimeasure_rest_is_widened_for_its_tempo(agent, folder, following):
    flute = rf"c5:1 | \tempo=61 R*2 | {following} " + " | ".join(["c5:4 d5 e5 f5"] * 12)
    content = piece({"Flute": flute, "Oboe": " | ".join(["c5:1"] * 15)})
    duo = await with_parts(agent, content.replace(b"Tempo 61", b"Andante con moto"))
    fixed = await duo.call("layout_fix", part=1, kinds=["tight_words"])
    assert (fixed["fixedCounts"], fixed["remaining"]) == ({"tight_words": 1}, [])
    await duo.call("parts_export", directory=str(folder))
    (_, _, right, _), (left, *_) = (box_of(folder / "01 Flute.pdf", w) for w in ("moto", "Tempo"))
    assert right < left


@pytest.mark.studio
async def test_a_locked_line_with_no_room_to_spare_packs_its_other_measures(studio_agent):
    eighths = " | ".join(["c5:8 d5 e5 f5 c5 d5 e5 f5"] * 4)
    flute = rf"\tempo=61 c5:1 | \tempo=62 {eighths} | {eighths} | c5:1"
    content = piece({"Flute": flute, "Oboe": " | ".join(["c5:1"] * 10)})
    duo = await with_parts(studio_agent, content.replace(b"Tempo 61", b"Andante con moto"))
    await duo.call("layout_systems_every", part=1, every=5)
    fixed = await duo.call("layout_fix", part=1, kinds=["tight_words"])
    assert (fixed["fixedCounts"], fixed["remaining"]) == ({"tight_words": 1}, [])


@pytest.mark.studio
async def test_a_parts_rit_that_had_to_be_lifted_over_the_next_tempo_is_reported(studio_agent):
    words = "poco a poco più " * 4 + "ritardando"
    inside = f"<tempoChangeType>ritardando</tempoChangeType><beginText>{words}</beginText>"
    start, end = line("GradualTempoChange", 1, inside)
    flute = [marked(), marked(start), marked(end, text("a tempo", tag="Tempo")), *[marked()] * 9]
    duo = await with_parts(studio_agent, score(flute, [marked()] * 12))
    await duo.call("layout_fix", part=1)
    checked = await duo.call("layout_check", part=1, kinds=["collision", "tight_words"])
    assert [each["kind"] for each in checked["findings"]] == ["tight_words"]


@pytest.mark.parametrize(
    ("words", "found"), [("molto rallentando", 1), ("molto espressivo, sul G", 0)]
)
@pytest.mark.parametrize("following", [r"\tempo=90", '"a tempo"'])
async def test_a_slowing_in_plain_text_that_runs_under_the_next_tempo_is_found(
    agent, words, found, following
):
    flute = rf'c5:1 | "{words}" c5 | {following} ' + " | ".join(["c5:1"] * 12)
    duo = await with_parts(agent, piece({"Flute": flute, "Oboe": "R*14"}))
    checked = await duo.call("layout_check", part=1, kinds=["tight_words"])
    assert len(checked["findings"]) == found
