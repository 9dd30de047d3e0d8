import os
import re
from pathlib import Path

import pytest

from castoff.actors.frontend.cli.serve import VARIABLES
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import BadSetting

ROOT = Path(__file__).parents[3]


def test_the_defaults_and_that_empty_means_unset():
    settings = Settings.read({"MSCORE_BIN": "", "MSCORE_TIMEOUT_FACTOR": "", "CASTOFF_ENGINE": ""})
    assert (settings.engine, settings.mscore_bin, settings.readonly) == ("auto", None, ())
    assert settings.max_parallel == min(os.cpu_count(), 4)
    assert settings.keep_failed_runs
    assert "castoff" in settings.work.parts
    assert settings.sandbox == settings.cache != settings.work
    kinds = ("info", "export", "render", "extension")
    assert [settings.timeout(kind) for kind in kinds] == [120, 180, 300, 180]


def test_folders_take_a_tilde_and_become_absolute():
    settings = Settings.read(
        {
            "MSCORE_MCP_WORK": "~/work",
            "MSCORE_SANDBOX": "box",
            "MSCORE_MCP_READONLY_DIRS": os.pathsep.join(["/a b", "", "~/c"]),
        }
    )
    assert (settings.work, settings.sandbox) == (Path.home() / "work", Path.cwd() / "box")
    assert settings.readonly == (Path("/a b").absolute(), Path.home() / "c")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CASTOFF_ENGINE", "finale"),
        ("CASTOFF_RESIDENTS", "-1"),
        ("CASTOFF_STUDIO_MODE", "warm"),
        ("CASTOFF_IDLE_SECONDS", "0"),
        ("MSCORE_MCP_KEEP_FAILED_RUNS", "maybe"),
        ("MSCORE_MCP_MAX_PARALLEL", "0"),
        ("MSCORE_MCP_MAX_PARALLEL", "1.5"),
        *(("MSCORE_TIMEOUT_FACTOR", value) for value in ("0", "-1", "nan", "inf", "1,5")),
    ],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(BadSetting, match=f"{name} is '{value}'. Set it to"):
        Settings.read({name: value})


def test_the_example_lists_every_setting_with_a_value_that_works():
    example = dict(re.findall(r"(?m)^#?([A-Z_]+)=(.*)", (ROOT / ".env.example").read_text()))
    read = re.findall(
        r'"((?:CASTOFF|MSCORE)_\w+)"', (ROOT / "actors/support/settings.py").read_text()
    )
    assert set(example) == {*read, *VARIABLES.values()}
    assert Settings.read(example).engine == "auto"
