"""The further tools on the mock bridge, through an MCP client that checks the replies' schemas."""

import pytest
from mcp import Client

from castoff.actors.cubase.mock import MockBridge
from castoff.actors.cubase.start import spawn
from castoff.actors.frontend.server import build_server
from castoff.actors.frontend.tools.cubase import tools
from castoff.actors.frontend.tools.registry import open_toolbox
from castoff.actors.support.settings import Settings
from castoff.kernel import supervise
from tests.support.client import Agent
from tests.support.scores import bar, note, pickup, score


@pytest.fixture
async def agent(env, fake, folder):
    """A client of a server with the mock bridge and a scripted engine."""
    async with supervise() as supervisor:
        extra = tools(spawn(supervisor, MockBridge))
        toolbox = open_toolbox(supervisor, Settings.read(env | fake.env), extra)

        async def get_toolbox():
            return toolbox

        async with Client(build_server(get_toolbox)) as client:
            yield Agent(client, folder)


def at(bars):
    return {"bars": bars, "beats": 1}


async def test_the_mixer_and_quick_controls_keep_what_is_set(agent):
    tracks = await agent.call("cubase_get_tracks")
    bass = {"slot": 2, "name": "Bass", "generation": tracks["generation"]}
    assert await agent.call("cubase_set_track", **bass, selected=True, volume=0.25) == {
        "before": {"selected": False, "volume": 0.5, "volume_text": "50%"},
        "after": {"selected": True, "volume": 0.25, "volume_text": "25%"},
        "confirmed": True,
    }
    reverb = await agent.call("cubase_set_parameter", index=3, name="Reverb", value=1)
    assert (reverb["channel"], reverb["confirmed"]) == ("Bass", True)
    tracks = await agent.call("cubase_get_tracks", quick_controls=True)
    assert tracks["complete"]
    assert [channel["selected"] for channel in tracks["channels"]] == [False, True, False, False]
    assert tracks["quick_controls"][2] == {"index": 3, "name": "Reverb", "value": 1, "text": "100%"}
    stale = await agent.refused("cubase_set_track", **bass | {"slot": 3}, mute=True)
    assert stale.code == "TRACK_NOT_FOUND"


async def test_the_transport_and_markers_keep_what_is_set(agent):
    assert (await agent.call("cubase_set_transport", tempo=88, metronome=True))["confirmed"]
    now = {"tempo": 88, "cycle": False, "metronome": True}
    read = await agent.call("cubase_set_transport")
    assert read == {"before": now, "after": now, "confirmed": None}
    await agent.call("cubase_locate", bar=12)
    await agent.call("cubase_run_command", name="Insert Marker")
    for name, bars in {
        "Locate Previous Marker": 9,
        "Return to Zero": 1,
        "To Marker 4": 12,
        "Locate Next Marker": 17,
    }.items():
        assert (await agent.call("cubase_run_command", name=name))["position"] == at(bars)
    await agent.call("cubase_record")
    assert (await agent.refused("cubase_locate", bar=1)).code == "BUSY"
    shown = await agent.call("cubase_get_transport")
    assert (shown["tempo"], shown["position"]["bars"]) == (88, 17)


async def test_the_capabilities_include_the_further_tools(agent):
    flags = await agent.call("cubase_get_capabilities")
    flags |= flags.pop("transport") | flags.pop("tracks")
    assert [name for name, flag in flags.items() if flag is False] == ["audio_analysis"]


async def test_a_loop_from_letter_c_to_d(agent):
    def lettered(letter):
        return bar(f"<RehearsalMark><text>{letter}</text></RehearsalMark>" + note() * 4)

    repeated = bar(properties="<startRepeat/><endRepeat>2</endRepeat>")
    handle = await agent.open(score([pickup(), repeated, lettered("C"), bar(), lettered("D")]))
    asked = await handle.refused("cubase_locate", mark="C", to_mark="D")
    assert (asked.code, "repeats" in asked.message) == ("INVALID_ARGUMENT", True)
    reply = await handle.call("cubase_locate", mark="C", to_mark="D", repeats="played", first_bar=3)
    assert "pickup fills bar 3" in reply.pop("assumption")
    assert reply == {
        "position": at(6),
        "confirmed": True,
        "loop": {"start": at(6), "end": at(8), "cycle": True},
        "score": {
            "from": {"measure": 3, "no": 2, "mark": "C", "bar": 6},
            "to": {"measure": 5, "no": 4, "mark": "D", "bar": 8},
        },
    }
    assert (await handle.call("cubase_locate", measure=2, pass_=2))["position"] == at(3)
    assert (await agent.refused("cubase_locate", score_id="none", measure=1)).code == "NOT_FOUND"
