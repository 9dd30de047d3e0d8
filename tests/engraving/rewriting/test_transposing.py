"""Each case states a part and a reader, and what that reader should see."""

import random

import pytest

from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.versions import asked_by_also
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.position import Position
from castoff.engraving.parts import derive, lineup, versions
from castoff.engraving.parts.derive import with_planned_parts
from castoff.engraving.proof.audit import differences
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.questions import questions
from castoff.engraving.proof.music.transpositions import wrong_transposition
from castoff.engraving.proof.music.versions import substitutes
from castoff.engraving.revising.remaking import assign
from castoff.engraving.revising.transposed import transposed
from castoff.engraving.rewriting import transposing
from castoff.engraving.score.part_edits import ForReader
from castoff.engraving.style.profiles import default_profile
from tests.engraving.cues.band import finished
from tests.support.notation import marked, piece, read_back, sounded
from tests.support.scores import as_score


def with_version(score, to, part=1, **asked):
    reader = ForReader(to, **asked)
    recipe = versions.of_the_whole(score, reader)
    if part is not None:
        recipe = versions.of_a_part(versions.model_named(score, part), reader)
    return derive.with_planned_parts(score, [lineup.plan_for(score.full, recipe)])


def version(staves, to, part=1, **asked):
    content = staves if isinstance(staves, bytes) else piece(staves)
    made = with_version(as_score(content), to, part, **asked).parts[-1]
    assert differences(made) == []
    return made


def seen(staff):
    """Each measure's clef and signature where they change, and its notes as they are written."""
    found, last = [], (None, None)
    for number, measure in enumerate(staff.measures, 1):
        key = staff.keys.at(here := Position(number))
        now = (staff.clefs.at(here).written, key.written if key.ordinary else "none")
        signs = [f"{new}:" for old, new in zip(last, now, strict=True) if old != new]
        notes = ("+".join(note.written.name for note in chord.notes) for chord in measure.played)
        found.append(" ".join([*signs, *notes]) or "-")
        last = now
    return " | ".join(found)


def page(part):
    return seen(read_back(part).staves[0])


def roots(draft):
    return [int(note.text) for note in draft.alone()[0].iter("root", "bass")]


@pytest.mark.parametrize(
    ("instrument", "line", "to", "name", "written"),
    [
        ("Horn in D", r"\key=2 d4:2 f#4", "F", "Horn in F (originally in D)", "G: 3: A4 C♯5"),
        (
            "Horn 1 in E♭",
            r"\key=-3 eb4:1",
            "Horn in F",
            "Horn 1 in F (originally in E♭)",
            "G: -2: B♭4",
        ),
        ("Trumpet in D", r"\key=2 d5:1", "Bb", "Trumpet in B♭ (originally in D)", "G: 4: E5"),
        ("Trumpet in B♭", r"\key=-2 bb4:1", "C", "Trumpet in C (originally in B♭)", "G: -2: B♭4"),
        (
            "Clarinet in A",
            r"\key=5 b4:2 d#5",
            "Bb",
            "Clarinet in B♭ (originally in A)",
            "G: -5: D♭5 F5",
        ),
        ("Euphonium", r"\key=-2 bb2:1", "Euphonium T.C.", "Euphonium T.C.", "G: 0: C4"),
        ("Baritone B.C.", r"\key=-2 bb2:1", "treble clef", "Baritone T.C.", "G: 0: C4"),
        ("Trombone 2", r"\key=-2 bb2:1", "Bb", "Trombone 2 T.C.", "G: 0: C4"),
        ("Tuba", r"\key=-3 eb2:1", "Eb Tuba T.C.", "E♭ Tuba T.C. (for Tuba)", "G: 0: C4"),
        ("Horn in F", r"\key=-1 f4:1", "Alto Sax", "Alto Saxophone (for Horn in F)", "G: 2: D5"),
        ("Tuba", r"\key=-2 bb1:2 f2", "Bb", "Tuba in B♭ T.C.", "G: 0: C4 G4"),
        ("Tuba", r"\key=-2 bb1:2 f2", "Eb", "Tuba in E♭ T.C.", "G: 1: G3 D4"),
        ("Tuba", r"\key=-3 eb2:1", "Eb Bass T.C.", "E♭ Tuba T.C. (for Tuba)", "G: 0: C4"),
        (
            "Baritone Sax",
            r"\key=-3 eb3:1",
            "bass clef",
            "Baritone Sax in C (bass clef, originally in E♭)",
            "F: -3: E♭3",
        ),
        (
            "Bass Clarinet",
            r"\key=-2 bb2:1",
            "bass clef",
            "Bass Clarinet in B♭ (bass clef)",
            "F: 0: C3",
        ),
        ("Violin", r"\key=0 c4:1", "Guitar", "Guitar (for Violin)", "G8vb: 0: C4"),
        (
            "Horn in F",
            r"\key=-2 bb2:1",
            "Horn in Bb basso",
            "Horn in B♭ (originally in F)",
            "G: 0: C4",
        ),
        ("Viola", r"\key=0 c4:1", "treble clef", "Viola (treble clef)", "G: 0: C4"),
        ("Tenor", r"\clef=C4 c4:1=la", "treble clef", "Tenor (treble clef)", "G8vb: 0: C4"),
        ("Cello", r"\key=1 g2:2 d3", "Violin", "Violin (for Cello)", "G: 1: G3 D4"),
    ],
)
def test_what_another_reader_sees(instrument, line, to, name, written):
    part = version({instrument: line}, to)
    assert (part.name, page(part)) == (name, written)


def test_a_change_of_crook_and_its_words_are_gone_for_a_horn_in_f():
    horn = r'\key=2 d4:1 | "muta in Es" R | \to=Horn_in_E♭ \key=-3 eb4:1'
    part = version({"Horn in D": horn}, "Horn in F")
    staff = read_back(part).staves[0]
    assert (part.name, seen(staff)) == (
        "Horn in F (originally in D, E♭)",
        "G: 3: A4 | - | -2: B♭4",
    )
    assert (marked(staff), staff.held.changes) == ([], [])


def test_one_who_doubles_still_takes_up_the_other_instrument():
    part = version({"Clarinet in A": r"\key=0 c5:1 | \to=Bass_Clarinet c3:1"}, "Bb")
    assert page(part) == "G: 2: D5 | D4"


def test_a_natural_horn_stays_without_a_signature_but_a_saxophone_gets_one():
    staves = {"Horn in D": "d4:1 | f#4", "Violin": r"\key=1 d5:1 | d5"}
    assert page(version(staves, "F")) == "G: none: A4 | C♯5"
    assert page(version(staves, "Alto Saxophone")) == "G: 4: B4 | D♯5"


def test_a_trill_keeps_its_upper_note_where_the_signature_no_longer_implies_it():
    trill = b"<Chord><Ornament><subtype>ornamentTrill</subtype></Ornament>"
    content = piece({"Horn in D": "e4:1", "Violin": r"\key=1 d5:1"}).replace(b"<Chord>", trill, 1)
    assert version(content, "F").alone()[0].findtext(".//intervalAbove") == "second,major"


def test_an_accidental_over_a_trill_is_respelt():
    flat = b"<Accidental><subtype>accidentalFlat</subtype></Accidental>"
    trill = b"<Chord><Ornament>%s<subtype>ornamentTrill</subtype></Ornament>" % flat
    part = version(piece({"Flute": r"\key=0 a4:1"}).replace(b"<Chord>", trill), "Bb")
    assert part.alone()[0].findtext(".//Ornament/Accidental/subtype") == "accidentalNatural"


def test_a_substitute_has_whole_phrases_moved_and_is_asked_about_the_rest():
    horn = "f4:2 g4 | a4:1 | R | c3:2( e3 | g3:1) | R | c3:2 c6"
    score = with_version(as_score(piece({"Horn in F": horn})), "Alto Sax")
    (part,), (question,) = score.parts, questions(score)
    assert sounded(read_back(part).staves[0])[:5] == ["f4 g4", "a4", "-", "c4 e4", "g4"]
    assert (question.kind, question.measure, differences(part)) == ("out_of_range", 7, [])
    assert "Bar 4-7" in next(versions.cautions_for(part)).text.replace("\u2013", "-")


def test_a_bassoon_gets_the_tenor_clef_only_for_high_passages():
    line = r"\key=0 c3:1 | e3 | a4:2 bb4 | c5 bb4 | a4 c5 | bb4 a4 | c3:1 | c2"
    assert [c for c in page(version({"Cello": line}, "Bassoon", octave=0)).split() if ":" in c] == [
        *("F:", "0:", "C4:", "F:")
    ]


@pytest.mark.parametrize(
    ("to", "name", "written", "fifths"),
    [
        ("Bb", "B♭ Instruments", "G: 1: G4 B4", 2),
        ("Eb", "E♭ Instruments", "G: 2: D5 F♯5", 3),
        ("bass clef", "Bass clef", "F: -1: F3 A3", 0),
    ],
)
def test_a_lead_sheet_keeps_its_lines_and_has_its_chords_moved(to, name, written, fifths):
    score = as_score(piece({"Voice": r"\key=-1 \chord=F7/A f4:2 a4"}, title="Tune"))
    part = with_version(score, to, None).parts[0]
    assert (part.name, page(part), differences(part)) == (name, written, [])
    assert roots(part) == [tpc + fifths for tpc in roots(score.full)]


def test_chord_diagrams_are_left_out_with_a_word_and_their_names_stay():
    content = piece({"Guitar": r"\chord=G g4:1"})
    content = content.replace(b"<Harmony>", b"<FretDiagram><Harmony>")
    part = version(content.replace(b"</Harmony>", b"</Harmony></FretDiagram>"), "Bb", None)
    assert (part.alone()[0].find(".//FretDiagram"), roots(part)) == (None, [17])
    assert "chord diagrams" in next(versions.cautions_for(part)).text


@pytest.mark.parametrize(
    ("staves", "to", "cause"),
    [
        ({"Snare Drum": "d2:1"}, "Bb", "no pitches"),
        ({"Piano": ["c5:1", "c3:1"]}, "Flute", "several staves"),
        ({"Flute": "c5:1"}, "Kazoo", "does not know"),
        ({"Flute": "c5:1"}, "Alto Saxophone in F", "does not come in F"),
    ],
)
def test_what_cannot_be_transposed_is_refused(staves, to, cause):
    with pytest.raises(InvalidArgument, match=cause):
        version(staves, to)


def test_a_version_of_one_player_follows_an_answer_to_who_plays():
    score = with_version(as_score(piece({"Horns 1, 2 in D": "d4+f#4:1 | a4"})), "F", "Horn 2")
    assert sounded(read_back(score.parts[0]).staves[0]) == ["d4", "a4"]
    after = finished(assign(score, 1, (2, 2), [1]))[0].score.settled()
    assert (after.parts[0].name, sounded(read_back(after.parts[0]).staves[0])) == (
        "Horn 2 in F (originally in D)",
        ["d4", "-"],
    )


def test_the_read_back_finds_a_note_or_a_key_that_was_transposed_wrongly(monkeypatch):
    score = as_score(piece({"Horn in D": r"\key=2 d4:1"}))
    with monkeypatch.context() as patch:
        patch.setattr(transposing, "_spelt", lambda tpc, key: tpc + 7)
        assert differences(with_version(score, "F").parts[0])
    monkeypatch.setattr(transposing.Transposer, "_keys", lambda *_: None)
    assert differences(with_version(score, "F").parts[0])


def moved(score, key=None, semitones=None):
    made = transposed(score, key, semitones)
    return made, Score.of(made.zipped)


def test_a_score_a_tone_lower_keeps_its_transposing_instruments_and_its_drums():
    staves = {
        "Soprano": r"\key=1 \chord=G g4:2=la c4=la",
        "Clarinet in B♭": r"\key=1 g4:1",
        "Snare Drum": "d2:1",
    }
    made, new = moved(as_score(piece(staves)), semitones=-2)
    assert (made.before, made.after) == ("G major or E minor", "F major or D minor")
    assert [seen(staff) for staff in new.full.music.staves[:2]] == ["G: -1: F4 B♭3", "G: 1: G4"]
    assert (sounded(new.full.music.staves[2]), roots(new.full)) == (["d2"], [13])
    assert [str(each) for each in made.warnings] == [
        "Soprano: It now goes too low for its usual range in bar 1."
    ]


@pytest.mark.parametrize(("key", "after", "by"), [("D", "D minor", -2), ("G minor", "G minor", 3)])
def test_a_key_is_taken_in_the_mode_of_the_piece(key, after, by):
    made, _ = moved(as_score(piece({"Violin": r"\key=1 b4:1 | e4"})), key)
    assert (made.before, made.after, made.semitones) == ("E minor", after, by)


@pytest.mark.parametrize("seed", range(40))
def test_any_part_for_any_reader_sounds_the_same_and_any_score_comes_back(seed):
    chance = random.Random(seed)
    key = chance.randint(-3, 3)
    scale = ["f", "c", "g", "d", "a", "e", "b"]
    names = [scale[n % 7] + "#" * (n // 7) + "b" * -(n // 7) for n in range(key - 2, key + 9)]
    bars = (" ".join(f"{chance.choice(names)}4:4" for _ in range(4)) for _ in range(4))
    own = chance.choice(["Horn in D", "Clarinet in A", "Oboe", "Trumpet in B♭", "Viola"])
    score = as_score(piece({own: rf"\key={key} " + " | ".join(bars)}))
    to = chance.choice(["Bb", "Eb", "F", "C", "Tenor Sax", "Euphonium T.C.", "Bassoon"])
    part = with_version(score, to, octave=0).parts[0]
    assert sounded(read_back(part).staves[0]) == sounded(score.full.music.staves[0])
    assert differences(part) == []

    by = chance.choice([-5, -2, 2, 5])
    _, there = moved(score, semitones=by)
    _, back = moved(there, semitones=-by)
    if abs(there.full.music.staves[0].keys.values[-1].written) < 5:
        assert seen(back.full.music.staves[0]) == seen(score.full.music.staves[0])


def test_a_trumpet_at_concert_pitch_has_a_fix_that_puts_it_in_its_key():
    content = piece({"Trumpet in B♭": r"\key=0 c5:1"}, transpositions={"Trumpet in B♭": (0, 0)})
    (found,) = wrong_transposition(Copy(as_score(content).full))
    assert found.fix.tool == "parts_transpose"
    assert page(version(content, **found.fix.arguments)) == "G: 2: D5"


@pytest.mark.parametrize("instrument", ["Piano", "Trumpet in B♭", "Tenor Sax"])
def test_a_lead_sheet_in_the_bass_clef_is_at_concert_pitch_and_on_the_staff(instrument):
    part = version({instrument: r"\key=-1 \chord=F f4:2 c5 | \chord=C7 e5:1"}, "bass clef", None)
    assert (page(part), roots(part)) == ("F: -1: F3 C4 | E4", [13, 14])


def test_a_saxophone_at_concert_pitch_is_put_in_its_key_when_asked_for_by_name():
    content = piece({"Alto Sax": r"\key=0 c4:1"}, transpositions={"Alto Sax": (0, 0)})
    assert page(version(content, "Alto Sax")) == "G: 3: A4"


def test_the_low_note_that_a_clarinet_in_b_flat_lacks_is_asked_about():
    score = with_version(as_score(piece({"Clarinet in A": r"\key=0 d3:1 | c#3"})), "Bb")
    assert [(each.kind, each.measure) for each in questions(score)] == [("out_of_range", 2)]


def test_notes_under_a_chord_symbol_are_spelt_as_plainly_as_it_is():
    part = version({"Voice": r"\key=4 \chord=C7 g4:2 c5 | \chord=C#7/E# b4:1"}, "Eb", None)
    assert page(part).startswith("G: -5: E5 A5")
    assert roots(part) == [17, 12, 16]


def test_timpani_without_a_signature_stay_without_in_another_key():
    _, new = moved(as_score(piece({"Violin": r"\key=2 d5:1", "Timpani": "d3:1"})), semitones=-2)
    assert [seen(staff) for staff in new.full.music.staves] == ["G: 0: C5", "F: none: C3"]


@pytest.mark.parametrize(
    ("line", "key", "cause"),
    [(r"\chord=Am e4:1", "G", "may be in C major or A minor"), ("c4:1", "G minor", "its mode")],
)
def test_a_key_whose_mode_is_in_doubt_is_refused(line, key, cause):
    with pytest.raises(InvalidArgument, match=cause):
        moved(as_score(piece({"Voice": line})), key)


@pytest.mark.parametrize("to", ["treble clef", "modern clefs"])
def test_a_choirs_old_clefs_go_and_every_voice_stays_in_its_octave(to):
    voices = {
        "Soprano": r"\clef=C1 c5:1",
        "Alto": r"\clef=C3 g3:1=la",
        "Quintus": r"\clef=C4 e3:1",
        "Tenor": r"\clef=C4 e3:1",
        "Bassus": r"\clef=C4 c3:1",
        "Bass": r"\clef=F g2:1",
    }
    assert [seen(staff) for staff in read_back(version(voices, to, None)).staves] == [
        *("G: 0: C5", "G: 0: G3", "G8vb: 0: E3", "G8vb: 0: E3", "F: 0: C3", "F: 0: G2")
    ]


@pytest.mark.parametrize(
    ("instrument", "line", "to", "written"),
    [
        ("Voice", r"\key=1 \chord=Em e4:2 \chord=B7 d#4", "Bb", "G: 3: F♯4 E♯4"),
        ("Tenor Sax", r"\key=-2 bb2:2 d3", "C", "G8vb: -2: B♭2 D3"),
        ("Horn in E♭", r"\key=-3 eb4:1 | eb2 | bb2", "F", "G: -2: B♭4 | F: B♭2 | F3"),
        ("Clarinet in A", r"\key=0 c5:1 | \to=Flute c6:1", "Bb", "G: 2: D5 | 0: C6"),
        ("Flute", "c5:1 | a7 | g7 | c6", "Violin", "G: 0: C4 | A6 | G6 | C5"),
    ],
)
def test_spelling_clef_and_octave_are_those_that_the_reader_expects(instrument, line, to, written):
    assert page(version({instrument: line}, to)) == written


def test_a_wind_player_is_not_told_to_pluck():
    part = version({"Viola": '"pizz." c4:1 | "arco" e4 | "dolce" g4'}, "Clarinet")
    assert "pizz." not in str(marked(read_back(part).staves[0]))
    assert "dolce" in str(marked(read_back(part).staves[0]))
    assert "left out: 'pizz.', 'arco'" in str(list(versions.cautions_for(part)))


def test_a_piece_in_the_minor_is_not_put_into_a_major_key():
    with pytest.raises(InvalidArgument, match="ends in E minor"):
        transposed(as_score(piece({"Cello": r"\key=1 e3:1"})), "D major", None)


def test_words_that_name_the_old_key_are_warned_of():
    staves = {"Timpani": '"G, D" g2:1', "Guitar": '"Capo 2" g3:1', "Flute": '"a tempo" g5:1'}
    warned = str(transposed(as_score(piece(staves, title="Minuet in G")), None, -2).warnings)
    assert all(said in warned for said in ("Minuet in G", "G, D", "Capo 2"))
    assert "a tempo" not in warned


@pytest.mark.parametrize(
    ("instrument", "text", "to", "left"),
    [
        ("Horn in D", "Solo in D", "F", ["1 Solo"]),
        ("Horn in D", "in D con sord.", "F", ["1 con sord."]),
        ("Horn in D", "muta in D", "F", []),
        ("Violin", "arco, dolce", "Flute", ["1 dolce"]),
        ("Viola", "con sord. e dolce", "Clarinet", ["1 dolce"]),
        ("Trumpet in B♭", "remove mute", "Clarinet", []),
        ("Violin", "pizz., dim.", "Flute", ["1 dim."]),
        ("Violin", "arco 2nd time only", "Flute", []),
        ("Violin", "Tacet 1st time, pizz.", "Flute", ["1 Tacet 1st time"]),
        ("Violin", "pizz. (2nd time only)", "Flute", []),
        ("Trumpet in B♭", "Tacet 1st X (cup mute)", "Alto Sax", ["1 Tacet 1st X"]),
        ("Trumpet in B♭", "1st time only, muted", "Alto Sax", ["1 1st time only"]),
        ("Trumpet in B♭", "Harmon, stem out", "Alto Sax", []),
        ("Horn in D", "in D (con sord.)", "F", ["1 con sord."]),
        ("Horn in D", "in D, sempre piano", "F", ["1 sempre piano"]),
        ("Violin", "pizz. (tacet 1st time)", "Flute", ["1 tacet 1st time"]),
        ("Violin", "arco (Solo)", "Flute", ["1 Solo"]),
        ("Horn in D", "cut to C", "F", ["1 cut to C"]),
        ("Voice", "Vamp in F", "Bb", ["1 Vamp in F"]),
        ("Violin", "loco", "Flute", ["1 loco"]),
        ("Violin", "pizz. p", "Flute", ["1 p"]),
        ("Trumpet in B♭", "Cup mute (opt.)", "Alto Sax", []),
        ("Violin", "arco 8va", "Flute", ["1 8va"]),
        ("Violin", "Solo with Fl., pizz.", "Flute", ["1 Solo with Fl."]),
        ("Violin", "ord., a tempo", "Flute", ["1 a tempo"]),
        ("Violin", "arco cresc.", "Flute", ["1 cresc."]),
        ("Trumpet in B♭", "straight mute", "Clarinet", []),
        ("Horn in F", "con sord.", "Alto Sax", []),
        ("Horn in F", "con sord.", "Trombone", ["1 con sord."]),
    ],
)
def test_only_the_words_that_no_longer_hold_go(instrument, text, to, left):
    assert marked(read_back(version({instrument: f'"{text}" g4:1'}, to)).staves[0]) == left


def test_a_change_of_crook_in_words_alone_is_a_question():
    score = with_version(as_score(piece({"Horn in D": 'd4:1 | "muta in Es" R | d4:1'})), "F")
    assert ["muta in Es" in each.message for each in questions(score)] == [True]


def test_a_doubler_keeps_the_second_instrument_and_the_words_for_it():
    line = r'd5:1 | "To Eb Clarinet" R | \to=Clarinet_in_E♭ d5:1'
    assert "2 To Eb Clarinet" in marked(read_back(version({"Clarinet in A": line}, "Bb")).staves[0])
    part = version({"Clarinet in B♭": r"d5:1 | \to=Bass_Clarinet d3:1"}, "Clarinet in A")
    assert read_back(part).staves[0].held.at(Position(2)).transposition.semitones == -14


@pytest.mark.parametrize(
    ("staves", "to", "said"),
    [
        ({"Violin": "c6:2 e6"}, "alto clef", "octaves lower than it sounds"),
        ({"Voice": '"F" c5:2 "Dm7b5" d5'}, "Bb", "'F', 'Dm7b5'"),
        ({"Voice": '"Intro: F - Dm" c5:1'}, "Bb", "'Intro: F - Dm'"),
        ({"Voice": '"CM7" c5:2 "F-7" d5'}, "Bb", "'CM7', 'F-7'"),
        ({"Voice": '"Vamp on Dm7" c5:1'}, "Bb", "'Vamp on Dm7'"),
        ({"Flute": "g6:2 a6"}, "Bb", "an octave lower than is usual"),
        ({"Voice": '"Capo 3" c5:1'}, "Bb", "still in the old key: 'Capo 3'"),
    ],
)
def test_what_a_reader_would_not_expect_is_said(staves, to, said):
    assert said in str(list(versions.cautions_for(version(staves, to))))


def test_an_instrument_that_is_hidden_in_the_score_has_versions_of_its_part():
    head, _, tail = piece({"Flute": "c5:1", "Euphonium": "bb2:1"}).rpartition(
        b"<trackName>Euphonium</trackName><Instrument"
    )
    hidden = head + b"<show>0</show><trackName>Euphonium</trackName><Instrument" + tail
    assert not as_score(hidden).full.music.staves[1].shown
    assert page(version(hidden, "treble clef", part=2)) == "G: 2: C4"
    (asked,) = questions(derive.with_new_parts(as_score(hidden)))
    assert asked.message.startswith("Euphonium: the score hides this music")


def test_a_tune_keeps_above_its_readers_lowest_note_or_asks():
    high = " | ".join(["e6:4 d6 e6 d6"] * 3)
    assert page(version({"Voice": f"{high} | c4:4 d4 c4 d4"}, "Bb", part=None)).endswith("D4 E4")
    wide = as_score(piece({"Voice": f"{high} | {high} | g3:1"}))
    (found,) = substitutes(with_version(wide, "Eb", part=None))
    assert "written from B♭3 to F♯6" in found.message


def test_a_chord_that_is_mere_text_among_chord_symbols_is_an_error():
    chart = as_score(piece({"Voice": '\\chord=C c5:1 | "F#m7(b5)" a4'}))
    (found,) = substitutes(with_version(chart, "Eb", part=None))
    assert (found.severity, found.measure, "'F#m7(b5)'" in found.message) == ("error", 2, True)


def test_a_lead_sheets_version_is_held_to_a_lead_sheets_lines_and_names_no_instrument():
    made = version({"Piano": r"\chord=C c5:1"}, "Eb", part=None)
    assert default_profile(made).name == "lead_sheet"
    assert made.number("hideInstrumentNameIfOneInstrument") == 1


@pytest.mark.parametrize(("align", "frames"), [("left,top", 2), ("left,bottom", 1)])
def test_a_versions_name_gets_a_frame_of_its_own_if_a_credit_has_the_corner(align, frames):
    poet = f"<Text><style>poet</style><align>{align}</align><text>A. Poet</text></Text></VBox>"
    chart = piece({"Voice": "c5:1"}, title="Air").replace(b"</VBox>", poet.encode())
    assert len(version(chart, "Eb", part=None).frames) == frames


def test_a_piece_that_ends_in_another_signature_is_not_taken_for_a_minor_one():
    score = as_score(piece({"Cello": r"\key=-3 eb3:1 | \key=0 c3"}))
    assert transposed(score, "F major", None).semitones == 2


def test_a_note_about_the_old_key_is_no_part_of_the_new_name():
    name = "B Horn 4 [NB: B natural]"
    content = piece({name: "b3:1"}, transpositions={name: (-8, -13)})
    assert version(content, "F").name == "Horn 4 in F (originally in B)"


def test_a_trumpet_duet_that_shows_no_signature_is_in_b_flat():
    staves = {"Trumpet 1 in B♭": r"\key=-2 d5:1 | bb4", "Trumpet 2 in B♭": r"\key=-2 f4:1 | bb3"}
    made = transposed(as_score(piece(staves)), "Eb major", None)
    assert (made.before, made.semitones) == ("B♭ major", 5)


def warned(part):
    return " ".join(map(str, versions.cautions_for(part)))


@pytest.mark.parametrize(
    ("name", "to", "goes", "stays"),
    [
        ("Guitar", "Flute", "let ring", "dolce"),
        ("Violin", "Clarinet", "spicc.", "espr."),
        ("Trumpet", "Violin", "cup mute", "con sord."),
        ("Horn in F", "Trombone", "stopped", "bells up"),
    ],
)
def test_a_substitute_loses_only_the_directions_that_they_cannot_obey(name, to, goes, stays):
    part = version({name: f'"{goes}" g4:1 | "{stays}" g4'}, to)
    assert marked(read_back(part).staves[0]) == [f"2 {stays}"]
    assert repr(goes) in warned(part)


def test_a_direction_that_castoff_does_not_know_is_quoted_to_another_family():
    assert "are kept: 'behind the bridge'" in warned(
        version({"Violin": '"behind the bridge" g4:1'}, "Oboe")
    )


@pytest.mark.parametrize("text", ["Key of F", "Key change to G", "Start on A", "(D)"])
def test_words_that_name_the_old_key_are_quoted(text):
    assert f"old key: {text!r}" in warned(version({"Voice": f'"{text}" f4:1'}, "Bb", None))


def test_a_saxophone_part_in_another_key_is_asked_about_below_its_range():
    line = "eb3:4 eb4 g4 bb4 | c5 eb5 g4 bb4"
    whole = with_version(as_score(piece({"Alto Saxophone": line})), "Bb")
    assert [each.kind for each in questions(whole)] == ["out_of_range"]


def test_a_da_capo_aria_is_in_the_key_of_its_fine():
    line = r"\key=-1 f3:2 c3 | \fine f2:1 | a2:1 | \dc=fine d3:1"
    assert transposed(as_score(piece({"Cello": line})), "G", None).semitones == 2


def test_valves_and_slide_positions_do_not_outlive_their_notes():
    fingered = piece({"Trumpet in Bb": "bb3:1"}).replace(
        b"<Note>", b"<Note><Fingering><text>0</text></Fingering>"
    )
    part, (made, lower) = version(fingered, "C"), moved(as_score(fingered), semitones=-2)
    assert not any(draft.alone()[0].xpath("//Fingering") for draft in (part, lower.full))
    assert all("fingerings" in said for said in (warned(part), str(made.warnings)))


@pytest.mark.parametrize(
    ("line", "left"), [('"0" bb3:2 "13" c4 | "12" d4:1', 0), ('"1" bb3:1 | "2" bb3', 2)]
)
def test_valves_that_were_typed_as_text_go_too_and_counts_of_measures_stay(line, left):
    part = version(piece({"Trumpet in Bb": line}), "C")
    assert len(part.alone()[0].xpath("//StaffText")) == left
    assert ("fingerings" in warned(part)) is not bool(left)


def test_an_opening_clef_goes_though_the_staff_changes_to_the_wanted_one_later():
    assert page(version({"Viola": r"c4:1 | \clef=G e5"}, "treble clef")) == "G: 0: C4 | E5"


def test_a_substitute_is_told_of_the_passages_of_a_doubling():
    part = version({"Alto Sax": r"f4:1 | \to=Flute bb4"}, "Tenor Sax")
    assert "also has the passages for Flute" in warned(part)


@pytest.mark.parametrize(
    ("name", "line", "to", "written"),
    [
        ("Flute", "g5:1 | d6", "Soprano Recorder", "G8va: 0: G5 | D6"),
        ("Alto Trombone", r"\key=-2 bb3:1 | g4", "Bb", "G: 0: C5 | A5"),
        ("Clarinet in Bb", r"\key=-3 eb4:1 | c5", "Eb", "G: 0: C4 | A4"),
    ],
)
def test_a_reader_has_their_own_instruments_octave(name, line, to, written):
    assert page(version({name: line}, to)) == written


def test_a_subtitle_that_names_the_old_instrument_goes():
    subtitle = b"<Text><style>subtitle</style><text>Horn in Eb</text></Text></VBox>"
    march = piece({"Horn in Eb": "eb4:1"}, title="March").replace(b"</VBox>", subtitle)
    assert "Horn in Eb" not in version(march, "Horn in F", None).alone()[0].xpath(
        "//Text/text/text()"
    )


def test_a_clef_for_one_singer_leaves_the_other_staves_of_a_song_alone():
    song = as_score(piece({"Baritone": r"\clef=F f3:1=la", "Piano": r"\clef=F f2:1"}))
    [plan] = asked_by_also(song, Recipe(also={"Baritone": ["treble clef"]}), with_parts=False)
    assert plan.name == "Baritone (treble clef)"
    [made] = with_planned_parts(song, [plan]).parts
    assert [staff.written_clefs for staff in made.music.staves] == [{"G8vb"}, {"F"}]


def test_a_file_with_one_players_part_keeps_its_octave_and_its_name():
    part = version({"Clarinet in A": r"\key=2 f#3:1 | d3"}, "Bb", None)
    assert (part.name, page(part)) == ("Clarinet in B♭ (originally in A)", "G: 4: G♯3 | E3")


def test_a_lead_sheet_on_a_pianos_staves_goes_into_the_bass_clef():
    part = version({"Piano": [r"\chord=F f4:1 | c5", "R | R"]}, "bass clef", None)
    assert page(part) == "F: 0: F3 | C4"


def test_voices_in_one_clef_take_one_octave_and_the_others_are_named():
    hymn = {"Soprano": "c5:1=la | f5=la", "Alto": "a4:1=la | g4=la", "Bass": r"\clef=F f2:1 | g2"}
    part = version(hymn, "Eb", None)
    first, second, _ = (staff.played(1)[0].notes[0].written.midi for staff in part.music.staves)
    assert first - second == 3
    assert "Bass is moved" in warned(part)


def test_a_key_for_the_voice_leaves_the_piano_as_it_is():
    song = as_score(piece({"Voice": "f4:1=la", "Piano": "f4:1"}))
    [plan] = asked_by_also(song, Recipe(also={"Voice": ["Bb"]}), with_parts=False)
    [made] = with_planned_parts(song, [plan]).parts
    written = [staff.played(1)[0].notes[0].written.name for staff in made.music.staves]
    assert (plan.name, written) == ("Voice (in B♭)", ["G4", "F4"])


def test_a_baritone_in_the_treble_clef_is_the_bands_unless_it_is_asked_of_a_singer():
    assert (
        page(version({"Bassoon": r"\key=-2 bb3:1 | d3"}, "Baritone treble clef")) == "G: 0: C5 | E4"
    )


def test_a_substitute_has_the_range_of_the_instrument_in_its_key():
    part = version({"Viola": r"\key=2 d4:2 a3 | c#3:1"}, "Clarinet in Bb")
    assert "an octave higher" in warned(part)


def test_a_modal_tune_is_not_taken_for_its_signatures_key():
    with pytest.raises(InvalidArgument, match="ends on D"):
        transposed(as_score(piece({"Voice": r"\chord=Dm b4:1 | d4"})), "E minor", None)


def test_the_staves_of_a_duet_are_named_in_their_new_key():
    duet = version({"Horn 1 in Eb": "g4:1", "Horn 2 in Eb": "eb4:1"}, "F", None)
    assert [each.name.plain for each in duet.music.instruments] == ["Horn 1 in F", "Horn 2 in F"]


def test_a_choirs_tenor_stays_at_pitch_in_the_bass_clef():
    hymn = as_score(piece({"Soprano": "g4:1=la", "Tenor": "e4:1=la"}))
    [plan] = asked_by_also(hymn, Recipe(also={"Tenor": ["bass clef"]}), with_parts=False)
    tenor = with_planned_parts(hymn, [plan]).parts[0].music.staves[1]
    assert (tenor.written_clefs, tenor.played(1)[0].notes[0].written.name) == ({"F"}, "E4")


def test_a_doubler_is_not_sent_back_to_the_old_key():
    line = r'f4:1 | \to=Flugelhorn f4:1 | "To Trumpet in Bb" R | \to=Trumpet_in_Bb f4:1'
    said = {sign.text for sign in version({"Trumpet in Bb": line}, "C").music.signs}
    assert ("To Trumpet" in said, "To Trumpet in Bb" in said) == (True, False)


def test_the_baritone_that_stands_in_for_a_bassoon_is_no_singer():
    assert version({"Bassoon": "bb2:1"}, "Baritone").name == "Baritone Horn (for Bassoon)"
