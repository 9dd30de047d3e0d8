"""Everything in the first release's list is still offered under its name."""

import importlib
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
import typer

from castoff.actors.frontend.cli.app import app
from castoff.actors.frontend.cli.serve import VARIABLES
from castoff.actors.frontend.prompts import PROMPTS
from castoff.actors.frontend.tools import cubase
from castoff.actors.frontend.tools.registry import TOOLS
from castoff.actors.support.settings import Settings
from castoff.compat import moved
from castoff.engraving.errors import BadSetting
from tests.support.scores import score, tune

LIST = Path(__file__).with_name("released-28ebbfa.txt").read_text().splitlines()
NAMED = {tool.name: tool for tool in [*TOOLS, *cubase.tools(None)]}


def released(kind):
    return [tuple(line.split()[1:]) for line in LIST if line.startswith(f"{kind} ")]


def names_of(struct):
    return {field.encode_name for field in msgspec.structs.fields(struct)}


def test_every_class_and_function_imports_by_its_old_path():
    names = released("python")
    assert len(names) > 600
    assert [(m, n) for m, n in names if not callable(getattr(importlib.import_module(m), n))] == []


def test_a_moved_module_is_one_object_in_each_form_of_import():
    program = (
        "import castoff.engraving.xml\n"
        "from castoff.engraving.xml import parse\n"
        "from castoff.engraving import xml\n"
        "from castoff.engraving.score import Score, xml as new\n"
        "from castoff.actors.tools import scores\n"
        "assert castoff.engraving.xml is xml is new and parse is new.parse\n"
        "assert scores.score_undo.name == 'score_undo' and Score.of\n"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_name_that_never_was_is_still_an_error():
    with pytest.raises(ImportError):
        from castoff.engraving.score import Nothing  # noqa: F401
    with pytest.raises(ImportError):
        importlib.import_module("castoff.actors.tools.nothing")


def test_the_table_names_only_modules_that_exist():
    for heirs in (*moved.HEIRS.values(), *moved.LEFT.values()):
        assert all(importlib.import_module(f"castoff.{heir}").__file__ for heir in heirs)
    firsts = [heirs[0] for heirs in moved.HEIRS.values()]
    assert len(set(firsts)) == len(firsts)
    assert not set(firsts) & moved.LEFT.keys()


def test_every_tool_argument_field_and_prompt_is_offered():
    assert {name for (name,) in released("tool")} <= NAMED.keys()
    assert [(t, a) for t, a in released("argument") if a not in names_of(NAMED[t].arguments)] == []
    assert [(t, f) for t, f in released("field") if f not in names_of(NAMED[t].reply)] == []
    assert {name for (name,) in released("prompt")} <= {prompt.name for prompt in PROMPTS}


def test_no_tool_has_gained_a_required_argument():
    known = set(released("argument"))
    for (name,) in released("tool"):
        required = (f for f in msgspec.structs.fields(NAMED[name].arguments) if f.required)
        assert {(name, field.encode_name) for field in required} <= known


def test_every_flag_is_offered():
    commands = typer.main.get_command(app).commands
    for command, flag in released("flag"):
        options = commands[command].params
        assert flag in {"--help", *(n for o in options for n in (*o.opts, *o.secondary_opts))}


@pytest.mark.parametrize("name", [name for (name,) in released("setting")])
def test_every_setting_is_read(name):
    def read(environ):
        try:
            return vars(Settings.read(environ)) | {"environ": None}
        except BadSetting as refusal:
            return str(refusal)

    assert name in VARIABLES.values() or read({name: "77"}) != read({})


async def test_a_released_plan_still_edits_through_the_released_messages(fake_agent):
    from castoff.actors.frontend.toolbox import no_progress
    from castoff.actors.score.actor import Change, Move, Proposal
    from castoff.actors.tools.common import see
    from castoff.engraving.edits import SetStretch
    from castoff.engraving.plan import InTime, LayOut, ask

    def plan(snapshot):
        draft = snapshot.score.full.edited([SetStretch(1, 2)])
        layout = yield from ask(InTime(LayOut(draft), 5))
        return Proposal(snapshot.score.with_draft(draft), "wider", layout.page_count)

    piece, services = await fake_agent.open(score(tune(4))), fake_agent.services
    done = await services.ask_score(piece.id, Change(plan, 0, no_progress))
    assert (done.after.version, done.result) == (1, 1)
    done = await services.ask_score(
        piece.id, Move(-1, lambda to: see(to.score.full), 1, no_progress)
    )
    assert done.result.summary(piece.id, done.after.version, []).version == 0
