import re

import pytest

from tests.actors.frontend.tools.test_parts import reopen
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


WORDY = (
    r"""\p "dolce" \< c5:4 d5 e5 \! \> f5 | \! \pp "espressivo" e5 d5 \mf "cantabile" c5 d5 | """
    r"""\f "sempre marcato" g5:8 f5 "dim." e5 d5 \p "leggiero" c5:4 d5 | """
    r"""\mf "poco a poco cresc." c5 d5 e5 f5 | \f g5:2 \p "subito" e5 | """
    r"""\p "molto espressivo" \< c5 \! \> d5 | \! \pp "dolcissimo" e5:1 | """
    r"""\p "tranquillo" c5:2 "morendo" \> d5 | \! \ppp c5:1 | """
    r"""\f "pesante" c5:4 \sf d5 \sf e5 \sf f5 | \p "dolce e legato" c5 \< d5 e5 f5 | \! \f g5:1"""
)


async def test_a_repair_of_the_saved_file_finds_nothing_more(studio_agent, tmp_path):
    content = piece({"Flute": WORDY, "Violin": re.sub(r"(?<=[a-g])5", "4", WORDY)})
    duo = await studio_agent.open(content.replace(b"StaffText>", b"Expression>"))
    assert (await duo.call("layout_fix"))["remaining"]
    await duo.call("score_save", path=str(tmp_path / "fixed.mscz"))
    again = await reopen(studio_agent, tmp_path / "fixed.mscz")
    assert (await again.call("layout_fix"))["fixedCounts"] == {}
