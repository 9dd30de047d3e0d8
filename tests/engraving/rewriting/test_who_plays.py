"""Each case states a shared staff, and what each of its two players should have."""

import pytest

from castoff.engraving.cues.choosing import Chooser
from castoff.engraving.cues.entries import Patience
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.lineup import Lineup
from castoff.engraving.proof.audit import differences
from castoff.engraving.proof.music.questions import questions
from castoff.engraving.revising.remaking import assign
from tests.engraving.cues.band import finished
from tests.support.notation import marked, piece, read_back, sounded, with_parts
from tests.support.scores import as_score


def split(line, name="Flutes 1, 2", **others):
    whole = with_parts({name: line, **others})
    assert [differences(part) for part in whole.parts] == [[]] * len(whole.parts)
    return whole


def staves(whole):
    return [read_back(part).staves[0] for part in whole.parts[:2]]


def notes(whole):
    return [" | ".join(sounded(staff)) for staff in staves(whole)]


def asked(whole):
    return [(each.subject, each.measure, each.last) for each in questions(whole)]


@pytest.mark.parametrize(
    ("line", "first", "second", "doubts"),
    [
        ('"1." c5:1 | "2. muta in Picc." d5 | e5', "c5 | d5 | e5", "- | - | -", []),
        ('"Solo II" c5:1 | d5 | "a2" e5', "- | - | e5", "c5 | d5 | e5", []),
        ('"2." c5:1 | R | "solo" d5', "- | - | -", "c5 | - | d5", []),
        ('"a 2" c5:1 | "2nd time only" d5', "c5 | d5", "c5 | d5", []),
        ('"a 2" c5:1 | "2. tacet" d5', "c5 | d5", "c5 | -", []),
        ('"1." c5:1 || d5', "c5 | d5", "- | d5", [("unsaid", 2, 2)]),
        ('"2." c5:1 // R | d5 // R', "- | -", "c5 | d5", []),
        ('"2." c5:1 | "col Viol. I" d5 | "3" e5', "- | - | -", "c5 | d5 | e5", []),
        ("c5+e5:1 // R", "e5", "c5", []),
        ('"1." c5:1 | c5+e5 | d5', "c5 | e5 | d5", "- | c5 | d5", [("unsaid", 3, 3)]),
        (
            '"dolce" c5:1 | d5 | R | R | e5',
            "c5 | d5 | - | - | e5",
            "- | - | - | - | e5",
            [("marked", 1, 2), ("unsaid", 5, 5)],
        ),
        ("c5:1 // R | d5", "c5 | d5", "- | -", [("phrase", 2, 2)]),
        ("c5:1 | d5:1 // r:2 a4", "c5 | d5", "- | a4", [("phrase", 1, 1)]),
        ('"a 2" c5:1 | "první" d5 | e5', "c5 | d5 | e5", "c5 | d5 | e5", [("words", 2, 3)]),
        ('"1." c5:1 | % | "a 2" % | %', "c5 | c5 | c5 | c5", "- | - | c5 | c5", []),
        ('"1." c5:1 // R | R // a4:1', "c5 | -", "- | a4", []),
        ('"1." g5:1 | a5:2 b5 // "2." r:2 c5:2', "g5 | a5 b5", "- | c5", []),
        ('"1." a5:2 b5 // "2." R', "a5 b5", "-", []),
        ('"I." c5:1 || "I." d5', "c5 | d5", "- | -", []),
        ('"1. Solo" c5:1 | "end solo" R | d5', "c5 | - | d5", "- | - | d5", [("unsaid", 3, 3)]),
        (
            '"a 2" c5:1 |: d5 | [1 "1." e5 :| [2 f5 | g5',
            "c5 | d5 | e5 | f5 | g5",
            "c5 | d5 | - | f5 | g5",
            [("order", 4, 5)],
        ),
        (
            '"2." c5:1 | R*4 | d5:1',
            "- | - | - | - | - | -",
            "c5 | - | - | - | - | d5",
            [("long ago", 6, 6)],
        ),
        ('"I." c5:1 | "II." d5', "c5 | -", "- | d5", []),
        ('"1." c5:1 | "1. u. 2." d5', "c5 | d5", "- | d5", []),
        ('"1." c5:1 | "2 players" d5 | "-2" e5', "c5 | d5 | e5", "- | d5 | -", []),
        ('"1." c5:1 | "2 Flutes" d5', "c5 | d5", "- | d5", []),
        ('"1." c5:1 | "2 Fl." d5', "c5 | d5", "- | d5", [("words", 2, 2)]),
        ('"a 2" c5:1 | "2. con sord." d5', "c5 | d5", "c5 | d5", [("words", 2, 2)]),
        ('"a 2" c5:1 | "2. in Es" d5', "c5 | d5", "c5 | d5", [("words", 2, 2)]),
        ('"a 2" c5:1 | "2nd lower octave" d5', "c5 | d5", "c5 | d5", [("words", 2, 2)]),
    ],
)
def test_who_has_which_notes_and_what_is_asked(line, first, second, doubts):
    whole = split(line)
    assert notes(whole) == [first, second]
    assert asked(whole) == doubts


def test_a_third_and_fourth_player_go_by_either_numbering():
    whole = split('"4." c4:1 | "1." d4 | "III" e4', "Horns 3, 4 in F")
    assert notes(whole) == ["- | d4 | e4", "c4 | - | -"]


def test_a_repeat_sign_stays_only_where_the_player_has_its_model():
    first, second = staves(split('"1." c5:1 | % | "a 2" % | %'))
    assert [m.model for m in first.measures] == [None, 1, 2, 3]
    assert [m.model for m in second.measures] == [None, None, None, 3]


@pytest.mark.parametrize(
    ("line", "first", "second"),
    [
        ('"1. con sord." g5:1 // e4:1', ["1 con sord."], []),
        (r"\p g5:2 \f a5 // e4:1", ["1 p", "1 f"], ["1 p", "1 f"]),
        (r'"1." \fp c5:1 | "a 2" d5', ["1 fp"], ["2 p"]),
        ('"1." "flz." c5:1 | "a 2" d5', ["1 flz."], []),
        ('"1." "stopped" c5:1 | "open" d5 | "a 2" e5', ["1 stopped", "2 open"], []),
        (
            '"a 2" "cup mute" c5:1 | "1." "harmon mute" d5 | "a 2" e5',
            ["1 cup mute", "2 harmon mute"],
            ["1 cup mute", "3 harmon mute"],
        ),
        ('"a 2" c5:1 | "Take 2nd ending" d5', ["2 Take 2nd ending"], ["2 Take 2nd ending"]),
        ('"1. con sord., 2. senza sord." g5:1 // e4:1', ["1 con sord."], ["1 senza sord."]),
        (
            '"1." \\p "con sord." c5:1 | \\f d5 | c5+e5',
            ["1 p", "1 con sord.", "2 f"],
            ["3 f", "3 con sord."],
        ),
        ('"1." "con sord." c5:1 | "open" d5 | c5+e5', ["1 con sord.", "2 open"], []),
        (
            '"1." c5:1 | "2. muta in Picc." d5 | "Picc." g5 // e5',
            [],
            ["2 muta in Picc.", "3 Picc."],
        ),
        ('"a 2" c5:1 | "2nd time only" d5', ["2 2nd time only"], ["2 2nd time only"]),
        ('"Solo II" c5:1', [], ["1 Solo"]),
        ("\\f g5:1 // \\p e4:1", ["1 f"], ["1 p"]),
        ('"1." \\< c5:1 | "a 2" d5 | \\! e5', ["1 hairpin"], ["2 hairpin"]),
        ('"1." c5:2 \\fermata d5 | "2." e5:1', ["1 fermata"], ["1 fermata"]),
    ],
)
def test_each_player_reads_what_is_theirs(line, first, second):
    assert [marked(staff) for staff in staves(split(line))] == [first, second]


def test_a_player_who_rested_while_the_other_took_the_mute_off_comes_in_open():
    whole = split('"a 2 con sord." c5:1 | "1. senza sord." d5 | "a 2" e5', "Trumpets 1, 2")
    assert notes(whole) == ["c5 | d5 | e5", "c5 | - | e5"]
    assert marked(staves(whole)[1]) == ["1 con sord.", "3 senza sord."]
    assert asked(whole) == [("words", 2, 2), ("mute", 3, 3)]


def test_a_slur_and_a_tie_follow_each_player_into_two_voices():
    first, second = staves(split('c5+e5:2( d5+f5 | g5:1) // e5:1 | "a 2" c5:1~ | c5:1 // c5:1'))
    for staff in (first, second):
        assert [reach.measure for chord in staff.played(1) for reach in chord.slurs] == [1]
        assert staff.played(4)[0].top.tied_over


def test_a_pickup_of_rest_keeps_its_length():
    for staff in staves(split("\\len=1/4 r:4 | c5+e5:1")):
        assert [event.value for event in staff.measures[0].events] == ["quarter"]


def test_only_the_player_who_takes_up_an_instrument_doubles_it():
    whole = split('c5+e5:1 | \\to=Piccolo "2." d6 | \\to=Flute c5+e5')
    assert [part.name for part in whole.parts] == ["Flute 1", "Flute 2 (doubling Piccolo)"]


def test_an_answer_writes_both_parts_again_in_their_places_with_their_layout():
    whole = split("c5:1 | d5 | c5+e5", Cello="c3:1 | c3 | c3")
    whole = whole.with_draft(whole.parts[1].styled(spatium=2))
    (question,) = questions(whole)
    assert question.fix.arguments == {"instrument": 1, "from": 1, "to": 2, "players": [1, 2]}
    answered = finished(assign(whole, "Flutes 1, 2", (1, 2), [1]))[0].score.settled()
    assert [part.name for part in answered.parts] == ["Flute 1", "Flute 2", "Cello"]
    assert notes(answered) == ["c5 | d5 | e5", "- | - | c5"]
    assert (answered.parts[1].spatium, questions(answered), answered.dropped) == (2, [], [])
    assert differences(answered.parts[1]) == []


def test_a_fermata_that_others_play_through_stays_on_its_staff_and_is_a_question():
    whole = with_parts(
        {
            "Flute": "c5:4 d5 e5 f5 | \\fermata c5:1 | R",
            "Violin": "\\fermata d5:1 | c5 | R",
            "Tuba": "R*2 | c3:1",
        }
    )
    assert [marked(read_back(part).staves[0]) for part in whole.parts] == [
        ["2 fermata"],
        ["1 fermata", "2 fermata"],
        ["2 fermata"],
    ]
    assert asked(whole) == [("fermata", 1, 1)]


def test_numbered_titles_in_words_head_every_part_once():
    top = '"I. Fanfare" c5:1 || "II. Lullaby" c5 || "III. Reel" c5'
    whole = with_parts({"Violin": top, "Trombone": "c3:1 | c3 | c3"})
    for part in whole.parts:
        assert marked(read_back(part).staves[0]) == ["1 I. Fanfare", "2 II. Lullaby", "3 III. Reel"]


@pytest.mark.parametrize(
    ("staves", "names"),
    [
        ({"Trombones": '"a 3" c3:1'}, ["Trombones"]),
        ({"Trombones": '"1." c3:1 | "3." d3'}, ["Trombones"]),
        ({"Trombones": "c3+e3+g3:1"}, ["Trombones"]),
        ({"Bassoon": "c3+e3:1 | c3+g3 | c3"}, ["Bassoon 1", "Bassoon 2"]),
        ({"Bass Trombone & Tuba": 'c2+c3:1 | "a 2" c3'}, ["Bass Trombone & Tuba"]),
        ({"Horns in F": '"III." c4:1 | "IV." d4'}, ["Horn 3 in F", "Horn 4 in F"]),
        (
            {"Horns in F": "c4+e4:1", "Horns in D": "d4+f#4:1"},
            ["Horn 1 in F", "Horn 2 in F", "Horn 3 in D", "Horn 4 in D"],
        ),
    ],
)
def test_the_players_of_a_plural_name_are_counted_from_its_music(staves, names):
    assert [part.name for part in with_parts(staves).parts] == names


@pytest.mark.parametrize(
    ("words", "everyones"),
    [
        ("Play 3 times", True),
        ("Repeat 4x", True),
        ("No repeat on D.S.", True),
        ("On cue", True),
        ("Open for solos", True),
        ("Straight 8ths", True),
        ("Grandioso", True),
        ("With energy", False),
    ],
)
def test_words_over_the_top_staff_are_given_to_all_or_asked_about(words, everyones):
    whole = with_parts({"Flute": f'c5:1 | "{words}" d5', "Cello": "c3:1 | d3"})
    assert marked(read_back(whole.parts[1]).staves[0]) == [f"2 {words}"] * everyones
    assert asked(whole) == ([] if everyones else [(words, 2, None)])


def test_two_fermatas_of_a_bar_with_notes_between_them_are_asked_about():
    whole = with_parts({"Flute": r"\fermata c5:2 d5", "Cello": r"c3:2 \fermata g3"})
    assert asked(whole) == [("fermata", 1, 1)]


def test_a_mute_that_came_during_the_other_players_solo_is_passed_on_with_a_question():
    whole = split('"a 2" c5:1 | "1. Solo" "Cup mute" d5 | R | "Tutti" e5', "Trumpets 1, 2")
    assert "4 Cup mute" in marked(staves(whole)[1])
    assert asked(whole) == [("told", 4, 4)]


def test_a_mute_is_cancelled_for_a_player_who_rested_through_a_movement():
    whole = split('"a 2" "con sord." c5:1 || "1." "senza sord." c5 || "a 2" c5', "Trumpets 1, 2")
    assert marked(staves(whole)[1]) == ["1 con sord.", "3 senza sord."]


def test_a_staff_of_second_and_third_players_that_says_first_is_asked_about():
    assert asked(split('"a 2" c5:1 | "1." d5 | "2." e5', "Trumpets 2, 3"))


def test_a_straight_mute_is_no_tempo():
    whole = with_parts({"Trumpet": 'c5:1 | "Straight" d5', "Trombone": "c3:1 | d3"})
    assert marked(read_back(whole.parts[1]).staves[0]) == []


def test_a_cue_from_one_player_of_a_shared_staff_has_that_players_name():
    whole = with_parts(
        {"Oboes 1, 2": 'R*10 | "1." c5:4 d5 e5 f5 | g5 f5 e5 d5 | c5:1', "Horn": "R*12 | c4:1"}
    )
    (choice,), _ = Chooser(whole.full.music, Patience()).choose(whole.parts[2])
    assert choice.cue.label == "Oboe 1"


def test_a_line_that_is_played_the_first_time_only_is_not_cued():
    rests, tune = "R*12 |: ", "c5:8 d5 e5 f5 g5:4 c6 | a5 f5 e5 d5 :| R"
    staves = {"Flute": rests + "R | R :| c5:1", "Oboe": f'{rests}"1st time only" {tune}'}
    whole = with_parts(staves | {"Cello": rests + "c3:2 g2 | c3 g2 :| c3:1"})
    (choice,), _ = Chooser(whole.full.music, Patience()).choose(whole.parts[0])
    assert choice.cue.label == "Cello"


@pytest.mark.parametrize("word", ["senza 2.", "senza II", "sans 2e", "without 2nd", "w/o 2nd"])
def test_a_player_who_is_left_out_does_not_get_the_line(word):
    whole = split(f'"a 2" c5:1 | "{word}" d5')
    assert notes(whole) == ["c5 | d5", "c5 | -"]
    assert [marked(staff) for staff in staves(whole)] == [[], []]


@pytest.mark.parametrize(
    ("before", "word"),
    [
        *(
            ("1.", word)
            for word in ("& 2.", "and 2nd", "con 2.", "e II", "w/ 2nd", "2nd in", "2nd enters")
        ),
        ("2. tacet", "2. play"),
    ],
)
def test_a_player_who_joins_in_does_not_silence_the_other(before, word):
    assert notes(split(f'"{before}" c5:1 | "{word}" d5')) == ["c5 | d5", "- | d5"]


def test_a_sentence_about_the_players_is_a_question_and_is_printed_whole():
    said = "Fl. 2 doubles Fl. 1 from here to the end"
    whole = split(f'"2." d5:1 | R | "{said}" e5:1')
    assert asked(whole) == [("words", 3, 3)]
    assert f"3 {said}" in marked(staves(whole)[1])


def test_a_mute_that_comes_off_while_one_player_rests_is_a_question():
    line = '"con sord." c5+e5:1 | R | "1." "senza sord." d5:1 | R | c5+e5:1'
    assert asked(split(line, "Trumpets 1, 2")) == [("told", 5, 5)]


@pytest.mark.parametrize(("before", "word"), [("1.", "2nd 8vb"), ("2. tacet", "2.")])
def test_a_word_that_may_bring_the_second_player_in_is_a_question(before, word):
    assert asked(split(f'"{before}" c5:1 | "{word}" d5')) == [("words", 2, 2)]


@pytest.mark.parametrize(
    ("before", "word"),
    [
        *(("a 2", word) for word in ("2nd tacet until B", "2nd tacet to B", "2. tacet 2 bars")),
        ("a 2", "1st only to B"),
        ("1.", "double"),
        ("1.", "2. col Fl. 1"),
        ("a 2", "Lead only"),
        ("1.", "all legato"),
        ("a 2", "(2)"),
    ],
)
def test_words_that_castoff_cannot_follow_to_their_end_are_a_question(before, word):
    whole = split(rf'"{before}" c5:1 | "{word}" d5 | \mark=B e5')
    assert [each[:2] for each in asked(whole)] == [("words", 2)]


def test_an_aside_for_one_player_is_theirs_alone():
    whole = split('"a 2" c5:1 | "a 2 (2. con sord.)" e5', "Trumpets 1, 2")
    assert notes(whole) == ["c5 | e5"] * 2
    assert [marked(staff) for staff in staves(whole)] == [[], ["2 con sord."]]


def test_a_plural_in_brackets_makes_no_second_player():
    assert len(with_parts({"Oboe (Horn cues)": "c5:1", "Cello": "c3:1"}).parts) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [("a 2 (1. espr.)", [["2 espr."], []]), ("unis. (2nd opt.)", [[], ["2 opt."]])],
)
def test_an_aside_silences_nobody(text, words):
    whole = split(f'"a 2" c5:1 | "{text}" d5 | e5')
    assert notes(whole) == ["c5 | d5 | e5"] * 2
    assert [marked(staff) for staff in staves(whole)] == words


@pytest.mark.parametrize(
    ("before", "text", "first", "second", "words"),
    [
        ("a 2", "2 feel", "d5", "d5", [["2 2 feel"]] * 2),
        ("1.", "2. (with Ob.)", "-", "d5", [[], ["2 with Ob."]]),
        ("1.", "a 2 col Viol. I", "d5", "d5", [["2 col Viol. I"]] * 2),
        ("a 2", "1. (Oboe cue)", "d5", "-", [["2 Oboe cue"], []]),
        ("a 2", "1st only (no 2nd)", "d5", "-", [[], []]),
        ("a 2", "1st play, 2nd tacet", "d5", "-", [[], []]),
        ("1.", "No. 2", "-", "d5", [[], []]),
        ("a 2", "a 2, 2. con sord.", "d5", "d5", [[], ["2 con sord."]]),
        ("a 2", "unis. - 2nd 8vb", "d5", "d5", [[], ["2 8vb"]]),
    ],
)
def test_a_number_among_other_words(before, text, first, second, words):
    whole = split(f'"{before}" c5:1 | "{text}" d5', "Trumpets 1, 2")
    assert [line.split(" | ")[1] for line in notes(whole)] == [first, second]
    assert [marked(staff) for staff in staves(whole)] == words


def test_one_player_is_open_and_the_other_muted():
    whole = split('"1st open, 2nd muted" c5+e5:1', "Trumpets 1, 2")
    assert [marked(staff) for staff in staves(whole)] == [["1 open"], ["1 muted"]]


@pytest.mark.parametrize("text", ["Solo (cued in 2nd)", "1st (cue in 2nd)", "1st only on D.S."])
def test_words_that_hold_only_sometimes_go_whole_to_both(text):
    whole = split(f'"1." c5:1 | "{text}" d5', "Trumpets 1, 2")
    assert notes(whole) == ["c5 | d5", "- | d5"]
    assert [marked(staff) for staff in staves(whole)] == [[f"2 {text}"]] * 2


def test_a_mute_for_both_while_one_plays_is_a_question():
    assert asked(split('"1." c5:1 | "1. 2. con sord." d5', "Trumpets 1, 2")) == [("words", 2, 2)]


def test_a_mute_after_another_instruments_name_is_followed():
    line = '"a 2 with Hns., con sord." c5:1 | "1." d5 | "senza sord." e5 | "2." f5'
    assert "4 senza sord." in marked(staves(split(line, "Trumpets 1, 2"))[1])


@pytest.mark.parametrize("before", ["1.", "a 2"])
@pytest.mark.parametrize(
    "text",
    [
        *("1. (2nd time only)", "2nd drops out", "1. (2. ad lib.)", "1 or 2", "Oboe cue in 2nd"),
        *("a 2 (opt. 1 only)", "non a 2", "1st, then 2nd", "muted 1st open 2nd", "2nd octave up"),
    ],
)
def test_a_wording_that_is_no_known_form_goes_whole_to_both_with_a_question(before, text):
    whole = split(f'"{before}" c5:1 | "{text}" d5', "Trumpets 1, 2")
    assert [line[-2:] for line in notes(whole)] == ["d5", "d5"]
    assert [marked(staff) for staff in staves(whole)] == [[f"2 {text}"]] * 2
    assert asked(whole) == [("words", 2, 2)]


@pytest.mark.parametrize("text", ["2nd drops out", "1st takes the lower", "3.", "Tranquillo 2."])
def test_such_a_wording_is_a_question_over_two_parts_too(text):
    assert asked(split(f'c5+e5:1 | "{text}" d5+f5')) == [("wording", 2, 2)]


@pytest.mark.parametrize("text", ["2nd verse", "come prima", "with Ob. 1", "Tempo I", "1/2 valve"])
def test_a_number_that_is_no_players_changes_nothing(text):
    whole = split(f'"a 2" c5:1 | "{text}" d5', "Trumpets 1, 2")
    assert notes(whole) == ["c5 | d5"] * 2
    assert not any(each.kind == "who_plays" for each in questions(whole))


def test_a_big_bands_altos_are_saxophones_and_its_basses_one_section():
    whole = with_parts({"Alto 1": "c5:1", "Tenor 1": "c4:1", "Trumpet": "c5:1", "Tubas": "c2+c3:1"})
    kinds = [each.type.name for each in whole.full.music.instruments]
    assert kinds == ["Alto Saxophone", "Tenor Saxophone", "Trumpet", "Tuba"]
    assert len(whole.parts) == 4


@pytest.mark.parametrize(
    ("line", "first", "second"),
    [
        ('"2nd time only" e5:1 // r:4 g4 a4 b4', ["1 2nd time only"], ["1 2nd time only"]),
        ('"con sord." e5:1 // "espr." g4:1', ["1 con sord."], ["1 con sord.", "1 espr."]),
        ('c5+e5:1 | "1." "To Flute" R | "Flute" g5:1 // e4:1', ["2 To Flute", "3 Flute"], []),
        (
            '"in stand" c5+e5:1 | "1." "open" g5 | c5+e5',
            ["1 in stand", "2 open"],
            ["1 in stand", "3 open"],
        ),
        ('"a 2" "8vb" c5:1 | "1." "loco" e5 | c5+e5', ["1 8vb", "2 loco"], ["1 8vb", "3 loco"]),
        ('c5+e5:1 | "in A" "1." e5', ["2 in A"], ["2 in A"]),
    ],
)
def test_a_player_misses_no_word_that_bears_on_their_notes(line, first, second):
    assert [marked(staff) for staff in staves(split(line, "Trumpets 1, 2"))] == [first, second]


def test_a_first_player_who_comes_in_in_the_second_voice_has_it():
    whole = split('"2." c3:1~ | c3:1~ // r:2 "1." g3:4 a3 | c3:1 // b3:2 c4', "Bassoons 1, 2")
    assert notes(whole) == ["- | g3 a3 | b3 c4", "c3 | c3 | c3"]
    assert {each[0] for each in asked(whole)} == {"crossed"}


@pytest.mark.parametrize("words", ['"1." "Tutti"', '"Tutti" "1."'])
def test_two_words_that_disagree_are_a_question(words):
    whole = split(f"{words} e5:1 | d5")
    assert (notes(whole), asked(whole)) == (["e5 | d5", "- | -"], [("words", 1, 2)])


def test_a_choirs_second_tenors_are_singers_among_brass_too():
    staves = {"Trumpet": "c5:1", "Tenor 1": "c4:1=glo", "Tenor 2": "a3:1"}
    assert with_parts(staves).full.music.instruments[2].type.name == "Tenor"


def test_a_crook_is_no_doubling():
    whole = with_parts({"Horn in D": r"d4:1 | \to=Horn_in_F f4:1", "Cello": "c3:1 | c3"})
    assert whole.parts[0].name == "Horn in D, F"


def test_a_change_of_instrument_with_no_number_is_a_question_unless_both_come_in():
    assert asked(split('c5+e5:1 | "muta in Picc." R | "1." e5')) == [("change", 2, 2)]
    assert asked(split('c5+e5:1 | "muta in Picc." R | c5+e5')) == []


def test_a_solo_over_two_voices_is_its_own_voices():
    first, second = split('c5+e5:1 | "Solo" g5:2 a5 // c5:1').parts[:2]
    said = [{sign.text for sign in part.music.signs} for part in (first, second)]
    assert ["Solo" in each for each in said] == [True, False]


def test_how_the_conductor_beats_is_for_everyone():
    whole = with_parts({"Flute": 'c5:1 | "in 2" d5', "Cello": "c3:1 | c3"})
    assert "in 2" in [sign.text for sign in whole.parts[1].music.signs]


def test_a_number_on_a_cue_is_asked_about_where_the_playing_goes_on():
    line = '"a 2" c5:1 | "1." "Hn. cue" g4:1/small | g4:1/small | "Play" c5:1 | d5:1'
    assert any(last == 5 for _, _, last in asked(split(line)))


def test_div_is_in_neither_players_part():
    parts = split('"unis." c5:1 | "div." c5+e5:2 d5 | c5+e5:1 | "1." "div." g5:2 e5+g5').parts[:2]
    assert "div." not in {sign.text for part in parts for sign in part.music.signs}


def test_a_dynamic_for_one_voice_does_not_reach_the_player_who_rests():
    content = piece({"Oboes 1, 2": r"\f c5:2 r // r:2 \p e4 | d5:1 // f4:1"})
    own = content.replace(
        b"</Dynamic>", b"<voiceAssignment>currentVoiceOnly</voiceAssignment></Dynamic>"
    )
    first, second = staves(with_new_parts(as_score(own), Lineup(split=True)))
    assert [[s.subtype for s in each.nuances] for each in (first, second)] == [["f"], ["p"]]
