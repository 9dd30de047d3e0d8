"""What a joined work, its movements and its instruments are called."""

import re

import pytest

from castoff.engraving.concert import works
from castoff.engraving.concert.describing import titles_of
from castoff.engraving.concert.joining import Work
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.movement_names import movement_names
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.lineup import Lineup
from castoff.engraving.proof.music.checks import check_music
from castoff.engraving.proof.music.desk import Copy
from tests.engraving.concert.test_joining import join, lines, movement
from tests.support.notation import piece
from tests.support.scores import as_score


def joined(*files):
    work = Work([as_score(each) for each in files], [f"{n}.mscx" for n, _ in enumerate(files)])
    return work, Score.of(work.zipped())


def told(part):
    return [(s.measure, s.text) for s in part.music.signs if s.visible and s.text.startswith("in ")]


@pytest.mark.parametrize(
    ("names", "name", "said"),
    [
        (("Timpani in D, A", "Timpani in G, C"), "Timpani in D, A; G, C", ["in D, A", "in G, C"]),
        (("D, A Timpani", "G, C Timpani"), "Timpani in D, A; G, C", ["in D, A", "in G, C"]),
        (
            ("Timpani in D.A.", "Timpani in G, c, d"),
            "Timpani in D, A; G, c, d",
            ["in D, A", "in G, c, d"],
        ),
        (("Timpani in D, A", "Timpani in D.A."), "Timpani in D, A", []),
        (
            ("Timpani in D A", "Timpani in D\N{EN DASH}G"),
            "Timpani in D A; D, G",
            ["in D A", "in D, G"],
        ),
        (
            ("Timpani in C u. G", "Timpani in C, G, and D"),
            "Timpani in C, G; C, G, D",
            ["in C, G", "in C, G, D"],
        ),
        (("Timpani", "Timpani in G, C"), "Timpani", ["in G, C"]),
        (("Timpani in D, A", "Timpani in D, A"), "Timpani in D, A", []),
    ],
)
def test_each_tuning_of_the_timpani_is_printed_where_it_begins(names, name, said):
    [part] = with_new_parts(join(*({each: "d3:1 | a2"} for each in names)), Lineup()).parts
    assert (part.name, [text for _, text in told(part)]) == (name, said)


def test_a_horn_is_told_whether_its_c_is_high_or_low():
    def horn(number, name, transposition):
        return piece({name: "g4:1"}, title=f"No. {number}", transpositions={name: transposition})

    _, whole = joined(horn(1, "Horn in C alto", (0, 0)), horn(2, "Horn in C basso", (-7, -12)))
    assert told(with_new_parts(whole, Lineup()).parts[0]) == [(1, "in C alto"), (2, "in C basso")]


def test_both_divisions_of_a_section_have_its_line_where_it_is_whole():
    whole = join(
        {"Violin I": "e5:1", "Violin II": "c5:1"},
        {"Violin Ia": "a5:1", "Violin Ib": "f5:1", "Violin II": "d5:1"},
    )
    assert lines(whole) == {"Violin Ia": "e5 | a5", "Violin Ib": "e5 | f5", "Violin II": "c5 | d5"}


@pytest.mark.parametrize("names", [("Violin 1A", "Violin 1B"), ("Violin I a", "Violin I b")])
def test_a_divisions_letter_may_be_a_capital_or_stand_apart(names):
    whole = join({"Violin 1": "e5:1"}, dict(zip(names, ("a5:1", "f5:1"), strict=True)))
    assert lines(whole) == dict(zip(names, ("e5 | a5", "e5 | f5"), strict=True))


def test_the_divisions_of_a_wind_part_are_never_tacet_where_it_has_fewer():
    def clarinets(*letters):
        return {f"Clarinet 1{each} in Bb": f"{each or 'g'}4:1" for each in letters}

    whole = join(clarinets(""), clarinets("a", "b"), clarinets("a", "b", "c"))
    assert lines(whole) == {
        "Clarinet 1a in Bb": "g4 | a4 | a4",
        "Clarinet 1b in Bb": "g4 | b4 | b4",
        "Clarinet 1c in Bb": "g4 | b4 | c4",
    }


def test_a_horn_in_c_at_pitch_is_not_called_alto():
    first = piece({"Horn in C": "g4:1"}, title="No. 1", transpositions={"Horn in C": (0, 0)})
    _, whole = joined(first, piece({"Horn in F": "f4:1"}, title="No. 2"))
    assert with_new_parts(whole, Lineup()).parts[0].name == "Horn in C, F"


@pytest.mark.parametrize(
    ("title", "movement"),
    [
        ("Duo - 1. Allegro", "1. Allegro"),
        ("Duo: III Giga", "III Giga"),
        ("Duo (2nd movement)", "2nd movement"),
        ("Duo Mvt. 2", "Mvt. 2"),
        ("Duo, No. 2", ""),
    ],
)
def test_what_follows_the_works_title(title, movement):
    document = as_score(piece({"Flute": "c5:1"}, title=title)).full.document
    assert works.label_of(document).movement == movement


def test_instruments_of_one_movement_only_stand_with_their_families():
    first = {"Flute 1": "c5:1", "Flute 2": "c5:1", "Glockenspiel": "c6:1", "Cello": "c3:1"}
    whole = join(first, {"Flute 1": "c5:1", "Xylophone": "c5:1", "Cello": "c3:1"})
    assert list(lines(whole)) == ["Flute 1", "Flute 2", "Glockenspiel", "Xylophone", "Cello"]


def test_notes_that_only_one_movement_hides_are_a_question():
    staves = {"Flute": "c5:1", "Cello": "c3:1"}
    hiding = movement(staves, "II").replace(b"<Instrument", b"<show>0</show><Instrument", 1)
    work, _ = joined(movement(staves, "I"), hiding)
    assert [text[:45] for text in work.forces.questions] == [
        "Flute has notes in 'II' that its file hides, "
    ]


def in_the_title(heading, line):
    return piece({"Flute": line}, title=f"Duo No. 5 - {heading}", composer="A. Composer")


def under_the_subtitle(heading, line):
    text = f"<Text><style>frame</style><text>{heading}</text></Text></VBox>".encode()
    return movement({"Flute": line}, "for flute", title="Duo No. 5").replace(b"</VBox>", text)


@pytest.mark.parametrize("file", [in_the_title, under_the_subtitle])
def test_a_movements_number_is_found_in_its_title_or_in_a_text_of_its_own(file):
    files = file("II. Andante", "c5:1"), file("IV. Presto", "d5:1")
    assert works.found([works.label_of(as_score(f).full.document) for f in files]) == [[0, 1]]
    full = joined(*files)[1].full
    assert movement_names(full.music, full.movements) == ["II. Andante", "IV. Presto"]
    texts = full.shown.tree().xpath("//VBox/Text/text")
    printed = " ".join("".join(text.itertext()) for text in texts)
    assert [printed.count(each) for each in ("Duo No. 5", "Andante", "Presto")] == [1, 1, 1]


def test_different_music_under_the_same_titles_is_named_as_a_possible_work():
    files = (movement({"Flute": line}, "for flute") for line in ("c5:1", "d5:1"))
    assert works.unnamed([works.label_of(as_score(f).full.document) for f in files]) == [[0, 1]]


@pytest.mark.parametrize(
    ("second", "credit"),
    [
        ("G. F. Handel", "Henry Purcell; G. F. Handel"),
        ("H. Purcell", "Henry Purcell"),
        ("Henry Lawes", "Henry Purcell; Henry Lawes"),
        ("D. Purcell", "Henry Purcell; D. Purcell"),
    ],
)
def test_a_work_is_credited_to_all_its_composers(second, credit):
    signed = zip(("I", "II"), ("Henry Purcell", second), strict=True)
    _, whole = joined(*(movement({"Flute": "c5:1"}, n, composer=who) for n, who in signed))
    assert titles_of(whole.full, "")[2] == credit


def test_a_clarinet_that_an_import_gave_a_pianos_sound_is_named_with_both_keys():
    def imported(key):
        written = movement({f"Clarinet in {key}": "c5:1"}, key)
        written = re.sub(rb"<(trackName|instrumentId)>.*?</\1>", b"", written)
        sound = b"<instrumentId>keyboard.piano.grand</instrumentId></Instrument>"
        return written.replace(b"</Instrument>", sound)

    _, whole = joined(imported("Bb"), imported("A"))
    assert whole.full.music.instruments[0].name.full == "Clarinet in B♭, A"


def test_an_oboist_whose_staff_keeps_its_name_is_told_to_take_the_other_instrument():
    def oboe(sound):
        written = re.sub(
            rb"<instrumentId>.*?</instrumentId>", b"", movement({"Oboe 1": "c5:1"}, sound)
        )
        return written.replace(
            b"</Instrument>", f"<instrumentId>{sound}</instrumentId></Instrument>".encode()
        )

    work, whole = joined(oboe("wind.reed.oboe"), oboe("wind.reed.oboe-damore"))
    assert (work.forces.drawbacks, work.needs(whole)) == ([], [])
    [part] = with_new_parts(whole, Lineup()).parts
    assert part.name == "Oboe 1 (doubling Oboe d'amore)"
    assert "Oboe d'amore" in [sign.text for sign in part.music.signs if sign.visible]


def test_timpani_that_are_written_on_c_and_g_say_their_key():
    written = piece({"Timpani": "d3:1 | a2"}, transpositions={"Timpani": (1, 2)})
    assert as_score(written).full.music.instruments[0].name.full == "Timpani in D"


def test_a_level_does_not_hold_into_the_next_movement():
    def staves(level, horn):
        return {f"Violin {n}": f"{level}c5:1" + " | c5" * 19 for n in range(1, 10)} | {"Horn": horn}

    whole = join(staves(r"\p ", r"\p c4:1 | R*19"), staves("", "c4:1 | R*18 | c4"))
    assert check_music(Copy(whole.full), ["missing_dynamic"]) == []


def test_a_flautist_whose_staff_keeps_its_name_is_told_to_take_the_piccolo_and_the_flute():
    def flute(number, sound, up):
        written = piece({"Flute 2": "c6:1"}, title=f"No. {number}", transpositions={"Flute 2": up})
        written = re.sub(rb"<instrumentId>.*?</instrumentId>", b"", written)
        own = f"<instrumentId>wind.flutes.{sound}</instrumentId></Instrument>"
        return written.replace(b"</Instrument>", own.encode())

    files = flute(1, "flute", (0, 0)), flute(2, "flute.piccolo", (7, 12)), flute(3, "flute", (0, 0))
    signs = joined(*files)[1].full.music.signs
    told = [(s.measure, s.text) for s in signs if s.visible and s.tag == "InstrumentChange"]
    assert told == [(2, "Piccolo"), (3, "Flute")]
