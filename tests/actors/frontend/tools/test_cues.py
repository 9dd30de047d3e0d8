import pytest

from castoff.engraving.drafts.version import Score
from tests.actors.frontend.tools.test_parts import with_parts, words_of
from tests.engraving.cues.band import MELODY, late, repeated, small_notes
from tests.support.notation import piece
from tests.support.scores import score

DUO = score(late(15), repeated(MELODY, 16), names=["Tuba", "Oboe"])


async def test_cues_are_proposed_then_drawn_and_exported_and_undone(agent, tmp_path):
    duo = await with_parts(agent, DUO)
    proposed = await duo.call("parts_cues")
    (cue,) = proposed["cues"]
    assert (proposed["changed"], cue["applied"], cue["to"], cue["source"]) == (False, False, 15, 2)
    added = await duo.call("parts_cues", add=[cue])
    assert (added["version"], added["cues"][0]["applied"]) == (2, True)
    assert (await duo.call("layout_check", part=1))["findings"] == []
    assert (await duo.call("score_compare", part=1))["marks"][0]["type"] == "Cue"
    assert (await duo.call("score_compare"))["equal"]

    await duo.call("parts_export", directory=str(tmp_path))
    assert "Oboe" in words_of(tmp_path / "01 Tuba.pdf")[0]
    await duo.call("parts_export", directory=str(tmp_path), format="mscz")
    exported = Score.of((tmp_path / "01 Tuba.mscz").read_bytes()).full.document.tree()
    assert len(small_notes(exported)) == 4 * (cue["to"] - cue["from"] + 1)
    saved = await duo.call("score_save", path=str(tmp_path / "duo.mscz"))
    assert any("without their cues" in warning for warning in saved["warnings"])

    await duo.call("score_undo")
    assert not (await duo.call("parts_cues"))["cues"][0]["applied"]


async def test_a_label_that_would_stand_in_the_margin_is_brought_in(agent):
    tuba = " | ".join(["c3:4 d3 e3 f3"] * 5)
    duo = await with_parts(agent, piece({"Tuba": f"{tuba} | R | c3:1", "Oboe": "R*5 | c5:1 | R"}))
    label = "Oboe, with the first violins"
    await duo.call("parts_cues", add=[{"part": 1, "from": 6, "to": 6, "source": 2, "label": label}])
    await duo.call("layout_set_break", part=1, kind="line", measures=[6])
    fixed = await duo.call("layout_fix", part=1, kinds=["off_page"])
    assert (fixed["fixedCounts"], fixed["remaining"]) == ({"off_page": 1}, [])
    assert [(each["what"], each["element"]) for each in fixed["did"]] == [("move", "CUE#6")]


@pytest.mark.parametrize(
    ("cued", "found"),
    [("c5:4 g3 c7 c5", ["ambiguous_mark"]), ("c5:4 e4 g5 c5", []), ("b3:4 g5 e5 c4", [])],
)
async def test_a_rest_that_a_wide_cue_pushes_far_out_is_reported(agent, cued, found):
    duo = await with_parts(agent, piece({"Oboe": "R | R | c5:1", "Violin": f"c5:1 | {cued} | R"}))
    await duo.call("parts_cues", add=[{"part": 1, "from": 2, "to": 2, "source": 2}])
    checked = await duo.call("layout_check", part=1, kinds=["ambiguous_mark"])
    assert [each["kind"] for each in checked["findings"]] == found


@pytest.mark.parametrize(
    "own", ["R // R | c5:1", "R | r:16 a4 r c5 r e5 r c5 r:2", "R | 3{ r:8 e5 f5 } g5:4 r:2"]
)
async def test_a_cue_leaves_the_players_own_rests_clear_and_near_the_staff(agent, own):
    duo = await with_parts(
        agent, piece({"Oboe": f"c5:1 | {own}", "Violin": "c5:1 | a4:2 f4 | f5:1"})
    )
    await duo.call("parts_cues", add=[{"part": 1, "from": 2, "to": 2, "source": 2}])
    checked = await duo.call(
        "layout_check", part=1, kinds=["ambiguous_mark", "collision", "not_drawn"]
    )
    assert checked["findings"] == []
