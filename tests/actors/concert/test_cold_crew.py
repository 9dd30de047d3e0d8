"""Where MuseScore cannot be kept running, the parts of a piece share its launches."""

import os

import pytest

from castoff.actors.concert import crew
from castoff.actors.concert.crew import Crew
from castoff.actors.engraver.actor import GetInfo
from tests.support.client import connect
from tests.support.scores import as_score, score, tune


async def process_id(bench):
    return os.getpid()


@pytest.mark.parametrize(("mode", "lanes", "here"), [("cold", 16, True), ("gates", 2, False)])
async def test_many_parts_are_in_hand_in_one_process(env, fake, monkeypatch, mode, lanes, here):
    monkeypatch.setattr(crew, "WORTH_WORKERS", 0)
    own = {"CASTOFF_RESIDENTS": "2", "CASTOFF_STUDIO_MODE": mode}
    async with connect(env | fake.env | own, None) as agent:
        services = agent.services
        await services.engraver.ask(GetInfo())
        hands = Crew(services, services.settings, services.pool).for_score(as_score(score(tune(2))))
        assert await hands.lanes() == lanes
        assert (await hands.do(process_id) == os.getpid()) == here
