"""Letters, cautionary accidentals and titles: what is added on request, and only that."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castoff.engraving.music.markings import opening_texts, rehearsal_marks
from castoff.engraving.parts.additions import with_additions
from castoff.engraving.parts.credits import set_credits
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.letters import letters_for
from castoff.engraving.score import elements
from tests.support.notation import piece, read_back, sounded, with_parts
from tests.support.scores import as_score


def played(count, note="c5"):
    return " | ".join([f"{note}:1"] * count)


def letters(draft):
    return [(sign.measure, sign.text) for sign in rehearsal_marks(read_back(draft))]


def titled(score, **asked):
    try:
        next(set_credits(score, asked))
    except StopIteration as done:
        return done.value[0].score
    raise AssertionError("Setting a title asks nothing of an engine.")


def printed(draft):
    return {sign.style: sign.text for sign in opening_texts(read_back(draft))}


def test_letters_go_at_a_section_and_a_tutti_and_are_the_same_in_every_part():
    staves = {
        "Flute": f"{played(16)} |: {played(8)} :| R*13 | {played(14)}",
        "Oboe": f"R*37 | {played(14)}",
        "Cello": played(51, "c3"),
    }
    score = with_additions(with_parts(staves), ["letters"], {}, with_parts=True)
    assert [letters(draft) for draft in score.drafts] == [[(17, "A"), (38, "B")]] * 4
    assert with_additions(score, ["letters"], {}, with_parts=True) == score


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(32, 200))
def test_letters_are_ten_to_thirty_measures_apart(count):
    (found,) = letters_for(as_score(piece({"Flute": played(count)})).full, {})
    places = [1, *(measure for measure, _ in found), count + 1]
    assert all(10 <= b - a <= 30 for a, b in pairwise(places))
    assert "I" not in dict(found).values()


def test_a_cautionary_goes_on_its_own_note_of_a_chord_and_only_in_the_part():
    plain = with_parts({"Violin": "f#5:1 | a4+f5", "Cello": "c3:1 | c3"})
    score = with_additions(plain, ["cautionaries"], {}, with_parts=True)
    staff = read_back(score.parts[0]).staves[0]
    assert [note.accidental for note in staff.played(2)[0].notes] == [False, True]
    assert (sounded(staff), score.full) == (["f#5", "a4+f5"], plain.full)


def test_titles_reach_the_parts_that_there_are_and_those_made_later():
    plain = as_score(piece({"Flute": "c5:1", "Cello": "c3:1"}))
    asked = {"title": "<b>Air</b> & Jig", "composer": "Anon.", "arranger": "Me", "copyright": "CC0"}
    wanted = {"title": "<b>Air</b> & Jig", "composer": "Anon. arr. Me"}
    for score in (titled(with_new_parts(plain), **asked), with_new_parts(titled(plain, **asked))):
        for draft in score.drafts:
            assert printed(draft).items() >= wanted.items()
            root = draft.alone()[0]
            assert len(root.findall(".//Text[style='title']")) == 1
            assert root.findtext("Score/metaTag[@name='copyright']") == "CC0"


def test_a_text_that_is_there_is_reworded_or_taken_off_and_no_id_shifts():
    plain = as_score(piece({"Flute": "c5:1"}, title="Old", composer="Bach"))
    full = titled(plain, title="", subtitle="No. 2", arranger="Me").full
    assert printed(full) == {"subtitle": "No. 2", "composer": "Bach arr. Me"}
    assert elements.by_id(full.shown).keys() == elements.by_id(full.document).keys()


def test_a_click_and_an_empty_track_get_no_part_and_a_silent_player_does():
    score = with_parts({"Flute": "c5:1", "Trombone": "R", "Click": "c4:1", "MIDI 05": "R"})
    assert [part.name for part in score.parts] == ["Flute", "Trombone"]


@pytest.mark.parametrize(
    ("old", "asked", "new"),
    [
        ("Bach, arr. Smith", {"arranger": "Jones"}, "Bach arr. Jones"),
        ("Bach, arr. Smith", {"composer": "Handel"}, "Handel arr. Smith"),
        ("Bach\nArr: Smith", {"arranger": "Jones"}, "Bach arr. Jones"),
        ("Bach\ned. Smith\nOp. 3", {"composer": "Handel"}, "Handel ed. Smith Op. 3"),
        ("Mozart\n(1756-1791)\nK. 525", {"composer": "Handel"}, "Handel K. 525"),
        ("Words by\nBurns\nMusic by\nSmith", {"composer": "Handel"}, "Words by Burns Handel"),
        ("Op. 12\nLennon\nMcCartney", {"composer": "Handel"}, "Op. 12 Handel"),
        ("Bach (1685-1750)\nSetting by Jones", {"composer": "Handel"}, "Handel Setting by Jones"),
        ("Bach\nArranged by\nSmith", {"arranger": "Jones"}, "Bach arr. Jones"),
        ("J. S. Bach, BWV 147", {"composer": "Handel"}, "Handel BWV 147"),
        ("Lyrics and Music by Smith, 2019", {"composer": "Handel"}, "Handel"),
        ("Music by Smith, Words by Jones", {"composer": "Handel"}, "Handel Words by Jones"),
        ("Smith\nOrch. Ravel", {"composer": "Handel"}, "Handel Orch. Ravel"),
        ("Composed and arranged by Smith", {"arranger": "Jones"}, "Smith arr. Jones"),
        ("Ed Jones", {"composer": "Handel"}, "Handel"),
        ("Words: Newton\nMusic: Trad.", {"composer": "Walker"}, "Words: Newton Walker"),
    ],
)
def test_a_new_credit_takes_the_place_of_its_own_kind_alone(old, asked, new):
    score = titled(as_score(piece({"Flute": "c5:1"}, title="Air", composer=old)), **asked)
    assert printed(score.full)["composer"] == new


def test_the_reply_says_what_became_of_the_composers_text():
    score = as_score(piece({"Flute": "c5:1"}, title="Air", composer="Bach, arr. Smith"))
    with pytest.raises(StopIteration) as done:
        next(set_credits(score, {"arranger": "Jones"}))
    assert "read 'Bach, arr. Smith', and now reads 'Bach arr. Jones'" in str(done.value.value[1])


def test_a_letter_stands_where_the_opening_returns():
    bars = [f"{'cdefgab'[m * m % 7]}5:2 {'cdefg'[m % 5]}{4 + m // 25}" for m in range(49)]
    bars[27:30] = bars[:3]
    (found,) = letters_for(as_score(piece({"Flute": " | ".join(bars)})).full, {})
    assert 28 in dict(found)


def test_a_letter_stands_after_the_upbeat_of_an_opening_that_returns():
    bars = [f"{'cdefgab'[m * m % 7]}5:2 {'cdefg'[m % 5]}{4 + m // 25}" for m in range(49)]
    bars[27:30] = bars[:3]
    (found,) = letters_for(
        as_score(piece({"Flute": " | ".join([r"\len=1/4 g4:4", *bars])})).full, {}
    )
    assert 29 in dict(found)
