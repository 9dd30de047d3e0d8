"""A resident must give what a cold process gives."""

import psutil
import pytest
import trio

from castoff.actors.engraver.actor import GetEngine
from tests.actors.engraver.live_edits import check_live_edits
from tests.support.client import connect, spans
from tests.support.fake import alive, until
from tests.support.scores import score, tune


@pytest.mark.studio
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.usefixtures("residents")
async def test_live_edits_equal_a_fresh_load(studio_agent, seed):
    await check_live_edits(studio_agent, score(tune(90), tune(90)), seed, 25)


@pytest.mark.studio
@pytest.mark.parametrize(
    "name",
    [
        "quartet-mozart-k464-2.mscx",
        "song-chaminade-absente.mscx",
        "song-brahms-op91-1-viola.mscz",
        "orchestra-brahms-sym3-3.mscz",
        "piano-chopin-trois-valses.mxl",
    ],
)
@pytest.mark.usefixtures("residents")
async def test_live_edits_equal_a_fresh_load_of_real_scores(shared, studio_agent, name):
    await check_live_edits(studio_agent, (shared / "scores" / name).read_bytes(), 1, 20)


def engines_of(folder):
    """This test's own engine processes, known by where they run."""
    found = []
    for child in psutil.Process().children():
        if alive(child.pid) and child.cwd().startswith(str(folder)):
            found.append(child)
    return found


@pytest.mark.usefixtures("residents")
async def test_a_killed_resident_costs_no_edit(agent, tmp_path):
    piece = await agent.open(score(tune(8)))
    await piece.call("layout_set_break", measures=[2], kind="line")
    (resident,) = engines_of(tmp_path)
    await piece.call("layout_set_break", measures=[4], kind="line")
    assert engines_of(tmp_path) == [resident]
    resident.kill()
    await until(lambda: not alive(resident.pid))
    reply = await piece.call("layout_set_break", measures=[6], kind="line")
    assert spans(reply) == [(1, 2), (3, 4), (5, 6), (7, 8)]


async def test_residents_are_bounded_and_retire_when_idle(engine_env, folder, tmp_path):
    settings = {"CASTOFF_RESIDENTS": "1", "CASTOFF_IDLE_SECONDS": "1"}
    async with connect(engine_env | settings, folder) as agent:
        async with trio.open_nursery() as nursery:
            for count in (3, 4, 5):
                nursery.start_soon(agent.open, score(tune(count)))
        await until(lambda: not engines_of(tmp_path))
        assert (await agent.open(score(tune(2)))).opened["pageCount"] == 1


async def test_a_build_whose_extension_fails_is_probed_once_and_still_serves(env, fake, folder):
    async with connect(env | fake.env | {"CASTOFF_RESIDENTS": "2"}, folder) as agent:
        piece = await agent.open(score(tune(4)))
        assert spans(await piece.call("layout_set_break", measures=[2], kind="line")) == [
            (1, 2),
            (3, 4),
        ]
        engine = await agent.services.engraver.ask(GetEngine())
        assert "exit code 23" in await engine.resident.extension.problem()
    assert (folder.parent / "work/mscore-pids.log").read_text().count("exit=23") == 1
