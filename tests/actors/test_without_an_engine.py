"""What needs no engine works without one, and says null for what only an engine knows."""

import zipfile

from tests.support.client import connect
from tests.support.scores import score, tune


async def test_undo_redo_and_saving_an_mscz_work(env, fake, folder):
    async with connect(env | fake.env, folder) as agent:
        piece = await agent.open(score(tune(4), tune(4)))
        await piece.call("parts_create")
        await piece.call("layout_set_stretch", from_=2, value=3)
    async with connect(env | fake.env | {"MSCORE_BIN": str(folder / "gone")}, folder) as agent:
        piece.agent = agent
        for tool, version in (("score_undo", 1), ("score_redo", 2)):
            reply = await piece.call(tool)
            assert reply["version"] == version
            assert (reply["engine"], reply["pageCount"], reply["systems"]) == (None, None, None)
            assert "no engine" in reply["warnings"][0]
        saved = await piece.call("score_save", path=str(folder / "out.mscz"))
        assert (saved["engine"], "there is none" in saved["warnings"][-1]) == (None, True)
        parts = await piece.call("parts_export", directory=str(folder / "parts"), format="mscz")
        assert len(parts["paths"]) == 2
        error = await piece.refused("score_save", path=str(folder / "out.pdf"))
        assert error.code == "ENGINE_UNAVAILABLE"
    with zipfile.ZipFile(folder / "out.mscz") as saved:
        assert b"<stretch>3</stretch>" in saved.read("score.mscx")
