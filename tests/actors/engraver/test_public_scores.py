import csv

import pytest

from castoff.actors.engraver.actor import GetLayout
from castoff.actors.score.actor import Look
from castoff.engraving.score import intake
from tests.conftest import SHARED
from tests.support.release import STUDIO

# In seconds. On a busy machine the longest import outlasts a plain call, which is no fault here.
PATIENCE = 600
LAYOUTS = SHARED / "musescore47/layouts.tsv"
ROWS = (
    list(csv.DictReader(LAYOUTS.read_text().splitlines(), delimiter="\t"))
    if LAYOUTS.exists()
    else []
)


@pytest.mark.parametrize("expected", ROWS, ids=lambda row: row["file"])
async def test_a_real_score_opens_renders_and_saves(shared, agent, engine, folder, expected):
    version = intake.recognise((shared / "scores" / expected["file"]).read_bytes()).version
    if engine == "studio" and (version or 0) > STUDIO.file_version:
        pytest.skip(f"it is newer than MuseScore {STUDIO.version}")
    agent.hurry(PATIENCE)
    opened = await agent.call("score_open", path=str(shared / "scores" / expected["file"]))
    score = {"score_id": opened["score_id"]}
    assert len((await agent.call("score_render", **score, pages=[1]))["images"]) == 1
    if engine == "embedded":  # Proofreading what it saves would double the suite's longest test.
        agent.hurry()
    for name in ("out.mscz", "out.pdf"):
        await agent.call("score_save", **score, path=str(folder / name))
        assert (folder / name).stat().st_size > 1000
    if engine == "studio" and STUDIO.version == "4.7":  # The layouts were recorded with it.
        draft = (await agent.services.ask_score(opened["score_id"], Look())).score.full
        layout = await agent.services.engraver.ask(GetLayout(draft))
        pages = (layout.on_page(page) for page in range(1, layout.page_count + 1))
        found = " | ".join(" ".join(str(len(s.boxes)) for s in page) or "-" for page in pages)
        assert found == expected["measures_per_system_by_page"]
