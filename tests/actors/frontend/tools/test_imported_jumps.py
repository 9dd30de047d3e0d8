import pytest

from tests.support.musicxml import directed, direction


@pytest.mark.parametrize("sign", ["<segno/>", "<coda/>"])
async def test_an_imported_sign_stands_at_the_start_of_its_measure(agent, sign):
    piece = await agent.open(directed(direction(sign), direction("<words>dolce</words>")))
    seen = await piece.call("layout_inspect", types=["MARKER", "STAFF_TEXT"])
    across = {element["type"]: element["rect"]["x"] for element in seen["elements"]}
    assert across["MARKER"] == pytest.approx(across["STAFF_TEXT"], abs=4)
