"""Play, Stop and Record, from the tools to the script, however Cubase reports its values."""

import pytest

from tests.actors.cubase.cable import soon
from tests.actors.cubase.simulation import HOSTS

UNCONFIRMED = {"confirmed": False}
STOP = ["mStop", True]

every_host = pytest.mark.parametrize("host", HOSTS)
either_pace = pytest.mark.parametrize("mode", ["prompt", "lagging"])


def rolling(cubase):
    """Give whether Cubase is really playing, and whether it is recording."""
    state = cubase.get("state")
    return bool(state["mStart"]), bool(state["mRecord"])


@every_host
@either_pace
@pytest.mark.parametrize("began", ["before the script", "after the script", "while it was off"])
async def test_stop_ends_a_recording(autojump_clock, cable, call, host, mode, began):
    cubase = cable.attach(started=began != "before the script", host=host)
    if began == "while it was off":
        cubase.do("deactivate")
    cubase.do("press", "mRecord", True)
    if began != "after the script":
        cubase.start()
    cubase.become(mode)
    assert await call("stop") == (UNCONFIRMED if host == "lost" else {})
    assert (cubase.get("writes"), rolling(cubase)) == ([STOP], (False, False))


@every_host
@either_pace
async def test_each_command_is_obeyed_and_no_reply_is_untrue(
    autojump_clock, cable, call, host, mode
):
    cubase = cable.attach(host=host)
    cubase.become(mode)
    goals = {"play": (True, False), "record": (True, True), "stop": (False, False)}
    # A variable that is written says nothing more when Cubase gives it the same value.
    only_echoed = {"lost": goals, "variables": ["record"], "polled": ["record"]}.get(host, [])
    for name in [*goals, "record", "stop", "play", "stop"]:
        assert await call(name) == (UNCONFIRMED if name in only_echoed else {})
        assert rolling(cubase) == goals[name]
        shown = await call("get_transport")
        assert shown["playing"] in (None, goals[name][0])
        assert shown["recording"] in (None, goals[name][1])


@every_host
@pytest.mark.parametrize("name", ["play", "record"])
async def test_an_echo_is_never_taken_for_cubases_word(autojump_clock, cable, call, host, name):
    cubase = cable.attach(host=host)
    cubase.become("deaf")
    if host in ("full", "early"):
        await call.fails(name, "TIMEOUT")
    else:
        assert await call(name) == UNCONFIRMED
    status = await call("get_status")
    assert True not in (status["playing"], status["recording"])


@pytest.mark.parametrize("host", [host for host in HOSTS if host != "lost"])
async def test_a_cubase_that_shows_it_has_stopped_gets_no_second_stop(
    autojump_clock, cable, call, host
):
    cubase = cable.attach(host=host)
    cubase.do("press", "mStart", True)
    assert await call("stop") == await call("stop") == {}
    assert (cubase.get("writes"), cubase.get("state")["cursor"]) == ([STOP], [2, 3])


async def test_stop_follows_a_record_that_cubase_has_yet_to_obey(autojump_clock, cable, call):
    cubase = cable.attach()
    cubase.become("slow")
    await call.fails("record", "TIMEOUT")
    assert "may be recording" in await call.fails("set_transport", "BUSY", tempo=60)
    await call("stop")
    cubase.do("catchUp")
    assert rolling(cubase) == (False, False)


async def test_stop_needs_neither_readable_variables_nor_a_mixer(autojump_clock, cable, call):
    cubase = cable.attach(lacks=["mMixConsole"])
    cubase.do("press", "mRecord", True)
    cubase.put(unreadable=True)
    assert await call("stop") == {}
    assert rolling(cubase) == (False, False)
    assert (await call("get_capabilities"))["tracks"]["list"] is False
    assert "mixer" in await call.fails("get_tracks", "INTERNAL_ERROR")


async def test_a_late_report_confirms_a_command_from_an_unknown_state(
    autojump_clock, cable, call, nursery
):
    cubase = cable.attach(host="changes")
    assert set((await call("get_transport")).values()) == {None}
    cubase.become("slow")
    soon(nursery, lambda: cubase.do("catchUp"))
    assert await call("record") == {}


async def test_stop_does_not_wait_behind_a_write_that_is_being_read_back(
    autojump_clock, cable, call, nursery
):
    cubase = cable.attach()
    await call("play")
    cubase.become("slow")
    done = []

    async def stop():
        done.append(await call("stop"))

    def interrupt():
        cubase.become("prompt")
        nursery.start_soon(stop)

    soon(nursery, interrupt)
    assert (await call("set_transport", tempo=60))["confirmed"] is False
    assert done == [{}]
