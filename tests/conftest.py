import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.client import connect
from tests.support.fake import Fake

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile(
    "castoff",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("castoff")


def pytest_runtest_setup(item):
    if item.get_closest_marker("studio") and not os.environ.get("MSCORE_BIN"):
        pytest.skip("needs MuseScore Studio: set MSCORE_BIN")


@pytest.fixture
def shared():
    if not (SHARED / "scores").is_dir():
        pytest.skip("needs the public test scores in ../shared")
    return SHARED


@pytest.fixture
def env(tmp_path, pytestconfig):
    """Settings that keep a test to its own folders. The embedded engine is fetched only once."""
    own = ("CASTOFF_", "MSCORE_", "CUBASE_MCP_")
    return {name: value for name, value in os.environ.items() if not name.startswith(own)} | {
        "CASTOFF_ENGINE": "embedded",
        "CASTOFF_CACHE": str(pytestconfig.cache.mkdir("engine")),
        "MSCORE_MCP_WORK": str(tmp_path / "work"),
        "MSCORE_SANDBOX": str(tmp_path / "sandbox"),
        "MSCORE_MCP_MAX_PARALLEL": "2",
    }


@pytest.fixture
def folder(tmp_path):
    """The user's folder of scores."""
    (tmp_path / "music").mkdir()
    return tmp_path / "music"


@pytest.fixture
def fake(tmp_path):
    return Fake(tmp_path / "fake")


@pytest.fixture
def studio_env(env):
    return env | {"CASTOFF_ENGINE": "studio", "MSCORE_BIN": os.environ.get("MSCORE_BIN", "")}


@pytest.fixture(params=["embedded", pytest.param("studio", marks=pytest.mark.studio)])
def engine(request):
    return request.param


@pytest.fixture
def engine_env(engine, env, studio_env):
    return studio_env if engine == "studio" else env


@pytest.fixture
async def agent(engine_env, folder):
    """A client of a server on each real engine in turn."""
    async with connect(engine_env, folder) as connected:
        yield connected


@pytest.fixture
async def studio_agent(studio_env, folder):
    """For tests marked `studio`."""
    async with connect(studio_env, folder) as connected:
        yield connected


@pytest.fixture
async def fake_agent(env, fake, folder):
    async with connect(env | fake.env, folder) as connected:
        yield connected
