"""A command leaves no temporary folder, however it ends."""

import signal
import subprocess
import sys

import pytest

from tests.support import wire
from tests.support.command import castoff
from tests.support.scores import score, tune


@pytest.mark.posix("signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGKILL"])
def test_the_folder_goes_on_a_signal_or_with_the_next_command(env, fake, folder, tmp_path, name):
    (scratch := tmp_path / "scratch").mkdir()
    env |= fake.env | {"TMPDIR": str(scratch)}
    (folder / "a.mscx").write_bytes(score(tune(4)))
    fake.will("hang")
    command = [sys.executable, "-m", "castoff", "check", "a.mscx"]
    with subprocess.Popen(command, env=env, cwd=folder) as running:
        wire.wait_for(lambda: fake.launches)
        (own,) = scratch.iterdir()
        if name == "SIGKILL":
            castoff(env, folder, "doctor")
            assert own.exists()
        running.send_signal(getattr(signal, name))
    if name == "SIGKILL":
        castoff(env, folder, "doctor")
    assert list(scratch.iterdir()) == []
