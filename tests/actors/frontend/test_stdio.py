"""`castoff serve` as a real process."""

import json
import signal
import subprocess

import pytest

from tests.support import wire
from tests.support.client import ToolError, spans
from tests.support.musicxml import musicxml
from tests.support.scores import score, tune

SIGNALS = pytest.mark.posix("signals")
ENDINGS = ["EOF", *(pytest.param(name, marks=SIGNALS) for name in ("SIGTERM", "SIGKILL"))]


async def test_the_main_job_through_the_sdks_client(engine_env, engine, folder):
    async with wire.over_stdio(engine_env, folder) as agent:
        listed = {tool.name for tool in (await agent.client.list_tools()).tools}
        assert {"score_open", "score_list", "score_close", "layout_fit_pages"} <= listed
        handle = await agent.open(musicxml("Étude & <楽>", 12), "-my étude.musicxml")
        opened = handle.opened
        assert (opened["title"], opened["engine"]["name"]) == ("Étude & <楽>", engine)
        assert (await handle.call("layout_set_break", measures=[3], kind="page"))["pageCount"] == 2
        fitted = await handle.call("layout_fit_pages", pages=1)
        assert (fitted["fitted"], fitted["pageCount"], fitted["version"]) == (True, 1, 2)
        assert (await handle.call("score_render"))["images"][0].startswith(b"\x89PNG")
        assert (await handle.refused("score_undo", steps="two")).code == "INVALID_ARGUMENT"
        for name in ("out.pdf", "out.mscz"):
            await handle.call("score_save", path=str(folder / name))
        assert spans(await agent.call("score_open", path=str(folder / "out.mscz"))) == spans(fitted)
    assert (folder / "out.pdf").read_bytes().startswith(b"%PDF")
    wire.wait_for(lambda: not wire.engine_processes(engine_env))


def end(server, env, how):
    assert wire.engine_processes(env)
    if how == "EOF":
        server.process.stdin.close()
    else:
        server.process.send_signal(signal.Signals[how])
    assert server.process.wait(wire.PATIENCE_SECONDS) == (-9 if how == "SIGKILL" else 0)
    wire.wait_for(lambda: not wire.engine_processes(env))


def opened(server, folder, measures=4):
    (folder / "a.mscx").write_bytes(score(tune(measures)))
    return server.call("score_open", path=str(folder / "a.mscx"))["score_id"]


@pytest.mark.parametrize("how", ENDINGS)
def test_no_orphan_outlives_a_server_with_a_hung_engine(env, fake, folder, how, tmp_path):
    env |= fake.env
    with wire.Server(env) as server:
        score_id, launches = opened(server, folder), len(fake.launches)
        fake.will("hang deaf")
        server.send("layout_set_stretch", score_id=score_id, from_=1, value=2)
        wire.wait_for(lambda: len(fake.launches) > launches)
        end(server, env, how)
    if how == "SIGKILL":  # It held the score's lock and a run, and now holds nothing.
        with wire.Server(env) as server:
            assert server.call("layout_set_stretch", score_id=score_id, from_=2, value=2)["changed"]
            assert not list((tmp_path / "sandbox/runs").iterdir())


@pytest.mark.parametrize("how", ENDINGS)
@pytest.mark.usefixtures("residents")
def test_no_resident_outlives_a_server_in_mid_render(engine_env, folder, how):
    with wire.Server(engine_env) as server:
        score_id = opened(server, folder, 100)
        server.send("score_render", score_id=score_id)
        server.call("score_status", score_id=score_id)
        end(server, engine_env, how)


def test_rubbish_on_the_wire_spoils_no_later_call(env):
    with wire.Server(env) as server:
        for line in (b"", b"\xff\xfe", b"{", b"[]", b'{"jsonrpc":"2.0","id":"x"}', b"[" * 99999):
            server.write(line)
        assert "error" in server.answer(server.request("no/such/method", {}))
        assert server.call("score_list") == {"scores": []}


def test_stray_output_and_logs_go_to_stderr(env):
    noisy = (
        "import logging, os; from castoff.actors.frontend import stdio, toolbox\n"
        "async def call(*_):\n"
        "    print('printed', flush=True); os.system('echo child'); raise KeyError('bug')\n"
        "toolbox.Toolbox.call = call; stdio.serve()"
    )

    def launch(env):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen([wire.COMMAND[0], "-c", noisy], env=env, **pipes)

    with wire.Server(env, launch) as server:
        result = server.answer(server.send("score_list"))["result"]
    assert json.loads(result["content"][0]["text"])["error"]["code"] == "INTERNAL_ERROR"
    with server.process.stderr as stderr:
        said = stderr.read()
    assert all(word in said for word in (b"printed", b"child", b"KeyError"))


def test_descriptor_0_is_the_null_device_while_serving(env):
    """Left on the client's pipe, it would hang the import of numpy on Windows."""
    reading = (
        "import os; from castoff.actors.frontend import stdio, toolbox\n"
        "async def call(*_):\n"
        "    raise KeyError(os.path.samestat(os.fstat(0), os.stat(os.devnull)), os.read(0, 1))\n"
        "toolbox.Toolbox.call = call; stdio.serve()"
    )

    def launch(env):
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
        return subprocess.Popen([wire.COMMAND[0], "-c", reading], env=env, **pipes)

    with wire.Server(env, launch) as server, pytest.raises(ToolError, match="True, b''"):
        server.call("score_list")


def test_a_session_that_dies_fails_its_calls_and_is_started_again(env):
    mortal = (
        "import trio; from castoff.actors.frontend import actor, stdio, toolbox\n"
        "live, call, dying = actor.FrontEnd.live, toolbox.Toolbox.call, []\n"
        "async def mortal(self, task_status):\n"
        "    async with trio.open_nursery() as nursery:\n"
        "        await nursery.start(live, self); task_status.started()\n"
        "        dying.append(trio.Event()); await dying[-1].wait(); raise KeyError('bug')\n"
        "async def fatal(self, name, *rest):\n"
        "    if name == 'die': dying[-1].set(); await trio.sleep_forever()\n"
        "    return await call(self, name, *rest)\n"
        "actor.FrontEnd.live, toolbox.Toolbox.call = mortal, fatal; stdio.serve()"
    )

    def launch(env):
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
        return subprocess.Popen([wire.COMMAND[0], "-c", mortal], env=env, **pipes)

    with wire.Server(env, launch) as server:
        assert "try again" in server.answer(server.send("die"))["error"]["message"]
        assert server.call("score_list")["scores"] == []


def test_a_bad_setting_stops_it_with_the_reason(env):
    env |= {"MSCORE_MCP_MAX_PARALLEL": "many"}
    done = subprocess.run(wire.COMMAND, env=env, input=b"", capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"MSCORE_MCP_MAX_PARALLEL is 'many'" in done.stderr
