"""`fit`, `balance` and `doctor`, run as a user runs them."""

import json
from pathlib import Path

import pytest

from castoff.actors.support import pdf
from tests.support.command import castoff
from tests.support.scores import score, tune

EXAMPLE = Path(__file__).parents[4] / "examples/quartet.musicxml"


def test_the_readme_command_fits_the_example_and_leaves_no_history(engine_env, folder, tmp_path):
    (tmp_path / "temp").mkdir()
    env = engine_env | {"TMPDIR": str(tmp_path / "temp")}
    done = castoff(env, folder, "fit", EXAMPLE, "--pages", 3, "-o", "[b]out.pdf")
    assert done.returncode == 0, done.stderr
    assert pdf.page_count((folder / "[b]out.pdf").read_bytes()) == 3
    assert ["Pages", "5", "3"] in [line.split() for line in done.stdout.splitlines()]
    assert "[b]out.pdf" in done.stdout
    assert not list((tmp_path / "temp").glob("castoff-*"))
    assert not (tmp_path / "work").exists()


def test_balance_writes_a_score_and_replaces_it_only_when_told(env, folder):
    (folder / "-tune.mscx").write_bytes(score(tune(20, break_every=9)))
    arguments = ("-o", "out.mscz", "--", "-tune.mscx")
    assert "System fullness" in castoff(env, folder, "balance", *arguments).stdout
    again = castoff(env, folder, "balance", *arguments)
    assert (again.returncode, "exists" in again.stderr) == (2, True)
    assert castoff(env, folder, "balance", "--overwrite", *arguments).returncode == 0
    assert len(list(folder.glob("out.mscz.bak-*"))) == 1


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (("long.mscx", "--pages", 1, "-o", "out.pdf"), 1, "fewest reached is"),
        (("gone.mscx", "--pages", 1, "-o", "out.pdf"), 2, "There is no file"),
        (("long.mscx", "--pages", 1, "-o", "out.mid"), 2, "must end in"),
        (("long.mscx", "--pages", 0, "-o", "out.pdf"), 2, "pages"),
    ],
)
def test_a_failure_has_its_exit_code_and_writes_nothing(env, fake, folder, arguments, code, cause):
    (folder / "long.mscx").write_bytes(score(tune(500)))
    done = castoff(env | fake.env, folder, "fit", *arguments)
    assert done.returncode == code
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert [file.name for file in folder.iterdir()] == ["long.mscx"]


def test_doctor_reports_the_engine_and_a_usable_configuration(env, fake, folder):
    done = castoff(env | fake.env | {"CASTOFF_RESIDENTS": "1"}, folder, "doctor")
    report, _, config = done.stdout.partition("For an MCP client:")
    assert done.returncode == 0
    assert f"4.7.0 at {fake.binary}" in report
    assert "working, by gates. The extension is not used" in report
    assert "every job starts MuseScore" in castoff(env | fake.env, folder, "doctor").stdout
    server = json.loads(config)["mcpServers"]["castoff"]
    assert Path(server["command"]).is_absolute()
    assert server["env"]["MSCORE_BIN"] == str(fake.binary)
    broken = castoff(env | {"CASTOFF_ENGINE": "auto", "MSCORE_BIN": "nowhere"}, folder, "doctor")
    assert (broken.returncode, "MSCORE_BIN is nowhere" in broken.stdout) == (1, True)
