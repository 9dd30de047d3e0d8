"""Slips in parts that double nobody: a clash, a lost unison, a lost tie, an unmarked entry."""

import pytest

from castoff.engraving.proof.music.checks import check_music
from castoff.engraving.proof.music.desk import Copy
from tests.engraving.proof.music.test_kinds import found, times
from tests.support.notation import piece
from tests.support.scores import as_score, bar, note, score

PAIRS = [f"{name} {n}" for name in ("Flute", "Oboe", "Bassoon") for n in (1, 2)]
UPPER, LOWER = "e4:4 f4 g4 a4", "c4:4 d4 e4 f4"
GAPPED = "c4:4 r e4 f4"


def said(remarks):
    return [(r.severity, r.instrument.name.plain, r.measure) for r in remarks]


def test_an_accidental_that_the_others_lack_is_found_in_the_key_that_its_player_reads():
    staves = {"Oboe": "c5:2 g5", "Clarinet in Bb": "e4:2 gb4", "Viola": "g3:2 g4"}
    (remark,) = found(staves, "odd_note")
    assert said([remark]) == [("warning", "Clarinet in Bb", 1)]
    assert "A♭4 on beat 3 clashes with Oboe and Viola" in remark.message
    assert remark.message.endswith("Should it be A4, or is the slip theirs?")


@pytest.mark.parametrize(
    ("violin", "severities"),
    [("f#5:8 g5:4. g5:2", []), ("f#5:2 c5", ["warning"]), ("f5:2 c5", [])],
)
def test_a_note_that_moves_on_while_the_others_hold_is_no_clash(violin, severities):
    staves = {"Violin": violin, "Viola": "f4:2 e4", "Cello": "f3:2 c3"}
    assert [each.severity for each in found(staves, "odd_note")] == severities


def test_a_drum_that_is_tuned_wrong_is_one_finding_with_all_its_bars():
    staves = dict.fromkeys(("Viola", "Cello"), times("f#3:1", 5)) | {"Timpani": times("f2:1", 5)}
    (remark,) = found(staves, "odd_note")
    assert remark.message.endswith("It clashes in bars 2-5 too.")


@pytest.mark.parametrize(
    ("viola", "expected"),
    [
        ("r:2 d4:4 r", [("warning", "Viola", 1)]),
        ("r:2 bb3:4 r", []),  # a seventh
        ("r:2 d4:4 c4", []),  # an appoggiatura
        ("r:4 d4 d4 r", []),  # a suspension
    ],
)
def test_a_note_that_is_foreign_to_a_tutti_chord(viola, expected):
    chord = {f"Violin {n}": f"r:2 {('c4', 'e4', 'g4')[n % 3]}:4 r" for n in range(1, 13)}
    assert said(found(chord | {"Viola": viola}, "odd_note")) == expected


def winds(**lines):
    staves = {name: times(UPPER if name.endswith("1") else LOWER, 9) for name in PAIRS}
    return staves | {name.replace("_", " "): line for name, line in lines.items()}


def with_gaps(*measures):
    return " | ".join(GAPPED if m in measures else LOWER for m in range(1, 10))


def unisons(staves):
    # The second oboe's line is its own, so that no doubling gives the gap away.
    for name in ("Flute 2", "Bassoon 2"):
        staves[name] = staves[name].replace("c4", "a4").replace("e4", "g4").replace("f4", "d4")
    return [each for each in found(staves, "odd_note") if "in unison" in each.message]


def test_one_rest_of_a_second_oboe_is_a_doubt_and_several_are_warnings():
    assert said(unisons(winds(Oboe_2=with_gaps(3)))) == [("note", "Oboe 2", 3)]
    assert said(unisons(winds(Oboe_2=with_gaps(2, 5, 8)))) == [
        ("warning", "Oboe 2", measure) for measure in (2, 5, 8)
    ]


def test_a_rest_that_all_the_second_players_have_is_meant():
    gapped = with_gaps(2, 5, 8)
    assert unisons(winds(Oboe_2=gapped, Flute_2=gapped, Bassoon_2=gapped)) == []


@pytest.mark.parametrize(("first", "count"), [("c#5", 1), ("c#5~", 0)])
def test_a_tie_that_everyone_lacks_is_found_by_the_same_passage_later(first, count):
    passage = "r:2 {} | c#5:2 f5:4 g5 | a5:2 f5"
    line = f"{passage.format(first)} | {passage.format('c#5~')}"
    remarks = found(dict.fromkeys(("Flute", "Oboe", "Violin"), line), "bad_tie")
    assert [each.measure for each in remarks] == [1] * count
    assert all("in bar 4" in each.message and len(each.others) == 2 for each in remarks)


@pytest.mark.parametrize(("level", "count"), [(r"\p ", 0), ("", 1)])
def test_a_second_player_who_joins_a_soft_first_needs_a_dynamic(level, count):
    staves = {
        "Oboe 1": r"\ff c5:1 | \p d5:2 e5 | f5:4 e5 d5 c5",
        "Oboe 2": rf"\ff e4:1 | R | {level}d5:4 c5 b4 a4",
        "Horn": r"\ff c4:1 | \ff c4 | c4",
    }
    remarks = found(staves, "missing_dynamic")
    assert said(remarks) == [("warning", "Oboe 2", 3)] * count
    assert all(each.fix.arguments["marks"][0]["text"] == "p" for each in remarks)


SECTIONS = [f"Violin {n}" for n in range(1, 11)]


def test_an_entry_with_only_an_accent_is_a_doubt_with_no_fix():
    staves = dict.fromkeys(("Violin", "Viola", "Cello"), r"\pp c4:1 | \ff c4 | c4 | c4:2 d4")
    (remark,) = found(staves | {"Trombone": r"\pp c3:1 | R | R | \sf c3:2 d3"}, "missing_dynamic")
    assert (remark.severity, remark.fix, "only an accent" in remark.message) == ("note", None, True)


def test_a_player_who_stays_soft_is_found_though_some_were_loud_all_along():
    staves = dict.fromkeys(SECTIONS[:3], r"\p c5:1 | c5 | \f c5 | c5")
    staves |= dict.fromkeys(("Flute", "Oboe"), r"\f c5:1 | c5 | c5 | c5")
    remarks = found(staves | {"Viola": r"\p " + times("c4:4 d4 e4 f4", 4)}, "missing_dynamic")
    assert said(remarks) == [("warning", "Viola", 3)]


@pytest.mark.parametrize(
    ("line", "severity"), [("c5:4 g4 c5 g4", "warning"), ("e5:4 a4 e5 a4", "note")]
)
def test_an_orchestral_clarinets_own_signature_must_spare_it_accidentals(line, severity):
    staves = dict.fromkeys(SECTIONS, times("c5:1", 8))
    remarks = found(staves | {"Clarinet in A": rf"\key=3 {times(line, 8)}"}, "odd_key")
    assert said(remarks) == [(severity, "Clarinet in A", 1)]


def test_an_orchestras_long_first_ending_that_is_counted_is_a_doubt():
    staves = dict.fromkeys(SECTIONS, "|: c5:1 | [1 d5 | e5 :| [2 f5 | g5")
    (remark,) = found(staves, "measure_length")
    assert (remark.severity, remark.measure) == ("note", 4)


@pytest.mark.parametrize(("length", "count"), [("whole", 1), ("quarter", 0)])
def test_a_mordent_on_an_orchestras_long_note_is_a_doubt(length, count):
    sign = f"<Articulation><subtype>ornamentMordent</subtype></Articulation><durationType>{length}"
    staves = dict.fromkeys(SECTIONS, "c5:1" if count else "c5:4 r r r")
    written = piece(staves).replace(f"<durationType>{length}".encode(), sign.encode(), 1)
    assert len(check_music(Copy(as_score(written).full), ["stray_mark"])) == count


def test_a_sharp_ninth_under_a_chord_symbol_is_only_a_doubt():
    staves = {"Flute": r"\chord=C eb5:1", "Viola": "e4:1", "Cello": "e3:1"}
    assert said(found(staves, "odd_note")) == [("note", "Flute", 1)]


def test_a_second_players_lost_ties_in_a_held_chord_are_one_finding():
    pitches = dict(zip(PAIRS, ("c6", "g5", "e5", "c5", "g3", "e3"), strict=True))
    staves = {name: times(f"{pitch}:2~ {pitch}:4 r", 3) for name, pitch in pitches.items()}
    staves["Bassoon 2"] = staves["Bassoon 2"].replace("~", "")
    (remark,) = found(staves, "bad_tie")
    assert said([remark]) == [("warning", "Bassoon 2", 1)]
    assert remark.message.endswith("So it is with 2 more, up to bar 3.")


@pytest.mark.parametrize(("last", "measures"), [("f3:4 r r r", [11]), ("f3:4 f3 f3 f3", [])])
def test_a_timpani_note_that_comes_only_once(last, measures):
    line = f"{times('eb3:4 bb2 eb3 bb2', 10)} | {last}"
    assert [each.measure for each in found({"Timpani": line}, "odd_note")] == measures


@pytest.mark.parametrize(("players", "count"), [(3, 1), (1, 0)])
def test_a_hidden_barline_between_an_ensembles_whole_bars(players, count):
    staff = [bar(note(60) * 4 + "<BarLine><visible>0</visible></BarLine>"), bar(note(60) * 4)]
    full = as_score(score(*[staff] * players)).full
    assert len(check_music(Copy(full), ["measure_length"])) == count


def test_no_dynamic_is_asked_for_on_a_last_note_that_ends_before_the_others_are_loud():
    staves = dict.fromkeys(SECTIONS[:4], r"\p c5:1 | c5 | r:4 \ff c5:2.")
    assert found(staves | {"Clarinet": r"\p c5:1 | c5 | c5:4 r r r"}, "missing_dynamic") == []


def test_no_arco_is_offered_on_a_new_pizzicato():
    upper = '"pizz." c4:4 r r r | "arco" ' + times("c4:4 d4 e4 f4", 10)
    bass = '"pizz." c3:4 r r r | R | "pizz." ' + times("c3:4 r r r", 9)
    staves = dict.fromkeys(("Violin", "Viola"), upper) | {"Cello": bass}
    assert found(staves, "unclosed") == []
