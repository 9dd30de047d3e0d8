"""An editor's notes and words that name a crook, beside the directions that look like them."""

import pytest

from tests.engraving.proof.music.test_kinds import found


def horn(text, name="Horn in E"):
    return {name: f'e4:1 | "{text}" e4', "Violin": "e5:1 | e5"}


@pytest.mark.parametrize(
    "text", ["[sic]", "(orig. 8va)", "Tied in the autograph", "im Original Viertel", "for playback"]
)
def test_a_note_about_the_source_is_found_and_can_be_hidden(text):
    (remark,) = found(horn(text), "stray_mark")
    assert (remark.severity, remark.measure) == ("warning", 2)
    assert (remark.fix.tool, remark.fix.arguments["visible"]) == ("element_set", False)
    assert "wrong key" not in remark.message


@pytest.mark.parametrize(
    "text", ["[Original part moves from Horn in E to A here]", "[Orig. to Horn in A here]"]
)
def test_a_note_about_a_crook_is_one_finding_with_both_keys(text):
    (remark,) = found(horn(text), "stray_mark")
    assert "written in E, so a player who changes to A is in the wrong key" in remark.message
    assert found(horn(text), "wrong_transposition") == []


def test_a_note_in_a_name_is_asked_about_and_another_aside_is_not():
    (remark,) = found({"Horn 1 in E [sic]": "e4:1"}, "stray_mark")
    assert (remark.severity, "will head its part" in remark.message) == ("note", True)
    assert found({"Horn 1 in E (ad lib.)": "e4:1"}, "stray_mark") == []


def test_the_original_key_at_the_head_of_a_part_is_only_a_note():
    (remark,) = found({"Horn in F": '"(orig. in D)" d4:1'}, "stray_mark")
    assert remark.severity == "note"


@pytest.mark.parametrize(
    "text",
    ["[dolce]", "[Play the lower line]", "in original tempo", "orig. tempo", "in E (orig. in D)"],
)
def test_a_direction_is_no_editors_note(text):
    assert found(horn(text), "stray_mark") == []


@pytest.mark.parametrize(
    ("text", "name"), [("in A", "Horn in E"), ("Corno in La", "Horn in E"), ("in F", "Horn in C")]
)
def test_a_crook_that_the_notes_do_not_follow_is_found(text, name):
    (remark,) = found(horn(text, name), "wrong_transposition")
    assert f"still written in {name[-1]}" in remark.message


@pytest.mark.parametrize(
    "staves",
    [horn("in E"), horn("Trio in G"), horn("Clar. in A"), {"Trumpet in Bb": 'c5:1 | "in G" g4'}],
)
def test_other_words_with_a_key_are_no_crook(staves):
    assert found(staves, "wrong_transposition") == []
