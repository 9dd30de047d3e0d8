"""A long piece's steps go to worker processes, which change nothing but the time."""

import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from castoff.actors.concert import crew, parcels
from castoff.engraving.drafts.draft import Draft
from tests.actors.concert.week import Concert, tune
from tests.support.client import connect
from tests.support.scores import as_score

WORKER = "castoff.actors.concert.worker"
# The command, with every score taken for a long one.
EAGER = (
    "from castoff.actors.concert import crew; crew.WORTH_WORKERS = 0; "
    "from castoff.__main__ import main; main()"
)


def workers_of(process):
    return [each for each in process.children(recursive=True) if WORKER in each.cmdline()]


def test_a_document_that_comes_back_is_the_one_that_was_sent():
    first, equal = as_score(tune("Alpha")).full, as_score(tune("Alpha")).full
    sent = parcels.pack([first, Draft(equal.document)])[parcels.LENGTH.size :]
    assert [each.document for each in parcels.unpack(sent)] == [first.document, equal.document]


async def test_the_pages_are_the_same_with_workers_and_a_small_score_has_none(
    env, folder, monkeypatch
):
    async with connect(env, folder) as agent:
        alone, shared = Concert(agent, "alone"), Concert(agent, "shared")
        await alone.prepare("Alpha")
        assert workers_of(psutil.Process()) == []
        monkeypatch.setattr(crew, "WORTH_WORKERS", 0)
        await shared.prepare("Alpha")
        workers = workers_of(psutil.Process())
    assert workers
    assert shared.pages() == alone.pages()
    assert shared.reply["needs"][0]["id"] == alone.reply["needs"][0]["id"]
    assert psutil.wait_procs(workers, timeout=30)[1] == []


def has_an_engine(process):
    with suppress(psutil.NoSuchProcess):  # A child may end while it is looked at.
        return any("deno" in c.name() for w in workers_of(process) for c in w.children())
    return False


@pytest.mark.posix("signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_no_worker_or_engine_outlives_the_command(env, folder, name):
    (folder / "alpha.mscx").write_bytes(tune("Alpha"))
    command = [sys.executable, "-c", EAGER, "prepare", "alpha.mscx", "-o", "out"]
    with psutil.Popen(command, env=env, cwd=folder, stderr=subprocess.DEVNULL) as process:
        while not has_an_engine(process):
            assert process.poll() is None
            time.sleep(0.05)
        family = process.children(recursive=True)
        process.send_signal(signal.Signals[name])
    _, alive = psutil.wait_procs(family, timeout=30)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
