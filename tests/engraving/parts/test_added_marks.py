"""A mark that is asked for reaches whoever should have it, and contradicts nothing."""

import pytest

from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.position import Position
from castoff.engraving.music.silence import clock_of
from castoff.engraving.parts.added_marks import add_marks, with_marks
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.lineup import Lineup
from castoff.engraving.parts.wanted_marks import Wanted
from castoff.engraving.proof.audit import differences
from castoff.engraving.rewriting import new_marks
from tests.engraving.rewriting.test_transposing import with_version
from tests.support.notation import marked, piece, read_back, with_parts
from tests.support.scores import as_score

DUO = {"Violin": r'\p c5:1 | \mark=A "arco" d5', "Cello": "c3:1 | d3"}


def duo():
    """The duo and its parts, with a metronome mark."""
    timed = with_marks(as_score(piece(DUO)), None, [Wanted("tempo", 1, text="quarter = 60")])
    return with_new_parts(Score.of(timed.pack()))


def marks(draft):
    return marked(read_back(draft).staves[0])


def test_a_tempo_reaches_the_parts_beside_a_metronome_mark():
    score = with_marks(duo(), None, [Wanted("tempo", 1, text="Allegro")])
    assert all("1 Allegro" in marks(draft) for draft in score.drafts)


@pytest.mark.parametrize(
    "wanted",
    [
        Wanted("rehearsal", 2, text="A"),
        Wanted("text", 2, "Violin", text="arco"),
        Wanted("dynamic", 1, "Violin", text="p"),
    ],
)
def test_what_is_there_is_not_added_again(wanted):
    score = duo()
    assert with_marks(score, None, [wanted]) == score


@pytest.mark.parametrize(
    ("wanted", "said"),
    [
        (Wanted("rehearsal", 2, text="B"), "rehearsal mark 'A' there already"),
        (Wanted("dynamic", 1, "Violin", text="f"), "dynamic 'p' there already"),
        (Wanted("tempo", 1, text="quarter = 120"), "metronome mark"),
        (Wanted("text", 2, "Violin", text="pizz."), "direction 'arco' there already"),
        (Wanted("text", 2, text="pizz."), "Send its staff"),
    ],
)
def test_what_would_contradict_the_page_is_refused(wanted, said):
    with pytest.raises(InvalidArgument, match=said):
        with_marks(duo(), None, [wanted])


def test_a_dynamic_for_everyone_is_under_no_rest():
    staves = {"Flute": "c5:4 r r:2", "Oboe": "r:2. c5:4", "Cello": "c3:2 d3"}
    score = with_marks(with_parts(staves), None, [Wanted("dynamic", 1, None, 3, "ff")])
    places = [[str(sign.at) for sign in staff.nuances] for staff in read_back(score.full).staves]
    assert places == [[], ["3/4"], ["1/2"]]


def test_a_player_who_rested_through_a_new_dynamic_has_it_at_their_entry():
    staves = {"Oboes 1, 2": r'\p "a 2" c5:1 | "1." d5 | e5 | "a 2" f5', "Cello": "c3:1 | R*3"}
    wanted = [Wanted("dynamic", 3, 1, text="ff")]
    later = with_new_parts(with_marks(as_score(piece(staves)), None, wanted), Lineup(split=True))
    for score in (with_marks(with_parts(staves), None, wanted), later):
        assert marks(score.parts[1]) == ["1 p", "4 ff"]
        assert differences(score.parts[1]) == []


@pytest.mark.parametrize(
    ("said", "rate"),
    [("dotted quarter = 60", "1.5"), ("Quarter note = 120", "2"), ("Andante (♩ = c. 60)", "1")],
)
def test_a_metronome_mark_in_words_is_printed_as_a_note(said, rate):
    markup = new_marks.tempo(said, 9)
    assert f"<tempo>{rate}</tempo>" in markup
    assert "metNoteQuarterUp" in markup
    assert "dotted" not in markup


def test_a_dynamic_for_everyone_asks_about_a_player_who_rests():
    staves = {"Flute": r"\p c5:1 | d5 | e5", "Oboe": r"\p c5:1 | R | e5:1"}
    with pytest.raises(StopIteration) as done:
        next(add_marks(with_parts(staves), None, [Wanted("dynamic", 2, text="ff")]))
    proposal, (asked,) = done.value.value
    assert [marks(part) for part in proposal.score.parts] == [["1 p", "2 ff"], ["1 p"]]
    assert "no dynamic: Oboe in 3" in str(asked)


def test_an_accent_and_a_word_on_a_shared_staff_go_to_whoever_plays():
    score = with_parts({"Oboes 1, 2": '"1." c5:2 "a 2" d5 | "1." d5:1', "Cello": "R*2"})
    wanted = [Wanted("dynamic", 1, 1, text="sfz"), Wanted("text", 2, 1, text="dolce")]
    first, second, _ = with_marks(score, None, wanted).parts
    assert (marks(first), marks(second)) == (["1 sfz", "2 dolce"], [])


@pytest.mark.parametrize(
    ("kind", "one", "other"), [("dynamic", "p", "f"), ("tempo", "Lento", "Vivo")]
)
def test_a_mark_for_the_score_that_a_part_contradicts_is_refused(kind, one, other):
    score = with_marks(duo(), "Cello", [Wanted(kind, 2, text=one)])
    with pytest.raises(InvalidArgument, match="of Cello has the"):
        next(add_marks(score, None, [Wanted(kind, 2, "Cello", text=other)]))


def test_an_arco_does_not_reach_a_wind_players_version():
    score = with_version(with_parts({"Viola": '"pizz." c4:1 | d4', "Cello": "R*2"}), "Clarinet")
    score = with_version(with_marks(score, None, [Wanted("text", 2, "Viola", text="arco")]), "Oboe")
    assert [marks(part) for part in score.parts if part.is_a_version] == [[], []]


def test_a_word_over_a_shared_staffs_rest_goes_to_both():
    score = with_parts({"Flutes 1, 2": '"a 2" c5:1 | R | f5:1', "Cello": "R*3"})
    *flutes, _ = with_marks(score, None, [Wanted("text", 2, 1, text="stand up")]).parts
    assert list(map(marks, flutes)) == [["2 stand up"]] * 2


def test_a_mute_is_not_put_on_and_off_at_one_place():
    score = with_marks(duo(), None, [Wanted("text", 2, "Cello", text="con sord.")])
    with pytest.raises(InvalidArgument, match="there already"):
        with_marks(score, None, [Wanted("text", 2, "Cello", text="senza sord.")])


def test_a_tempo_in_words_has_its_own_speed_unless_a_metronome_mark_is_beside_it():
    wanted = [Wanted("tempo", 1, text="Adagio"), Wanted("tempo", 2, text="Allegro")]
    for draft in with_marks(duo(), None, wanted).drafts:
        assert [clock_of(draft.music).rate(Position(m)) for m in (1, 2)] == pytest.approx([1, 2.4])


@pytest.mark.parametrize(("staff", "below"), [("Alto", False), ("Cello", True)])
def test_a_singers_cresc_goes_over_the_staff(staff, below):
    score = as_score(piece({"Alto": "c4:1=la", "Cello": "c3:1"}))
    marked = with_marks(score, None, [Wanted("text", 1, staff, text="cresc.")]).full
    assert [sign.below for sign in marked.music.signs if sign.text == "cresc."] == [below]
