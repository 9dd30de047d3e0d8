"""The TCP bridge, against a scripted peer on loopback.

The clock moves only when a test moves it, so a slow machine causes no timeout.
"""

import json
import socket
from contextlib import suppress

import pytest
import trio
import trio.testing

from castoff.actors.cubase.tcp import MAX_LINE_BYTES, TcpBridge
from tests.actors.cubase.calls import DISCONNECTED, calling
from tests.actors.cubase.simulation import event, failure, request, response

TIMEOUT = 2


def line(message):
    return json.dumps(message).encode() + b"\n"


class Peer:
    """Answers each request with the next of `script`, then with success. None hangs up."""

    def __init__(self):
        self.script, self.requests, self.streams = [], [], []
        self.asked = trio.Event()

    async def serve(self, stream):
        self.streams.append(stream)
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async for data in stream:
                self.requests.append(json.loads(data))
                answer = self.script.pop(0) if self.script else lambda id: line(response(id))
                reply = answer(self.requests[-1]["id"])
                self.asked.set()
                if reply is None:
                    return
                await stream.send_all(reply)


@pytest.fixture
async def peer(nursery):
    peer = Peer()
    listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
    peer.port = listeners[0].socket.getsockname()[1]
    await nursery.start(trio.serve_listeners, peer.serve, listeners)
    return peer


@pytest.fixture
async def call(peer):
    async with calling(lambda: TcpBridge("127.0.0.1", peer.port, TIMEOUT)) as call:
        yield call


async def test_it_connects_on_the_first_call_and_keeps_the_socket(mock_clock, peer, call):
    await trio.testing.wait_all_tasks_blocked()
    assert peer.streams == []
    peer.script = [lambda id: line(failure(id, "PROJECT_NOT_OPEN", "Öffne ein Projekt."))]
    assert await call.fails("play", "PROJECT_NOT_OPEN") == "Öffne ein Projekt."
    assert await call("stop") == {}
    assert peer.requests[1] == request("transport.stop", peer.requests[1]["id"])
    assert len(peer.streams) == 1


ACCEPTED = {
    "CRLF": lambda id: line(response(id)).replace(b"\n", b"\r\n"),
    "events before": lambda id: line(event()) * 1024 + line(response(id)),
    "events after": lambda id: line(response(id)) + line(event()) * 3,
    "longest": lambda id: line(response(id))[:-1].ljust(MAX_LINE_BYTES) + b"\r\n",
}


@pytest.mark.parametrize("answer", ACCEPTED.values(), ids=ACCEPTED)
async def test_what_the_protocol_allows_keeps_the_connection(mock_clock, peer, call, answer):
    peer.script = [answer]
    assert await call("play") == await call("stop") == {}
    assert len(peer.streams) == 1


FAULTS = {
    "wrong id": (lambda id: line(response("other")), "PROTOCOL_ERROR"),
    "not JSON": (lambda id: b"{\n", "PROTOCOL_ERROR"),
    "not UTF-8": (lambda id: line(response(id, a="?")).replace(b"?", b"\xff"), "PROTOCOL_ERROR"),
    "endless line": (lambda id: b" " * (MAX_LINE_BYTES + 1), "PROTOCOL_ERROR"),
    "flood": (lambda id: line(event()) * 1025 + line(response(id)), "PROTOCOL_ERROR"),
    "hang-up": (lambda id: None, "NOT_CONNECTED"),
}


@pytest.mark.parametrize(("answer", "code"), FAULTS.values(), ids=FAULTS)
async def test_a_fault_costs_the_socket_and_the_next_call_works(
    mock_clock, peer, call, answer, code
):
    peer.script = [answer]
    assert "outcome is unknown" in await call.fails("record", code)
    assert await call("stop") == {}
    assert [sent["method"] for sent in peer.requests] == ["transport.record", "transport.stop"]
    assert len(peer.streams) == 2


async def test_a_timeout_closes_the_socket_and_nothing_is_resent(peer, call, mock_clock):
    peer.script = [lambda id: mock_clock.jump(TIMEOUT) or b""]
    assert "outcome is unknown" in await call.fails("record", "TIMEOUT")
    assert await call("stop") == {}
    assert (len(peer.requests), len(peer.streams)) == (2, 2)


async def test_the_bridges_own_timeout_leaves_the_outcome_unknown_too(mock_clock, peer, call):
    peer.script = [lambda id: line(failure(id, "TIMEOUT"))]
    assert "outcome is unknown" in await call.fails("record", "TIMEOUT")


async def test_a_cancelled_call_closes_the_socket_that_its_reply_would_come_on(
    mock_clock, peer, call
):
    peer.script = [lambda id: b""]
    async with trio.open_nursery() as nursery:
        nursery.start_soon(call, "play")
        await peer.asked.wait()
        nursery.cancel_scope.cancel()
    assert await call("stop") == {}
    assert len(peer.streams) == 2


async def test_a_bridge_that_restarted_between_calls_costs_no_call(mock_clock, peer, call):
    await call("play")
    await peer.streams[0].aclose()
    await trio.testing.wait_all_tasks_blocked(0.05)
    assert await call("stop") == {}


async def test_status_hides_no_error_but_the_want_of_a_connection(mock_clock, peer, call):
    peer.script = [lambda id: line(failure(id, "BUSY")), lambda id: line(response(id, tempo=1))]
    await call.fails("get_status", "BUSY")
    await call.fails("get_status", "PROTOCOL_ERROR")


async def test_null_capabilities_are_false_and_claimed_ones_are_passed_on(mock_clock, peer, call):
    flags = {"tracks": {"list": True, "mute": None}, "markers": None, "castoff": None}
    peer.script = [lambda id: line(response(id, **flags))]
    reply = await call("get_capabilities")
    assert [name for name, flag in (reply.pop("tracks") | reply).items() if flag is True] == [
        "list"
    ]
    assert reply["markers"] is False


async def test_a_refused_connection_is_not_connected():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        async with calling(lambda: TcpBridge(*deaf.getsockname(), TIMEOUT)) as call:
            assert await call("get_status") == DISCONNECTED
            assert "unknown" not in await call.fails("play", "NOT_CONNECTED")
