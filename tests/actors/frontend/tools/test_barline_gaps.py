import pytest

from tests.support.marks import dynamic, line, marked
from tests.support.scores import score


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
