"""Fixtures for the tests of the bridge."""

import pytest
import trio.testing

from castoff.actors.cubase.midi import MidiBridge
from castoff.actors.frontend.cli.serve import VARIABLES
from tests.actors.cubase.cable import TIMEOUT, Cable
from tests.actors.cubase.calls import calling


@pytest.fixture(autouse=True)
def no_bridge_of_the_developers(monkeypatch):
    """A variable left in the shell must not point a test at a real Cubase."""
    for variable in VARIABLES.values():
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def cable():
    return Cable()


@pytest.fixture
async def call(cable):
    """A caller of the tools, over the MIDI bridge on `cable`."""
    async with calling(lambda: MidiBridge(cable.open, TIMEOUT)) as call:
        await trio.testing.wait_all_tasks_blocked()
        yield call
