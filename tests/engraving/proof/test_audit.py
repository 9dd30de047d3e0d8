"""The read-back passes whatever the writers make, and fails when one of them is broken."""

import random

import pytest

from castoff.engraving.cues.entries import Patience
from castoff.engraving.cues.planning import Orders, cue_parts
from castoff.engraving.parts import derive
from castoff.engraving.proof.audit import differences, in_no_part
from castoff.engraving.rewriting import cues, split, tacets
from castoff.engraving.score import xml
from castoff.engraving.score.part_edits import AddCue, RemovePart, among
from tests.engraving.cues.band import finished
from tests.support.notation import read_back, with_parts

TUNE = "f#5:4 a5 f#5 e5"


def cued(staves):
    whole = with_parts(staves)
    return finished(cue_parts(whole, Orders(None, Patience(), apply=True)))[0].score


def found(whole):
    return [each.what for part in whole.parts for each in differences(part)]


def cues_of(part):
    return [(cue.first, cue.last, cue.label) for cue in among(part.edits.values(), AddCue)]


def tune(count, measure=TUNE):
    return " | ".join([measure] * count)


SHARED = {"Trumpets 1, 2": '"1." \\p "con sord." c5:1 | c5+e5'}
SHARP = {"Oboe": tune(14), "Flute": "R*13 | r:2 f#5:2"}
CLEF = {"Violin": tune(14, "3{ c6:4 e6 g6 } 3{ c6:4 e6 g6 }"), "Cello": "R*13 | r:2 r:4 c3"}
SILENT = {"Oboe": "c5:1 || \\to=English_Horn R | R || c5:1", "Cello": "c3:1 | c3 | c3 | c3"}


@pytest.mark.parametrize(
    ("staves", "module", "name", "broken", "what"),
    [
        (SHARED, derive, "keep_one_player", lambda *_: None, "has a note C5 that is not its own"),
        (SHARED, split._Player, "_restated", lambda *_: (), "has another mute than the score"),
        (SHARED, split._Player, "_shares", lambda *_: {}, "lacks the score's C5"),
        (SHARP, cues, "_keep_accidentals", lambda *_: None, "leaves the accidental of its F♯5"),
        (
            CLEF,
            cues,
            "_change_clef",
            lambda m, a, *_: m[a - 2].find("voice").append(cues._clef("G")),
            "has another clef",
        ),
        (SILENT, tacets, "_hand_on", lambda *_: None, "has another transposition"),
    ],
)
def test_a_broken_writer_is_found_out(monkeypatch, staves, module, name, broken, what):
    assert found(cued(staves)) == []
    monkeypatch.setattr(module, name, broken)
    assert any(each.startswith(what) for each in found(cued(staves)))


def test_a_cue_at_the_wrong_pitch_is_found_out(monkeypatch):
    write = cues._write

    def a_tone_up(line, *others):
        for pitch in (found for each in line for found in each.element.iter("pitch")):
            pitch.getparent().replace(pitch, xml.new("pitch", str(int(pitch.text) + 2)))
        write(line, *others)

    monkeypatch.setattr(cues, "_write", a_tone_up)
    assert "has a cue note that Oboe does not play" in found(cued(SHARP))


def test_a_player_with_no_part_is_an_error():
    whole = with_parts({"Flutes 1, 2": "c5+e5:1", "Cello": "c3:1"})
    assert list(in_no_part(whole)) == []
    for part in whole.parts[1:]:
        whole = whole.with_draft(part.edited([RemovePart()]))
    assert [each.message for each in in_no_part(whole.settled())] == [
        "No part has the notes of the second player of Flutes 1, 2.",
        "No part has the notes of Cello.",
    ]


def test_a_cue_in_another_clef_ends_before_the_change_back():
    staff = read_back(cued(CLEF).parts[1]).staves[0]
    assert [chord.at < 0.5 for chord in staff.measures[13].cue] == [True] * 3


def test_a_cue_is_named_for_the_instrument_in_hand():
    whole = cued({"Oboe": f"c5:1 | \\to=English_Horn {tune(13)}", "Trumpet": "R*13 | c5:1"})
    assert [label for *_, label in cues_of(whole.parts[1])] == ["English Horn"]


@pytest.mark.parametrize("reader", ["Flute", "Piccolo"])
def test_a_cue_from_three_octaves_below_or_more_says_only_that_it_sounds_lower(reader):
    whole = cued({reader: "R*14 | c6:1", "Double Bass": tune(15, "e1:4 f1 g1 a1")})
    labels = whole.parts[0].alone()[0].xpath("//StaffText/text/text()")
    assert (labels[0].endswith("(sounds lower)"), differences(whole.parts[0])) == (True, [])


def test_a_cue_leads_to_a_second_ending_from_before_the_first():
    flute = f"|: {tune(12)} | [1 {tune(4)} :| [2 c5:1 | c5:1"
    whole = cued({"Flute": flute, "Trumpet": "R*16 | c5:1 | c5:1"})
    assert [last for _, last, _ in cues_of(whole.parts[1])] == [12]


def test_a_cue_under_the_players_own_octave_line_sounds_as_its_source():
    whole = cued({"Oboe": tune(15), "Flute": "\\8va c5:1 | R*13 | c5:2 \\8end c5"})
    assert cues_of(whole.parts[1])
    assert found(whole) == []


WORDS = [
    "1.",
    "2.",
    "a 2",
    "solo",
    "Solo II",
    "con sord.",
    "1. con sord.",
    "2. open",
    "senza sord.",
]
NAMES = ["Flutes 1, 2", "Horns 3 & 4 in E♭", "2 Clarinets in A", "Trumpets I, II", "Viola", "Tuba"]


def _measure(chance, *, shared):
    def line(low):
        beats = [
            chance.choice(["r", *(f"{s}{low}" for s in ("c", "eb", "f#", "g"))]) for _ in "abc"
        ]
        return chance.choice(["{0}:2 {1}:4 {2}", "3{{ {0}:4 {1} {2} }} {0}:2", "{0}:1"]).format(
            *beats
        )

    marks = [f'"{chance.choice(WORDS)}"', f"\\{chance.choice(['p', 'f', 'mf'])}", "", "", ""]
    ways = [line(5), line(5), "R", "%", "c5:2( d5)", "e5:2~ e5"]
    ways += [f"{line(5)} // {line(4)}", "c4+e5:2 d4+f5", f"{line(5)} // R"] * shared
    return f"{chance.choice(marks)} {chance.choice(ways)}"


@pytest.mark.parametrize("seed", range(25))
def test_random_ensembles_read_back_true(seed):
    chance = random.Random(seed)
    staves = {"Violin": f"{tune(20)} || {tune(12)}"}
    for name in chance.sample(NAMES, 3):
        measures = [_measure(chance, shared=name not in NAMES[-2:]) for _ in range(31)]
        start = chance.randrange(18)
        measures[start : start + 13] = ["R"] * 13
        staves[name] = " | ".join(["c5:1", *measures[:19]]) + " || " + " | ".join(measures[19:])
    whole = cued(staves)
    assert [(part.name, each) for part in whole.parts for each in differences(part)] == []


def test_a_cue_that_runs_on_into_the_players_own_new_clef_is_true():
    whole = cued({"Violin": tune(14), "Horn": r"\clef=F c3:1 | R*12 | \clef=G r:2 c4"})
    assert (cues_of(whole.parts[1]) != [], found(whole)) == (True, [])
