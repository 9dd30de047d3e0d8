"""The script and the simulation against Steinberg's reference for the MIDI Remote API.

api.tsv has the members that the script uses, as version 1.3 of the reference gives them
(github.com/steinbergmedia/midiremote_api_doc). A member that the script takes up needs a row.
"""

import csv
import re
from pathlib import Path

import pytest

from castoff.actors.cubase.install import script
from castoff.actors.cubase.project import COMMAND_NAMES
from tests.actors.cubase.simulation import Cubase
from tests.actors.cubase.test_script import answer


@pytest.fixture
def api():
    with Path(__file__).with_name("api.tsv").open(encoding="utf-8") as table:
        return {
            row["member"]: row | {"takes": row["takes"].split()}
            for row in csv.DictReader(table, delimiter="\t", restval="")
        }


def use_everything(api):
    """Take the script through every method and callback, and give the Cubase that it ran in."""
    cubase = Cubase(api=api)

    def ask(method, **params):
        return answer(cubase, method, params=params)

    for kind, name, values in (
        ("channel", "Violin", {"mute": True, "solo": True, "volume": 0.1, "pan": 0.2}),
        ("control", "Cutoff", {"value": 1}),
    ):
        generation = ask(f"castoff.get_{kind}s", first=1, last=1)["generation"]
        assert ask(f"castoff.set_{kind}", slot=1, name=name, generation=generation, **values) == {}
    assert ask("castoff.locate", bar=3, beat=1, end_bar=5) == {}
    assert ask("castoff.set_transport", tempo=60, metronome=True) == {}
    for name in COMMAND_NAMES:
        assert ask("castoff.run_command", name=name) == {}
    for method in ("play", "record", "stop"):
        assert ask(f"transport.{method}") == {}
    for action in ("idle", "deactivate", "unplug"):
        cubase.do(action)
    return cubase


def test_every_member_is_used_as_the_reference_gives_it(api):
    cubase = use_everything(api)
    assert cubase.get("faults") == []
    assert set(cubase.get("used")) == set(api)


def test_the_script_names_no_member_beyond_those(api):
    named = set(re.findall(r"\b(?:m|make)[A-Z]\w+", script().decode())) - {"makeFrame"}
    assert named - {"makeBindings"} <= {member.split(".")[1] for member in api}


def test_a_member_that_differs_from_the_reference_is_noticed(api):
    api["TransportTime.setTime"]["takes"] = ["ActiveMapping", "number"]
    del api["FactoryMappingPage.mOnIdle"]
    faults = {fault.split()[0] for fault in use_everything(api).get("faults")}
    assert faults == {"TransportTime.setTime", "FactoryMappingPage.mOnIdle"}
