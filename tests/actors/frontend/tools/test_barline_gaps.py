import pytest

from tests.support.marks import dynamic, line, marked
from tests.support.scores import bar, note, score


@pytest.mark.studio
async def test_a_barline_is_broken_for_a_dynamic_that_cannot_get_clear_of_it(studio_agent):
    """It was dragged so far that going back might give it to another note."""
    top = [marked(), marked(dynamic("ppp", at=(-3.2, 3)))]
    music = score(top, [marked()] * 2, style={"maskBarlinesForText": 0})
    joined = music.replace(b"</StaffType>", b"</StaffType><barLineSpan>1</barLineSpan>", 1)
    handle = await studio_agent.open(joined)
    fixed = await handle.call("layout_fix", kinds=["collision"])
    assert (fixed["fixedCounts"], fixed["remaining"]) == ({"collision": 1}, [])
    assert [change.get("key") for change in fixed["did"]] == ["maskBarlinesForText"]


async def test_a_hairpin_is_drawn_up_to_a_dynamic_inside_it(agent):
    start, end = line(measures=2, at=(0, 2))
    handle = await agent.open(
        score([marked(start), marked(dynamic("sf", at=(0, 2.5))), marked(end)])
    )
    fixed = await handle.call("layout_fix", kinds=["collision"])
    assert (fixed["fixedCounts"], fixed["remaining"]) == ({"collision": 1}, [])
    assert [change["what"] for change in fixed["did"]] == ["gap in hairpin"]


async def test_a_cresc_that_runs_on_is_not_named_again_under_a_dynamic(agent):
    start, end = line(inside="<subtype>2</subtype>")
    start = start.replace("</measures>", "</measures><fractions>1/16</fractions>")
    end = end.replace("</measures>", "</measures><fractions>-1/16</fractions>")
    loud = bar(note(67, "16th") + dynamic("ff", at=(0, 2.5)) + end + note(67, "16th") * 15)
    handle = await agent.open(score([marked(start, breaks="line"), loud, *[bar()] * 3]))
    fixed = await handle.call("layout_fix", kinds=["collision"])
    assert ([change["what"] for change in fixed["did"]], fixed["remaining"]) == (["shown once"], [])
