import pytest

from castoff.actors.frontend.cli.serve import VARIABLES


@pytest.fixture(autouse=True)
def no_bridge_of_the_developers(monkeypatch):
    """A variable left in the shell must not point a test at a real Cubase."""
    for variable in VARIABLES.values():
        monkeypatch.delenv(variable, raising=False)
