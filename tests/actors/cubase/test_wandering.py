"""A user at Cubase and a client of the tools take turns at random, under every host."""

import random

import pytest

from castoff.engraving.errors import Refusal
from tests.actors.cubase.simulation import HOSTS, SETTLED_MS
from tests.actors.cubase.test_stopping import rolling

STEPS = 80
# Where a Stop may only echo, one that Cubase ignored looks like one that it obeyed. With no reports
# at all, nothing shows a recording that the user starts.
MAY_MISS_A_RECORDING = ("variables", "polled", "lost")


def act_as_user(cubase, chance):
    """Press a button, punch out, or do either while the page is switched off."""
    away = chance.random() < 0.2
    if away:
        cubase.do("deactivate")
    button = chance.choice([("mStart", True), ("mRecord", True), ("mStop", True), ("mRecord", 0)])
    cubase.do("press", *button)
    if away:
        cubase.do("activate")
        cubase.do("wait", SETTLED_MS)


@pytest.mark.parametrize("host", HOSTS)
async def test_stop_always_stops_and_nothing_untrue_is_said(autojump_clock, cable, call, host):
    cubase, chance = cable.attach(host=host), random.Random(host)
    for step in range(STEPS):
        if chance.random() < 0.4:
            act_as_user(cubase, chance)
            continue
        mode = chance.choice(["prompt", "prompt", "lagging", "deaf"])
        tool = chance.choice(["play", "record", "stop", "stop", "set_transport"])
        was_recording = rolling(cubase)[1]
        cubase.put(mode=mode, writes=[])
        try:
            reply = await call(tool, **({"tempo": 60 + step} if tool == "set_transport" else {}))
        except Refusal as refusal:
            reply = refusal.code
        playing, recording = rolling(cubase)
        status = await call("get_status")
        if tool == "stop":
            assert not was_recording or cubase.get("writes") == [["mStop", True]]
            assert mode == "deaf" or not playing
        if reply == {}:
            assert {"play": playing, "record": recording, "stop": not playing}[tool]
        if tool == "set_transport" and was_recording and host not in MAY_MISS_A_RECORDING:
            assert cubase.get("writes") == []
        assert status["playing"] in (None, playing)
        assert status["recording"] in (None, recording)
