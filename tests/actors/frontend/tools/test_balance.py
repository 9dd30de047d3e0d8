from collections import Counter
from statistics import pstdev

import pytest

from tests.support.client import spans
from tests.support.scores import bar, frame, note, pickup, rest, score, tune

LARGE = {"spatium": 3.2}


def sizes(summary):
    return [last - first + 1 for first, last in spans(summary)]


async def test_no_measure_is_left_alone_and_a_second_call_changes_nothing(agent):
    probe = await agent.open(score([bar()] * 40))
    usual = sizes(probe.opened)[1]
    count = sum(sizes(probe.opened)[:3]) + 1
    piece = await agent.open(score([bar()] * count))
    assert sizes(piece.opened)[-1] == 1

    reply = await piece.call("layout_balance")
    assert max(sizes(reply)) - min(sizes(reply)) <= 1
    assert max(sizes(reply)) <= usual
    assert reply["fullnessAfter"]["deviation"] < reply["fullnessBefore"]["deviation"] / 2
    assert reply["fullnessAfter"]["highest"] <= 1
    again = await piece.call("layout_balance")
    assert (again["changed"], again["version"]) == (False, 1)


async def test_locks_are_written_only_where_the_engine_has_them(agent, engine, folder):
    piece = await agent.open(score(tune(20)))
    reply = await piece.call("layout_balance")
    changes = await piece.call("score_compare")
    saved = await piece.call("score_save", path=str(folder / "out.mscz"))
    if engine == "studio":
        assert [(lock["from"], lock["to"]) for lock in changes["locks"]["added"]] == spans(reply)
        assert ["has locked" in warning for warning in saved["warnings"]] == [True]
    else:
        assert [change["measure"] for change in changes["breaks"]] == [
            b for _, b in spans(reply)[:-1]
        ]
        assert "Studio" in saved["warnings"][0]
    assert spans(await agent.call("score_open", path=saved["paths"][0])) == spans(reply)


async def test_a_last_page_does_not_hold_one_system(agent):
    probe = await agent.open(score([bar()] * 90, style=LARGE))
    count = max(s["to"] for s in probe.opened["systems"] if s["page"] == 2) + 2
    piece = await agent.open(score([bar()] * count, style=LARGE))
    reply = await piece.call("layout_balance")
    per_page = [sum(s["page"] == page for s in reply["systems"]) for page in (1, 2, 3)]
    assert reply["pageCount"] == piece.opened["pageCount"] == 3
    assert pstdev(per_page) < 1.5


async def test_sections_frames_nobreaks_and_pickups_bind(agent):
    measures = [pickup(), *[bar()] * 9, bar(breaks="section"), *[bar()] * 10, frame("Trio")]
    measures += [*[bar(breaks="nobreak")] * 5, *[bar()] * 7]
    reply = await (await agent.open(score(measures))).call("layout_balance")
    ends = {last for _, last in spans(reply)}
    assert {11, 21} <= ends
    assert not ends & {1, 22, 23, 24, 25, 26}


async def test_multimeasure_rests_stay_whole(agent):
    music = [*tune(9), *[bar(rest())] * 12, *tune(14)]
    reply = await (await agent.open(score(music, style={"createMultiMeasureRests": 1}))).call(
        "layout_balance"
    )
    assert not {last for _, last in spans(reply)} & set(range(10, 21))
    assert reply["fullnessAfter"]["lowest"] > 0.6


async def test_nothing_outside_the_range_is_edited(agent):
    piece = await agent.open(score(tune(36, break_every=3)))
    reply = await piece.call("layout_balance", from_=10, to=24)
    changes = await piece.call("score_compare")
    touched = [change["measure"] for change in changes["breaks"]]
    touched += [end for lock in changes["locks"]["added"] for end in lock.values()]
    assert touched
    assert all(10 <= measure <= 24 for measure in touched)
    outside = [(a, b) for a, b in spans(piece.opened) if b < 10 or a > 24]
    assert [(a, b) for a, b in spans(reply) if b < 10 or a > 24] == outside


async def test_exact_counts_are_met_or_the_range_is_given(agent):
    piece = await agent.open(score(tune(30)))
    assert len((await piece.call("layout_balance", systems=9))["systems"]) == 9
    assert (await piece.call("layout_balance", pages=2))["pageCount"] == 2
    both = await piece.call("layout_balance", pages=3, systems=12)
    assert (both["pageCount"], len(both["systems"])) == (3, 12)
    assert "to 30 systems, not 1" in (await piece.refused("layout_balance", systems=1)).message
    assert "1 to 30 pages, not 31" in (await piece.refused("layout_balance", pages=31)).message
    assert (await piece.call("score_status"))["version"] == 3


@pytest.mark.parametrize("count", [1, 2])
async def test_a_tiny_score_is_left_on_one_system(agent, count):
    reply = await (await agent.open(score([bar(note(60, "whole"))] * count))).call("layout_balance")
    assert spans(reply) == [(1, count)]


async def test_even_pages_with_less_room_hold_what_is_planned_for_them(agent):
    style = {"pageTwosided": 1, "pageEvenTopMargin": 3.5, "pageEvenBottomMargin": 2.5}
    piece = await agent.open(score(tune(150), style=style))
    pages = piece.opened["pageCount"] + 1
    reply = await piece.call("layout_balance", pages=pages)
    per_page = Counter(system["page"] for system in reply["systems"])
    assert (reply["pageCount"], reply["warnings"]) == (pages, [])
    assert per_page[2] < min(per_page[1], per_page[3])
