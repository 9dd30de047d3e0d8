"""Each fault gives a clear error, or none, and the next call works."""

import shutil

import pytest
import trio

from castoff.actors.engraver.actor import Engraver
from castoff.actors.library import Library
from castoff.actors.pool.actor import Pool
from castoff.actors.render import Render
from castoff.actors.saveguard import SaveGuard
from castoff.actors.score.actor import ScoreActor
from tests.support import wire
from tests.support.client import connect
from tests.support.disks import contents, full_disk
from tests.support.killing import kill_repeatedly, stretches
from tests.support.scores import score, tune
from tests.support.soaking import Soak

TUNE = score(tune(3))


def test_kills_lose_no_edit_and_leave_no_partial_file(env, fake, folder):
    counts = kill_repeatedly(env | fake.env, folder, kills=2, seed=1)
    assert sum(count for what, count in counts.items() if what.startswith("kills")) == 2


@pytest.mark.parametrize("behaviour", ["crash", "rubbish", "silent", "fail"])
async def test_an_engine_that_fails_changes_nothing(fake_agent, fake, folder, behaviour):
    handle = await fake_agent.open(TUNE)
    (folder / "other.mscx").write_bytes(score(tune(5)))
    calls = [
        ("score_open", {"path": str(folder / "other.mscx")}),
        ("layout_set_stretch", {"score_id": handle.id, "from": 1, "value": 2}),
        ("score_save", {"score_id": handle.id, "path": str(folder / "out.pdf")}),
        ("score_save", {"score_id": handle.id, "path": str(folder / "out.svg")}),
    ]
    scores = fake_agent.services.settings.work / "scores" / handle.id
    for tool, arguments in calls:
        before = contents(folder), (scores / "history.log").read_bytes()
        fake.will(behaviour)
        error = await fake_agent.refused(tool, **arguments)
        assert (error.code, "Log: " in error.message) == ("ENGINE_FAILED", True)
        assert (contents(folder), (scores / "history.log").read_bytes()) == before
        await fake_agent.call(tool, **arguments)


@pytest.mark.parametrize("fault", ["cache deleted", "engine killed"])
@pytest.mark.usefixtures("residents")
async def test_a_real_engine_comes_back(agent, engine_env, fault):
    handle = await agent.open(TUNE)
    residents = wire.engine_processes(engine_env)
    assert residents
    if fault == "cache deleted":
        shutil.rmtree(agent.services.settings.sandbox)
    else:
        for process in residents:
            process.kill()
        await trio.to_thread.run_sync(wire.wait_for, lambda: not wire.engine_processes(engine_env))
    assert (await handle.call("layout_set_break", measures=[1], kind="page"))["pageCount"] == 2


@pytest.mark.parametrize("victim", [Pool, Engraver, Render, SaveGuard, Library, ScoreActor])
async def test_an_actor_that_dies_in_mid_call_is_rebuilt(env, fake, folder, monkeypatch, victim):
    live, handle, armed, dying = victim.live, victim.handle, [], trio.Event()

    async def fatal(self, message):
        if armed and not dying.is_set():
            dying.set()
            await trio.sleep_forever()
        return await handle(self, message)

    async def mortal(self, task_status):
        async with trio.open_nursery() as nursery:
            await nursery.start(live, self)
            task_status.started()
            if not dying.is_set():
                await dying.wait()
                raise RuntimeError("a bug")

    monkeypatch.setattr(victim, "live", mortal)
    monkeypatch.setattr(victim, "handle", fatal)
    async with connect(env | fake.env, folder) as agent:
        opened = await agent.open(TUNE)
        await opened.call("layout_set_stretch", from_=2, value=3)
        armed.append(True)
        error = await opened.refused("score_save", path=str(folder / "out.png"), dpi=30)
        assert "try again" in error.message
        await opened.call("score_save", path=str(folder / "out.png"), dpi=30)
        await opened.call("score_save", path=str(folder / "out.mscz"))
    assert stretches((folder / "out.mscz").read_bytes()) == (1, 3, 1)


async def test_a_short_soak_loses_no_edit_and_applies_none_twice(fake_agent):
    day = Soak(fake_agent, fake_agent.services.settings.work, seed=1)
    await day.open(3)
    await day.run(60, parallel=6)
    await day.verify()
    assert day.counts["edits"]


async def test_a_full_disk_under_the_engine_is_named_as_that(fake_agent, fake, folder):
    handle = await fake_agent.open(TUNE)
    fake.will("rubbish")
    with full_disk():
        error = await handle.refused("score_save", path=str(folder / "out.pdf"))
    assert (error.code, "the disk is full" in error.message) == ("STORAGE_FAILED", True)


async def test_a_frozen_resident_gives_way_to_a_new_process(agent, engine_env, monkeypatch):
    monkeypatch.setattr("castoff.actors.pool.actor.FROZEN_SECONDS", 1)
    monkeypatch.setattr("castoff.actors.pool.child.GRACE_SECONDS", 0.05)
    handle = await agent.open(TUNE)
    for process in wire.engine_processes(engine_env):
        process.suspend()
    assert (await handle.call("layout_set_break", measures=[1], kind="page"))["pageCount"] == 2
