"""Background jobs, on the fake engine."""

import os

import pytest

from castoff.actors.jobs import background, ledger
from tests.support import wire
from tests.support.client import connect
from tests.support.fake import until
from tests.support.scores import score, tune

LONG = score(tune(80))


async def stalled(piece, fake, behaviour="hang"):
    """Starts a job whose first engine stalls. Returns its id, and that engine's launch."""
    launches = len(fake.launches)
    fake.will(behaviour)
    job = await piece.call("layout_balance", background=True)
    return job["job_id"], await fake.launched(launches + 1)


async def test_a_job_replies_at_once_and_ends_with_the_usual_reply(fake_agent, fake):
    piece = await fake_agent.open(LONG)
    job_id, _ = await stalled(piece, fake, "wait")
    running = await fake_agent.call("job_status", job_id=job_id, wait_seconds=0)
    assert (running["state"], running["tool"], running["result"]) == (
        "running",
        "layout_balance",
        None,
    )
    assert 0 <= running["progress"]["done"] < running["progress"]["total"]
    assert (await piece.call("score_status"))["version"] == 0
    fake.release()
    done = await fake_agent.call("job_status", job_id=job_id)
    assert (done["state"], done["progress"]["done"]) == ("done", done["progress"]["total"])
    await piece.call("score_undo")
    assert done["result"] == await piece.call("layout_balance") | {"version": 1}
    assert [job["job_id"] for job in (await fake_agent.call("job_status"))["jobs"]] == [job_id]


async def test_a_job_that_fails_has_the_usual_error(fake_agent, folder):
    job = await fake_agent.call("score_open", path=str(folder / "gone.mscz"), background=True)
    failed = await fake_agent.call("job_status", job_id=job["job_id"])
    assert (failed["state"], failed["error"]["code"]) == ("failed", "NOT_FOUND")
    for tool in ("job_status", "job_cancel"):
        assert (await fake_agent.refused(tool, job_id="../x")).code == "NOT_FOUND"


async def test_cancelling_stops_its_engine_and_commits_nothing(fake_agent, fake):
    piece = await fake_agent.open(LONG)
    job_id, launch = await stalled(piece, fake)
    for _ in range(2):
        assert (await fake_agent.call("job_cancel", job_id=job_id))["state"] == "cancelled"
    await until(lambda: not os.path.exists(launch["cwd"]))
    assert (await piece.call("layout_set_stretch", from_=1, value=2))["version"] == 1


async def test_an_edit_behind_a_job_is_refused_in_time(env, fake, folder):
    async with connect(env | fake.env, folder) as agent:
        piece = await agent.open(LONG)
        await stalled(piece, fake)
        agent.hurry()
        for tool, arguments in (
            ("layout_set_stretch", {"from": 1, "value": 2}),
            ("score_undo", {}),
        ):
            error = await piece.refused(tool, **arguments)
            assert (error.code, "job_cancel" in error.message) == ("BUSY", True)
        late = await piece.call("layout_fit_pages", pages=1)
        assert (late["stoppedEarly"], late["changed"]) == (True, False)


async def test_jobs_and_their_results_are_bounded(fake_agent, fake, monkeypatch):
    monkeypatch.setattr(background, "MOST_RUNNING", 1)
    monkeypatch.setattr(ledger, "MOST_KEPT", 2)
    piece = await fake_agent.open(LONG)
    job_id, _ = await stalled(piece, fake)
    assert (await piece.refused("layout_check", background=True)).code == "BUSY"
    await fake_agent.call("job_cancel", job_id=job_id)
    for _ in range(3):
        job = await piece.call("layout_page_turns", background=True)
        await fake_agent.call("job_status", job_id=job["job_id"])
    assert len((await fake_agent.call("job_status"))["jobs"]) == 2
    assert (await fake_agent.refused("job_status", job_id=job_id)).code == "NOT_FOUND"


@pytest.mark.parametrize("how", ["kill", "close"])
def test_after_a_restart_a_job_says_that_it_was_cut_off(env, fake, folder, how):
    env |= fake.env
    (folder / "a.mscx").write_bytes(LONG)
    with wire.Server(env) as server:
        score_id = server.call("score_open", path=str(folder / "a.mscx"))["score_id"]
        first = server.call("layout_balance", score_id=score_id, background=True)["job_id"]
        done, launches = server.call("job_status", job_id=first), len(fake.launches)
        fake.will("hang")
        job = server.call("layout_fit_pages", score_id=score_id, pages=1, background=True)
        wire.wait_for(lambda: len(fake.launches) > launches)
        if how == "kill":
            server.process.kill()
    with wire.Server(env) as server:
        cut = server.call("job_status", job_id=job["job_id"])
        assert (cut["state"], cut["error"]["code"]) == ("failed", "JOB_CUT_OFF")
        assert server.call("job_status", job_id=first) == done
        assert server.call("score_status", score_id=score_id)["version"] == 1
