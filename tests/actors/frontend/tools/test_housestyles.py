import pypdfium2
import pytest

from castoff.actors.frontend.tools.style_apply import style_apply
from castoff.engraving.style.presets import presets
from tests.engraving.style.test_sheets import mss
from tests.support.scores import score, tune

DUO = score(tune(12, break_every=4), tune(12))


def test_the_description_names_every_preset():
    assert [name for name in presets() if name not in style_apply.description] == []


async def test_each_preset_is_drawn_on_its_own_paper(agent, folder):
    duo = await agent.open(DUO)
    for version, (name, preset) in enumerate(presets().items(), 1):
        applied = await duo.call("style_apply", preset=name)
        assert (applied["version"], applied["spatiumMm"]) == (version, preset.staff_mm / 4)
        await duo.call("score_save", path=str(folder / f"{name}.pdf"))
        points = pypdfium2.PdfDocument(folder / f"{name}.pdf")[0].get_size()
        assert [side / 72 * 25.4 for side in points] == pytest.approx(preset.paper_mm, abs=0.5)


async def test_an_old_sheet_is_one_version_and_lists_what_it_could_not_set(agent, folder):
    entries = "<Spatium>3.5</Spatium><concertPitch>1</concertPitch><houseColour>red</houseColour>"
    (folder / "house.mss").write_bytes(mss(entries, "3.02"))
    duo = await agent.open(DUO)
    applied = await duo.call("style_apply", path=str(folder / "house.mss"))
    assert (applied["version"], applied["spatiumMm"], applied["changedKeys"]) == (1, 3.5, 1)
    assert (applied["unknownKeys"], applied["ignoredKeys"]) == (["houseColour"], ["concertPitch"])
    assert len(applied["systems"]) > len(duo.opened["systems"])
    assert "layout_balance" in applied["warnings"][0]
    assert not (await duo.call("style_apply", path=str(folder / "house.mss")))["changed"]


async def test_all_parts_leaves_the_full_score(agent):
    duo = await agent.open(DUO)
    await duo.call("parts_create")
    applied = await duo.call("style_apply", preset="large_print", all_parts=True)
    assert (applied["version"], [part["pageCount"] for part in applied["parts"]]) == (2, [1, 1])
    sizes = [await duo.call("style_get", keys=["spatium"], part=part) for part in (None, 1, 2)]
    wanted = pytest.approx([duo.opened["spatiumMm"], 2.5, 2.5], abs=0.001)
    assert [size["values"]["spatium"] for size in sizes] == wanted


async def test_a_refusal_names_its_cause_and_changes_nothing(fake_agent, folder):
    (folder / "bad.mss").write_text("<museScore><Style>")
    (folder / "narrow.mss").write_bytes(mss("<pagePrintableWidth>1</pagePrintableWidth>"))
    duo = await fake_agent.open(DUO)
    for arguments, cause in [
        ({}, "either path"),
        ({"preset": "tablet", "path": "x.mss"}, "either path"),
        ({"preset": "a4"}, "part_a4, part_letter"),
        ({"preset": "tablet", "all_parts": True}, "parts_create"),
        ({"preset": "tablet", "all_parts": True, "part": 1}, "not both"),
        ({"path": str(folder / "none.mss")}, "no file"),
        ({"path": str(folder / "bad.mss")}, "not well-formed"),
        ({"path": str(folder / "narrow.mss")}, "no room"),
    ]:
        assert cause in (await duo.refused("style_apply", **arguments)).message
    assert (await duo.call("score_status"))["version"] == 0
