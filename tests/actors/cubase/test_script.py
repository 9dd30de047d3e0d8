"""The MIDI Remote script alone, in Duktape, spoken to frame by frame."""

import json

import pytest

from castoff.actors.cubase.install import SCRIPT
from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE
from tests.actors.cubase.simulation import (
    HOSTS,
    SETTLED_MS,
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
    """Give a request's result or its error's code, or None when there is no reply."""
    for reply in replies(send(cubase, method, **more)):
        return reply["result"] if reply["type"] == "response" else reply["error"]["code"]
    return None


def test_its_names_match_its_path_and_the_servers_ports(cubase):
    vendor, device = cubase.get("names")
    assert SCRIPT.parts == (vendor, device, f"{vendor}_{device}.js")
    assert cubase.get("page") == "Transport"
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
    cubase = Cubase(started=False, host="changes")
    assert messages(cubase.do("activate")) == [event("connection.changed", connected=True)]
    assert answer(cubase, "system.get_status") == UNKNOWN
    assert cubase.do("press", "mStart", True) == []
    assert answer(cubase, "system.get_status") == UNKNOWN | {"playing": True}
    assert answer(cubase, "transport.get") == "BUSY"


@pytest.mark.parametrize("host", HOSTS)
def test_another_servers_stop_is_written_and_is_answered_only_if_cubase_shows_it(host):
    cubase = Cubase(started=False, host=host)
    cubase.do("press", "mRecord", True)
    cubase.start()
    cubase.become("slow")
    assert replies(send(cubase, "transport.stop")) == []
    assert cubase.get("writes") == [["mStop", True]]
    answered = replies(cubase.do("catchUp") + cubase.do("idle"))
    assert answered == ([] if host == "lost" else [response("r1")])


def test_a_second_device_leaves_the_first_as_it_was(cubase):
    before = answer(cubase, "transport.get")
    cubase.become("slow")
    send(cubase, "transport.play", id="first")
    cubase.do("choose", 1)
    assert answer(cubase, "system.get_status") == "NOT_CONNECTED"
    cubase.do("activate")
    assert answer(cubase, "transport.get") == before
    cubase.do("unplug")
    cubase.do("choose", 0)
    assert replies(cubase.do("catchUp")) == [response("first")]
    assert answer(cubase, "transport.get") == before | {"playing": True}


def test_a_tempo_ramp_cannot_fill_another_servers_queue_of_64_frames(cubase):
    frames = [sysex for bpm in range(60, 260) for sysex in cubase.do("tempo", bpm)]
    assert 0 < len(frames) < 64
    assert answer(cubase, "system.get_status")["tempo"] == 259
    assert messages(cubase.do("tempo", 72)) == [event("tempo.changed", tempo=72)]


def test_the_protocols_own_flags_stay_false_beside_castoffs(cubase):
    capabilities = answer(cubase, "capabilities.get")
    assert set(capabilities.pop("castoff").values()) == {True}
    assert capabilities.pop("transport") == {"read": True, "write": True}
    assert {*capabilities.pop("tracks").values(), *capabilities.values()} == {False}


def test_the_script_itself_refuses_a_stale_slot_an_unsettled_bank_and_other_commands(cubase):
    def generation():
        return answer(cubase, "castoff.get_channels", params={"first": 1, "last": 1})["generation"]

    def mute(name, generation):
        params = {"slot": 1, "name": name, "generation": generation, "mute": True}
        return answer(cubase, "castoff.set_channel", params=params)

    old = generation()
    assert mute("Viola", old) == "TRACK_NOT_FOUND"
    cubase.do("edit", 2, "name", "Bass")
    assert mute("Violin", old) == "TRACK_NOT_FOUND"
    assert answer(cubase, "castoff.get_channels", params={"first": 1, "last": 1}) == "BUSY"
    for name in ("Undo", "constructor"):
        assert answer(cubase, "castoff.run_command", params={"name": name}) == "COMMAND_NOT_ALLOWED"
    assert cubase.get("writes") == []
    cubase.do("wait", SETTLED_MS)
    assert generation() > old
    assert mute("Violin", generation()) == {}


@pytest.mark.parametrize("ending", ["deactivate", "unplug"])
def test_an_inactive_page_refuses_everything(cubase, ending):
    assert messages(cubase.do(ending)) == [event("connection.changed", connected=False)]
    assert {answer(cubase, m) for m in ["system.discover", *COMMANDS]} == {"NOT_CONNECTED"}
    assert cubase.get("writes") == []


@pytest.mark.parametrize("ending", [["deactivate"], ["unplug"], []])
def test_each_activation_starts_clean(cubase, ending):
    cubase.become("slow")
    send(cubase, "transport.play")
    cubase.put(host="changes")
    for action in [*ending, "activate"]:
        cubase.do(action)
    assert answer(cubase, "system.get_status") == UNKNOWN
    assert replies(cubase.do("catchUp")) == []


@pytest.mark.parametrize(("ms", "tempo"), [(20, 80), (5000, None)])
def test_a_report_counts_only_if_it_came_just_before_activation(ms, tempo):
    cubase = Cubase(started=False)
    cubase.do("tempo", 80)
    assert cubase.do("reportAll") == []
    cubase.do("wait", ms)
    cubase.put(host="changes")
    cubase.do("activate")
    assert answer(cubase, "system.get_status")["tempo"] == tempo


def test_tempo_is_announced_when_it_changes_and_is_null_unless_positive(cubase):
    assert messages(cubase.do("tempo", 72)) == [event("tempo.changed", tempo=72)]
    assert cubase.do("tempo", 72) == cubase.do("tempo", 0) == []
    assert answer(cubase, "system.get_status")["tempo"] is None


def test_position_comes_from_whichever_display_shows_bars(cubase):
    assert answer(cubase, "transport.get")["position"] == {"bars": 2, "beats": 3}
    cubase.do("format", "mPrimary", "seconds")
    assert answer(cubase, "transport.get")["position"] is None
    cubase.do("format", "mSecondary", "bars")
    cubase.do("change", "cursor", [117, 4, 2, 60])
    assert answer(cubase, "transport.get")["position"] == {"bars": 117, "beats": 4}


@pytest.mark.parametrize(
    ("method", "more", "code"),
    [
        ("tracks.list", {}, "NOT_SUPPORTED"),
        ("constructor", {}, "NOT_SUPPORTED"),
        ("transport.play", {"params": {"from": 1}}, "INVALID_ARGUMENT"),
        ("castoff.locate", {"params": {"bar": 1}}, "INVALID_ARGUMENT"),
        ("castoff.locate", {"params": {"bar": "1. 2", "beat": 1}}, "INVALID_ARGUMENT"),
        ("castoff.locate", {"params": {"bar": 4, "beat": 1, "end_bar": 4}}, "INVALID_ARGUMENT"),
        ("castoff.set_transport", {"params": {"tempo": 0}}, "INVALID_ARGUMENT"),
        ("castoff.set_transport", {"params": {"constructor": 1}}, "INVALID_ARGUMENT"),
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


@pytest.mark.parametrize("letter", ["x", "楽", '"', "\x01", "𝄞"])
def test_the_longest_replies_fit_a_windows_midi_buffer(letter):
    cubase = Cubase(started=False)
    cubase.put(text=letter * 200, fault=letter * 2000)
    cubase.do("load", [letter * 200] * 70)
    cubase.do("edit", 0, "controls", [{"name": letter * 200, "level": 1 / 3}] * 8)
    cubase.do("tempo", 1000 / 7)
    for key in ("cursor", "left", "right"):
        cubase.do("change", key, [-99999, 99, 16, 4000])
    cubase.start()
    cubase.become("broken")
    slots = {"first": 1, "last": 64}
    for method, params in {
        "capabilities.get": {},
        "castoff.get_transport": {},
        "castoff.get_channels": slots,
        "castoff.get_controls": slots,
        "transport.play": {},
        "castoff.set_transport": {"tempo": 60},
    }.items():
        (reply,) = send(cubase, method, id="x" * 64, params=params)
        assert len(reply) < 1024
        assert ("result" in unframe(reply)["message"]) == (".get" in method)
