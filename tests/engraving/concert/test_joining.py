"""Each case states some movements, and what the joined score and its parts should have."""

import random
import re

import pytest

from castoff.engraving.concert import works
from castoff.engraving.concert.forces import choir_of
from castoff.engraving.concert.instrumentation import instrumentation_of
from castoff.engraving.concert.joining import Work
from castoff.engraving.cues.entries import Patience, long_rests
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.movement_names import movement_names
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.lineup import Lineup
from castoff.engraving.parts.silent_movements import tacets
from castoff.engraving.proof.audit import differences
from castoff.engraving.rewriting import joined_staves
from tests.support.notation import marked, piece, read_back, sounded
from tests.support.scores import as_score, bar, note, score


def movement(staves, subtitle, title="Suite", composer="A. Composer"):
    text = f"<Text><style>subtitle</style><text>{subtitle}</text></Text></VBox>"
    return piece(staves, title=title, composer=composer).replace(b"</VBox>", text.encode())


def work_of(*movements):
    scores = [as_score(movement(each, f"No. {n}")) for n, each in enumerate(movements, 1)]
    return Work(scores, [f"{n}.mscx" for n in range(len(scores))])


def join(*movements, asks=0):
    work = work_of(*movements)
    whole = Score.of(work.zipped())
    assert [need.severity for need in work.needs(whole)] == ["question"] * asks
    return whole


def lines(whole):
    return {e.name.full: " | ".join(sounded(e.staves[0])) for e in whole.full.music.instruments}


def parts(whole):
    made = with_new_parts(whole, Lineup(split=True)).parts
    assert [differences(part) for part in made] == [[]] * len(made)
    return {part.name: read_back(part) for part in made}


def test_instruments_come_and_go_and_change_their_keys_and_names():
    whole = join(
        {"Flute": "c5:1 | d5", "Clarinet in A": "e4:1 | f4", "Violino I": "g4:1 | a4"},
        {
            "Piccolo": "c6:1 | d6",
            "Flute": "e5:1 | f5",
            "Clarinet in Bb": "g4:1 | a4",
            "Vln. 1": "b4:1 | c5",
        },
    )
    assert lines(whole) == {
        "Piccolo": "- | - | c6 | d6",
        "Flute": "c5 | d5 | e5 | f5",
        "Clarinet in A, B♭": "e4 | f4 | g4 | a4",
        "Violino I": "g4 | a4 | b4 | c5",
    }
    music = whole.full.music
    assert [measure.no for measure in music.measures] == [1, 2, 1, 2]
    assert movement_names(music, music.movements()) == ["No. 1", "No. 2"]
    assert marked(parts(whole)["Piccolo"].staves[0]) == ["1 Tacet"]


def test_each_movement_has_its_own_key_clef_and_metre():
    whole = join(
        {"Horn in F": r"\key=-1 \time=3/4 f4:2.", "Cello": r"\key=-1 \time=3/4 \clef=C4 c4:2."},
        {"Horn in F": "c4:1", "Cello": "c3:1"},
    )
    cello = whole.full.music.staves[1]
    state = cello.state_at(whole.full.music.position(2, 1))
    assert (state.clef.written, state.key.written, cello.metre(2)) == ("F", 0, (4, 4))


def test_what_a_movement_tells_everyone_survives_a_new_top_staff():
    first = {
        "Oboe": r'|: "Maestoso" \mark=A c5:1 | [1 d5 :| [2 e5 | f5',
        "Cello": "c3:1 | c3 | c3 | c3",
    }
    whole = join(first, {"Flute": "c6:1", "Oboe": "c5:1", "Cello": "c3:1"})
    cello = parts(whole)["Cello"]
    assert marked(cello.staves[0]) == ["1 A", "1 Maestoso"]
    assert (cello.bars[2].laps, cello.bars[3].ending.laps) == (2, {2})


def test_a_shared_staff_is_split_where_another_movement_has_two():
    whole = join({"Oboes 1, 2": "c5+e5:1"}, {"Oboe 1": "g5:1", "Oboe 2": "d5:1"})
    assert lines(whole) == {"Oboe 1": "e5 | g5", "Oboe 2": "c5 | d5"}


def test_one_that_cannot_be_split_without_a_guess_goes_whole_to_both():
    work = work_of({"Oboes 1, 2": "c5:1"}, {"Oboe 1": "g5:1", "Oboe 2": "d5:1"})
    assert "each would have that whole staff" in work.forces.drawbacks[0]


def test_basses_read_the_cellos_line_an_octave_lower():
    whole = join({"Violoncello e Basso": "c3:1"}, {"Cello": "e3:1", "Double Bass": "g1:1"})
    assert list(lines(whole).values()) == ["c3 | e3", "c2 | g1"]


def test_a_part_that_has_a_number_only_in_another_movement_is_a_question():
    whole = join({"Flute": "c5:1"}, {"Flute 1": "g5:1", "Flute 2": "d5:1"}, asks=1)
    assert lines(whole) == {"Flute 1": "c5 | g5", "Flute 2": "- | d5"}


def test_a_tacet_that_may_be_untrue_is_a_question():
    work = work_of({"Oboe": "c5:1", "Cello": "c3:1"}, {"English Horn": "c5:1", "Cello": "c3:1"})
    assert work.forces.questions[0].startswith("Oboe is tacet in 'No. 2', where English Horn")


@pytest.mark.parametrize(("first", "asks"), [(["1 in C", "2 in C"], 1), (["1 in C", "3 in F"], 0)])
def test_horns_that_are_numbered_anew_for_another_crook_are_a_question(first, asks):
    horns = {f"Horn {each}": "g4:1" for each in first}
    join(horns, {"Horn 3 in F": "a4:1", "Horn 4 in F": "f4:1"}, asks=asks)


def test_a_tuba_is_not_asked_whether_it_plays_the_triangle():
    work = work_of({"Tuba": "c2:1", "Cello": "c3:1"}, {"Triangle": "c5:1", "Cello": "c3:1"})
    assert work.forces.questions == []


def test_the_read_back_finds_a_key_that_was_not_restated(monkeypatch):
    monkeypatch.setattr(joined_staves, "_open_with", lambda *_: None)
    work = work_of({"Flute": r"\key=2 d5:1"}, {"Flute": "c5:1"})
    assert [need.kind for need in work.needs(Score.of(work.zipped()))] == ["wrong_notes"]


@pytest.mark.parametrize("seed", range(8))
def test_any_movements_are_read_back_whole(seed):
    chance = random.Random(seed)
    names = ["Piccolo", "Flutes 1, 2", "Clarinet in {}", "Horn in {}", "Timpani", "Viola", "Cello"]

    def staves():
        key, bars = chance.randrange(-3, 4), chance.randrange(1, 4)
        own = [n for n in names if chance.random() < 0.7] or names
        chord = {"Flutes 1, 2": "c5+e5:1"}
        return {
            name.format(chance.choice(["A", "Bb"])): rf"\key={key} "
            + " | ".join([chord.get(name, chance.choice(["c4:1", "d4:2 e4"]))] * bars)
            for name in own
        }

    work = work_of(staves(), staves(), staves())
    whole = Score.of(work.zipped())
    assert "wrong_notes" not in [need.kind for need in work.needs(whole)]
    assert parts(whole)


def test_a_work_has_a_page_of_its_instruments_and_durations():
    whole = join({"Flute": r"|: \tempo=60 c5:1 :|"}, {"Flute": "c5:1", "Horn in F": "c4:1"})
    forces = instrumentation_of(whole)
    assert forces.movements == [("No. 1", 8), ("No. 2", None)]
    assert forces.families == [("Woodwind", ["Flute"]), ("Brass", ["Horn in F"])]


@pytest.mark.parametrize(
    ("second", "joined"),
    [
        ({"subtitle": "II. Air"}, True),
        ({"subtitle": "I. Prelude"}, False),
        ({"subtitle": "II. Air", "title": "Sonata"}, False),
        ({"subtitle": "II. Air", "composer": "B. Other"}, False),
        ({"subtitle": "for low voice"}, False),
        ({"subtitle": "II. Air", "composer": ""}, True),
        ({"subtitle": "Air", "composer": ""}, False),
        ({"subtitle": "Tune: Mueller"}, False),
    ],
)
def test_neighbours_of_one_title_and_composer_are_one_work(second, joined):
    files = movement({"Flute": "c5:1"}, "I. Prelude"), movement({"Flute": "d5:1"}, **second)
    labels = [works.label_of(as_score(each).full.document) for each in files]
    assert works.found(labels) == ([[0, 1]] if joined else [[0], [1]])


@pytest.mark.parametrize("asked", [[[1, 3]], [[2, 1]], [[3, 4]], [[1, 2], [2, 3]], [[]]])
def test_works_that_are_not_neighbours_in_the_programme_are_refused(asked):
    with pytest.raises(InvalidArgument, match="neighbouring positions"):
        works.asked(asked, 3)


def test_cellos_who_have_a_staff_of_their_own_later_play_the_bassi():
    whole = join(
        {"Violino I": "g4:1 | a4", "Bassi": "c3:1 | d3"},
        {"Violino I": "b4:1 | c5", "Violoncello": "e3:1 | f3", "Contrabasso": "g2:1 | a2"},
    )
    assert "-" not in " ".join(lines(whole).values())
    assert len(lines(whole)) == 3


def test_a_harpsichord_that_may_play_the_continuo_keeps_movements_apart():
    work = work_of(
        {"Violino I": "g4:1 | a4", "Basso continuo": "c3:1 | d3"},
        {"Violino I": "b4:1 | c5", "Violoncello": "e3:1 | f3", "Cembalo": "g4:1 | a4"},
    )
    assert work.forces.drawbacks == [
        "Harpsichord may play Basso continuo in 'No. 1', and would be tacet."
    ]


def test_a_staff_with_other_lines_is_never_the_same_staff():
    one, five = (movement({"Oboe": "g4:1 | a4", "Flute": "c5:1 | d5"}, f"No. {n}") for n in (1, 2))
    one = re.sub(
        rb'(<StaffType group="pitched")/?>', rb"\1><lines>1</lines></StaffType>", one, count=1
    )
    forces = Work([as_score(one), as_score(five)], ["1", "2"]).forces
    assert len(forces.rows) == 3
    assert "would get two parts" in forces.drawbacks[-1]


def test_a_voice_that_sings_without_the_choir_is_asked_about():
    line = "g4:1 | a4"
    choir = dict.fromkeys(("Violin", "Soprano", "Alto", "Tenor", "Bass", "Cello"), line)
    [question] = work_of(
        choir, dict.fromkeys(("Violin", "Soprano", "Cello"), line)
    ).forces.questions
    assert "'Soprano Solo'" in question


def test_a_player_who_enters_after_an_attacca_counts_the_movement_and_has_a_cue():
    first = " | ".join(["g4:1"] * 19 + ['"attacca" a4:1'])
    whole = join({"Oboe": first}, {"Oboe": "b4:1 | c5", "Trombone": "c3:1 | d3"})
    trombone = with_new_parts(whole, Lineup()).parts[-1]
    assert not list(tacets(trombone))
    assert [rest[:2] for rest in long_rests(trombone.document, Patience())] == [(1, 20)]


def test_a_subtitle_that_is_the_works_does_not_hide_the_movements_tags():
    def label(number, name):
        tags = f'<metaTag name="movementNumber">{number}</metaTag>'
        tags += f'<metaTag name="movementTitle">{name}</metaTag><Part'
        written = movement({"Oboe": "g4:1"}, "Op. 40").replace(b"<Part", tags.encode(), 1)
        return works.label_of(as_score(written).full.document)

    labels = [label(1, "Praeludium"), label(2, "Sarabande")]
    assert [each.movement for each in labels] == ["1. Praeludium", "2. Sarabande"]
    assert works.found(labels) == [[0, 1]]
    assert label(3, "III. Gavotte").movement == "III. Gavotte"


def test_a_movement_whose_name_has_its_number_is_not_numbered_again():
    tags = b'<metaTag name="movementTitle">I. Allegro</metaTag><Part'
    written = movement({"Oboe": "g4:1"}, "1").replace(b"<Part", tags, 1)
    assert works.label_of(as_score(written).full.document).movement == "I. Allegro"


def test_a_player_who_changes_crook_is_told_the_first_one():
    whole = join({"Horn in D": "d4:1 | a4"}, {"Horn in E": "e4:1 | b4"})
    [horn] = with_new_parts(whole, Lineup()).parts
    assert differences(horn) == []
    assert "in D" in [sign.text for sign in horn.music.signs if sign.measure == 1]


def test_each_movement_ends_with_a_final_barline_in_every_part():
    whole = join({"Oboe": "g4:1 | a4"}, {"Oboe": "b4:1 | c5", "Cello": "c3:1 | d3"})
    for part in with_new_parts(whole, Lineup()).parts:
        assert [part.music.bars[m].final_barline for m in (1, 2)] == [False, True]


def test_a_player_who_begins_in_a_later_movement_is_told_the_first_key_there():
    oboe = {"Oboe": "d5:1 | a4"}
    whole = join(oboe, oboe | {"Horn in D": "d4:1 | a4"}, oboe | {"Horn in E": "e4:1 | b4"})
    horn = with_new_parts(whole, Lineup()).parts[-1]
    assert "in D" in horn.alone()[0].xpath("//StaffText/text/text()")


def test_every_movements_copyright_is_kept():
    def noticed(number, notice):
        tag = f'<metaTag name="copyright">{notice}</metaTag><Part'.encode()
        return as_score(movement({"Oboe": "d5:1"}, f"No. {number}").replace(b"<Part", tag, 1))

    work = Work([noticed(1, "©A"), noticed(2, "© B"), noticed(3, "© A")], ["1", "2", "3"])
    assert Score.of(work.zipped()).full.outline.meta["copyright"] == "© A\n© B"


def test_the_soloists_of_two_arias_are_no_choir_and_stand_in_their_order():
    whole = join({"Soprano": "g4:1", "Cello": "c3:1"}, {"Bass": "c3:1", "Cello": "c3:1"})
    assert (list(lines(whole)), choir_of(whole.full.music)) == (["Soprano", "Bass", "Cello"], [])


def test_two_dances_of_one_length_are_movements():
    files = movement({"Flute": "c5:1"}, "Allemande"), movement({"Flute": "d5:1"}, "Gigue")
    assert works.found([works.label_of(as_score(each).full.document) for each in files]) == [[0, 1]]


def test_a_horn_is_told_whether_its_b_flat_is_high_or_low():
    def horn(number, semitones, steps):
        name = "Horn in Bb"
        written = piece(
            {name: "f4:1 | bb3"}, title=f"No. {number}", transpositions={name: (steps, semitones)}
        )
        return as_score(written)

    whole = Score.of(Work([horn(1, -2, -1), horn(2, -14, -8)], ["1", "2"]).zipped())
    [part] = with_new_parts(whole, Lineup()).parts
    assert part.name == "Horn in B♭ alto, B♭ basso"
    assert {"in B♭ alto", "in B♭ basso"} <= {s.text for s in part.music.signs if s.visible}


def test_a_movement_that_opens_with_rests_in_a_new_clef_has_a_measure_to_show_it():
    whole = join({"Horn in F": r"c4:1 | \clef=F c3"}, {"Horn in F": "R*3 | c4:1"})
    [horn] = with_new_parts(whole, Lineup()).parts
    measures = horn.document.tree().findall("Score/Staff/Measure")
    assert [n for n, m in enumerate(measures, 1) if m.xpath("breakMultiMeasureRest")] == [4]


def test_a_number_that_comes_again_begins_a_work_and_one_out_of_order_is_a_question():
    names = ("I. Grave", "III. Gigue", "II. Air", "I. Largo")
    scores = [
        as_score(movement({"Flute": f"{p}5:1"}, n)) for p, n in zip("cdef", names, strict=True)
    ]
    assert works.found([works.label_of(each.full.document) for each in scores]) == [[0, 1, 2], [3]]
    work = Work(scores[:3], names[:3])
    [question] = work.needs(Score.of(work.zipped()))
    assert "in the order 1, 3, 2" in question.message


def test_a_trio_is_not_listed_as_a_movement():
    whole = join({"Flute": "c5:1 | d5"}, {"Flute": "e5:1 || f5"})
    assert len(instrumentation_of(whole).movements) == 2


def test_a_final_barline_alone_begins_no_movement_of_the_instrumentation():
    closed = bar(note(length="whole") + "<BarLine><subtype>end</subtype></BarLine>")
    whole = as_score(score([closed, bar()], [closed, bar()]))
    assert (len(whole.full.movements), instrumentation_of(whole)) == (2, None)


@pytest.mark.parametrize(
    ("blocks", "title", "headings"),
    [
        ([("Suite", "Op. 40\nI. Air"), ("Suite", "Op. 40\nII. Jig")], None, ["I. Air", "II. Jig"]),
        ([("Suite", "I. Air (Op. 40)"), ("Suite", "II. Jig, op.40")], None, ["I. Air", "II. Jig"]),
        ([("Air", "Op. 40"), ("Jig", "Op.40")], "Suite", ["Air", "Jig"]),
        ([("Suite", "Op. 40, No. 1"), ("Suite", "Op. 40, No. 2")], None, ["No. 1", "No. 2"]),
    ],
)
def test_the_works_opus_is_printed_once_and_in_no_movements_heading(blocks, title, headings):
    scores = [as_score(movement({"Flute": "c5:1"}, sub, title=own)) for own, sub in blocks]
    whole = Score.of(Work(scores, ["a", "b"], title).zipped())
    texts = ["".join(t.itertext()) for t in whole.full.document.tree().iterfind(".//VBox//text")]
    assert sorted(texts) == sorted(["Suite", "Op. 40", "A. Composer", *headings])


def test_an_opus_that_only_one_piece_has_stays_with_it():
    scores = [as_score(movement({"Flute": "c5:1"}, sub)) for sub in ("Op. 4", "Op. 7")]
    whole = Score.of(Work(scores, ["a", "b"]).zipped())
    assert movement_names(whole.full.music, whole.full.movements) == ["Op. 4", "Op. 7"]


def test_an_absent_players_upbeat_is_no_whole_bars_rest():
    both = {"Flute": "c5:1", "Trombone": "c3:1"}
    whole = join(both, {"Flute": r"\len=1/4 c5:4 | c5:1"})
    silent = whole.full.music.instruments[1].staves[0].measures[1:]
    assert [[event.value for event in each.events] for each in silent] == [["quarter"], ["measure"]]
