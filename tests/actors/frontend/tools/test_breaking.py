import pytest

from tests.support.client import spans
from tests.support.scores import bar, frame, note, pickup, rest, score, tune

RESTS = {"createMultiMeasureRests": 1}


def two_measure_repeat():
    sign = "<MeasureRepeat><subtype>2</subtype><durationType>measure</durationType><duration>4/4</duration></MeasureRepeat>"  # noqa: E501
    return [
        bar(sign, properties="<measureRepeatCount>1</measureRepeatCount>", breaks="nobreak"),
        bar(rest(), properties="<measureRepeatCount>2</measureRepeatCount>"),
    ]


def warned(reply, text):
    return any(text in warning for warning in reply["warnings"])


async def test_a_break_replaces_the_one_there_and_none_removes_it(agent):
    piece = await agent.open(score([bar(), bar(breaks="section"), bar(), bar()]))
    reply = await piece.call("layout_set_break", measures=[2, 3], kind="page")
    assert [system["page"] for system in reply["systems"]] == [1, 2, 3]
    assert warned(reply, "replaced the section break after measure 2")
    assert spans(await piece.call("layout_set_break", measures=[2, 3], kind="none")) == [(1, 4)]
    assert warned(await piece.call("layout_set_break", measures=[4], kind="line"), "no effect")


async def test_a_break_that_would_be_ignored_is_refused_with_the_nearest_place(agent):
    music = [bar(), *[bar(rest())] * 6, bar(), bar(), *two_measure_repeat(), bar()]
    piece = await agent.open(score(music, style=RESTS))
    for measure, nearest in ((2, "works is 1"), (6, "works is 7"), (10, "works is after 11")):
        error = await piece.refused("layout_set_break", measures=[measure], kind="line")
        assert nearest in error.message
    assert spans(await piece.call("layout_set_break", measures=[7], kind="line"))[0] == (1, 7)


async def test_a_break_inside_a_lock_splits_it(agent):
    piece = await agent.open(score([bar()] * 8, locks=[(1, 4), (5, 8)]))
    reply = await piece.call("layout_set_break", measures=[2], kind="line")
    assert spans(reply) == [(1, 2), (3, 4), (5, 8)]
    assert warned(reply, "lock on 1-4 was split")
    assert warned(await piece.call("layout_set_break", measures=[4], kind="nobreak"), "still ends")


async def test_stretch_moves_measures_between_systems(agent):
    piece = await agent.open(score([bar()] * 20))
    wide = await piece.call("layout_set_stretch", from_=1, to=20, value=2)
    assert len(wide["systems"]) > len(piece.opened["systems"])
    back = await piece.call("layout_set_stretch", from_=1, to=20, value=1)
    assert back["systems"] == piece.opened["systems"]
    assert not (await piece.call("layout_set_stretch", from_=3, value=1))["changed"]


async def test_a_stretch_without_effect_is_warned_of(agent):
    music = [bar(breaks="line"), bar(), *[bar(rest())] * 4, bar()]
    piece = await agent.open(score(music, style=RESTS))
    assert warned(await piece.call("layout_set_stretch", from_=1, value=2), "no measure's width")
    assert warned(await piece.call("layout_set_stretch", from_=5, value=2), "stretches is 7")


@pytest.mark.parametrize("method", ["lock", "breaks"])
async def test_systems_every_counts_past_pickups_and_restarts_at_sections(agent, method):
    music = [
        pickup(),
        *[bar(breaks="line")] * 5,
        bar(breaks="section"),
        frame(),
        pickup(),
        *[bar()] * 5,
    ]
    piece = await agent.open(score(music, locks=[(9, 10)]))
    reply = await piece.call("layout_systems_every", every=4, method=method)
    assert spans(reply) == [(1, 5), (6, 7), (8, 12), (13, 13)]
    assert reply["keptBreaks"] == [{"measure": 7, "kind": "section"}]
    counted = await piece.call("layout_systems_every", every=4, method=method, count_pickup=True)
    assert spans(counted) == [(1, 4), (5, 7), (8, 11), (12, 13)]


async def test_systems_every_keeps_rests_and_repeat_signs_whole(agent):
    music = [bar(), bar(), *two_measure_repeat(), *[bar(rest())] * 4, bar(), bar()]
    piece = await agent.open(score(music, style=RESTS))
    assert spans(await piece.call("layout_systems_every", every=3)) == [(1, 2), (3, 8), (9, 10)]


@pytest.mark.parametrize("method", ["lock", "breaks"])
async def test_systems_every_in_a_range_with_pages(agent, method):
    piece = await agent.open(score([bar()] * 12))
    reply = await piece.call(
        "layout_systems_every", every=2, from_=3, to=10, method=method, systems_per_page=2
    )
    assert spans(reply) == [(1, 2), (3, 4), (5, 6), (7, 8), (9, 10), (11, 12)]
    assert [system["page"] for system in reply["systems"]] == [1, 1, 1, 2, 2, 3]


async def test_a_system_that_is_too_full_is_warned_of(agent, engine):
    piece = await agent.open(score([bar(note(70, "16th") * 16)] * 6))
    reply = await piece.call("layout_systems_every", every=6)
    if engine == "studio":
        assert spans(reply) == [(1, 6)]
        assert warned(reply, "Locks crush these systems")
    else:
        assert warned(reply, "no system locks")
        assert warned(reply, "could not be held together: 1-6")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("layout_set_break", {"measures": [1, 9], "kind": "line"}, "no measure 9. Send 1 to 8"),
        ("layout_set_break", {"measures": [0], "kind": "line"}, "no measure 0"),
        ("layout_set_break", {"measures": [1], "kind": "column"}, "kind"),
        ("layout_set_stretch", {"from": 5, "to": 2, "value": 1.5}, "runs backward"),
        ("layout_set_stretch", {"from": 1, "value": 11}, "value"),
        ("layout_systems_every", {"every": 0}, "every"),
        ("layout_systems_every", {"every": 2, "to": 99}, "no measure 99"),
    ],
)
async def test_a_refusal_changes_nothing(fake_agent, tool, arguments, cause):
    piece = await fake_agent.open(score(tune(8)))
    assert cause in (await piece.refused(tool, **arguments)).message
    assert (await piece.call("score_status"))["version"] == 0
