"""The edges of the further tools: long lists, stale slots, displays, and other scripts."""

import json

import pytest

from tests.actors.cubase.cable import soon
from tests.actors.cubase.simulation import failure, response, unframe


@pytest.fixture
def cubase(cable):
    return cable.attach()


async def listed(call, slot):
    """Give the arguments that name the channel in a slot."""
    tracks = await call("get_tracks", from_slot=slot)
    return {"slot": slot, "name": tracks["channels"][0]["name"], "generation": tracks["generation"]}


async def test_a_channel_is_listed_with_all_its_values(autojump_clock, cubase, call):
    reply = await call("get_tracks")
    assert list(reply) == ["generation", "complete", "channels"]
    assert reply["channels"][1] == {
        "slot": 2,
        "name": "Viola",
        "selected": False,
        "mute": True,
        "solo": False,
        "record_enabled": False,
        "volume": 0.75,
        "volume_text": "0.00 dB",
        "pan": 0.5,
        "pan_text": "50",
    }


@pytest.mark.parametrize(("count", "complete"), [(63, True), (70, False)])
async def test_a_large_mix_comes_in_short_replies_that_say_what_is_left(
    autojump_clock, cubase, call, count, complete
):
    names = [f"ヴァイオリン {n}" for n in range(count)]
    cubase.do("load", names)
    first = await call("get_tracks")
    assert len(json.dumps(first, ensure_ascii=False, separators=(",", ":"))) < 8000
    following = len(first["channels"]) + 1
    assert (first["complete"], f"from_slot {following}." in first["note"]) == (False, True)
    rest = await call("get_tracks", from_slot=following)
    assert [channel["name"] for channel in first["channels"] + rest["channels"]] == names[:64]
    assert (rest["complete"], rest["generation"]) == (complete, first["generation"])


async def test_a_list_is_read_again_if_the_channels_change_between_its_frames(
    autojump_clock, cubase, cable, call
):
    cubase.do("load", [f"Old {n}" for n in range(12)])
    deliver = cubase.send

    def swap_after_the_first_frame(sysex):
        deliver(sysex)
        if unframe(sysex)["message"].get("result", {}).get("next"):
            cubase.send = deliver
            cubase.do("load", [f"New {n}" for n in range(12)])
            cubase.do("wait", 1000)

    cubase.send = swap_after_the_first_frame
    names = [channel["name"] for channel in (await call("get_tracks"))["channels"]]
    assert names == [f"New {n}" for n in range(12)]


async def test_a_list_waits_for_the_names_to_settle(autojump_clock, cubase, call):
    await call("get_status")
    cubase.do("edit", 0, "name", "Flute")
    assert (await call("get_tracks"))["channels"][0]["name"] == "Flute"


NAMES = {
    "code": ("\"); cubase.x('\\u0041\n%41", "\"); cubase.x('\\u0041\n%41"),
    "emoji": ("Geige 🎻 é", "Geige 🎻 é"),
    "half an emoji": ("a\ud83cb", "a\ufffdb"),
    "long": ("楽" * 100, "楽" * 26),
    "long with emoji": ("🎻" * 100, "🎻" * 6),
}


@pytest.mark.parametrize(("name", "shown"), NAMES.values(), ids=NAMES)
async def test_any_name_stays_text_and_names_its_channel(autojump_clock, cubase, call, name, shown):
    cubase.do("rename", 2, [ord(character) for character in name])
    channel = await listed(call, 3)
    assert channel["name"] == shown
    assert (await call("set_track", **channel, solo=True, volume=1 / 3, pan=1 / 7))["confirmed"]


@pytest.mark.parametrize("change", ["inserted", "reactivated", "misnamed", "empty"])
async def test_a_stale_slot_is_refused(autojump_clock, cubase, call, change):
    cubase.do("load", ["Violin", "Violin"])
    channel = await listed(call, 2)
    if change == "inserted":
        cubase.do("load", ["Flute", "Violin", "Violin"])
    elif change == "reactivated":
        cubase.do("deactivate")
        cubase.start()
    else:
        channel |= {"name": "x" * 5000} if change == "misnamed" else {"slot": 9}
    await call.fails("set_track", "TRACK_NOT_FOUND", **channel, mute=True)
    assert cubase.get("writes") == []


async def test_another_channels_values_confirm_nothing(autojump_clock, cubase, call, nursery):
    channel = await listed(call, 1)
    cubase.become("deaf")

    def replace_it():
        cubase.do("edit", 0, "name", "Flute")
        cubase.do("edit", 0, "mMute", 1)

    soon(nursery, replace_it)
    reply = await call("set_track", **channel, mute=True)
    assert (reply["after"], reply["confirmed"]) == ({"mute": None}, False)


async def test_a_value_that_holds_is_confirmed_without_a_write(autojump_clock, cubase, call):
    assert (await call("set_track", **await listed(call, 2), mute=True, pan=0.5))["confirmed"]
    assert (await call("set_transport", tempo=96.5, cycle=False))["confirmed"]
    assert cubase.get("writes") == []


async def test_a_switch_of_unknown_state_can_be_switched_off(autojump_clock, cable, call):
    cubase = cable.attach(started=False, host="changes")
    cubase.do("change", "mMetronomeActive", 1)
    cubase.start()
    await call("stop")
    reply = await call("set_transport", metronome=False)
    assert (reply["before"]["metronome"], reply["after"]["metronome"]) == (None, False)
    assert cubase.get("state")["mMetronomeActive"] == 0


async def test_a_write_overrules_one_that_cubase_has_yet_to_obey(autojump_clock, cubase, call):
    cubase.become("slow")
    await call("set_transport", cycle=True, tempo=60)
    await call("set_transport", cycle=False, tempo=96.5)
    cubase.do("catchUp")
    assert (cubase.get("state")["mCycleActive"], cubase.get("state")["tempo"]) == (0, 96.5)


async def test_a_connection_lost_while_reading_back_leaves_the_outcome_unknown(
    autojump_clock, cubase, call, nursery
):
    channel = await listed(call, 1)
    cubase.become("slow")
    soon(nursery, lambda: cubase.do("deactivate"))
    message = await call.fails("set_track", "NOT_CONNECTED", **channel, mute=True)
    assert "outcome is unknown" in message
    assert "cubase_get_tracks" in message
    assert cubase.get("writes") == [["Violin.mMute", True]]


async def test_a_quick_control_is_that_of_the_selected_channel(autojump_clock, cubase, call):
    await call("set_track", **await listed(call, 3), selected=True)
    assert "'Drive'" in await call.fails(
        "set_parameter", "TRACK_NOT_FOUND", index=2, name="Air", value=1
    )
    cutoff = {"index": 1, "name": "Cutoff", "value": 1}
    assert "Cello" in await call.fails(
        "set_parameter", "TRACK_NOT_FOUND", **cutoff, channel="Violin"
    )
    assert (await call("set_parameter", **cutoff, channel="Cello"))["confirmed"]
    assert [c["controls"][0]["level"] for c in cubase.get("channels")] == [0.25, 0.25, 1]


async def test_a_stepped_parameter_shows_the_step_that_it_took(autojump_clock, cubase, call):
    cubase.do("edit", 0, "controls", [{"name": "Wave", "level": 0, "steps": 2}])
    reply = await call("set_parameter", index=1, name="Wave", value=0.4)
    assert (reply["value"], reply["text"], reply["confirmed"]) == (0.5, "50 %", False)


@pytest.mark.parametrize("host", ["full", "changes"])
@pytest.mark.parametrize(("first", "last"), [(1, 2), (2, 8), (10, 11), (13, 13), (30, 40)])
async def test_the_loops_ends_never_cross(autojump_clock, cable, call, host, first, last):
    cubase = cable.attach(host=host)
    await call("stop")
    reply = await call("locate", bar=first, loop_to_bar=last)
    state = cubase.get("state")
    assert (state["left"], state["right"]) == ([first, 1], [last + 1, 1])
    assert (cubase.get("crossings"), reply["confirmed"]) == (0, True)


@pytest.mark.parametrize("host", ["full", "changes"])
async def test_the_display_that_shows_bars_is_used_and_one_is_needed(
    autojump_clock, cable, call, host
):
    cubase = cable.attach(started=False, host=host)
    cubase.put(formats={"mPrimary": "seconds", "mSecondary": "seconds"})
    cubase.start()
    await call("stop")
    assert "Bars+Beats" in await call.fails("locate", "NOT_SUPPORTED", bar=30, loop_to_bar=31)
    assert cubase.get("state")["left"] == [9, 1]
    cubase.do("format", "mSecondary", "bars")
    assert (await call("locate", bar=30, loop_to_bar=31))["confirmed"]
    assert cubase.get("state")["left"] == [30, 1]


async def test_a_running_cursor_is_confirmed_only_if_it_jumped(autojump_clock, cubase, call):
    await call("play")
    assert await call("locate", bar=9) == {"position": {"bars": 9, "beats": 1}, "confirmed": True}
    cubase.become("deaf")
    assert (await call("locate", bar=9))["confirmed"] is False


async def test_a_place_that_cubase_changes_is_reported_and_not_confirmed(
    autojump_clock, cubase, call
):
    reply = await call("locate", bar=3, beat=6)
    assert reply == {"position": {"bars": 4, "beats": 2}, "confirmed": False}


async def test_cubase_12_locates_but_refuses_a_loop(autojump_clock, cable, call):
    cubase = cable.attach(lacks=["mCycleLocatorLeft", "mCycleLocatorRight"])
    assert "Cubase 13" in await call.fails("locate", "NOT_SUPPORTED", bar=3, loop_to_bar=4)
    assert cubase.get("writes") == []
    assert (await call("locate", bar=3))["confirmed"]
    capabilities = await call("get_capabilities")
    assert (capabilities["locate"], capabilities["loop"]) == (True, False)


async def test_a_cubase_without_a_cursor_says_so_and_still_plays(autojump_clock, cable, call):
    cable.attach(lacks=["mTransportLocator"])
    assert "locate" in await call.fails("locate", "INTERNAL_ERROR", bar=3)
    assert (await call("get_capabilities"))["locate"] is False
    assert await call("play") == {}


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("locate", {}, "INVALID_ARGUMENT"),
        ("locate", {"bar": 5, "loop_to_bar": 4}, "INVALID_ARGUMENT"),
        ("locate", {"bar": 5, "to_mark": "D"}, "INVALID_ARGUMENT"),
        ("locate", {"bar": 10**9}, "INVALID_ARGUMENT"),
        ("locate", {"bar": 5, "beat": 0}, "INVALID_ARGUMENT"),
        ("locate", {"score_id": "s", "bar": 5, "mark": "C"}, "INVALID_ARGUMENT"),
        ("locate", {"score_id": "s", "measure": 5, "mark": "C"}, "INVALID_ARGUMENT"),
        ("set_track", {"slot": 1, "name": "Violin", "generation": 1}, "INVALID_ARGUMENT"),
        ("set_parameter", {"index": 1, "name": "Cutoff", "value": 64}, "INVALID_ARGUMENT"),
        ("set_transport", {"tempo": 0}, "INVALID_ARGUMENT"),
        ("run_command", {"name": "Undo"}, "COMMAND_NOT_ALLOWED"),
    ],
)
async def test_a_wrong_call_sends_nothing(
    autojump_clock, cubase, cable, call, tool, arguments, code
):
    await call.fails(tool, code, **arguments)
    assert cable.sent == []


class PlainScript:
    """A script with only version 1's methods, in a Cubase that has not reported its transport."""

    def __init__(self, cable):
        self.cable = cable
        cable.cubases.append(self)

    def receive(self, sysex):
        request = unframe(sysex)["message"]
        id, method = request["id"], request["method"]
        if method == "system.discover":
            reply = response(id, instance_id="plain")
        elif method.startswith("castoff."):
            reply = failure(id, "NOT_SUPPORTED")
        else:
            reply = failure(id, "INVALID_ARGUMENT" if request["params"] else "BUSY", "Unknown.")
        self.cable.say("plain", reply)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("locate", {"bar": 1}),
        ("get_tracks", {}),
        ("set_track", {"slot": 1, "name": "A", "generation": 1, "mute": True}),
        ("set_transport", {"tempo": 60}),
        ("run_command", {"name": "Insert Marker"}),
        ("set_parameter", {"index": 1, "name": "A", "value": 0}),
    ],
)
async def test_with_another_script_each_further_tool_says_to_install_castoffs(
    autojump_clock, cable, call, tool, arguments
):
    PlainScript(cable)
    assert "--install-midi-remote" in await call.fails(tool, "NOT_SUPPORTED", **arguments)


async def test_another_script_gets_plain_requests_and_its_refusal_of_stop_is_explained(
    autojump_clock, cable, call
):
    PlainScript(cable)
    assert "press Stop in Cubase" in await call.fails("stop", "BUSY")
    assert await call.fails("get_transport", "BUSY") == "Unknown."
