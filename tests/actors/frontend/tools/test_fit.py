import pytest

from castoff.actors.engraver.actor import CountLayouts
from castoff.engraving.casting.fit.trials import MAX_LAYOUTS
from tests.support.client import spans
from tests.support.forms import DOUBLE
from tests.support.scores import bar, frame, note, score, tune

PAPER = ["pageWidth", "pageHeight", "pagePrintableWidth", "pageOddLeftMargin", "pageOddTopMargin"]


def kinds(reply):
    return [step.split(":")[0] for step in reply["steps"]]


async def test_tightening_alone_keeps_breaks_density_and_staff(agent):
    piece = await agent.open(score(tune(39, break_every=3), style={"akkoladeDistance": 4}))
    assert piece.opened["pageCount"] == 2
    reply = await piece.call("layout_fit_pages", pages=1)
    assert (reply["fitted"], reply["pageCount"], kinds(reply)) == (True, 1, ["tighten"])
    assert (spans(reply), reply["removedBreaks"]) == (spans(piece.opened), [])
    keys = ["spatium", "spacingDensity", "akkoladeDistance", "minSystemDistance"]
    values = list((await piece.call("style_get", keys=keys))["values"].values())
    assert values == pytest.approx([1.75, 1, 4, 5], abs=0.001)


async def test_reflow_gives_back_what_it_did_not_need_and_keeps_the_title_page(agent):
    music = [frame(breaks="page"), bar(breaks="page"), bar(breaks="section page"), bar(), bar()]
    reply = await (await agent.open(score(music))).call("layout_fit_pages", pages=2)
    assert kinds(reply) == ["reflow"]
    assert reply["systems"] == [{"page": 2, "from": 1, "to": 2}, {"page": 2, "from": 3, "to": 4}]
    assert reply["removedBreaks"] == [{"measure": m, "kind": "page"} for m in (1, 2)]


async def test_the_staff_shrinks_no_more_than_it_must(agent, folder):
    piece = await agent.open(score(tune(70), tune(70), style={"spatium": 2.2}))
    paper = await piece.call("style_get", keys=PAPER)
    before = await agent.services.engraver.ask(CountLayouts())
    reply = await piece.call("layout_fit_pages", pages=1)
    assert await agent.services.engraver.ask(CountLayouts()) - before <= MAX_LAYOUTS
    assert (reply["fitted"], reply["pageCount"], kinds(reply)[-1]) == (True, 1, "spatium")
    assert (await piece.call("style_get", keys=PAPER))["values"] == paper["values"]
    saved = await piece.call("score_save", path=str(folder / "fitted.mscz"))
    assert (await agent.call("score_open", path=saved["paths"][0]))["systems"] == reply["systems"]

    await piece.call("score_undo")
    larger = await piece.call("layout_fit_pages", pages=1, min_spatium_mm=reply["spatiumMm"] + 0.02)
    assert not larger["fitted"]


async def test_breaks_that_do_no_harm_stay_and_the_rest_is_evened_out(agent):
    music = tune(60)
    music[25] = bar(note() * 4 + DOUBLE, breaks="line")
    piece = await agent.open(score(music, [*tune(25), bar(), *tune(34)], style={"spatium": 2.2}))
    reply = await piece.call("layout_fit_pages", pages=1)
    assert (reply["fitted"], reply["removedBreaks"]) == (True, [])
    assert 26 in [last for _, last in spans(reply)]
    assert min(last - first for first, last in spans(reply)) >= 4


async def test_a_count_out_of_reach_makes_no_version(fake_agent):
    piece = await fake_agent.open(score(tune(500)))
    reply = await piece.call("layout_fit_pages", pages=1)
    assert (reply["fitted"], reply["version"], reply["changed"]) == (False, 0, False)
    assert 1 < reply["fewestPages"] < reply["pageCount"] == piece.opened["pageCount"]
    assert f"fewest reached is {reply['fewestPages']}" in reply["warnings"][0]


async def test_without_reflow_or_tighten_only_the_staff_changes(fake_agent):
    piece = await fake_agent.open(score(tune(48, break_every=3)))
    reply = await piece.call("layout_fit_pages", pages=1, reflow=False, tighten=False)
    assert (kinds(reply), spans(reply)) == (["spatium"], spans(piece.opened))
    a_step_larger = await piece.call("style_set", values={"spatium": reply["spatiumMm"] + 0.01})
    assert a_step_larger["pageCount"] == 2


async def test_a_score_that_fits_is_left_alone_unless_it_may_grow(agent):
    piece = await agent.open(score(tune(12, break_every=4)))
    alone = await piece.call("layout_fit_pages", pages=1)
    assert (alone["fitted"], alone["changed"]) == (True, False)
    grown = await piece.call("layout_fit_pages", pages=1, max_spatium_mm=2.4)
    assert (grown["spatiumMm"], grown["pageCount"]) == (2.4, 1)
    assert min(last - first for first, last in spans(grown)) >= 1


async def test_staves_off_the_paper_are_no_fit(agent):
    staves = [[bar(breaks="page"), bar()], *[[bar(), bar()]] * 23]
    reply = await (await agent.open(score(*staves))).call("layout_fit_pages", pages=1)
    assert reply["fitted"]
    assert reply["spatiumMm"] < 1.75
    assert not reply["warnings"]


async def test_limits_that_cross_are_refused(fake_agent):
    piece = await fake_agent.open(score(tune(4)))
    error = await piece.refused("layout_fit_pages", pages=1, min_spatium_mm=2, max_spatium_mm=1)
    assert "min_spatium_mm (2) is over max_spatium_mm (1)" in error.message


async def test_breaks_that_were_set_through_castoff_are_listed_as_removed(fake_agent):
    piece = await fake_agent.open(score(tune(8)))
    await piece.call("layout_set_break", measures=[1, 2], kind="page")
    reply = await piece.call("layout_fit_pages", pages=1)
    assert reply["removedBreaks"] == [{"measure": m, "kind": "page"} for m in (1, 2)]


async def test_lines_outlast_the_page_breaks_that_were_asked_for_with_them(agent):
    piece = await agent.open(score([bar()] * 48))
    asked = await piece.call("layout_systems_every", every=4, systems_per_page=8)
    reply = await piece.call("layout_fit_pages", pages=1)
    assert (reply["pageCount"], spans(reply)) == (1, spans(asked))
    assert "page breaks that were set through castoff could not stay" in reply["warnings"][0]


async def test_uneven_lines_that_were_set_by_hand_stay(agent):
    piece = await agent.open(score([bar()] * 60))
    ends = [4, 8, 11, 14, 18, 22, 25, 28, 32, 37, 42, 46, 49, 52, 56]
    asked = await piece.call("layout_set_break", kind="line", measures=ends)
    reply = await piece.call("layout_fit_pages", pages=1)
    assert (reply["pageCount"], spans(reply)) == (1, spans(asked))


async def test_a_page_break_that_one_fit_has_made_a_line_break_outlasts_the_next(agent):
    piece = await agent.open(score([bar()] * 120))
    await piece.call("layout_set_break", kind="page", measures=[31, 73])
    await piece.call("layout_fit_pages", pages=2)
    reply = await piece.call("layout_fit_pages", pages=1)
    assert (reply["pageCount"], {31, 73} - {s["to"] for s in reply["systems"]}) == (1, set())


async def test_lines_that_a_search_chose_are_chosen_anew(agent):
    piece = await agent.open(score([bar()] * 60))
    await piece.call("layout_balance", systems=15)
    reply = await piece.call("layout_fit_pages", pages=1)
    assert "spatium" not in kinds(reply)
    assert not any("could not stay" in warning for warning in reply["warnings"])
