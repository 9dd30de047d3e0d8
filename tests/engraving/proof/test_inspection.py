import pytest

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.proof.page.inspection import Wanted, inspect
from tests.support.marks import dynamic, line, marked, text
from tests.support.scores import as_draft, bar, score

START, END = line(measures=2)
UPPER = [marked(START, breaks="page"), marked(dynamic(at=(0, -0.5))), marked(END, text())]
LOWER = [marked(dynamic()), bar(), marked(text("R", tag="Sticking"))]
DUO = as_draft(score(UPPER, LOWER))


@pytest.mark.parametrize(
    ("wanted", "marks", "collisions"),
    [
        (Wanted(), "DYNAMIC#0 DYNAMIC#1 HAIRPIN#0.0 HAIRPIN#0.1 STAFF_TEXT#0", 1),
        (Wanted(page=1), "DYNAMIC#1 HAIRPIN#0.0", 0),
        (Wanted(2, 2), "DYNAMIC#0 HAIRPIN#0.1", 1),
        (Wanted(3), "STAFF_TEXT#0", 0),
        (Wanted(staff=2), "DYNAMIC#1", 0),
        (Wanted(types=["hairpin"]), "HAIRPIN#0.0 HAIRPIN#0.1", 0),
    ],
)
def test_only_what_is_asked_for_is_in_scope(toy, wanted, marks, collisions):
    seen = toy.run(inspect(DUO, wanted))
    drawn = (mark for sheet in seen.sheets for mark in sheet.marks.values())
    hits = (hit for sheet in seen.sheets for hit in sheet.collisions)
    assert sorted(mark.id for mark in drawn if seen.scope.has_mark(mark)) == marks.split()
    assert sum(map(seen.scope.has_collision, hits)) == collisions


def test_only_the_pages_in_scope_are_read_and_measured(toy):
    seen = toy.run(inspect(DUO, Wanted(2, 3)))
    assert [sheet.page for sheet in seen.sheets] == [2]
    assert [seen.scope.has_system(system) for system in seen.layout.systems] == [False, True]
    assert seen.fullness == pytest.approx({2: 0.34}, abs=0.01)


def test_what_the_engine_could_not_draw_is_passed_on(toy):
    toy.engine.warnings = ["No capo marks."]
    seen = toy.run(inspect(DUO, Wanted()))
    assert (seen.unmatched, seen.warnings) == (["STICKING#0"], ["No capo marks."])
    assert toy.run(inspect(DUO, Wanted(staff=1))).unmatched == []


@pytest.mark.parametrize(
    ("wanted", "advice"),
    [
        (Wanted(2, 3, page=1), "Measures 2-3 are on page 2, not 1"),
        (Wanted(page=3), "There is no page 3. Send 1 to 2"),
        (Wanted(3, 2), "The range runs backward"),
    ],
)
def test_a_scope_that_holds_nothing_is_refused(toy, wanted, advice):
    with pytest.raises(InvalidArgument, match=advice):
        toy.run(inspect(DUO, wanted))
