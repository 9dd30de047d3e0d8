from fractions import Fraction

from castoff.engraving.music.pitch import Interval, Pitch
from castoff.engraving.music.position import Position
from castoff.engraving.music.repeats import playing_orders
from tests.support.notation import music, sounded


def test_a_pitch_has_its_spelling_through_a_transposition():
    assert Pitch.named("Cb4").midi == 59
    assert Pitch.named("Bb3").moved(Interval(5, 9)).name == "G4"
    assert Pitch.named("B#3").moved(Interval(1, 2)).name == "C♯♯4"


def test_a_note_is_known_as_it_sounds_and_as_it_is_written():
    (staff,) = music({"Horn in F": r"bb3:2 \8va c4 \8end | 3{ c4:2 d4 r }"}).staves
    notes = [chord.top for chord in staff.played(1)]
    assert [(n.sounding.name, n.written.name) for n in notes] == [("B♭3", "F4"), ("C5", "G4")]
    assert [chord.at for chord in staff.played(2)] == [0, Fraction(1, 3)]


def test_the_state_in_force_is_what_was_last_said():
    line = r'\key=2 \p "con sord." c4:2 "pizz." c4 | \sfz "arco, div." \clef=G c4:1'
    line += r' | "senza sord." \f c4'
    (staff,) = music({"Viola": line}).staves
    places = (Position(1), Position(1, Fraction(1, 2)), Position(2), Position(3))
    assert [
        (s.clef.written, s.key.written, s.dynamic, s.muted, s.plucked, s.divided)
        for s in map(staff.state_at, places)
    ] == [
        ("C3", 2, "p", True, False, False),
        ("C3", 2, "p", True, True, False),
        ("G", 2, "p", True, False, True),
        ("G", 2, "f", False, False, True),
    ]


def test_a_change_of_instrument_changes_what_is_written():
    (oboe,) = music({"Oboe": r"c5:1 | \to=English_Horn c5 | \to=Oboe c5"}).instruments
    assert oboe.name.full == "Oboe (doubling English Horn)"
    assert [oboe.staves[0].played(m)[0].top.written.name for m in (1, 2, 3)] == ["C5", "G5", "C5"]


def test_a_repeat_sign_sounds_its_model_and_a_cue_is_not_played():
    line = 'c5:2 d5 | % | "Vln." e5:1/small | e5/small | f5:2/small g5 | a5:1/small | c5/hidden'
    assert sounded(music({"Oboe": line}).staves[0]) == ["c5 d5", "c5 d5", "-", "-", "g5", "a5", "-"]


def test_a_harmonic_is_heard_as_it_sounds():
    (violin,) = music({"Violin": "a3+d4:2/diamond g4/diamond"}).instruments
    heard = [chord.heard(violin.type.strings).name for chord in violin.staves[0].played(1)]
    assert heard == ["A5", "G4"]


def test_measures_are_played_through_endings_and_a_jump_in_words():
    read = music(
        {"Flute": '|: c5:1 | [1 c5 :| [2 "Fine" c5 | c5 | c5', "Cello": 'R*4 | "D.C. al Fine" R'}
    )
    assert next(playing_orders(read.bars, 1, 5)) == [1, 2, 1, 3, 4, 5, 1, 3]
