"""Frames and messages, with no I/O."""

import itertools
import json
import tracemalloc

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castoff.actors.cubase import sysex
from castoff.actors.cubase.protocol import (
    BridgeError,
    Capabilities,
    Request,
    Status,
    Transport,
    convert,
)
from tests.actors.cubase.simulation import (
    HEADER,
    event,
    failure,
    frame,
    from_cubase,
    request,
    response,
    to_cubase,
    unframe,
)

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

texts = st.text(min_size=1, max_size=20)
objects = st.dictionaries(texts, st.none() | st.booleans() | st.integers(-999, 999) | st.text())
messages = st.one_of(
    st.builds(lambda id, result: response(id) | {"result": result}, texts, objects),
    st.builds(failure, texts, st.sampled_from(["BUSY", "TRACK_NOT_FOUND"]), texts),
    st.builds(lambda name, data: event(name) | {"data": data}, texts, objects),
)
other_midi = st.sampled_from(
    [
        b"",
        b"\x90\x3c\x40",
        b"\xf0\x7e\x7f\x06\x01\xf7",
        b"\xf0\xf7",
        b"\xf7",
        HEADER[:-1] + b"\x02\x07\x0b\xf7",
        HEADER + b"\x07",
        HEADER + b"\x07\x90\x0b\xf7",
    ]
)


def received(*chunks):
    reassembler = sysex.Reassembler()
    return [payload for chunk in chunks for payload in reassembler.feed(chunk)]


def refusal(function, *arguments):
    with pytest.raises(BridgeError) as caught:
        function(*arguments)
    return caught.value.code


def test_a_frame_is_the_header_and_two_nibbles_a_byte():
    assert sysex.pack("{é".encode()).hex(" ") == "f0 7d 43 4d 43 50 01 07 0b 0c 03 0a 09 f7"


@seeded
@given(texts, texts, st.none() | texts)
def test_a_request_is_written_as_the_protocol_spells_it(id, method, target):
    written = sysex.write(Request(1, id, method, {}), target)
    assert unframe(written) == to_cubase(target, request(method, id))
    assert max(written[1:-1]) < 0x80


@seeded
@given(texts, messages)
def test_a_message_is_read_as_it_was_sent(source, message):
    sent = from_cubase(source, message)
    (payload,) = received(frame(json.dumps(sent, ensure_ascii=False).encode()))
    assert msgspec.to_builtins(sysex.read(payload)) == sent


@seeded
@given(st.lists(st.tuples(other_midi, st.binary(max_size=30)), max_size=5), st.data())
def test_frames_survive_cuts_clock_bytes_and_other_midi(items, data):
    stream = b"".join(other + sysex.pack(content) for other, content in items)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)))))
    chunks = [stream[a:b] + b"\xf8" for a, b in itertools.pairwise([0, *cuts, len(stream)])]
    assert [sysex.unpack(p) for p in received(*chunks)] == [content for _, content in items]


@seeded
@given(st.binary(), st.binary())
def test_after_any_bytes_the_next_frame_is_whole(noise, content):
    assert sysex.unpack(received(HEADER + noise, sysex.pack(content))[-1]) == content


@seeded
@given(st.binary())
def test_arbitrary_content_is_a_protocol_error(content):
    assert refusal(sysex.read, *received(sysex.pack(content))) == "PROTOCOL_ERROR"


def test_the_largest_frame_passes_and_one_more_byte_does_not():
    assert len(sysex.unpack(*received(sysex.pack(b" " * 65_536)))) == 65_536
    assert refusal(sysex.unpack, *received(sysex.pack(b" " * 65_537))) == "PROTOCOL_ERROR"


@pytest.mark.parametrize(("start", "faults"), [(HEADER, 1), (b"\xf0\x43", 0)])
def test_a_frame_that_never_ends_takes_bounded_memory(start, faults):
    tracemalloc.start()
    try:
        payloads = received(start, *[bytes(10_000)] * 1000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(payloads) == faults
    assert peak < 1_000_000


GOOD = from_cubase("a", response("1"))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(GOOD).encode().replace(b'"a"', b'"\xff"'),
        json.dumps(GOOD).encode().replace(b"{}", b'{"a":' + b"[" * 60_000),
        GOOD | {"extra": 1},
        GOOD | {"midi_transport_version": 2},
        from_cubase("", response("1")),
        from_cubase("é" * 65, response("1")),
        from_cubase("a", response("")),
        from_cubase("a", response("1") | {"version": 2}),
        from_cubase("a", response("1") | {"version": True}),
        from_cubase("a", response("1") | {"result": []}),
        from_cubase("a", response("1") | {"data": {}}),
        from_cubase("a", failure("1", "NEW_CODE")),
        from_cubase("a", failure("1", "BUSY", "")),
        from_cubase("a", request("transport.play")),
    ],
    ids=lambda content: str(content)[-50:],
)
def test_a_message_outside_the_protocol_is_refused(content):
    assert refusal(sysex.read, *received(frame(content))) == "PROTOCOL_ERROR"


@pytest.mark.parametrize("payload", [b"\x07", b"\x07\x10", b"7b"])
def test_a_payload_must_be_pairs_of_nibbles(payload):
    assert refusal(sysex.unpack, payload) == "PROTOCOL_ERROR"


def test_absent_state_is_null_and_an_absent_capability_is_false():
    assert convert({"connected": True, "newer": 1}, Status) == Status(True, None, None, None, None)
    capabilities = convert({"transport": {"read": True}}, Capabilities)
    assert capabilities.transport.read
    assert (capabilities.transport.write, capabilities.tracks.list) == (False, False)


def test_a_null_capability_is_false():
    nulls = {"transport": {"read": True, "write": None}, "tracks": None, "markers": None}
    assert convert(nulls, Capabilities) == convert({"transport": {"read": True}}, Capabilities)


@pytest.mark.parametrize(
    "wrong", [{"playing": None}, {"playing": 1}, {"tempo": 0}, {"position": {"bars": 1.5}}]
)
def test_a_result_of_the_wrong_shape_is_refused(wrong):
    result = {"playing": True, "recording": False} | wrong
    assert refusal(convert, result, Transport) == "PROTOCOL_ERROR"
