"""Kills the server at seeded random moments, and times how it and its engines end."""

import argparse
import importlib
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from castoff.actors.frontend import stdio
from scripts.bench.harness import header, row
from tests.support import wire
from tests.support.client import ToolError
from tests.support.fake import Fake
from tests.support.killing import kill_repeatedly
from tests.support.scores import score, tune


class Forked:
    """The real server, without the second of imports that each of 200 starts would cost."""

    def __init__(self, env):
        (its_in, our_out), (our_in, its_out) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                os.dup2(its_in, 0)
                os.dup2(its_out, 1)
                os.closerange(3, 1024)
                os.environ.update(env)
                stdio.serve()
            finally:
                traceback.print_exc()
                os._exit(1)
        os.close(its_in)
        os.close(its_out)
        self.stdin, self.stdout = open(our_out, "wb"), open(our_in, "rb")  # noqa: SIM115
        self._process = psutil.Process(self.pid)
        self.wait, self.send_signal = self._process.wait, self._process.send_signal

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            self._process.kill()


@contextmanager
def scratch(engine):
    """Settings of their own, a folder for scores, and the fake, which only `fake` uses."""
    with tempfile.TemporaryDirectory(prefix="castoff-bench-") as name:
        top = Path(name)
        (top / "music").mkdir()
        fake = Fake(top / "fake")
        env = os.environ | {"MSCORE_MCP_WORK": f"{top}/work", "MSCORE_SANDBOX": f"{top}/sandbox"}
        env |= fake.env if engine == "fake" else {"CASTOFF_ENGINE": engine}
        yield env, top / "music", fake


def _open(server, folder, measures):
    (folder / "a.mscx").write_bytes(score(tune(measures)))
    return server.call("score_open", path=str(folder / "a.mscx"))["score_id"]


def ending(engine, how):
    """Seconds until the server is gone, and until all that it started is."""
    with scratch(engine) as (env, folder, fake), wire.Server(env, Forked) as server:
        score_id = _open(server, folder, 400)
        fake.will("hang deaf")
        number = server.send("score_save", score_id=score_id, path=str(folder / "a.svg"))
        busy = server.answer(number, 1 if engine == "fake" else 0.1) is None
        running, start = len(wire.engine_processes(env)), time.monotonic()
        if how == "EOF":
            server.process.stdin.close()
        else:
            server.process.send_signal(signal.Signals[how])
        server.process.wait()
        ended = time.monotonic() - start
        return busy, running, ended, ended + wire.wait_for(lambda: not wire.engine_processes(env))


@contextmanager
def _writes_limited(server, env):
    """The system itself refuses to let a file grow, as a full disk would."""
    process = psutil.Process(server.process.pid)
    limits = process.rlimit(resource.RLIMIT_FSIZE)
    process.rlimit(resource.RLIMIT_FSIZE, (300, limits[1]))
    yield
    process.rlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def _cache_deleted(server, env):
    for name in ("MSCORE_SANDBOX", "CASTOFF_CACHE"):
        shutil.rmtree(env[name], ignore_errors=True)
    yield


@contextmanager
def _engines_signalled(env, number):
    for process in wire.engine_processes(env):
        process.send_signal(number)
    yield


MISHAPS = {
    "the cache is deleted": _cache_deleted,
    "the engines are killed": lambda server, env: _engines_signalled(env, signal.SIGKILL),
    "the engines freeze": lambda server, env: _engines_signalled(env, signal.SIGSTOP),
}
if sys.platform == "linux":
    MISHAPS["no file can grow"] = _writes_limited


def mishap(engine, fault):
    """What an edit, an undo and a save say during it. Afterwards all three must work."""
    with scratch(engine) as (env, folder, _):
        env |= {"CASTOFF_CACHE": str(folder.with_name("cache")), "MSCORE_TIMEOUT_FACTOR": "0.15"}
        with wire.Server(env, Forked) as server:
            score_id = _open(server, folder, 8)

            def outcome(tool, **arguments):
                try:
                    server.call(tool, score_id=score_id, **arguments)
                except ToolError as error:
                    return error.code
                return "ok"

            def three(value):
                return [
                    outcome("layout_set_stretch", from_=1, value=value),
                    outcome("score_undo"),
                    outcome("score_save", path=str(folder / f"{value}.mscz")),
                ]

            for measure in range(2, 6):
                outcome("layout_set_stretch", from_=measure, value=2)
            with fault(server, env):
                during = three(3)
            after = three(4)
            assert after == ["ok"] * 3, after
            assert not list(folder.glob(".castoff-*"))
            return *during, "ok"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    real = ["embedded", "studio"] if os.environ.get("MSCORE_BIN") else ["embedded"]
    parser.add_argument("--engines", nargs="*", default=real, help="for all but the kills")
    options = parser.parse_args()
    importlib.import_module("castoff.actors.frontend.tools.registry")

    with scratch("fake") as (env, folder, _):
        counts = kill_repeatedly(env, folder, options.kills, options.seed, Forked)
    print(f"{options.kills} kills: no acknowledged edit was lost, and no file was partial.\n")
    header("What", "Count")
    for what, count in sorted(counts.items()):
        row(what, count)

    print()
    header("Engine", "Ended by", "In mid-render", "Processes", "Server gone, s", "All gone, s")
    for engine in ["fake", *options.engines]:
        for how in ("EOF", "SIGTERM", "SIGKILL"):
            row(engine, how, *ending(engine, how))

    print()
    header("Engine", "Fault", "Edit", "Undo", "Save", "Afterwards")
    for engine in options.engines:
        for name, fault in MISHAPS.items():
            row(engine, name, *mishap(engine, fault))
