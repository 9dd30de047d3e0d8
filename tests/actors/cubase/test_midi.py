"""The MIDI bridge and the real script, joined by a cable in memory, on a virtual clock."""

import pytest
import trio
import trio.testing

from tests.actors.cubase.cable import TIMEOUT, soon
from tests.actors.cubase.calls import DISCONNECTED
from tests.actors.cubase.simulation import HEADER, event, failure, frame, from_cubase, response


@pytest.fixture
def cubase(cable):
    return cable.attach()


@pytest.fixture
async def selected(cubase, cable, call):
    """A Cubase that has been discovered already."""
    await call("get_status")
    cable.sent.clear()
    return cubase


async def test_discovery_listens_a_full_timeout_once_and_requests_are_addressed(
    autojump_clock, cubase, cable, call
):
    assert await call("record") == {}
    assert await call("get_transport") == {
        "playing": True,
        "recording": True,
        "tempo": 96.5,
        "position": {"bars": 2, "beats": 3, "ticks": None},
    }
    assert (await call("get_capabilities"))["transport"] == {"read": True, "write": True}
    assert trio.current_time() == TIMEOUT
    assert [sent["target_instance_id"] for sent in cable.sent] == [None] + [cubase.id] * 3
    assert len({sent["message"]["id"] for sent in cable.sent}) == 4


async def test_with_no_cubase_status_is_disconnected_and_no_command_is_sent(
    autojump_clock, cable, call
):
    assert await call("get_status") == DISCONNECTED
    assert "unknown" not in await call.fails("play", "NOT_CONNECTED")
    assert cable.methods == ["discover", "discover"]


async def test_a_connect_event_alone_selects_nothing(autojump_clock, cable, call):
    cable.say("mute", event("connection.changed", connected=True))
    await call.fails("play", "NOT_CONNECTED")
    assert cable.methods == ["discover"]


async def test_the_first_error_is_discoverys_answer(autojump_clock, cable, call, nursery):
    cable.attach(started=False)
    soon(nursery, lambda: cable.say("other", failure(cable.last_id, "INTERNAL_ERROR")))
    assert "not active" in await call.fails("play", "NOT_CONNECTED")


async def test_an_inactive_instance_is_no_rival(autojump_clock, cubase, cable, call):
    cable.attach(started=False)
    assert await call("play") == {}


async def test_an_answer_to_discovery_must_name_its_sender(autojump_clock, cable, call, nursery):
    soon(nursery, lambda: cable.say("a", response(cable.last_id, instance_id="b")))
    await call.fails("play", "PROTOCOL_ERROR")
    assert cable.methods == ["discover"]


async def test_with_two_nothing_is_sent_until_one_leaves(autojump_clock, cubase, cable, call):
    second = cable.attach()
    for _ in range(3):
        await call.fails("record", "BUSY")
    assert set(cable.methods) == {"discover"}
    cubase.do("deactivate")
    await call("record")
    assert (cubase.get("writes"), second.get("writes")) == ([], [["mRecord", True]])


async def test_a_second_that_starts_later_is_noticed_and_so_is_its_crash(
    autojump_clock, selected, cable, call
):
    second = cable.attach()
    await trio.testing.wait_all_tasks_blocked()
    await call.fails("record", "BUSY")
    assert cable.sent == []
    cable.cubases.remove(second)
    assert await call("record") == {}


async def test_a_late_answer_to_discovery_is_a_second_cubase(autojump_clock, cubase, cable, call):
    await call("get_status")
    cable.say("slow", response(cable.sent[0]["message"]["id"], instance_id="slow"))
    await trio.testing.wait_all_tasks_blocked()
    await call.fails("record", "BUSY")
    assert cubase.get("writes") == []


async def test_success_comes_when_a_slow_cubase_shows_the_state(
    autojump_clock, selected, call, nursery
):
    selected.become("slow")
    soon(nursery, lambda: selected.do("catchUp"))
    start = trio.current_time()
    assert await call("play") == {}
    assert trio.current_time() - start == TIMEOUT / 4


async def test_an_ignored_command_times_out_and_is_not_sent_again(
    autojump_clock, cubase, cable, call
):
    cubase.become("deaf")
    assert "outcome is unknown" in await call.fails("record", "TIMEOUT")
    assert trio.current_time() == 2 * TIMEOUT
    assert (await call("get_transport"))["recording"] is False
    assert cable.methods == ["discover", "record", "discover", "get"]


async def test_only_the_targets_reply_to_this_request_counts(
    autojump_clock, selected, cable, call, nursery
):
    def interfere():
        cable.deliver(b"\xf0\x7e\x7f\x06\x01\xf7" * 100)
        cable.say("another", response(cable.last_id))
        cable.say("another", event("connection.changed", connected=False))
        cable.say(selected.id, response("an earlier request"))

    selected.become("deaf")
    soon(nursery, interfere)
    await call.fails("play", "TIMEOUT")


async def test_deactivation_ends_the_wait_and_reactivation_is_discovered(
    autojump_clock, selected, call, nursery
):
    selected.become("deaf")
    soon(nursery, lambda: selected.do("deactivate"))
    assert "outcome is unknown" in await call.fails("play", "NOT_CONNECTED")
    assert await call("get_status") == DISCONNECTED
    selected.start()
    assert (await call("get_status"))["connected"]


async def test_after_a_cancelled_call_its_late_reply_is_passed_over(autojump_clock, selected, call):
    selected.become("slow")
    with trio.move_on_after(TIMEOUT / 4):
        await call("play")
    selected.do("catchUp")
    assert (await call("get_transport"))["playing"] is True


async def test_calls_at_once_take_turns(autojump_clock, cubase, cable, call):
    async with trio.open_nursery() as nursery:
        for _ in range(5):
            nursery.start_soon(call, "play")
    assert cable.methods == ["discover"] + ["play"] * 5
    assert cubase.get("writes") == [["mStart", True]]


BAD = {
    "odd": (HEADER + b"\x07\xf7", "PROTOCOL_ERROR"),
    "oversize": (HEADER + bytes(200_000) + b"\xf7", "PROTOCOL_ERROR"),
    "not UTF-8": (frame(b'{"\xff":1}'), "PROTOCOL_ERROR"),
    "not JSON": (frame(b"{"), "PROTOCOL_ERROR"),
    "bad event": (frame(from_cubase("a", event("connection.changed", x=1))), "PROTOCOL_ERROR"),
    "burst": (frame(from_cubase("a", event())) * 65, "BUSY"),
}


@pytest.mark.parametrize(("sysex", "code"), BAD.values(), ids=BAD)
async def test_bad_input_fails_only_the_call_that_is_waiting(
    autojump_clock, selected, cable, call, nursery, sysex, code
):
    selected.become("deaf")
    soon(nursery, lambda: cable.deliver(sysex))
    assert "outcome is unknown" in await call.fails("play", code)
    assert (await call("get_status"))["connected"]
    assert ("discover" in cable.methods) == (code == "BUSY")
    cable.deliver(sysex)
    await trio.testing.wait_all_tasks_blocked()
    assert (await call("get_status"))["connected"]


async def test_a_burst_during_discovery_keeps_the_command_back(
    autojump_clock, cubase, cable, call, nursery
):
    soon(nursery, lambda: cable.deliver(BAD["burst"][0]))
    assert "unknown" not in await call.fails("record", "BUSY")
    assert cable.methods == ["discover"]


@pytest.mark.parametrize(("events", "code"), [(1024, "TIMEOUT"), (1025, "PROTOCOL_ERROR")])
async def test_only_so_many_events_may_precede_a_reply(
    autojump_clock, selected, cable, call, nursery, events, code
):
    async def chatter():
        for _ in range(events):
            await trio.sleep(0.001)
            cable.say(selected.id, event())

    selected.become("deaf")
    nursery.start_soon(chatter)
    await call.fails("play", code)
    assert (await call("get_status"))["connected"]


async def test_events_between_calls_do_not_pile_up(autojump_clock, selected, cable, call):
    for bpm in range(60, 260):
        selected.do("tempo", bpm)
        cable.say(selected.id, event())
        await trio.sleep(0.01)
    assert (await call("get_status"))["tempo"] == 259
    assert cable.methods == ["get_status"]


async def test_a_port_that_vanishes_ends_the_wait_and_is_discovered_afresh(
    autojump_clock, selected, cable, call, nursery
):
    selected.become("deaf")
    soon(nursery, cable.unplug)
    assert "outcome is unknown" in await call.fails("play", "NOT_CONNECTED")
    assert await call.fails("play", "NOT_CONNECTED") == "No such port."
    cable.plugged = True
    assert await call("stop") == {}
    assert cable.methods == ["play", "discover", "stop"]


@pytest.mark.parametrize(("virtual", "openings"), [(False, 2), (True, 1)])
async def test_silence_reopens_ports_unless_they_are_virtual(
    autojump_clock, cable, call, virtual, openings
):
    cable.virtual = virtual
    assert await call("get_status") == DISCONNECTED
    cable.attach()
    assert await call("play") == await call("stop") == {}
    assert cable.openings == openings
