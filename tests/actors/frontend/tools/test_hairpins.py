import pytest

from tests.support.notation import piece

pytestmark = pytest.mark.studio


async def test_a_hairpin_that_a_word_pushes_past_its_dynamic_is_reported_and_a_part_has_room(
    studio_agent,
):
    said = b"</Dynamic><Expression><text>espressivo</text></Expression>"
    line = r"\mf \> g5:4 \! \p e5 c5:2" + " | c5:4 d5 e5 f5" * 9
    content = piece({"Oboe": line, "Cello": "R*10"}).replace(b"</Dynamic>", said, 1)
    duo = await studio_agent.open(content)
    (found,) = (await duo.call("layout_check", kinds=["ambiguous_mark"]))["findings"]
    assert "is printed after it" in found["message"]
    await duo.call("parts_create")
    checked = await duo.call("layout_check", part=1, kinds=["ambiguous_mark", "collision"])
    assert checked["findings"] == []
