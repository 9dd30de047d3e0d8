import pytest

from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.placing.naming import by_name, by_place
from tests.support.marks import dynamic, line, marked, text
from tests.support.scores import as_draft, bar, frame, note, score

START, END = line(measures=3)
UPPER = [
    frame(breaks="page"),
    bar(dynamic("p") + START + note() * 2 + dynamic("f") + note() * 2, breaks="line"),
    marked(text(inside="<visible>0</visible>")),
    bar(),
    marked(END),
]
DUO = as_draft(score(UPPER, [marked(dynamic("mp")), bar(), bar(), bar()]))


@pytest.mark.parametrize(
    ("name", "found"),
    [
        (" dynamic#1 ", ["DYNAMIC#1"]),
        ("HAIRPIN#0", ["HAIRPIN#0.0", "HAIRPIN#0.1"]),
        ("HAIRPIN_SEGMENT#0.1", ["HAIRPIN#0.1"]),
        ("TEXT#0", ["TEXT#0"]),
    ],
)
def test_an_id_names_its_marks(toy, name, found):
    assert [mark.id for mark in toy.run(by_name(DUO, name))] == found


@pytest.mark.parametrize(
    ("name", "error", "advice"),
    [
        ("the forte", InvalidArgument, "such as DYNAMIC#3"),
        ("DINAMIC#0", InvalidArgument, "Did you mean DYNAMIC"),
        ("DYNAMIC#7", NotFound, "Send DYNAMIC#0 to DYNAMIC#2"),
        ("HAIRPIN#0.5", NotFound, "Send HAIRPIN#0.0, HAIRPIN#0.1"),
        ("LYRICS#0", NotFound, "types it has: DYNAMIC, HAIRPIN, STAFF_TEXT, TEXT"),
        ("STAFF_TEXT#0", NotFound, "it is hidden"),
    ],
)
def test_a_wrong_id_is_answered_with_what_could_be_meant(toy, name, error, advice):
    with pytest.raises(error, match=advice):
        toy.run(by_name(DUO, name))


def test_marks_in_a_measure_count_from_left_to_right_and_then_down(toy):
    found = [toy.run(by_place(DUO, "dynamic", 1, None, nth))[0] for nth in (1, 2, 3)]
    assert [mark.element.text for mark in found] == ["p", "f", "mp"]
    assert toy.run(by_place(DUO, "dynamic", 1, 2, None)) == found[2:]


def test_a_line_is_found_in_a_measure_that_it_only_passes_through(toy):
    assert [mark.id for mark in toy.run(by_place(DUO, "HAIRPIN", 3, 1, None))] == ["HAIRPIN#0.1"]


def test_a_title_is_found_on_its_own_page(toy):
    assert [mark.page for mark in toy.run(by_place(DUO, "TEXT", 1, None, None))] == [1]


@pytest.mark.parametrize(
    ("place", "error", "advice"),
    [
        ((3, 2, None), NotFound, r"The nearest: DYNAMIC#2 \(measure 1, staff 2\)"),
        ((1, 1, 3), NotFound, "Send nth from 1 to 2"),
        ((1, 3, None), InvalidArgument, "no staff 3. Send 1 to 2"),
        ((9, 1, None), InvalidArgument, "no measure 9. Send 1 to 4"),
    ],
)
def test_a_wrong_place_is_answered_with_what_could_be_meant(toy, place, error, advice):
    with pytest.raises(error, match=advice):
        toy.run(by_place(DUO, "DYNAMIC", *place))
