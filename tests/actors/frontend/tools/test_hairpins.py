import pytest

from tests.support.notation import piece

pytestmark = pytest.mark.studio


@pytest.mark.parametrize(("goal", "fault"), [(r"\p", "is printed after it"), ("", "has no room")])
async def test_a_hairpin_that_a_word_pushes_away_is_reported_and_a_part_has_room(
    studio_agent, goal, fault
):
    said = b"</Dynamic><Expression><text>espressivo</text></Expression>"
    line = rf"\mf \> g5:4 \! {goal} e5 c5:2" + " | c5:4 d5 e5 f5" * 9
    content = piece({"Oboe": line, "Cello": "R*10"}).replace(b"</Dynamic>", said, 1)
    duo = await studio_agent.open(content)
    (found,) = (await duo.call("layout_check", kinds=["ambiguous_mark"]))["findings"]
    assert fault in found["message"]
    await duo.call("parts_create")
    checked = await duo.call("layout_check", part=1, kinds=["ambiguous_mark", "collision"])
    assert checked["findings"] == []
