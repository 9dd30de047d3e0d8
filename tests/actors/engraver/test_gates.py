"""A Studio that gates keep running, played by the fake `mscore`."""

import sys
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import trio

from castoff.actors.engraver import cycle, gates, resident
from castoff.actors.engraver.studio import Studio
from castoff.actors.pool import actor as pool_actor
from castoff.actors.pool.actor import Pool
from castoff.actors.support import pdf
from castoff.actors.support.settings import Settings
from castoff.actors.support.threads import in_lanes
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import BadFile
from castoff.kernel import supervise
from tests.actors.engraver.lease import Lease
from tests.support import wire
from tests.support.fake import alive, until
from tests.support.scores import as_draft, frame, score, tune

GATED = {"CASTOFF_RESIDENTS": "2", "FAKE_MSCORE_VERSION": "MuseScore4 4.6.5"}


def draft_of(count, *more):
    return as_draft(score([*tune(count), *more], version="4.60"))


async def measures(studio, count):
    return len((await studio.measure(draft_of(count), fresh=False)).placed)


@pytest.fixture(params=["this system's", "lease"])
def started(request, env, fake, monkeypatch):
    """Starts an engine, with each kind of gate in turn, and sees that it leaves nothing behind."""
    if request.param == "lease":
        if sys.platform != "linux":
            pytest.skip("leases are Linux's")
        monkeypatch.setattr(gates, "new_gate", Lease)

    @asynccontextmanager
    async def start(version="4.6.5", platform=sys.platform, **variables):
        settings = replace(Settings.read(env | fake.env | GATED | variables), platform=platform)
        async with supervise() as supervisor:
            pool = supervisor.spawn("pool", lambda: Pool(settings), rank=1, workers=2)
            yield Studio(fake.binary, version, settings, pool)
        await until(lambda: not wire.engine_processes(env))
        assert not list(settings.sandbox.glob("runs/*/cwd"))

    return start


async def test_one_process_measures_prints_draws_and_saves(started, fake):
    long = draft_of(80)
    async with started() as studio:
        assert [await measures(studio, count) for count in (3, 1, 2)] == [3, 1, 2]
        pages = (await studio.measure(long, fresh=True)).page_count
        assert pdf.page_count(await studio.pdf(long, fresh=True)) == pages > 1
        assert len(await studio.svg(long, [2])) == pages
        assert list(await studio.svg(draft_of(1), [1])) == [1]
        assert Score.of(await studio.rewrite(long)).full.measure_count == 80
        assert (await studio.measure(draft_of(2, frame()), fresh=True)).page_count == 1
        assert "cannot export from an extension" in await studio.resident.extension.problem()
        assert not await studio.runs_cold()
    assert len(fake.launches) == 1


async def test_jobs_at_once_get_their_own_answers_from_no_more_processes_than_slots(started, fake):
    async with started(CASTOFF_RESIDENTS="6") as studio:
        found = await in_lanes(lambda count: measures(studio, count), range(1, 21), 5)
    assert found == list(range(1, 21))
    assert len(fake.launches) <= 2


async def test_it_retires_before_its_batch_runs_out(started, fake, monkeypatch, caplog):
    monkeypatch.setattr(cycle, "ROUNDS", 8)
    async with started() as studio:
        assert [await measures(studio, count) for count in range(1, 11)] == list(range(1, 11))
    assert (len(fake.launches), caplog.text) == (3, "")


@pytest.mark.parametrize("build", ["rush", "strict", "crash"])
async def test_a_build_that_gates_do_not_hold_is_found_out_once_and_run_cold(started, fake, build):
    fake.will(build)
    async with started() as studio:
        assert [await measures(studio, count) for count in (2, 3)] == [2, 3]
        assert "could not load the file" not in await studio.resident.gates.problem()
        assert await studio.runs_cold()
    assert ["start.mscz" in launch["files"] for launch in fake.launches] == [True, False, False]


async def test_a_disk_that_has_no_gates_is_run_cold(started, monkeypatch):
    def refuse(path):
        raise OSError("not supported")

    monkeypatch.setattr(gates, "new_gate", refuse)
    async with started() as studio:
        assert await measures(studio, 2) == 2
        assert "No gate can be made" in await studio.resident.gates.problem()


@pytest.mark.parametrize("mishap", ["crash", "hang", "silent", "rubbish"])
async def test_a_mishap_costs_no_answer_and_the_next_job_has_a_new_process(
    started, fake, monkeypatch, mishap
):
    async with started() as studio:
        assert await measures(studio, 1) == 1
        fake.will_between_gates(mishap)
        with monkeypatch.context() as patched:
            patched.setattr(pool_actor, "FROZEN_SECONDS", 0.5)
            assert await measures(studio, 2) == 2
        assert not alive(fake.launches[0]["pid"])
        assert await measures(studio, 3) == 3
    assert ["start.mscz" in launch["files"] for launch in fake.launches] == [True, False, True]


async def test_gates_that_keep_failing_are_given_up_but_not_for_a_bad_score(started, fake):
    async with started() as studio:
        await measures(studio, 1)
        fake.will_between_gates(*["silent"] * 2 * resident.FAILURES_IN_A_ROW)
        fake.will("fail failed load", *["succeed", "fail failed load"] * 2)
        for _ in range(resident.FAILURES_IN_A_ROW):
            with pytest.raises(BadFile):
                await measures(studio, 2)
        for _ in range(resident.FAILURES_IN_A_ROW):
            assert await studio.resident.gates.problem() is None
            assert await measures(studio, 2) == 2
        assert "failed several times" in await studio.resident.gates.problem()


async def test_a_cancelled_job_takes_its_processes_with_it(started, fake, env):
    async with started() as studio:
        await measures(studio, 1)
        fake.will_between_gates("hang")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(measures, studio, 2)
            await until(lambda: fake.is_hanging)
            nursery.cancel_scope.cancel()
        await until(lambda: not wire.engine_processes(env))
        assert await measures(studio, 3) == 3


@pytest.mark.posix("a Mac's private home is made of symbolic links")
async def test_on_a_mac_it_runs_only_while_there_is_work(started, fake, env, monkeypatch):
    monkeypatch.setattr(resident, "MAC_IDLE_SECONDS", 0.2)
    async with started("4.7.0", "darwin", CASTOFF_RESIDENTS="") as studio:
        for count in (1, 2):
            assert await measures(studio, count) == count
            await until(lambda: not wire.engine_processes(env))
        assert "macOS" in await studio.resident.extension.problem()
    assert all("start.mscz" in launch["files"] for launch in fake.launches)
    async with started("4.7.0", "darwin") as studio:  # With CASTOFF_RESIDENTS, it is tried.
        assert "exit code 23" in await studio.resident.extension.problem()


@pytest.mark.parametrize(("mode", "launches"), [("gates", 1), ("cold", 2)])
async def test_a_setting_chooses_the_way(started, fake, mode, launches):
    async with started("4.7.0", CASTOFF_STUDIO_MODE=mode) as studio:
        assert [await measures(studio, count) for count in (1, 2)] == [1, 2]
        assert await studio.resident.extension.problem() == f"CASTOFF_STUDIO_MODE is {mode}"
    assert len(fake.launches) == launches


@pytest.mark.parametrize("busy", [False, True], ids=["waiting", "hanging"])
def test_no_process_outlives_a_server_that_is_killed(env, fake, folder, busy):
    (folder / "a.mscx").write_bytes(score(tune(4), version="4.60"))
    with wire.Server(env | fake.env | GATED) as server:
        score_id = server.call("score_open", path=str(folder / "a.mscx"))["score_id"]
        if busy:
            fake.will_between_gates("hang")
            server.send("layout_set_stretch", score_id=score_id, from_=1, value=2)
            wire.wait_for(lambda: fake.is_hanging)
        assert wire.engine_processes(env)
        server.process.kill()
    wire.wait_for(lambda: not wire.engine_processes(env))
