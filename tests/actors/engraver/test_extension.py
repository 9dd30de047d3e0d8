"""The resident path, with the real extension, in a simulated MuseScore."""

import sys
from contextlib import asynccontextmanager

import pytest

from castoff.actors.engraver import extension
from castoff.actors.engraver.actor import GetEngine
from castoff.actors.engraver.resident import FAILURES_IN_A_ROW
from castoff.actors.support import pdf
from castoff.engraving.drafts.version import Score
from castoff.engraving.score.edits import SetBreak, SetLock, SetStretch
from tests.actors.engraver.live_edits import check_live_edits, shape
from tests.actors.engraver.simulation.handle import Simulated
from tests.support.client import connect, spans
from tests.support.marks import dynamic, marked
from tests.support.scores import as_draft, bar, frame, score, tune

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no extension")

LINE, PAGE = frozenset({"line"}), frozenset({"page"})
DRAFT = as_draft(score([frame(), bar(), bar(breaks="line"), bar(), bar()]))


@pytest.fixture
def mscore(tmp_path):
    return Simulated(tmp_path / "simulated")


@pytest.fixture
async def simulated_agent(env, mscore, folder):
    async with connect(env | mscore.env, folder) as agent:
        yield agent


@pytest.fixture
def started(env, mscore, folder):
    """Starts a server on this build of MuseScore, and gives its engine."""

    @asynccontextmanager
    async def start(**differences):
        mscore.become(**differences)
        async with connect(env | mscore.env, folder) as agent:
            yield await agent.services.engraver.ask(GetEngine())

    return start


@pytest.fixture
async def studio(started, mscore):
    """An engine whose resident has `DRAFT` loaded."""
    async with started() as engine:
        await engine.measure(DRAFT, fresh=True)
        assert await engine.resident.extension.problem() is None
        mscore.events()
        yield engine


async def test_a_break_is_set_replaced_and_removed_without_a_load(studio, mscore):
    for edits, expected in (
        ([SetBreak(1, LINE)], (1, [(0, 1), (1, 1), (2, 1)])),
        ([SetBreak(2, PAGE)], (2, [(0, 1), (2, 2)])),
        ([SetBreak(2, frozenset())], (1, [(0, 1)])),
        ([], (1, [(0, 1), (2, 1)])),
    ):
        measured = await studio.measure(DRAFT.edited(edits), fresh=False)
        assert (shape(measured), measured.fresh) == (expected, False)
        assert mscore.events() == ["command", "write mpos"]


async def test_a_stretch_is_set_without_a_load(studio, mscore):
    placed = (await studio.measure(DRAFT.edited([SetStretch(3, 3)]), fresh=False)).placed
    assert placed[2].w > 2 * placed[3].w
    assert "load" not in mscore.events()


async def test_an_edit_that_cannot_be_live_is_loaded_by_the_same_process(studio, mscore):
    measured = await studio.measure(DRAFT.edited([SetLock(4, 4)]), fresh=False)
    assert (shape(measured), measured.fresh) == ((1, [(0, 1), (2, 1), (3, 1)]), True)
    assert mscore.events() == ["load", "write mpos"]


async def test_exact_positions_cost_a_load_only_after_a_live_edit(studio, mscore):
    edited = DRAFT.edited([SetBreak(1, LINE)])
    await studio.measure(edited, fresh=False)
    for events in (["command", "write mpos", "load", "write mpos"], ["write mpos"]):
        assert (await studio.measure(edited, fresh=True)).fresh
        assert mscore.events() == events


async def test_pages_are_printed_and_drawn_again_and_again_by_one_process(studio, mscore):
    edited = DRAFT.edited([SetBreak(3, PAGE)])
    assert pdf.page_count(await studio.pdf(edited, fresh=False)) == 2
    for _ in range(2):
        pages = await studio.svg(edited, [1, 2])
        assert [pages[page].count(b'class="Note"') for page in (1, 2)] == [12, 4]
    assert not [event for event in mscore.events() if event.startswith(("cold", "start"))]


async def test_live_edits_equal_a_fresh_load(simulated_agent):
    await check_live_edits(simulated_agent, score([frame(), *tune(120)], *[tune(120)] * 2), 0, 12)


async def test_systems_that_were_spread_on_a_thin_page_still_fill_their_new_one(studio):
    # A page has room for five of these systems. The first has three, and the next two have two.
    top = [bar(breaks="page" if measure in (3, 5, 7) else "line") for measure in range(1, 13)]
    draft = as_draft(score(top, *[[bar()] * 12] * 3, style={"pageHeight": 14}))
    for edit in (SetBreak(3, LINE), SetBreak(5, LINE)):
        await studio.measure(draft, fresh=True)
        live = await studio.measure(draft.edited([edit]), fresh=False)
        assert not live.fresh
        assert shape(live) == shape(await studio.measure(draft.edited([edit]), fresh=True))


async def test_a_session_of_tools_needs_a_cold_process_only_to_open(simulated_agent, mscore):
    piece = await simulated_agent.open(score([marked(dynamic(at=(0, -0.5))), *tune(17)]))
    assert spans(await piece.call("layout_set_break", measures=[3], kind="line"))[0] == (1, 3)
    await piece.call("layout_balance")
    assert [found["kind"] for found in (await piece.call("layout_fix"))["fixed"]] == ["collision"]
    assert (await piece.call("layout_check"))["findings"] == []
    assert [event for event in mscore.events() if event.startswith("cold")] == ["cold mscz"]


@pytest.mark.parametrize("build", [{"named_enums": False}, {"app": "MuseScore4Testing"}], ids=str)
async def test_another_build_gets_residents_too(started, build):
    async with started(**build) as engine:
        assert await engine.resident.extension.problem() is None


@pytest.mark.parametrize(
    ("build", "problem"),
    [
        ({"ignores": ["break"]}, "a break that was set had no effect"),
        ({"ignores": ["stretch"]}, "a stretch that was set had no effect"),
        ({"cannot_write": ["pdf"]}, "could not write pdf"),
    ],
    ids=["breaks", "stretch", "pdf"],
)
async def test_a_build_that_lacks_something_is_found_out_and_held_by_gates(
    started, mscore, build, problem
):
    async with started(**build) as engine:
        assert problem in await engine.resident.extension.problem()
        assert await engine.resident.way() is engine.resident.gates
        mscore.events()
        measured = await engine.measure(DRAFT.edited([SetBreak(1, PAGE)]), fresh=False)
        assert (measured.page_count, mscore.events()) == (2, ["gated mpos"])


async def test_residents_that_keep_failing_cost_no_answer_and_are_given_up(studio, mscore):
    mscore.become(cannot_write=["mpos"])
    for _ in range(FAILURES_IN_A_ROW):
        assert await studio.resident.extension.problem() is None
        assert (await studio.measure(DRAFT, fresh=True)).page_count == 1
        assert mscore.events()[-2:] == ["write mpos", "cold mpos"]
    assert "failed several times" in await studio.resident.extension.problem()
    assert (await studio.measure(DRAFT, fresh=True)).page_count == 1
    assert mscore.events()[-1] == "gated mpos"


async def test_a_draft_is_saved_by_the_process_that_has_it_loaded(studio, mscore):
    assert Score.of(await studio.rewrite(DRAFT)).full.measure_count == 4
    assert mscore.events() == ["write mscz"]


async def test_a_resident_retires_before_its_batch_runs_out(started, mscore, monkeypatch):
    monkeypatch.setattr(extension, "LOADS", 6)
    async with started() as engine:
        for count in range(1, 9):
            measured = await engine.measure(as_draft(score(tune(count))), fresh=True)
            assert len(measured.placed) == count
    events = mscore.events()
    assert events.count("start") > 1
    assert "cold mpos" not in events
