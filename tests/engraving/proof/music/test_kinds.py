"""Each kind of slip, beside the custom that looks like it and must stay quiet."""

import re

import pytest

from castoff.engraving.music import markings
from castoff.engraving.proof.music.checks import CHECKS, MUSIC_KINDS, check_music
from castoff.engraving.proof.music.desk import Copy
from tests.support.marks import dynamic, line, marked, text
from tests.support.notation import piece
from tests.support.scores import as_score, bar, note, score

TUNE = "c5:4 d5 e5 f5 | g5 a5 g5 e5 | f5 d5 b4 g4 | c5 e5 c5:2"
SLIPPED = TUNE.replace("g5 a5", "g5 ab5")
A_TONE_UP = "d5:4 e5 f#5 g5 | a5 b5 a5 f#5 | g5 e5 c#5 a4 | d5 f#5 d5:2"
IN_D = " | ".join(["d5:4 f#5 a5 c#5"] * 12)
TIED = "c5:2 d5~ | d5:4 e5 f5:2"
WINDS_TIED = {"Flute": TIED, "Oboe": TIED}
QUARTET = ("Violin 1", "Violin 2", "Viola", "Cello")


def times(line, count):
    return " | ".join([line] * count)


def strings(*lines):
    """A quartet, in which the last line is given to all who are left."""
    return dict(zip(QUARTET, [*lines, *lines[-1:] * 4], strict=False))


def found(staves, kind, level="professional", **options):
    full = as_score(piece(staves, **{"title": "Air", "composer": "Anon."} | options)).full
    return check_music(Copy(full, level), [kind])


SPLIT = r"c5:1 | \len=3/4 c5:2. :| \len=1/4 c5:4 | c5:1"
ORCHESTRA = {f"Violin {n}": r"\p " + times("c5:1", 18) for n in range(1, 11)}
ORCHESTRA_IN_D = dict.fromkeys(ORCHESTRA, r"c5:1 | \key=2 d5")

# The kind, the music, and the one finding's severity, measure and some of its words.
SLIPS = [
    (
        "broken_repeat",
        {"Flute": "|: c5:1 | c5 | [1 c5 :| [2 c5 | c5", "Oboe": "c5:1 | [1 c5 :| [2 c5 | c5 | c5"},
        *("warning", 2, "a lower staff has an ending"),
    ),
    ("measure_length", strings("c5:1 | " + times(r"\len=2/1 c5:1 c5", 7)), "warning", 2, "7 of 8"),
    ("unclosed", {"Viola": '|: c4:1 | "pizz." c4:4 r r r :|'}, "warning", 1, "way back from bar 2"),
    ("stray_mark", strings(r"\mf c5:2 d5", r"\sf c5:2 d5"), "warning", 1, "Should it be sf?"),
    ("stray_mark", strings(r"\mf \sf c5:1", r"\sf c5:1"), "warning", 1, "The fix hides the mf"),
    ("stray_mark", strings(r"\p \fp c5:1", r"\p c5:1"), "warning", 1, "The fix hides the p,"),
    (
        "stray_mark",
        {"Oboe 1": '"1. solo" c5:2 d5', "Oboe 2": '"1. solo" c5:2 d5'},
        *("warning", 1, "Should this player rest?"),
    ),
    (
        "wrong_transposition",
        {"Clarinet in Bb": 'c5:1 | "muta in A" R | c5'},
        "warning",
        2,
        "still written in B♭",
    ),
    (
        "missing_dynamic",
        strings(r"\ff c5:1 | R*3 | r:2 c5", r"\ff c5:1 | c5 | \p c5 | c5 | c5"),
        "warning",
        5,
        "since been given p",
    ),
    (
        "missing_dynamic",
        strings(r"\ff c5:1 | R*2 | r:2 c5 | d5:1", r"\ff c5:1 | c5 | \p c5 | R | c5"),
        *("warning", 4, "since been given p"),
    ),
    ("broken_repeat", {"Flute": 'c5:1 | "To Coda" c5 | "D.C." c5'}, "warning", 2, "no coda"),
    ("odd_clef", {"Tenor": r"\clef=G " + times("g3:1", 8)}, "warning", 1, "an 8 below"),
    ("stray_mark", {"Flute": 'c5:1 | "?" c5'}, "warning", 2, "question mark"),
    ("stray_mark", {"Flute": 'c5:1 | "♮?" c5'}, "warning", 2, "question mark"),
    ("stray_mark", {"Flute": 'c5:1 | "." c5'}, "warning", 2, "full stop"),
    ("stray_mark", {"Flute": 'c5:1 | "fs" c5'}, "warning", 2, "Should it be sf?"),
    ("stray_mark", {"Flute": "c5:1 | c5/hidden | c5"}, "warning", 2, "head is hidden"),
    (
        "missing_dynamic",
        strings(r'\p c5:1 | "dim." c5 | c5', r'\p c5:1 | "cresc." c5 | c5'),
        "warning",
        2,
        "the opposite",
    ),
    (
        "unclosed",
        strings('"pizz." c5:4 r r r || c5 r r r', '"pizz." c5:4 r r r || "pizz." c5 r r r'),
        "note",
        2,
        "no pizz., where",
    ),
    ("odd_clef", {"Cello": "c3:1 | \\clef=C4 e4 | " + times("b2", 8)}, "warning", 3, "bass clef"),
    (
        "missing_dynamic",
        strings(r"\p c5:1 | c5 | c5", r'\p c5:1 | "cresc." c5 | c5'),
        "warning",
        2,
        "no cresc.",
    ),
    (
        "missing_dynamic",
        ORCHESTRA | {"Flute": r"\p c5:1 | R*16 | c5"},
        "warning",
        18,
        "after 16 bars",
    ),
    (
        "unclosed",
        strings('c5:1 | c5 | "arco" c5', 'c5:1 | "pizz." c5 | "arco" c5'),
        "warning",
        2,
        "It has arco in bar 3",
    ),
    ("unclosed", {"Viola": 'c4:1 | c4 | "arco" c4'}, "note", 3, "no pizz. before it"),
    ("stray_mark", {"Flute": r'\p c5:1 | c5 | "più" c5 | c5'}, "warning", 3, "stands alone"),
    ("measure_length", strings(SPLIT), "note", 3, "half of a split bar is counted"),
    (
        "odd_key",
        ORCHESTRA_IN_D | {"Harp": "c5:1 | d5"},
        "warning",
        2,
        "change of key missing",
    ),
    ("stray_mark", {"Flute": r"\sf \mf c5:1"}, "warning", 1, "sf and mf stand at one place"),
    ("stray_mark", {"Flute": r"c5:1 | \chord=Am \chord=A7 c5"}, "warning", 2, "two chord symbols"),
    ("stray_mark", {"Flute": "c5:1 | c5=f | d5=a"}, "warning", 2, "typed as lyrics, 2 in all"),
    ("stray_mark", {"Flute": r"\p \f c5:1"}, "warning", 1, "p and f stand at one place"),
    ("measure_length", {"Flute": "c5:1 | c5:2 d5 e5:4 | c5:1"}, "error", 2, "5 beats"),
    ("measure_length", {"Flute": "c5:1 | \\len=5/4 c5:2 d5 e5:4 | c5:1"}, "warning", 2, "in 4/4"),
    ("measure_length", {"Flute": "c5:1 | \\len=3/4 c5:2. | c5:1"}, "warning", 2, "too short"),
    ("broken_repeat", {"Flute": "c5:1 |: d5 | e5"}, "error", 2, "never ends"),
    ("broken_repeat", {"Flute": "c5:1 :| d5 | e5 :| f5"}, "warning", 3, "perhaps at bar 2"),
    ("broken_repeat", {"Flute": "c5:1 | [1 d5 :| [3 e5 | f5"}, "warning", 2, "times 1, 3"),
    ("broken_repeat", {"Flute": 'c5:1 | d5 "D.S. al Fine"'}, "error", 2, "no segno"),
    ("broken_repeat", {"Flute": 'c5:1 | d5 "D.C. al Fine"'}, "error", 2, "no Fine"),
    ("broken_repeat", {"Flute": 'c5:1 | d5 "D.C. al Coda"'}, "error", 2, "no coda"),
    ("broken_repeat", {"Flute": "c5:1 | \\segno d5 | e5"}, "warning", 2, "no D.S."),
    ("odd_key", strings("\\key=1 c5:1", "c5:1"), "warning", 1, "has 1 sharp"),
    ("odd_key", {"Flute": IN_D}, "warning", 1, "Should it have 2 sharps?"),
    ("odd_clef", {"Violin": "c5:1 | \\clef=C3 c4"}, "warning", 2, "alto clef"),
    ("odd_clef", {"Cello": "c3:1 | \\clef=G a4 | " + times("c3", 4)}, "warning", 3, "bass clef"),
    ("out_of_range", {"Violin": "g3:1 | f3"}, "error", 2, "F3 is below"),
    ("out_of_range", {"Clarinet in Bb": "c5:1 | bb2"}, "error", 2, "written C3"),
    ("out_of_range", {"Flute": "c5:1 | \\8va a6 \\8end | c5"}, "warning", 2, "above"),
    ("out_of_range", {"Kontakt 01": "c1:4 e5 g5 e5"}, "warning", 1, "keyswitch"),
    ("unplayable", {"Oboe 1": "c5:1 | c5+e5"}, "warning", 2, "one player"),
    ("unplayable", {"Violin": "c5:1 | g3+b3"}, "warning", 2, "the G string"),
    ("unplayable", {"Cello": "c3:1 | d2+g2+d3+a3+c4"}, "warning", 2, "no hand"),
    ("odd_note", {"Flute": TUNE, "Oboe": SLIPPED, "Violin": TUNE}, "warning", 2, "be A5?"),
    (
        "odd_note",
        {"Flute": TUNE, "Clarinet in Bb": SLIPPED, "Violin": TUNE},
        *("warning", 2, "B♭5 on beat 2 leaves the line that it doubles with Flute and Violin"),
    ),
    ("odd_note", {"Flute": f"{TUNE} | {SLIPPED} | {TUNE}"}, "warning", 6, "bar 2 and bar 10"),
    ("bad_tie", strings("r:2 d5 | d5:1", "r:2 d5~ | d5:1"), "warning", 1, "D5 on beat 3 is not"),
    ("bad_tie", WINDS_TIED | {"Clarinet": TIED.replace("~", "")}, "warning", 1, "a tie missing?"),
    ("unclosed", {"Viola": '"pizz." c4:4 d4 e4 f4 | R | g4( a4) g4( e4)'}, "warning", 3, "slurs"),
    ("unclosed", {"Viola": '"pizz." c4:4 d4 e4 f4 | g4:1 | a4'}, "warning", 2, "long notes"),
    ("unclosed", {"Viola": '"pizz." c4:4 r r r | c4 r r r | "pizz." c4 r r r'}, "note", 3, "again"),
    (
        "unclosed",
        strings(
            f'"con sord." c5:1 | R | {times("c5", 8)}',
            f'"con sord." c5:1 | R | "senza sord." {times("c5", 8)}',
        ),
        *("warning", 3, "taken their mutes off"),
    ),
    ("unclosed", {"Viola": f'"div." c4+e4:1 | {times("c4", 8)}'}, "note", 2, "unis."),
    ("unclosed", {"Flute": f"c5:1 | \\8va {times('c5', 18)} \\8end"}, "warning", 2, "octave"),
    ("unclosed", {"Flute": f'c5:1 | "rit." {times("c5", 12)}'}, "note", 2, "a tempo"),
    ("no_time", {"Oboe": "c5:1 | \\to=English_Horn c4"}, "warning", 2, "english horn"),
    ("no_time", {"Violin": 'c5:2 "con sord." d5'}, "warning", 1, "mute on"),
    ("no_time", {"Timpani": "f2:4 a2 c3 d3 | e3:1"}, "note", 2, "fifth pitch"),
    ("missing_dynamic", strings("c5:1", "\\mf c5:1"), "warning", 1, "others have mf"),
    (
        "missing_dynamic",
        {"Flute": "\\p c5:1 | R*9 | c5", "Cello": f"\\p c3:1 | \\ff {times('c3', 10)}"},
        *("warning", 11, "after 9 bars of rest"),
    ),
    ("missing_dynamic", strings("\\p c5:1 | c5", "\\p c5:1 | \\f c5"), "warning", 2, "rhythm"),
    ("stray_mark", {"Flute": "c5:1 | R | \\p R | R | \\f c5"}, "warning", 3, "under a rest"),
    ("stray_mark", {"Flute": "\\p \\p c5:1"}, "warning", 1, "twice"),
    ("stray_mark", strings("\\p c5:1", "\\ff c5:1"), "warning", 1, "Should it be ff?"),
    ("stray_mark", strings("\\fermata c5:1", "c5:2 d5"), "warning", 1, "play on through"),
    ("stray_mark", {"Flute 1": '"a 2" c5:1'}, "warning", 1, "one player"),
    ("stray_mark", {"Flute": "\\mark=A c5:1 | \\mark=C c5 | \\mark=B c5"}, "warning", 3, "follows"),
    ("stray_mark", {"Flute": "c5:1", "Click": "c4:1"}, "warning", None, "click track"),
    ("stray_mark", {"Flute": "c5:1", "MIDI 05": "R"}, "warning", None, "empty track"),
    ("lyrics", {"Soprano": "c5:4=Sing d5=we r e5"}, "warning", 1, "no syl"),
    ("lyrics", {"Soprano": "c5:2=Sing d5=glo-"}, "warning", 1, "hyphen"),
    ("missing_text", {"Flute": "c5:1"}, "note", 1, "no tempo"),
    ("missing_text", {"Flute 01": "\\tempo=60 c5:1"}, "warning", None, "'Flute 1'"),
    ("cautionary", {"Flute": "f#5:1 | f5"}, "note", 2, "the F♯ of bar 1"),
    ("no_letters", strings(times("c5:1", 40)), "note", 1, "no rehearsal marks"),
    (
        "wrong_transposition",
        {"Flute": times(TUNE, 6), "Oboe": times(TUNE, 6), "Violin": times(A_TONE_UP, 6)},
        *("warning", 1, "2 semitones lower"),
    ),
]

CUSTOMS = [
    ("unclosed", {"Viola": '|: "arco" c4:1 | "pizz." c4:4 r r r :|'}),
    ("unclosed", {"Viola": '"pizz." c4:4 r r r |: c4 r r r | c4 r r r :|'}),
    ("stray_mark", {"Flute": r"\f c5:32 \sf d5:32 r:16 r:8 r:4 r:2"}),
    ("stray_mark", {"Oboe 1": '"1. solo" c5:2 d5', "Oboe 2": '"1. solo" c5:2 r'}),
    ("unclosed", strings("c5:4( d5) e5 f5", '"pizz." c4:4 d4 e4 f4')),
    ("missing_dynamic", strings(r"R | \p c5:1 | c5", r'\f c5:1 | "dim." c5 | c5')),
    (
        "missing_dynamic",
        strings(r'\p "cresc." c5:1 | c5 | c5 | c5', r'\p c5:1 | c5 | "cresc." c5 | c5'),
    ),
    ("missing_dynamic", strings(r"\p c5:1 | R | R", r'\p c5:1 | "cresc." c5 | c5')),
    ("unclosed", strings("c5:4 d5 e5 f5 | c5:1", '"pizz." c4:4 r c4 r | c4 r r r')),
    ("unclosed", {"Viola": '"pizz." c4:4 r r r || "arco" c4:1'}),
    ("stray_mark", {"Flute": r'\p c5:1 | c5 | "più" c5:2 \f c5 | "sempre pp" c5:1'}),
    ("unplayable", {"Flute 1": '"opt. 8vb" c5+c6:1'}),
    ("lyrics", {"Alto": 'c4:4=a d4=b e4=c f4=d | r:1 | "hum" c4:4 d4 e4 f4 | c4=a d4=b e4=c f4=d'}),
    *(
        ("unclosed", {"Viola": f'"pizz." c4:4 d4 e4 f4 | "{word}" c4( d4) e4( f4)'})
        for word in ("ord.", "bowed", "col legno")
    ),
    ("no_time", {"Trumpet in Bb": 'c5:2 "plunger" c5 | "open" c5:1'}),
    ("unplayable", {"Tuba": "c2+c3:1"}),
    ("measure_length", {"Flute": "\\len=1/4 c5:4 | c5:1 | \\len=3/4 c5:2."}),
    ("measure_length", {"Flute": "c5:1 | \\len=3/4 c5:2. :| \\len=1/4 c5:4 | c5:1"}),
    ("measure_length", {"Flute": "c5:1 | \\len=1/2 c5:2 | \\len=1/2 c5:2 | c5:1"}),
    ("measure_length", {"Flute": 'c5:1 | \\len=6/4 "Cadenza" c5:1 d5:2 | c5:1'}),
    ("measure_length", {"Flute": "c5:1 | \\len=6/4 \\fermata c5:1 d5:2 | c5:1"}),
    ("broken_repeat", {"Flute": "c5:1 :| d5 |: e5 | [1 f5 :| [2 g5 | a5"}),
    ("broken_repeat", {"Flute": 'c5:1 "Fine" | d5 "D.C. al Fine"'}),
    ("broken_repeat", {"Flute": "c5:1 :| d5 || e5 :| f5"}),
    ("odd_key", {"Flute": "\\key=2 d5:1", "Oboe": "\\key=2 d5:1", "Timpani": "d3:1"}),
    ("odd_clef", {"Cello": f"c3:1 | \\clef=C4 {times('e4', 4)} | \\clef=F {times('c3', 4)}"}),
    ("wrong_transposition", {"Horn in F": times(TUNE, 4), "Tuba in Bb": times("c2:1", 16)}),
    ("out_of_range", {"Tenor": times("c5:4 e5 g5 e5", 3)}),
    ("out_of_range", {"Flute": "c5:1 | R | \\to=Alto_Flute g3"}),
    ("unplayable", {"Oboes 1, 2": "c5+e5:1", "Violin": 'g3+d4+b4+g5:1 | "div." g3+b3'}),
    ("odd_note", {"Flute": TUNE, "Oboe": TUNE.replace("g5 a5", "g5 b5")}),
    ("stray_mark", {"Guitar": '"pm" e3:1 | "What now?" e3'}),
    ("bad_tie", WINDS_TIED | {"Violin": TIED.replace("~", "")}),
    ("bad_tie", WINDS_TIED | dict.fromkeys(("Piccolo", "Clarinet"), TIED.replace("~", ""))),
    ("bad_tie", WINDS_TIED | {"Clarinet": "c5:2 d5( | d5:4) e5 f5:2"}),
    ("bad_tie", {"Flute": "c5:1~ | c5", "Piano": ["c5+e5:1~ | c5+e5", "c3:1 | c3"]}),
    ("unclosed", {"Viola": '"pizz." c4:4 d4 e4 f4 | "arco" g4( a4) g4( e4) | "pizz." c4 r r r'}),
    ("unclosed", {"Viola": '"pizz." c4:4 d4 e4 f4 || g4( a4) g4( e4)'}),
    ("unclosed", {"Viola": f'"con sord." {times("c4:1", 12)} | "rit." c4 | c4'}),
    (
        "no_time",
        {"Oboe": "c5:1 | R | \\to=English_Horn R*3 | c4", "Violin": 'c5:1 | R*4 | "con sord." c5'},
    ),
    ("missing_dynamic", strings('"p dolce" c5:1', "\\p c5:1")),
    ("missing_dynamic", strings("\\f c5:1 | c5", "R | \\f c5:1")),
    ("stray_mark", {"Piano": ["\\p R", "c3:1"], "Flute": "\\> c5:2 \\! \\pp r"}),
    ("stray_mark", {"Flutes 1, 2": '"a 2" c5:1', "Trombone": "R"}),
    ("stray_mark", {"Flute": "\\mark=A c5:1 | \\mark=B c5 || \\mark=A c5"}),
    ("lyrics", {"Soprano": "c5:4=Glo- d5 e5 f5 | g5=ry c5(=be d5 e5)"}),
    ("missing_text", {"Flute": '"Mit Schwung" c5:1'}),
    ("cautionary", {"Flute": "f#5:2 f5 | f5:1 | f#5 | \\key=-1 f5"}),
    ("no_letters", strings("\\mark=A " + times("c5:1", 40))),
]


@pytest.mark.parametrize(("kind", "staves", "severity", "measure", "words"), SLIPS)
def test_a_slip_is_one_finding(kind, staves, severity, measure, words):
    (remark,) = found(staves, kind)
    assert (remark.kind, remark.severity, remark.measure) == (kind, severity, measure)
    assert words in remark.message


@pytest.mark.parametrize(("kind", "staves"), CUSTOMS)
def test_a_custom_is_no_finding(kind, staves):
    assert [remark.message for remark in found(staves, kind)] == []


def test_every_kind_has_a_check_and_a_custom():
    assert tuple(CHECKS) == MUSIC_KINDS
    assert {kind for kind, _ in CUSTOMS} == {*MUSIC_KINDS}


def test_a_tie_to_another_pitch_is_an_error_and_one_to_nothing_a_warning():
    head, _, tail = piece({"Flute": "c5:1~ | c5"}).rpartition(b"72</pitch><tpc>14</tpc><tpc2>14")
    other = head + b"74</pitch><tpc>16</tpc><tpc2>16" + tail
    (remark,) = check_music(Copy(as_score(other).full), ["bad_tie"])
    assert (remark.severity, "C5 is tied to D5" in remark.message) == ("error", True)
    (remark,) = found({"Flute": "c5:1~ | R"}, "bad_tie")
    assert (remark.severity, remark.measure) == ("warning", 1)


@pytest.mark.parametrize(("name", "count"), [("Horn", 1), ("Harp", 0)])
def test_a_tie_over_another_note_is_reported_unless_the_instrument_rings_on(name, count):
    tied = piece({name: "c5:2~ c5:4 d5"}).split(b"</Chord>")
    tied[1], tied[2] = tied[2], tied[1]
    over = b"</Chord>".join(tied).replace(b"1/2</fractions>", b"3/4</fractions>")
    remarks = check_music(Copy(as_score(over).full), ["bad_tie"])
    assert ["passes over" in remark.message for remark in remarks] == [True] * count


def test_a_staff_for_two_voices_has_the_range_of_both():
    low = r"\clef=F f2:4=la g2=la f2=la g2=la | f4:1=la"
    assert found({"Tenor/Bass": low}, "out_of_range") == []
    (remark,) = found({"Tenor": low}, "out_of_range")
    assert "F4 is above the tenor's highest note, D4" in remark.message


@pytest.mark.parametrize(("by", "count"), [(27, 1), (-12, 1), (3, 0)])
def test_an_octave_line_that_was_dragged_over_other_notes_is_reported(by, count):
    dragged = f'<Segment><off2 x="{by}" y="0"/></Segment></Ottava>'.encode()
    content = piece({"Flute": r"\8va c6:1 \8end | c6 | c6"}).replace(b"</Ottava>", dragged)
    assert len(check_music(Copy(as_score(content).full), ["stray_mark"])) == count


def test_a_line_that_was_retyped_is_read_by_its_words():
    head, _, tail = piece(strings(r"\< c5:1 | c5 \! | c5")).partition(
        b"<HairPin><subtype>0</subtype>"
    )
    retyped = head + b"<HairPin><subtype>3</subtype><beginText>cresc.</beginText>" + tail
    (line,) = markings.swells(as_score(retyped).full.music.staves[0])
    assert markings.swell_word(line) == "cresc."


def test_a_tremolo_over_plucked_chords_lacks_no_pizzicato():
    plucked = dict.fromkeys(("Violin 1", "Violin 2", "Cello"), '"pizz." c5:4 r r:2')
    assert len(found(plucked | {"Viola": "c4:2 r"}, "unclosed")) == 1
    assert found(plucked | {"Viola": "c4:2/r8 r"}, "unclosed") == []


@pytest.mark.parametrize(("clarinet", "count"), [("p", 1), ("f", 0)])
def test_an_entry_after_a_short_rest_lacks_the_dynamic_that_all_the_others_have(clarinet, count):
    def wind(letters, last):
        return rf"\f c5:1 | \{letters} c5 | c5 | {last}"

    winds = {"Flute": wind("p", "c5"), "Oboe": wind("p", "R"), "Clarinet": wind(clarinet, "R")}
    remarks = found(winds | {"Viola": r"\f c4:1 | R*2 | c4:1"}, "missing_dynamic")
    assert sum("no dynamic at this entry" in each.message for each in remarks) == count


def test_a_verse_that_stops_before_the_others_is_found_and_a_refrain_is_not():
    def hymn(*lengths):
        text = piece({"Soprano": times("c5:4=la d5=la e5=la f5=la", 4)}).decode().split("<Lyrics>")
        more = (
            "".join(
                f"<Lyrics><no>{no}</no><text>lo</text></Lyrics>"
                for no, length in enumerate(lengths, 1)
                if at < length
            )
            for at in range(16)
        )
        sung = text[0] + "".join(f"{a}<Lyrics>{b}" for a, b in zip(more, text[1:], strict=True))
        return check_music(Copy(as_score(sung.encode()).full), ["lyrics"])

    (remark,) = hymn(16, 10)
    assert (remark.measure, "verse 3 has no words for 6 notes" in remark.message) == (3, True)
    assert hymn(10, 10) == []


@pytest.mark.parametrize(("name", "words"), [("Alto Sax", "is in E♭"), ("Horn in F", "says F")])
def test_a_name_that_disagrees_with_its_transposition(name, words):
    (remark,) = found({name: "c4:1"}, "wrong_transposition", transpositions={name: (0, 0)})
    assert words in remark.message


def test_an_amateur_has_less_range():
    staves = {"Flute": "c7:1"}
    assert (len(found(staves, "out_of_range")), len(found(staves, "out_of_range", "amateur"))) == (
        0,
        1,
    )


def test_one_cause_is_one_finding():
    lacking = strings("\\p c5:1") | {"Flute": "c5:1", "Oboe": "c5:1", "Horn": "\\p c4:1"}
    (remark,) = found(lacking | {"Bassoon": "\\p c3:1"}, "missing_dynamic")
    assert [each.name.plain for each in (remark.instrument, *remark.others)] == ["Flute", "Oboe"]
    assert [mark["staff"] for mark in remark.fix.arguments["marks"]] == [5, 6]
    # A note that is out of range also leaves its doubling.
    fallen = {"Flute": TUNE, "Oboe": TUNE, "Violin": TUNE.replace("g5 a5", "g5 f#3")}
    assert (len(found(fallen, "out_of_range")), found(fallen, "odd_note")) == (1, [])


@pytest.mark.parametrize(
    ("title", "composer"),
    [
        ("Untitled score", "Composer / arranger"),
        ("Partitura sin título", "Compositor / arreglista"),
    ],
)
def test_the_templates_words_are_found_with_their_fix(title, composer):
    options = {"title": title, "composer": composer}
    remarks = found({"Flute": "\\tempo=60 c5:1"}, "missing_text", **options)
    assert sorted(list(r.fix.arguments.items()) for r in remarks) == [
        [("composer", "")],
        [("title", "")],
    ]


def test_an_extra_note_that_is_set_back_over_the_others_is_found():
    back = b"<location><fractions>-1/4</fractions></location><Rest>"
    overfull = piece({"Flute": "c5:1 | c5:2 d5 r:4"}).replace(b"<Rest>", back)
    (remark,) = check_music(Copy(as_score(overfull).full), ["measure_length"])
    assert (remark.severity, remark.measure, "5 beats" in remark.message) == ("error", 2, True)


def test_a_staff_that_only_borrows_a_sound_is_not_held_to_its_range():
    sounds = {"Melody": "wind.flutes.flute"}
    (remark,) = found({"Melody": "c5:1 | f3"}, "out_of_range", sounds=sounds)
    assert remark.severity == "note"


def test_no_dynamic_is_offered_for_an_entry_into_a_crescendo():
    others = rf'\pp c4:1 | "cresc." {times("c4", 10)}'
    (entry,) = found(strings(r"\f c5:1 | R*9 | c5:1", others), "missing_dynamic")
    assert (entry.measure, entry.fix) == (11, None)


def test_two_hairpins_that_contradict_are_found():
    assert found({"Flute": r"\< c5:1 | \! \> c5 | \! c5"}, "stray_mark") == []
    rising = piece({"Flute": r"\< c5:1 | \! c5"}).decode()
    start = re.search('<Spanner type="HairPin"><HairPin>.*?</Spanner>', rising)[0]
    both = rising.replace(start, start + start.replace("<subtype>0", "<subtype>1"))
    (remark,) = check_music(Copy(as_score(both.encode()).full), ["stray_mark"])
    assert "a crescendo and a diminuendo" in remark.message


def test_a_hidden_change_of_clef_and_a_wrong_sign_are_errors():
    hidden = piece({"Bassoon": r"c3:1 | \clef=C4 c4"}).replace(
        b"C4</transposingClefType>", b"C4</transposingClefType><visible>0</visible>"
    )
    (clef,) = check_music(Copy(as_score(hidden).full), ["odd_clef"])
    signed = piece({"Flute": r"c5:1 | \segno d5 | e5"}).replace(b"<label>segno", b"<label>coda")
    sign = check_music(Copy(as_score(signed).full), ["broken_repeat"])[0]
    assert [(each.severity, each.measure) for each in (clef, sign)] == [("error", 2)] * 2


@pytest.mark.parametrize(
    ("kind", "length", "said"), [(0, 3, "run into each other"), (1, 1, "same notes"), (1, 3, None)]
)
def test_hairpins_overlap_by_a_slip_unless_one_only_turns_into_its_opposite(kind, length, said):
    (rise, top), (other, end) = (
        line(measures=2),
        line("HairPin", length, f"<subtype>{kind}</subtype>"),
    )
    ends = [marked(top, end), bar(), bar()] if length == 1 else [marked(top), bar(), marked(end)]
    whole = as_score(score([marked(rise), marked(other), *ends]))
    messages = [remark.message for remark in check_music(Copy(whole.full), ["stray_mark"])]
    assert [said in message for message in messages] == [True] * bool(said)


def test_bar_numbers_that_go_back_are_a_warning_unless_they_begin_again():
    def found_with(offset):
        top = [*[bar()] * 6, bar(properties=f"<noOffset>{offset}</noOffset>"), bar()]
        full = as_score(score(top, [bar()] * 8, [bar()] * 8)).full
        return [(r.severity, r.measure) for r in check_music(Copy(full), ["measure_length"])]

    assert (found_with(-4), found_with(-6)) == ([("warning", 7)], [])


@pytest.mark.parametrize(
    ("words", "count"), [("cresc. al", 1), ("più", 1), ("poco", 1), ("poco a poco", 0)]
)
def test_an_expression_that_leads_to_its_dynamic_is_printed_after_it(words, count):
    full = as_score(score([marked(text(words, tag="Expression"), dynamic("ff"))])).full
    assert sum(r.subject == "order" for r in check_music(Copy(full), ["stray_mark"])) == count


@pytest.mark.parametrize("held", ["c4:1", "c4:2~ c4"])
def test_a_long_note_over_plucked_chords_lacks_no_pizzicato(held):
    plucked = dict.fromkeys(("Violin 1", "Viola", "Cello"), '"pizz." c5:4 r r:2')
    assert found(plucked | {"Violin 2": held}, "unclosed") == []


@pytest.mark.parametrize(("name", "count"), [("Flute 1", 1), ("Flute", 0)])
def test_a_stray_a_2_does_not_excuse_a_numbered_players_chord(name, count):
    assert len(found({name: '"a 2" c5:1 | c5+e5'}, "unplayable")) == count


def test_a_dynamic_in_an_empty_bar_may_stand_for_a_missing_note():
    (remark,) = found({"Clarinet": r"\fp c5:1 | \p R | \fp c5"}, "stray_mark")
    assert (remark.severity, "is a note missing" in remark.message) == ("warning", True)


def test_a_dynamic_under_a_rest_is_offered_to_the_entry_that_has_none():
    (remark,) = found({"Flute": r"\f c5:1 | R | \pp R | R | c5"}, "stray_mark")
    mark = {"kind": "dynamic", "measure": 5, "staff": 1, "text": "pp"}
    assert remark.fix.arguments == {"marks": [mark]}


def test_a_pair_of_players_may_lack_the_dynamic_of_a_tutti():
    tutti = dict.fromkeys(ORCHESTRA, r"\p c5:1 | \f c5")
    oboes = dict.fromkeys(("Oboe 1", "Oboe 2"), r'r:2 \p "cresc." c5:2 | c5:1')
    remarks = [r for r in found(tutti | oboes, "missing_dynamic") if r.measure == 2]
    assert [(r.severity, "Oboe 2" in r.message) for r in remarks] == [("warning", True)]


def test_an_entry_after_one_bar_of_rest_needs_the_level_that_the_others_have_reached():
    soft = strings(r"\f c5:1 | \pp c5 | c5")
    winds = {"Clarinet": r'\f c5:1 | R | "dolce" c5', "Bassoon": r"\f c3:1 | R | c3"}
    (remark,) = found(winds | soft, "missing_dynamic")
    assert (remark.severity, remark.message[:16]) == ("warning", "Bassoon, bar 3: ")


@pytest.mark.parametrize(
    ("rest", "warned"),
    [
        ("R*4 |", True),
        ('"to English horn" R | R*3 |', False),
        ("R*4 ||", False),
        ("R*3 | \\system=attacca R ||", True),
    ],
    ids=["no notice", "a notice", "a new movement", "attacca"],
)
def test_a_change_of_instrument_needs_a_notice_in_the_rest_before_it(rest, warned):
    remarks = found({"Oboe": rf"c5:1 | c5 | c5 | {rest} \to=English_Horn c4 | c4"}, "no_time")
    notice = {"kind": "text", "measure": 4, "staff": 1, "text": "to English Horn"}
    assert [each.fix.arguments for each in remarks] == [{"marks": [notice]}] * warned


@pytest.mark.parametrize(("count", "ends"), [(3, [2]), (2, [])])
def test_empty_bars_at_the_end_are_reported(count, ends):
    remarks = found({"Flute": f"c5:1 | R*{count}"}, "measure_length")
    assert [each.measure for each in remarks] == ends


@pytest.mark.parametrize(("resting", "severities"), [(1, ["warning"]), (2, [])])
def test_a_bar_that_only_one_player_leaves_out_of_a_doubled_line_is_reported(resting, severities):
    whole, cut = (f"{TUNE} | {middle} | {TUNE}" for middle in ("g4:4 a4 b4 d5", "R"))
    lines = [cut] * resting + [whole] * 3
    remarks = found(
        dict(zip(("Flute", "Oboe", "Violin", "Piano"), lines, strict=False)), "odd_note"
    )
    assert [each.severity for each in remarks if each.measure == 5] == severities


@pytest.mark.parametrize(("bar", "count"), [(r"c5:4 \sf r c5:2", 1), (r"c5:4 \sf c5 r:2", 0)])
def test_an_accent_under_a_rest_has_lost_its_note(bar, count):
    remarks = found({"Oboe 2": bar}, "stray_mark")
    assert [(each.severity, each.fix) for each in remarks] == [("warning", None)] * count


def test_endings_go_by_their_printed_numbers_and_the_second_must_follow_the_repeat():
    written = piece({"Flute": "|: c5:1 | [1 d5 | e5 :| f5 | [2 g5 | a5"})
    for_playback = written.replace(b"<endings>1<", b"<endings>2<")
    assert for_playback != written
    (remark,) = check_music(Copy(as_score(for_playback).full), ["broken_repeat"])
    assert (remark.measure, "starts only in bar 5" in remark.message) == (3, True)


@pytest.mark.parametrize(("after", "count"), [("", 1), ("<Tempo><text>Presto</text></Tempo>", 0)])
def test_a_final_barline_in_the_middle_is_a_doubt(after, count):
    end = "<BarLine><subtype>end</subtype></BarLine>"
    full = as_score(score([bar(note(60) * 4 + end), bar(after + note(60) * 4)])).full
    assert len(check_music(Copy(full), ["broken_repeat"])) == count
