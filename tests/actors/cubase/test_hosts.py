"""The six further tools, from the tool to the script, however Cubase reports its values.

Under every host a write reaches Cubase or is refused, and nothing is said that is not so.
"""

import pytest

from tests.actors.cubase.simulation import HOSTS, SETTLED_MS

# Hosts that name no channel until the channels change, and hosts on which a write only echoes.
UNNAMED = ("changes", "once", "lost")
ECHOING = ("variables", "polled", "lost")


@pytest.fixture(params=HOSTS)
def host(request):
    return request.param


@pytest.fixture(params=["prompt", "lagging"])
async def cubase(request, host, cable, call):
    """A stopped Cubase, where a recording has been ruled out, and in which a project was opened."""
    cubase = cable.attach(started=False, host=host)
    cubase.do("load", [])
    cubase.start()
    await call("stop")
    cubase.do("load", ["Violin", "Viola", "Cello"])
    cubase.do("wait", SETTLED_MS)
    cubase.put(writes=[], mode=request.param)
    return cubase


def at(bars, beats=1):
    return {"bars": bars, "beats": beats}


async def test_locate(autojump_clock, host, cubase, call):
    reply = await call("locate", bar=17, beat=3)
    assert cubase.get("state")["cursor"] == [17, 3]
    heard = host != "lost"
    assert reply == {"position": at(17, 3) if heard else None, "confirmed": heard}


async def test_loop(autojump_clock, host, cubase, call):
    reply = await call("locate", bar=21, loop_to_bar=24)
    state = cubase.get("state")
    assert [state[key] for key in ("cursor", "left", "right")] == [[21, 1], [21, 1], [25, 1]]
    assert (state["mCycleActive"], cubase.get("crossings")) == (1, 0)
    ends = {"start": None, "end": None} if host == "lost" else {"start": at(21), "end": at(25)}
    assert reply["loop"] == ends | {"cycle": None if host in ECHOING else True}
    assert reply["confirmed"] == (host not in ECHOING)


async def test_get_tracks(autojump_clock, host, cubase, call):
    reply = await call("get_tracks", quick_controls=True)
    truth = cubase.get("channels") if host != "lost" else []
    assert [channel["name"] for channel in reply["channels"]] == [each["name"] for each in truth]
    for channel, real in zip(reply["channels"], truth, strict=True):
        assert channel["mute"] in ([True] if real["mMute"] else [False, None])
        assert (channel["volume"], channel["volume_text"]) == (0.75, "0.00 dB")
    assert [c["name"] for c in reply["quick_controls"]] == (["Cutoff", "Air"] if truth else [])
    assert reply["complete"] == (host not in ("nonzero", *UNNAMED))
    assert reply["complete"] or "not reported" in reply["note"]


async def test_set_track(autojump_clock, host, cubase, call):
    viola = {"slot": 2, "name": "Viola", "generation": (await call("get_tracks"))["generation"]}
    if host == "lost":
        await call.fails("set_track", "TRACK_NOT_FOUND", **viola, solo=True)
        assert cubase.get("writes") == []
        return
    reply = await call("set_track", **viola, solo=True, volume=0.5)
    assert reply["confirmed"] == (host not in ECHOING)
    shown = (None, None) if host in ECHOING else (True, 0.5)
    assert (reply["after"]["solo"], reply["after"]["volume"]) == shown
    unmuted = await call("set_track", **viola, mute=False)
    assert unmuted["after"]["mute"] is (None if host in ("nonzero", *ECHOING) else False)
    real = cubase.get("channels")[1]
    assert (real["mSolo"], real["mVolume"], real["mMute"]) == (1, 0.5, 0)


async def test_set_transport(autojump_clock, host, cubase, call):
    reply = await call("set_transport", tempo=72.5, metronome=True)
    state = cubase.get("state")
    assert (state["tempo"], state["mMetronomeActive"], state["mCycleActive"]) == (72.5, 1, 0)
    assert reply["after"]["tempo"] == (None if host == "lost" else 72.5)
    assert reply["confirmed"] == (host not in ECHOING)


async def test_run_command(autojump_clock, host, cubase, call):
    moved = await call("run_command", name="To Marker 2")
    assert moved == {"sent": True, "position": None if host == "lost" else at(21)}
    for _ in range(2):
        assert await call("run_command", name="Insert Marker") == {"sent": True, "position": None}
    assert cubase.get("state")["markers"] == [5, 21, 21, 21]


async def test_set_parameter(autojump_clock, host, cubase, call):
    cutoff = {"index": 1, "name": "Cutoff", "value": 0.8}
    if host == "lost":
        await call.fails("set_parameter", "TRACK_NOT_FOUND", **cutoff)
        assert cubase.get("writes") == []
        return
    reply = await call("set_parameter", **cutoff)
    assert cubase.get("channels")[0]["controls"][0]["level"] == 0.8
    assert (reply["channel"], reply["before"], reply["text"]) == ("Violin", 0.25, "80 %")
    assert (reply["value"], reply["confirmed"]) == (
        (None, False) if host in ECHOING else (0.8, True)
    )


async def writes(call, host):
    """List a call of each tool that writes, leaving out those for which the host has no names."""
    generation = (await call("get_tracks"))["generation"]
    named = [
        ("set_track", {"slot": 1, "name": "Violin", "generation": generation, "mute": True}),
        ("set_track", {"slot": 1, "name": "Violin", "generation": generation, "volume": 0.755}),
        ("set_parameter", {"index": 1, "name": "Cutoff", "value": 1}),
    ]
    return [
        ("locate", {"bar": 9}),
        ("set_transport", {"tempo": 60}),
        ("set_transport", {"cycle": True}),
        *(named if host != "lost" else []),
    ]


async def test_an_ignored_write_is_never_confirmed(autojump_clock, host, cubase, call):
    cubase.become("deaf")
    for tool, arguments in await writes(call, host):
        assert (await call(tool, **arguments))["confirmed"] is False


async def test_nothing_is_written_during_a_recording(autojump_clock, host, cubase, call):
    await call("record")
    cubase.put(writes=[])
    for tool, arguments in [*await writes(call, host), ("run_command", {"name": "Insert Marker"})]:
        assert "recording" in await call.fails(tool, "BUSY", **arguments)
    assert cubase.get("writes") == []
    await call("stop")
    assert (await call("run_command", name="Insert Marker"))["sent"]


async def test_nor_during_one_that_began_before_the_script(autojump_clock, host, cable, call):
    cubase = cable.attach(started=False, host=host)
    cubase.do("press", "mRecord", True)
    cubase.start()
    assert "cubase_stop" in await call.fails("locate", "BUSY", bar=9)
    assert cubase.get("writes") == []


@pytest.mark.parametrize("host", UNNAMED)
async def test_channels_that_were_never_reported_make_an_empty_list_that_says_so(
    autojump_clock, host, cable, call
):
    cable.attach(host=host)
    reply = await call("get_tracks")
    assert (reply["channels"], reply["complete"]) == ([], False)
    assert "Reload Scripts" in reply["note"]
