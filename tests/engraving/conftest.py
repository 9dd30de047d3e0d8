import pytest

from tests.support.driver import Driver
from tests.support.toy_engine import EMBEDDED, ToyEngine


@pytest.fixture
def toy():
    """Runs planners on the toy engine, which says that it is MuseScore Studio."""
    return Driver()


@pytest.fixture
def old_toy():
    """Like `toy`, but the engine says that it is the embedded one, which has no system locks."""
    return Driver(ToyEngine(EMBEDDED))
