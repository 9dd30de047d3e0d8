"""The MIDI Remote script alone, in Duktape, spoken to frame by frame."""

import json

import pytest

from castoff.actors.cubase.install import SCRIPT
from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE
from tests.actors.cubase.simulation import (
    Cubase,
    event,
    frame,
    request,
    response,
    to_cubase,
    unframe,
)

COMMANDS = ["transport.play", "transport.stop", "transport.record"]
UNKNOWN = dict.fromkeys(["project_open", "playing", "recording", "tempo"]) | {"connected": True}


@pytest.fixture
def cubase():
    return Cubase()


def messages(frames):
    return [unframe(sysex)["message"] for sysex in frames]


def replies(frames):
    return [message for message in messages(frames) if message["type"] != "event"]


def send(cubase, method, **more):
    target = None if method == "system.discover" else cubase.id
    return cubase.receive(frame(to_cubase(target, request(method, **more))))


def answer(cubase, method, **more):
    """The result or the error's code; None when there is no reply."""
    for reply in replies(send(cubase, method, **more)):
        return reply["result"] if reply["type"] == "response" else reply["error"]["code"]
    return None


def test_its_names_match_its_path_and_the_servers_ports(cubase):
    vendor, device = cubase.get("names")
    assert SCRIPT.parts == (vendor, device, f"{vendor}_{device}.js")
    assert (cubase.get("input"), cubase.get("output")) == (TO_CUBASE, FROM_CUBASE)


def test_each_load_has_its_own_id_and_gives_it_to_discovery(cubase):
    (reply,) = map(unframe, send(cubase, "system.discover"))
    assert reply["message"] == response("r1", instance_id=reply["source_instance_id"])
    assert reply["source_instance_id"] != Cubase().id


def test_a_command_is_written_only_when_its_goal_does_not_hold(cubase):
    for method in ("stop", "play", "play", "record", "record", "play", "stop", "stop"):
        assert answer(cubase, f"transport.{method}") == {}
    assert cubase.get("writes") == [["mStart", True], ["mRecord", True], ["mStop", True]]


def test_a_slow_cubase_is_waited_for(cubase):
    cubase.become("slow")
    assert send(cubase, "transport.record") == []
    assert messages(cubase.do("catchUp")) == [
        event("transport.changed", playing=True, recording=False),
        event("transport.changed", playing=True, recording=True),
        response("r1"),
    ]


def test_stop_waits_for_recording_to_end_as_well(cubase):
    cubase.do("press", "mRecord", True)
    cubase.become("deaf")
    send(cubase, "transport.stop")
    assert replies(cubase.do("press", "mStart", False)) == []
    assert replies(cubase.do("press", "mRecord", False)) == [response("r1")]


def test_the_echo_of_an_ignored_write_confirms_nothing_and_a_second_try_works(cubase):
    cubase.become("deaf")
    assert send(cubase, "transport.play") == []
    assert answer(cubase, "transport.get")["playing"] is False
    cubase.become("prompt")
    assert answer(cubase, "transport.play") == {}


def test_asking_a_slow_cubase_twice_never_switches_recording_off(cubase):
    cubase.become("slow")
    send(cubase, "transport.record", id="first")
    send(cubase, "transport.record", id="second")
    assert replies(cubase.do("catchUp")) == [response("second")]
    assert all(on for _, on in cubase.get("writes"))


def test_any_newer_request_cancels_the_wait(cubase):
    cubase.become("slow")
    send(cubase, "transport.play")
    send(cubase, "system.get_status")
    assert replies(cubase.do("catchUp")) == []


def test_an_exception_from_cubase_is_an_internal_error(cubase):
    cubase.become("broken")
    assert answer(cubase, "transport.play") == "INTERNAL_ERROR"


def test_unknown_is_not_false():
    cubase = Cubase(started=False)
    assert messages(cubase.do("activate")) == [event("connection.changed", connected=True)]
    assert answer(cubase, "system.get_status") == UNKNOWN
    assert cubase.do("show", "mStart") == []
    assert answer(cubase, "system.get_status") == UNKNOWN | {"playing": False}
    assert {answer(cubase, method) for method in [*COMMANDS, "transport.get"]} == {"BUSY"}
    assert cubase.get("writes") == []


@pytest.mark.parametrize("ending", ["deactivate", "unplug"])
def test_an_inactive_page_refuses_everything(cubase, ending):
    assert messages(cubase.do(ending)) == [event("connection.changed", connected=False)]
    assert {answer(cubase, m) for m in ["system.discover", *COMMANDS]} == {"NOT_CONNECTED"}
    assert cubase.get("writes") == []


@pytest.mark.parametrize("ending", [["deactivate"], ["unplug"], []])
def test_each_activation_starts_clean(cubase, ending):
    cubase.become("slow")
    send(cubase, "transport.play")
    for action in [*ending, "activate"]:
        cubase.do(action)
    cubase.show_transport()
    assert replies(cubase.do("catchUp")) == []
    transport = answer(cubase, "transport.get")
    assert (transport["tempo"], transport["position"]) == (None, None)


@pytest.mark.parametrize(("ms", "tempo"), [(20, 80), (5000, None)])
def test_a_report_counts_only_if_it_came_just_before_activation(ms, tempo):
    cubase = Cubase(started=False)
    assert cubase.do("tempo", 80) == []
    cubase.do("wait", ms)
    cubase.do("activate")
    assert answer(cubase, "system.get_status")["tempo"] == tempo


def test_tempo_is_announced_when_it_changes_and_is_null_unless_positive(cubase):
    assert messages(cubase.do("tempo", 72)) == [event("tempo.changed", tempo=72)]
    assert cubase.do("tempo", 72) == cubase.do("tempo", 0) == []
    assert answer(cubase, "system.get_status")["tempo"] is None


def test_position_comes_from_whichever_display_shows_bars(cubase):
    assert answer(cubase, "transport.get")["position"] == {"bars": 2, "beats": 3}
    cubase.do("locate", "mPrimary", "0:00:12.500")
    assert answer(cubase, "transport.get")["position"] is None
    cubase.do("locate", "mSecondary", "117. 4. 2. 60")
    assert answer(cubase, "transport.get")["position"] == {"bars": 117, "beats": 4}


@pytest.mark.parametrize(
    ("method", "more", "code"),
    [
        ("tracks.list", {}, "NOT_SUPPORTED"),
        ("constructor", {}, "NOT_SUPPORTED"),
        ("transport.play", {"params": {"from": 1}}, "INVALID_ARGUMENT"),
        ("transport.play", {"params": []}, "PROTOCOL_ERROR"),
        ("transport.play", {"version": 2}, "PROTOCOL_ERROR"),
        ("transport.play", {"extra": 1}, "PROTOCOL_ERROR"),
    ],
)
def test_a_wrong_request_gets_its_code_and_does_nothing(cubase, method, more, code):
    assert answer(cubase, method, **more) == code
    assert cubase.get("writes") == []


def test_frames_that_are_bad_or_for_another_are_dropped_in_silence(cubase):
    play = to_cubase(cubase.id, request("transport.play"))
    text, good = json.dumps(play).encode(), frame(play)
    for sysex in [
        b"",
        b"\xf0\x7e\x7f\x06\x01\xf7",
        good[:-1],
        good[:-1] + b"\x02\xf7",
        good[:7] + b"\x00\x7b" + good[9:],
        frame(text[:-1]),
        frame(text.replace(b"r1", b"\xc0\xaf")),
        frame(text.ljust(65_537)),
        frame(b"null"),
        frame(play | {"extra": 1}),
        frame(play | {"midi_transport_version": 2}),
        frame(play | {"target_instance_id": "another"}),
        frame(play | {"target_instance_id": None}),
        frame(to_cubase(cubase.id, request("transport.play", id=""))),
        frame(to_cubase(cubase.id, request("system.discover"))),
        frame({"midi_transport_version": 1, "message": request("system.discover")}),
    ]:
        assert cubase.receive(sysex) == []
    assert cubase.get("writes") == []
    assert replies(cubase.receive(good)) == [response("r1")]


def test_an_id_in_any_script_is_echoed(cubase):
    id = 'é楽譜𝄞"\\'
    text = json.dumps(to_cubase(cubase.id, request("transport.stop", id)), ensure_ascii=False)
    assert replies(cubase.receive(frame(text.encode()))) == [response(id)]


def test_the_longest_reply_fits_a_windows_midi_buffer(cubase):
    (reply,) = send(cubase, "capabilities.get", id="x" * 64)
    assert len(reply) < 1024
