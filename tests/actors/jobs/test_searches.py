"""Calls that must reply in time, and edits that come at once."""

import os

import pytest
import trio

from castoff.engraving.score import intake
from tests.support.client import connect, spans
from tests.support.fake import until
from tests.support.marks import dynamic, marked
from tests.support.scores import score, tune

LONG = score(tune(80))
FAULTY = score([*tune(3), marked(dynamic(at=(0, -0.5)), breaks="page")] * 6)


async def to_its_end(piece, tool, early, **arguments):
    """Sends one call until it no longer stops early. Returns all the replies."""
    replies = [await piece.call(tool, **arguments)]
    while replies[-1][early]:
        replies.append(await piece.call(tool, **arguments))
    return replies


async def test_a_fit_in_many_calls_ends_as_it_does_in_one(env, fake, folder):
    async with connect(env | fake.env, folder) as agent:
        whole = await (await agent.open(LONG)).call("layout_fit_pages", pages=1)
    launches = len(fake.launches)
    async with connect(env | fake.env, folder) as agent:
        piece = await agent.open(LONG)
        agent.hurry(0.01)
        first, *_, last = await to_its_end(piece, "layout_fit_pages", "stoppedEarly", pages=1)
        assert (first["fitted"], "ran out of time" in first["warnings"][0]) == (False, True)
        assert (spans(last), last["spatiumMm"]) == (spans(whole), whole["spatiumMm"])
    assert len(fake.launches) < 3 * launches  # No engine's work was thrown away and done again.


async def test_a_repair_in_many_calls_ends_as_it_does_in_one(agent):
    piece = await agent.open(FAULTY)
    agent.hurry(0.01)
    checks = await to_its_end(piece, "layout_check", "pagesRemaining", kinds=["collision"])
    assert "no time" in checks[0]["warnings"][0]
    assert checks[-1]["counts"] == {"collision": 6}
    fixes = await to_its_end(piece, "layout_fix", "pagesRemaining", kinds=["collision"])
    assert (len(fixes) > 1, sum(len(reply["fixed"]) for reply in fixes)) == (True, 6)
    agent.hurry(600)
    again = await agent.open(FAULTY)  # Its pages are now in the caches.
    await again.call("layout_fix", kinds=["collision"])
    offsets = [(await each.call("score_compare", from_=0))["offsets"] for each in (piece, again)]
    assert offsets[0] == offsets[1]


async def test_turns_that_run_out_of_time_keep_nothing_unconfirmed(fake_agent, fake, monkeypatch):
    monkeypatch.setattr("castoff.actors.jobs.editor.GRACE_SECONDS", 0.01)
    piece = await fake_agent.open(score(tune(70), tune(70), tune(70)))
    await piece.call("parts_create")
    fake.will("hang", "hang")
    fake_agent.hurry()
    reply = await piece.call("layout_page_turns", parts="all", apply=True, part=None)
    assert (reply["changed"], reply["unfinished"]) == (False, [1, 2, 3])
    assert any("stopped early" in warning for warning in reply["warnings"])


@pytest.mark.parametrize("how", ["cancelled", "late"])
async def test_a_conversion_outlives_its_call(fake_agent, fake, folder, monkeypatch, how):
    monkeypatch.setattr("castoff.actors.jobs.opening.GRACE_SECONDS", 0)
    (folder / "a.mscx").write_bytes(LONG)
    path = {"path": str(folder / "a.mscx")}
    fake.will("wait")
    if how == "late":
        fake_agent.hurry()
        assert (await fake_agent.refused("score_open", **path)).code == "BUSY"
        fake_agent.hurry(600)
    else:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(lambda: fake_agent.call("score_open", **path))
            await fake.launched(1)
            nursery.cancel_scope.cancel()
    fake.release()
    assert (await fake_agent.call("score_open", **path))["version"] == 0
    assert sum("source.mscz" in launch["files"] for launch in fake.launches) == 1


async def test_a_retried_open_parses_a_zip_again_only_if_it_changed(
    fake_agent, folder, monkeypatch
):
    files = [intake.recognise(score(tune(count))).data for count in (4, 5)]
    parsed, recognise = [], intake.recognise
    monkeypatch.setattr(intake, "recognise", lambda *a: parsed.append(a[0]) or recognise(*a))
    counts = []
    for data in (files[0], *files):
        (folder / "a.mscz").write_bytes(data)
        opened = await fake_agent.call("score_open", path=str(folder / "a.mscz"))
        counts.append(opened["measureCount"])
    assert (counts, parsed) == ([4, 4, 5], files)


async def test_a_cancelled_search_stops_its_engine(fake_agent, fake):
    piece, launches = await fake_agent.open(LONG), len(fake.launches)
    fake.will("hang")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(lambda: piece.call("layout_balance"))
        launch = await fake.launched(launches + 1)
        nursery.cancel_scope.cancel()
    await until(lambda: not os.path.exists(launch["cwd"]))
    assert (await piece.call("score_status"))["version"] == 0


async def test_parts_are_edited_side_by_side_and_one_part_in_order(fake_agent, fake):
    piece = await fake_agent.open(score(tune(8), tune(8)))
    await piece.call("parts_create")
    for part in (1, 2):
        await piece.call("layout_page_turns", part=part)
    launches, versions = len(fake.launches), {}

    async def stretch(part, value):
        reply = await piece.call("layout_set_stretch", part=part, from_=1, value=value)
        versions[part, value] = reply["version"]

    fake.will("wait")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(stretch, 1, 2)
        await fake.launched(launches + 1)
        nursery.start_soon(stretch, 1, 3)
        await stretch(2, 4)
        assert (await piece.call("score_status"))["version"] == 2
        fake.release()
    assert versions == {(2, 4): 2, (1, 2): 3, (1, 3): 4}
    for part, value in ((1, 3), (2, 4)):
        assert (await piece.call("score_compare", from_=1, part=part))["stretch"][0][
            "after"
        ] == value


async def test_a_render_does_not_queue_behind_every_part_of_an_export(fake_agent, fake, folder):
    piece = await fake_agent.open(score(*[tune(4)] * 12))
    await piece.call("parts_create")
    launches = len(fake.launches)
    job = await piece.call("parts_export", directory=str(folder / "parts"), background=True)
    await fake.launched(launches + 1)
    await piece.call("score_render", dpi=30)
    assert len(fake.launches) - launches < 10
    assert len((await fake_agent.call("job_status", job_id=job["job_id"]))["result"]["paths"]) == 12
