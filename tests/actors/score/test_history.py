"""Histories through the tools: restarts, damage, and two servers at once."""

import json
import os
from contextlib import asynccontextmanager

import filelock
import pytest
import trio

from castoff.actors import library
from castoff.actors.library import Find
from castoff.actors.score import actor
from castoff.actors.score.actor import Look
from tests.support.client import Handle, connect
from tests.support.disks import contents, full_disk, read_only
from tests.support.fake import until
from tests.support.scores import score, tune

TUNE = score(tune(8))


@pytest.fixture
def server(env, fake, folder):
    @asynccontextmanager
    async def start(handle=None, **variables):
        """The score as a new server has it; a new one without `handle`."""
        async with connect(env | fake.env | variables, folder) as agent:
            yield Handle(agent, handle.opened, handle.path) if handle else await agent.open(TUNE)

    return start


def stored(handle):
    return handle.agent.services.settings.work / "scores" / handle.id


async def widen(handle, *measures, **more):
    for measure in measures:
        reply = await handle.call("layout_set_stretch", from_=measure, value=2, **more)
    return reply["version"]


async def widened(handle):
    draft = (await handle.agent.services.ask_score(handle.id, Look())).score.full
    return [measure for measure in range(1, 9) if draft.stretch(measure) == 2]


async def versions(handle):
    return [note["version"] for note in (await handle.call("score_status"))["versions"]]


async def test_undo_and_redo_work_after_a_restart_and_no_number_is_used_again(server):
    async with server() as first:
        await widen(first, 1, 2, 3)
        await first.call("score_undo", steps=2)
    async with server(first) as second:
        assert await widened(second) == [1]
        assert (await second.call("score_redo"))["version"] == 2
        assert await widen(second, 5) == 4
    async with server(first) as third:
        assert (await versions(third), await widened(third)) == ([0, 1, 2, 4], [1, 2, 5])
        assert "dropped" in (await third.refused("score_render", version=3)).message
        assert "0 to redo" in (await third.refused("score_redo")).message
        assert "up to 3" in (await third.refused("score_undo", steps=4)).message


async def test_a_retry_cannot_apply_twice(server):
    async with server() as handle:
        await widen(handle, 1, 2)
        await handle.call("score_undo", expected_version=2)
        assert (await handle.refused("score_undo", expected_version=2)).code == "VERSION_CONFLICT"
        assert await widened(handle) == [1]


async def test_parallel_edits_from_two_servers_all_apply_once(server):
    async with server() as one, server(one) as other:
        async with trio.open_nursery() as nursery:
            for measure in range(1, 9):
                nursery.start_soon(widen, (one, other)[measure % 2], measure)
        for handle in (one, other):
            assert (await versions(handle), await widened(handle)) == (
                list(range(9)),
                list(range(1, 9)),
            )
        await other.call("score_close", discard=True)
        assert (await one.refused("score_status")).code == "NOT_FOUND"
        assert not list(stored(one).parent.iterdir())


async def test_a_slow_edit_holds_up_no_other_score_and_no_other_server(server, fake):
    async with server() as slow, server(slow) as elsewhere, trio.open_nursery() as nursery:
        quick, launches = await slow.agent.open(TUNE), len(fake.launches)
        fake.will("wait")
        nursery.start_soon(widen, slow, 1)
        await fake.launched(launches + 1)
        assert await widen(quick, 2) == 1
        assert await versions(elsewhere) == [0]
        assert await versions(slow) == [0]
        assert await widen(elsewhere, 3) == 1
        fake.release()
    async with server(slow) as again:
        assert await widened(again) == [1, 3]


async def test_an_edit_gives_up_on_a_lock_that_another_server_keeps(server, monkeypatch):
    monkeypatch.setattr(actor, "LOCK_WAIT_SECONDS", 0.05)
    async with server() as handle:
        with filelock.FileLock(stored(handle) / "lock"):
            error = await handle.refused("layout_set_stretch", from_=3, value=2)
        assert (error.code, "Another castoff server" in error.message) == ("BUSY", True)


async def test_opening_a_file_again_stores_and_converts_nothing_more(server, fake):
    async with server() as first:
        await widen(first, 1)
        listed = await first.agent.call("score_list")
    async with server(first) as again:
        launches = len(fake.launches)
        second = await again.agent.call("score_open", path=str(first.path))
        assert (second["version"], second["score_id"] != first.id) == (0, True)
        assert not any("source.mscz" in launch["files"] for launch in fake.launches[launches:])
        grown = await again.agent.call("score_list")
        assert grown["totalBytes"] - listed["totalBytes"] < 1000 < grown["scores"][0]["bytes"]
        await again.call("score_close", discard=True)
        await again.agent.call("score_close", score_id=second["score_id"])
        assert (await again.agent.call("score_status", score_id=second["score_id"]))["version"] == 0


async def test_a_cancelled_edit_stops_its_engine_and_makes_no_version(server, fake):
    async with server() as handle:
        launches = len(fake.launches)
        fake.will("hang")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(widen, handle, 1)
            launch = await fake.launched(launches + 1)
            nursery.cancel_scope.cancel()
        await until(lambda: not os.path.exists(launch["cwd"]))
        assert (await widen(handle, 2), await widened(handle)) == (1, [2])


@pytest.mark.parametrize("why", ["idle", "closed", "crowded", "died"])
async def test_a_score_sleeps_and_wakes(server, monkeypatch, why):
    monkeypatch.setattr(library, "MAX_AWAKE", 1)
    async with server(CASTOFF_IDLE_SECONDS="0.05" if why == "idle" else "600") as handle:
        await widen(handle, 1)
        address = await handle.agent.services.library.ask(Find(handle.id))
        if why == "closed":
            await handle.call("score_close")
        elif why == "crowded":
            await handle.agent.open(TUNE)
        elif why == "died":
            address.close()
        await until(lambda: address.closed)
        listed = {s["score_id"]: s for s in (await handle.agent.call("score_list"))["scores"]}
        assert (listed[handle.id]["awake"], listed[handle.id]["path"]) == (False, str(handle.path))
        assert (await widen(handle, 2), await widened(handle)) == (2, [1, 2])


@pytest.mark.parametrize("awake", [False, True])
@pytest.mark.parametrize(
    ("damage", "whole", "warns"),
    [
        (lambda lines: [*lines, lines[0][:30]], [1, 2, 3], False),
        (lambda lines: [*lines[:2], lines[2][:-9]], [1, 2], True),
        (lambda lines: [*lines, b"\0" * 99 + b"\n"], [1, 2, 3], True),
        (lambda lines: [lines[0], b"\xff" + lines[1], lines[2]], [1], True),
        (lambda lines: lines[1:], [], True),
        (lambda lines: [line.replace(b"\n", b"\r\n") for line in lines], [1, 2, 3], False),
        (lambda lines: None, [], True),
        (lambda lines: lines[:1], [1], True),
        (lambda lines: [lines[0], bytes(len(lines[1] + lines[2]))], [1], True),
        (lambda lines: [], [], True),
    ],
    ids=[
        "torn write",
        "cut",
        "zeros",
        "middle",
        "first gone",
        "crlf",
        "deleted",
        "lines cut",
        "zeroed",
        "emptied",
    ],
)
async def test_a_damaged_log_gives_back_the_whole_versions(server, damage, whole, warns, awake):
    async with server() as handle:
        await widen(handle, 1, 2, 3)
        if not awake:
            await handle.call("score_close")
        log = stored(handle) / "history.log"
        lines = damage(log.read_bytes().splitlines(keepends=True))
        log.unlink() if lines is None else log.write_bytes(b"".join(lines))
        assert await widened(handle) == whole
        assert ("damaged" in str((await handle.call("score_status"))["warnings"])) == warns
        assert await widen(handle, 8) > 3
    async with server(handle) as again:
        assert await widened(again) == [*whole, 8]
        assert ("damaged" in str((await again.call("score_status"))["warnings"])) == warns


@pytest.mark.parametrize("content", [None, b"", b"\xff{", b"[]"])
@pytest.mark.parametrize("name", ["score.json", "base.mscz"])
async def test_a_damaged_score_affects_no_other_and_can_be_discarded(server, name, content):
    async with server() as handle:
        other = await handle.agent.open(TUNE)
        await handle.call("score_close")
        file = stored(handle) / name
        file.unlink() if content is None else file.write_bytes(content)
        error = await handle.refused("score_status")
        assert (error.code, name in error.message) == ("DAMAGED_HISTORY", True)
        assert (stored(handle) / "original.mscx").read_bytes() == TUNE
        assert len((await handle.agent.call("score_list"))["scores"]) == 2
        assert await widen(other, 1) == 1
        assert (await handle.call("score_close", discard=True))["discarded"]


async def test_a_newer_releases_history_is_refused_untouched(server):
    async with server() as handle:
        await handle.call("score_close")
        manifest = stored(handle) / "score.json"
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2}))
        before = contents(stored(handle))
        errors = [
            await handle.refused("score_status"),
            await handle.refused("layout_set_stretch", from_=1, value=2),
            await handle.refused("score_close", discard=True),
        ]
        assert [error.code for error in errors] == ["TOO_NEW"] * 3
        assert "newer castoff" in (await handle.agent.call("score_list"))["scores"][0]["problem"]
        assert contents(stored(handle)) == before


@pytest.mark.parametrize("fault", ["No space left", "Permission denied"])
async def test_a_work_folder_that_cannot_be_written_changes_nothing(server, fault):
    async with server() as handle:
        await widen(handle, 1)
        scores = stored(handle).parent
        before = contents(scores)
        with full_disk() if fault == "No space left" else read_only(scores):
            errors = [
                await handle.refused("layout_set_stretch", from_=2, value=2),
                await handle.refused("score_undo"),
                await handle.agent.refused("score_open", path=str(handle.path)),
            ]
            assert await versions(handle) == [0, 1]
        assert {(e.code, fault in e.message) for e in errors} == {("STORAGE_FAILED", True)}
        assert contents(scores) == before
        assert (await widen(handle, 3), await widened(handle)) == (2, [1, 3])


async def test_a_long_history_is_listed_a_piece_at_a_time(server):
    async with server() as handle:
        for turn in range(30):
            await handle.call("layout_set_stretch", from_=1, value=2 + turn % 2)
        status = await handle.call("score_status")
        assert (status["earlierVersions"], status["versions"][-1]["version"]) == (6, 30)
        assert "up_to 5" in status["warnings"][0]
        earlier = await handle.call("score_status", up_to=5)
        assert [note["version"] for note in earlier["versions"]] == list(range(6))
