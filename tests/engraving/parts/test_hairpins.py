from fractions import Fraction

import pytest

from castoff.engraving.parts.derive import with_new_parts
from tests.support.marks import line, marked
from tests.support.notation import piece
from tests.support.scores import as_score, bar, note, score


def test_a_line_with_no_length_gets_that_of_its_note():
    (start, end), point = line(), line(measures=0, inside="<subtype>2</subtype>")
    whole = as_score(score([marked(start), marked(end), marked(*point), bar()]))
    (part,) = with_new_parts(whole).parts
    assert [sign.end for sign in part.music.staves[0].nuances] == [(2, 0), (3, Fraction(1, 4))]


def test_a_swell_that_was_dragged_apart_is_set_in_time():
    (fall, end), (rise, _) = (
        line(inside=f"<subtype>{k}</subtype>", at=(x, 2)) for k, x in ((1, 3), (0, -1))
    )
    whole = as_score(score([bar(fall + rise + note(length="whole")), marked(end, end)]))
    (part,) = with_new_parts(whole).parts
    found = sorted((s.position, s.end, s.subtype) for s in part.music.staves[0].nuances)
    assert found == [((1, 0), (1, Fraction(1, 2)), "0"), ((1, Fraction(1, 2)), (2, 0), "1")]


@pytest.mark.parametrize(
    ("order", "notes", "middles"),
    [((0, 1), note(length="whole"), 1), ((1, 0), note(length="whole"), 1), ((0, 1), note() * 4, 0)],
)
def test_two_hairpins_on_each_other_are_a_swell_only_under_one_note(order, notes, middles):
    (first, end), (second, _) = (line(inside=f"<subtype>{kind}</subtype>") for kind in order)
    whole = as_score(score([bar(first + second + notes), marked(end, end)]))
    nuances = with_new_parts(whole).parts[0].music.staves[0].nuances
    assert sum((sign.at, sign.subtype) == (Fraction(1, 2), "1") for sign in nuances) == middles


def test_two_hairpins_under_tied_notes_are_a_swell_too():
    (rise, end), (fall, _) = (line(measures=2, inside=f"<subtype>{k}</subtype>") for k in (0, 1))
    ties = line("Tie")
    first, second = (note(length="whole").replace("<Note>", "<Note>" + tie) for tie in ties)
    whole = as_score(score([bar(rise + fall + first), bar(second), marked(end, end)]))
    nuances = with_new_parts(whole).parts[0].music.staves[0].nuances
    assert sorted((sign.measure, sign.subtype) for sign in nuances) == [(1, "0"), (2, "1")]


def test_so_is_one_over_two_measures():
    (fall, end), (rise, _) = (
        line(measures=2, inside=f"<subtype>{k}</subtype>", at=(x, 2)) for k, x in ((1, 9), (0, 0))
    )
    (part,) = with_new_parts(as_score(score([marked(fall, rise), bar(), marked(end, end)]))).parts
    found = sorted((s.position, s.end, s.subtype) for s in part.music.staves[0].nuances)
    assert found == [((1, 0), (2, 0), "0"), ((2, 0), (3, 0), "1")]


@pytest.mark.parametrize(
    ("music", "spans"),
    [
        (r"\p \< c5:1 | \mf d5 | \! \f e5", [((1, 0), (2, 0)), ((2, 0), (3, 0))]),
        (r"\p \< c5:1 | d5:2. \f e5:4 | \! R", [((1, 0), (2, Fraction(3, 4)))]),
        (r"\mf \> c5:1 | \pp d5 | \! R", [((1, 0), (2, 0)), ((2, 0), (3, 0))]),
        (
            r"\f \> c5:2. \p \fermata d5:4 | \! R",
            [((1, 0), (1, Fraction(3, 4))), ((1, Fraction(3, 4)), (2, 0))],
        ),
        (
            r"\p \< c5:2. \mp d5:4 | \! \f e5:1",
            [((1, 0), (1, Fraction(3, 4))), ((1, Fraction(3, 4)), (2, 0))],
        ),
        (r"\p \< c5:1 | \f d5:4 \! r r:2", [((1, 0), (2, 0))]),
        (r"\p \< c5:1 | \f d5:4 \! \p e5:2.", [((1, 0), (2, 0))]),
        (r"\p \< c5:1 | \f d5:4 r r:2 | \! \ff e5:1", [((1, 0), (2, 0))]),
        (r"\p \< c5:1 | \sf d5 | \! \f e5", [((1, 0), (3, 0))]),
    ],
)
def test_a_hairpin_is_drawn_up_to_a_level_inside_it(music, spans):
    (part,) = with_new_parts(as_score(piece({"Oboe": music}))).parts
    hairpins = [sign for sign in part.music.staves[0].nuances if sign.tag == "HairPin"]
    assert [(sign.position, sign.end) for sign in hairpins] == spans
    assert len(part.document.tree().xpath("//Spanner[@type='HairPin']/prev")) == len(spans)


@pytest.mark.parametrize(
    ("music", "spread"),
    [
        (r"\p \< c5:4 \mp d5 \mf e5 f5 | \! \f g5:1", ["74", "76"]),
        (r"\pp \< c5:8 \! \mf d5 e5:2. | R", ["74"]),
        (r"\p \< c5:4 d5 e5 \! \f f5 | R", []),
        (r"\> c5:8 \! \p d5 e5:2. | R", ["74"]),
        (r"\> c5:4 \! d5 e5:2 | R", []),
    ],
)
def test_notes_are_spread_where_a_hairpin_has_no_room_between_its_dynamics(music, spread):
    (part,) = with_new_parts(as_score(piece({"Oboe": music}))).parts
    notes = "//voice/Segment[leadingSpace > 1]/preceding-sibling::*[1]/Note/pitch/text()"
    assert part.document.tree().xpath(notes) == spread


@pytest.mark.parametrize(("barline", "count"), [("|", 1), (":|", 1), (r"| \key=2", 0)])
def test_an_upbeats_hairpin_gets_its_room_before_a_barline_that_is_known(barline, count):
    line = rf"c5:2. \p \< d5:4 {barline} \! \f e5:1"
    (part,) = with_new_parts(as_score(piece({"Oboe": line}))).parts
    assert len(part.document.tree().xpath("//BarLine/following-sibling::Segment")) == count


def test_a_hairpin_goes_on_from_a_level_while_a_lower_voice_moves():
    music = r"\p \< c5:4 \mf d5:2. // a4:4 b4 a4 g4 | \! e5:1"
    (part,) = with_new_parts(as_score(piece({"Viola": music}))).parts
    hairpins = [sign for sign in part.music.staves[0].nuances if sign.tag == "HairPin"]
    assert [sign.end for sign in hairpins] == [(1, Fraction(1, 4)), (2, 0)]
