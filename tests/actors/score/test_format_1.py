"""`format-1` is a work folder as the first release wrote it. It is never edited or made again."""

import shutil
from pathlib import Path

from castoff.engraving.drafts.version import Score
from tests.support.client import Handle, connect

STORED = Path(__file__).with_name("format-1")


async def test_it_opens_whole_with_undo_and_redo(engine_env, folder, newest_files):
    shutil.copytree(STORED, engine_env["MSCORE_MCP_WORK"])
    async with connect(engine_env, folder) as agent:
        (listed,) = (await agent.call("score_list"))["scores"]
        handle = Handle(agent, listed)
        status = await handle.call("score_status")
        assert (status["title"], status["version"], status["canRedo"]) == ("Duet", 7, 1)
        assert [note["version"] for note in status["versions"]] == list(range(9))
        assert status["parts"] == [{"name": "Flute"}, {"name": "Oboe"}]
        oboe = await handle.call("layout_inspect", part="Oboe", measure_from=2, measure_to=2)
        assert oboe["measures"][0]["break"] == "line"

        await handle.call("score_save", path=str(folder / "duet.mscz"))
        saved = Score.of((folder / "duet.mscz").read_bytes()).full
        assert (saved.breaks(3), saved.locks) == ({"page"}, {3: 3, 4: 4})
        assert (saved.spatium, saved.stretch(40)) == (1.6, 1.1)
        tree = saved.document.tree()
        offsets = [tree.find(f".//{tag}/offset").get("y") for tag in ("Dynamic", "Segment")]
        assert (offsets, tree.findtext(".//Dynamic/autoplace")) == (["5", "3"], "0")

        assert (await handle.call("score_redo"))["version"] == 8
        assert (await handle.call("score_undo", steps=8))["spatiumMm"] == 1.75
        assert (await handle.call("layout_set_stretch", from_=1, value=2))["version"] == 9
