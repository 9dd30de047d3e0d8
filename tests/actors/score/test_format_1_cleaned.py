"""`format-1-cleaned` has the edits of a reset, and of setting elements and staves, as first stored.

It is never edited or made again.
"""

import shutil
from pathlib import Path

from castoff.engraving.drafts.version import Score
from tests.support.client import Handle, connect

STORED = Path(__file__).with_name("format-1-cleaned")


async def test_it_opens_whole(env, folder):
    shutil.copytree(STORED, env["MSCORE_MCP_WORK"])
    async with connect(env, folder) as agent:
        (listed,) = (await agent.call("score_list"))["scores"]
        handle = Handle(agent, listed)
        await handle.call("score_save", path=str(folder / "duet.mscz"))
        tree = Score.of((folder / "duet.mscz").read_bytes()).full.document.tree()
        facts = {
            "count(//family)": 0,
            "count(//VBox)": 2,
            "count(//StaffText[visible = 0])": 1,
            "string(//Tempo/text)": "metNoteQuarterUp = 60",
            "string(//Text[style = 'title']/size)": "11",
            "string(//Image/offset/@x)": "2",
            "string(//Part[2]/Staff/hideWhenEmpty)": "on",
            "string(//Part[3]/show)": "0",
        }
        assert {path: tree.xpath(path) for path in facts} == facts
        assert (await handle.call("score_undo", steps=5))["version"] == 0
