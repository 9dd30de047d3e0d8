import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from castoff.actors.engraver import discovery
from castoff.actors.engraver.embedded import Embedded
from castoff.actors.support.settings import Settings
from castoff.engraving.releases import NEWEST_FILE_VERSION
from tests.support.client import connect
from tests.support.fake import Fake
from tests.support.release import STUDIO
from tests.support.workers import shared_pool

TESTS = Path(__file__).parent
SHARED = TESTS.parents[1] / "shared"
# These tests ask only what the engine answers, so they can share its workers. Any that looks at
# the processes themselves belongs elsewhere.
SHARING_WORKERS = (
    "actors/frontend/tools",
    "actors/score",
    "actors/engraver/test_contract.py",
    "actors/engraver/test_embedded_translation.py",
    "actors/engraver/test_public_scores.py",
)

settings.register_profile(
    "castoff",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("castoff")
# Each of these saves a few per cent: every core is busy, and castoff is started hundreds of times.
gc.set_threshold(50_000, 5, 5)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _is_in(item, *places):
    return any(item.path.is_relative_to(TESTS / place) for place in places)


@pytest.hookimpl(tryfirst=True)  # The choice by marker, and xdist's groups, depend on these.
def pytest_collection_modifyitems(items):
    for item in items:
        if _is_in(item, "engraving") and "shared" not in item.fixturenames:
            item.add_marker("pure")
        if _is_in(item, "actors/cubase/test_ports.py"):
            # JACK's servers share one registry, so they are started by one process, in turn.
            item.add_marker(pytest.mark.xdist_group("jack"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("studio") and not os.environ.get("MSCORE_BIN"):
        pytest.skip("needs MuseScore Studio: set MSCORE_BIN")
    if (posix := item.get_closest_marker("posix")) and sys.platform == "win32":
        pytest.skip(f"needs POSIX: {posix.args[0]}")


@pytest.fixture
def shared():
    if not (SHARED / "scores").is_dir():
        pytest.skip("needs the public test scores in ../shared")
    return SHARED


def _env_in(folder, pytestconfig):
    own = ("CASTOFF_", "MSCORE_", "CUBASE_MCP_")
    return {name: value for name, value in os.environ.items() if not name.startswith(own)} | {
        "CASTOFF_ENGINE": "embedded",
        # A fetch puts each file in place whole, so processes may share this.
        "CASTOFF_CACHE": str(pytestconfig.cache.mkdir("engine")),
        "MSCORE_MCP_WORK": str(folder / "work"),
        "MSCORE_SANDBOX": str(folder / "sandbox"),
        "MSCORE_MCP_MAX_PARALLEL": "2",
    }


@pytest.fixture(scope="session")
def workers(tmp_path_factory, pytestconfig):
    own = Settings.read(_env_in(tmp_path_factory.mktemp("workers"), pytestconfig))
    with shared_pool(own) as pool:
        yield pool


@pytest.fixture
def env(tmp_path, pytestconfig, request, monkeypatch):
    """Settings that keep a test to its own folders. The embedded engine is fetched only once."""
    if _is_in(request.node, *SHARING_WORKERS):
        pool = request.getfixturevalue("workers")
        monkeypatch.setattr(discovery, "Embedded", lambda own, _, notes: Embedded(own, pool, notes))
    return _env_in(tmp_path, pytestconfig)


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
def residents(request):
    """For a test of an engine that stays up, which not every Studio can."""
    able = STUDIO.abilities.extension and sys.platform == "linux"
    if request.node.get_closest_marker("studio") and not able:
        pytest.skip("needs residents: MuseScore 4.7 on Linux")


@pytest.fixture
def newest_files(engine):
    """For a test of a stored file, which an older Studio cannot load."""
    if engine == "studio" and STUDIO.file_version < NEWEST_FILE_VERSION:
        pytest.skip(f"the stored file is newer than MuseScore {STUDIO.version}")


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
