"""What is installed on each system, by the project's list, by its lock and by a checkout."""

import shutil
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from scripts import checkout

ROOT = Path(__file__).parents[1]
NEEDED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
LOCKED = [line for line in (ROOT / checkout.LOCK).read_text().splitlines() if "==" in line]
LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}
ARM_MAC = {"sys_platform": "darwin", "platform_machine": "arm64"}
ARM_WINDOWS = {"sys_platform": "win32", "platform_machine": "ARM64"}
PYTHON_3_15 = LINUX | {"python_version": "3.15", "python_full_version": "3.15.0"}


def on(system, lines, name):
    """The ranges of versions that these lines give a package on a system."""
    named = (each for each in map(Requirement, lines) if each.name == name)
    return [each.specifier for each in named if not each.marker or each.marker.evaluate(system)]


@pytest.mark.parametrize("lines", [NEEDED, LOCKED], ids=["listed", "locked"])
@pytest.mark.parametrize(
    ("system", "name", "unfit"),
    [
        (INTEL_MAC, "cryptography", ["49.0.0", "51.0.1"]),
        (INTEL_MAC, "pypdfium2", ["5.10.1", "5.16.0"]),
        (ARM_MAC, "pypdfium2", ["5.10.1", "5.16.0"]),
        (LINUX, "pypdfium2", ["5.7.1"]),
        (LINUX, "typer", ["0.18.0"]),
        (LINUX, "deno", ["2.5.6"]),
        (LINUX, "trio", ["0.30.0"]),
    ],
)
def test_a_version_that_has_no_wheel_or_does_not_work_is_ruled_out(lines, system, name, unfit):
    ranges = on(system, lines, name)
    assert [version for version in unfit if all(version in each for each in ranges)] == []


@pytest.mark.parametrize("system", [ARM_WINDOWS, PYTHON_3_15])
def test_duktape_is_left_out_where_it_would_need_a_compiler(system):
    assert on(system, LOCKED, "dukpy") == []


def test_running_installs_no_tools_and_testing_adds_them_once(tmp_path, monkeypatch):
    for name in (checkout.LOCK, "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    commands = []
    monkeypatch.setattr(checkout, "ROOT", tmp_path)
    monkeypatch.setattr(checkout, "VENV", tmp_path)
    monkeypatch.setattr(checkout, "_call", commands.append)

    def options(with_tools):
        commands.clear()
        checkout.setup(with_tools=with_tools)
        return {word for command in commands for word in command} & {"-r", "-c"}

    asked = [options(with_tools) for with_tools in (False, False, True, True, False)]
    assert asked == [{"-c"}, set(), {"-r"}, set(), set()]
