import pytest

from castoff.engraving.casting.breaks import BreakAt
from castoff.engraving.casting.fit.fitting import fit
from castoff.engraving.casting.fit.remedies import FitLimits
from castoff.engraving.casting.fit.trials import MAX_LAYOUTS
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.score.edits import SetBreak
from tests.support.scores import as_draft, as_score, bar, score, tune


def quartet(count, *, break_every=0, **options):
    return as_draft(score(tune(count, break_every=break_every), *[tune(count)] * 3, **options))


def remedies(outcome):
    return [step.partition(":")[0] for step in outcome.result.steps]


def test_a_score_that_fits_is_left_alone(toy):
    draft = quartet(10)
    outcome = toy.run(fit(draft, FitLimits(1)))
    assert outcome.draft is draft
    assert (outcome.result.fitted, *map(str, outcome.warnings)) == (True, "The score already fits.")


def test_closer_systems_are_tried_before_anything_else(toy):
    draft = as_draft(score(tune(87)))
    outcome = toy.run(fit(draft, FitLimits(1)))
    assert (toy.page_count(draft), toy.page_count(outcome.draft)) == (2, 1)
    assert remedies(outcome) == ["tighten"]
    assert toy.systems(outcome.draft) == toy.systems(draft)


def test_stale_breaks_go_before_the_staff_shrinks_and_are_listed(toy):
    draft = quartet(20, break_every=2).edited([SetBreak(7, frozenset({"page"}))])
    outcome = toy.run(fit(draft, FitLimits(1)))
    assert (remedies(outcome), toy.page_count(outcome.draft)) == (["reflow"], 1)
    assert {BreakAt(2, "line"), BreakAt(7, "page")} <= set(outcome.result.removed)


def test_notes_are_packed_no_closer_than_is_needed(toy):
    outcome = toy.run(fit(quartet(25), FitLimits(1, tighten=False)))
    assert toy.page_count(outcome.draft) == 1
    assert outcome.draft.spatium == 1.75
    assert 1 < outcome.draft.number("spacingDensity") < 1.2


def test_the_staff_shrinks_last_and_no_further_than_it_must(toy):
    draft = quartet(44)
    outcome = toy.run(fit(draft, FitLimits(1)))
    assert len(toy.engine.layouts) <= MAX_LAYOUTS + 2  # with the first look and the last
    assert (remedies(outcome)[-1], toy.page_count(outcome.draft)) == ("spatium", 1)
    larger = FitLimits(1, min_spatium=outcome.draft.spatium + 0.01)
    assert not toy.run(fit(draft, larger)).result.fitted


def test_without_reflow_every_line_keeps_its_measures(toy):
    draft = quartet(24, break_every=4)
    outcome = toy.run(fit(draft, FitLimits(1, reflow=False)))
    assert toy.page_count(outcome.draft) == 1
    assert toy.systems(outcome.draft) == toy.systems(draft)
    assert (outcome.result.removed, outcome.cast_off) == ([], False)


def test_locks_that_squeeze_are_kept_where_they_allow_a_larger_staff(toy):
    locks = [(first, first + 11) for first in range(1, 60, 12)]
    limits = FitLimits(1, min_spatium=1.5)
    kept = toy.run(fit(quartet(60, locks=locks), limits)).draft
    assert (toy.page_count(kept), toy.systems(kept)) == (1, locks)
    assert not toy.run(fit(quartet(60), limits)).result.fitted


def test_a_staff_grows_to_fill_its_page_when_that_is_allowed(toy):
    outcome = toy.run(fit(quartet(8), FitLimits(1, max_spatium=2.2)))
    assert (outcome.draft.spatium, toy.page_count(outcome.draft)) == (2.2, 1)


def test_no_fit_changes_nothing_and_says_what_to_allow(toy):
    draft = quartet(60)
    outcome = toy.run(fit(draft, FitLimits(1, tighten=False, min_spatium=1.6)))
    assert outcome.draft is draft
    assert (outcome.result.fitted, outcome.result.fewest_pages) == (False, 2)
    assert "lower min_spatium_mm from 1.60, or allow tighten" in str(outcome.warnings[0])


def test_a_part_never_gets_too_small_to_read_from_a_stand(toy):
    part = with_new_parts(as_score(score(tune(170)))).draft(1)
    assert not toy.run(fit(part, FitLimits(1))).result.fitted
    assert toy.run(fit(part, FitLimits(1, min_spatium=1.2))).result.fitted


def test_a_system_that_runs_off_the_paper_is_no_fit(toy):
    draft = as_draft(score(*[tune(6)] * 24))
    cramped = toy.run(fit(draft, FitLimits(1, min_spatium=1.7)))
    assert "No fit on 1 page was found with every staff on the paper" in str(cramped.warnings[0])
    layout = toy.engine.layout(toy.run(fit(draft, FitLimits(1))).draft)
    assert (layout.page_count, layout.pages_off_paper) == (1, [])


def test_limits_that_cross_are_refused(toy):
    with pytest.raises(InvalidArgument, match=r"min_spatium_mm \(2\) is over max_spatium_mm"):
        toy.run(fit(quartet(4), FitLimits(1, min_spatium=2, max_spatium=1.5)))


def four_to_a_line(count):
    ends = range(4, count, 4)
    return as_draft(score([bar()] * count)).edited(SetBreak(m, frozenset({"line"})) for m in ends)


def test_lines_that_were_asked_for_stay_and_the_staff_shrinks(toy):
    draft = four_to_a_line(64)
    outcome = toy.run(fit(draft, FitLimits(1, by_hand=frozenset(draft.edits))))
    assert (toy.page_count(draft), toy.page_count(outcome.draft)) == (2, 1)
    assert (toy.systems(outcome.draft), outcome.warnings) == (toy.systems(draft), [])


def test_if_they_cannot_stay_the_fit_says_so(toy):
    draft = four_to_a_line(64)
    limits = FitLimits(1, min_spatium=draft.spatium, by_hand=frozenset(draft.edits))
    outcome = toy.run(fit(draft, limits))
    assert toy.page_count(outcome.draft) == 1
    assert "could not stay" in str(outcome.warnings[0])
