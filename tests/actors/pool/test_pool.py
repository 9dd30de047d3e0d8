"""The pool, against the fake `mscore`."""

import os
import re
import shutil
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import trio

from castoff.actors.engraver.studio import Studio
from castoff.actors.pool import child, home
from castoff.actors.pool.actor import Converse, Pool, Run
from castoff.actors.pool.child import Program
from castoff.actors.pool.failure import BadOutput
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import BadFile, EngineFailed, EngineTimeout, StorageFailed, TooNew
from castoff.kernel import ActorDied, supervise
from tests.support.executable import python
from tests.support.fake import alive, until
from tests.support.scores import as_draft, score, tune

DRAFT = as_draft(score(tune(4)))
CAT = python("import sys; sys.stdin.read()")


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "sandbox/runs"


@pytest.fixture
def pooled(env, fake):
    @asynccontextmanager
    async def start(**variables):
        settings = Settings.read(env | fake.env | variables)
        async with supervise() as supervisor:
            workers = settings.max_parallel
            pool = supervisor.spawn("pool", lambda: Pool(settings), rank=1, workers=workers)
            # A new Studio each time, since one would join waiting layouts into one launch.
            yield (
                pool,
                lambda: Studio(fake.binary, "4.7.0", settings, pool).measure(DRAFT, fresh=True),
            )

    return start


async def gone(launch):
    await until(lambda: not any(alive(launch[n]) for n in ("pid", "grandchild") if launch[n]))


@pytest.mark.posix("process groups and private homes")
async def test_each_run_has_its_own_group_home_and_folder_and_leaves_none(pooled, fake, runs):
    async with pooled() as (_, measure):
        assert [len((await measure()).placed) for _ in range(2)] == [4, 4]
    first, second = fake.launches
    assert first["home"] != second["home"]
    assert (first["group"], Path(first["home"]).parent) == (first["pid"], runs)
    assert Path(first["cwd"]).parent == Path(first["home"])
    assert not list(runs.iterdir())
    log = (runs.parents[1] / "work/mscore-pids.log").read_text()
    events = [(event, str(run["pid"])) for run in (first, second) for event in ("start", "end")]
    assert re.findall(r"(start|end) pid=(\d+)", log) == events


async def test_musescore_never_sees_the_name_of_the_users_file(fake_agent, fake):
    await fake_agent.open(score(tune(2)), "-f Étude 楽譜 $(true).mscx")
    names = [name for launch in fake.launches for name in launch["argv"] + launch["files"]]
    assert names
    assert all(re.fullmatch(r"[-\w.]+", name, re.ASCII) for name in names)


@pytest.mark.parametrize(
    ("behaviour", "refusal", "cause"),
    [
        ("fail the ink ran out", EngineFailed, r"could not load .*exit code 40.*the ink ran out"),
        ("fail [2007] version", TooNew, "newer MuseScore"),
        ("fail [2010] bad bar", BadFile, "corrupt"),
        ("silent", EngineFailed, r"wrote no \.mpos file \(exit code 0\)"),
        ("rubbish", EngineFailed, "cannot be read"),
        ("crash", EngineFailed, "crashed"),
    ],
)
async def test_a_failure_names_its_cause_and_its_log(pooled, fake, behaviour, refusal, cause):
    fake.will(behaviour)
    async with pooled() as (_, measure):
        with pytest.raises(refusal, match=cause) as caught:
            await measure()
        assert len((await measure()).placed) == 4
    assert "manifestConfigs" not in str(caught.value)
    assert Path(str(caught.value).partition("Log: ")[2]).is_file()
    assert not Path(fake.launches[0]["cwd"]).exists()


@pytest.mark.parametrize("behaviour", ["crash-after", "hang-after", "grandchild"])
async def test_good_output_counts_however_the_process_ends(pooled, fake, behaviour, monkeypatch):
    monkeypatch.setattr("castoff.actors.pool.actor.LOOK_EVERY_SECONDS", 0.05)
    fake.will(behaviour)
    async with pooled() as (_, measure):
        assert len((await measure()).placed) == 4
        await gone(fake.launches[0])


async def test_the_timeout_factor_ends_a_hang(pooled, fake):
    fake.will("hang")
    async with pooled(MSCORE_TIMEOUT_FACTOR="0.005") as (_, measure):
        with pytest.raises(EngineTimeout, match=r"in 0\.6 s.*MSCORE_TIMEOUT_FACTOR"):
            await measure()
        for launch in fake.launches:
            await gone(launch)


@pytest.mark.posix("signals")
async def test_cancelling_sends_term_and_only_then_kill(pooled, fake, runs, monkeypatch):
    monkeypatch.setattr(child, "GRACE_SECONDS", 1000)
    fake.will("hang deaf")
    async with pooled() as (_, measure):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(measure)
            launch = await fake.launched(1)
            nursery.cancel_scope.cancel()
        await until((fake.folder / "got-term").exists)
        assert alive(launch["pid"])
    await gone(launch)  # by the shorter grace of a shutdown
    assert not list(runs.iterdir())


async def test_one_that_ignores_term_is_killed_and_frees_its_slot(pooled, fake, monkeypatch):
    monkeypatch.setattr(child, "GRACE_SECONDS", 0.05)
    fake.will("hang deaf")
    async with pooled(MSCORE_MCP_MAX_PARALLEL="1") as (_, measure):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(measure)
            launch = await fake.launched(1)
            nursery.cancel_scope.cancel()
        assert len((await measure()).placed) == 4
        await gone(launch)


@pytest.mark.parametrize("slots", [1, 3])
async def test_max_parallel_bounds_the_jobs(pooled, fake, slots):
    fake.will(*["wait"] * 4)
    async with (
        pooled(MSCORE_MCP_MAX_PARALLEL=str(slots)) as (pool, measure),
        trio.open_nursery() as nursery,
    ):
        for _ in range(4):
            nursery.start_soon(measure)
        await fake.launched(slots)
        await until(lambda: pool.pending == 4)
        await trio.sleep(0.2)
        assert len(fake.launches) == slots
        fake.release()
    assert len(fake.launches) == 4


async def test_the_time_in_the_queue_does_not_count(pooled):
    async def nothing(resident):
        return "done"

    async with pooled(MSCORE_MCP_MAX_PARALLEL="1") as (pool, _), trio.open_nursery() as nursery:
        nursery.start_soon(
            pool.ask,
            Run(Program("a", python("import time; time.sleep(0.5)")), 100, lambda home: None),
        )
        await until(lambda: pool.pending)
        assert await pool.ask(Converse(Program("b", CAT, pipes=True), 0.3, "", nothing)) == "done"


async def test_failed_runs_are_kept_only_if_asked_and_only_so_many(pooled, fake, runs, monkeypatch):
    monkeypatch.setattr(home, "KEEP_FAILED", 2)
    fake.will(*["fail"] * 4)
    async with pooled(MSCORE_MCP_KEEP_FAILED_RUNS="0") as (_, measure):
        # On Windows the log is in MuseScore's own folder, and stays there.
        log = "logs" if sys.platform == "win32" else "not kept"
        with pytest.raises(EngineFailed, match=f"something broke.*{log}"):
            await measure()
    assert not list(runs.iterdir())
    async with pooled() as (_, measure):
        for _ in range(3):
            with pytest.raises(EngineFailed):
                await measure()
    assert len(list(runs.iterdir())) == 2


async def test_a_start_clears_old_and_dead_runs_but_no_live_one(pooled, fake, runs):
    for name in ("old/failed", "recent/failed", "dead/running"):
        (runs / name).parent.mkdir(parents=True)
        (runs / name).touch()
    long_ago = (time.time() - 2 * home.KEEP_SECONDS,) * 2
    os.utime(runs / "old", long_ago)
    fake.will("wait")
    async with pooled() as (_, slow), trio.open_nursery() as nursery:
        nursery.start_soon(slow)
        live = Path((await fake.launched(1))["cwd"]).parent
        os.utime(live, long_ago)  # as after a weekend asleep
        async with pooled() as (_, measure):
            await measure()
        assert set(runs.iterdir()) == {runs / "recent", live}
        fake.release()


async def test_stopping_ends_its_own_children_and_no_others(pooled, fake):
    async def hang(measure):
        with pytest.raises(ActorDied):
            await measure()

    fake.will("wait", "hang")
    async with pooled() as (_, theirs), trio.open_nursery() as nursery:
        nursery.start_soon(theirs)
        their_launch = await fake.launched(1)
        async with pooled() as (_, ours):
            nursery.start_soon(hang, ours)
            our_launch = await fake.launched(2)
        await gone(our_launch)
        assert alive(their_launch["pid"])
        fake.release()


async def test_a_sandbox_that_cannot_be_used_is_named(pooled, runs):
    runs.parent.write_text("a file")
    async with pooled() as (_, measure):
        with pytest.raises(StorageFailed, match="MSCORE_SANDBOX"):
            await measure()
        runs.parent.unlink()
        assert len((await measure()).placed) == 4


@pytest.mark.parametrize(
    "mishap",
    [
        "none",
        "killed",
        "bad output",
        pytest.param("cache deleted", marks=pytest.mark.posix("deletes a folder that is in use")),
    ],
)
async def test_a_resident_is_reused_unless_something_happened_to_it(pooled, runs, mishap):
    async def process_of(resident):
        return resident.child.process

    async def fail(resident):
        raise BadOutput("it babbled")

    def converse(talk):
        return Converse(Program("cat", CAT, pipes=True), 100, "subject", talk)

    async with pooled(CASTOFF_RESIDENTS="1") as (pool, _):
        first = await pool.ask(converse(process_of))
        if mishap == "killed":
            first.kill()
            await first.wait()
        elif mishap == "cache deleted":
            shutil.rmtree(runs.parent)
        elif mishap == "bad output":
            with pytest.raises(EngineFailed, match="babbled"):
                await pool.ask(converse(fail))
        second = await pool.ask(converse(process_of))
        assert (second is first) == (mishap == "none")
        assert second.returncode is None
    assert not alive(first.pid)
    assert not alive(second.pid)


async def test_an_idle_resident_retires(pooled):
    async def pid_of(resident):
        return resident.child.process.pid

    async with pooled(CASTOFF_RESIDENTS="1", CASTOFF_IDLE_SECONDS="0.05") as (pool, _):
        pid = await pool.ask(Converse(Program("cat", CAT, pipes=True), 100, "", pid_of))
        await until(lambda: not alive(pid))
        assert await pool.ask(Converse(Program("cat", CAT, pipes=True), 100, "", pid_of)) != pid
