"""What a piece's form does to its casting-off, and which breaks are kept."""

import pytest

from castoff.engraving.casting import probes
from castoff.engraving.casting.balance import Request, balance
from castoff.engraving.casting.breaks import unbroken
from castoff.engraving.casting.every import systems_every
from castoff.engraving.casting.fit.fitting import fit
from castoff.engraving.casting.fit.remedies import FitLimits
from castoff.engraving.casting.manual import set_break
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.drafts.changes import Change, changes
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.placing.settle import settle_score
from castoff.engraving.score.edits import SetLock
from tests.engraving.parts.music import END_REPEAT, START_REPEAT, tacet, volta
from tests.support.forms import DOUBLE, FINAL, chart, hymn
from tests.support.marks import line, marked, text
from tests.support.scores import as_draft, as_score, bar, measure_repeat, note, score, tune

TWO_MOVEMENTS = [*tune(11), bar(note() * 4 + FINAL, breaks="page"), *tune(12)]
WITH_A_TRIO = [*tune(6), bar(breaks="line"), marked(text("Trio")), *tune(12, break_every=3)]


def piece(measures, **options):
    return as_draft(score(measures, **options))


def balanced(toy, draft, **options):
    return toy.run(balance(draft, Request(**options)))


def every(toy, draft, count, **options):
    asked = {"lock": True, "systems_per_page": None, "count_pickup": False} | options
    return toy.run(systems_every(draft, count, (1, draft.measure_count), **asked))


def test_a_chart_breaks_at_its_letters_and_in_fours(toy):
    after = balanced(toy, piece(chart(8, 4, 2, 8))).draft
    assert toy.systems(after) == [(1, 4), (5, 8), (9, 12), (13, 14), (15, 18), (19, 22)]


@pytest.mark.parametrize(("instrument", "first"), [("drumset", 4), ("percussion", 6)])
def test_a_drum_kit_reads_in_fours_without_any_chords(toy, instrument, first):
    music = score([bar()] * 12).replace(b"<Instrument>", f'<Instrument id="{instrument}">'.encode())
    assert toy.systems(balanced(toy, as_draft(music)).draft)[0] == (1, first)


def test_an_ending_is_kept_on_one_line(toy):
    light, (start, end) = note(length="half") * 2, volta(1, 2)
    measures = [*[bar(light)] * 11, bar(start + light), bar(light), bar(end + light)]
    layout = toy.engine.layout(balanced(toy, piece([*measures, *[bar(light)] * 4])).draft)
    assert layout.system_of(12) is layout.system_of(13)


def test_a_repeat_begins_a_line_at_some_cost_in_evenness(toy):
    measures = [*[bar()] * 4, bar(properties=START_REPEAT), *[bar()] * 14]
    after = balanced(toy, piece([*measures, bar(properties=END_REPEAT)])).draft
    assert toy.systems(after)[0] == (1, 4)


def test_a_page_ends_outside_a_repeat_if_it_can(toy):
    repeat = [bar(properties=START_REPEAT), *[bar()] * 22, bar(properties=END_REPEAT)]
    after = balanced(toy, piece([*[bar()] * 36, *repeat, *[bar()] * 30])).draft
    assert toy.page_ends(after)[0] in (36, 60)


def test_a_hymn_breaks_at_its_lines(toy):
    after = balanced(toy, piece(hymn(lines=5, length=4, verses=2))).draft
    assert [last for _, last in toy.systems(after)] == [4, 8, 12, 16, 20]


def test_a_movement_that_began_a_page_still_does(toy):
    assert toy.page_ends(balanced(toy, piece(TWO_MOVEMENTS)).draft) == [12, 24]


def test_the_break_before_a_trio_stays_and_those_after_every_line_go(toy):
    after = balanced(toy, piece(WITH_A_TRIO)).draft
    assert [m for m in range(1, 20) if after.breaks(m)] == [7]


def test_an_exact_count_outranks_a_meant_break_and_names_it(toy):
    draft = piece(TWO_MOVEMENTS)
    outcome = balanced(toy, draft, pages=1)
    assert toy.page_count(outcome.draft) == 1
    assert "after measure 12 looked meant" in str(outcome.warnings[0])
    assert changes(draft, outcome.draft)[0] == Change("break removed", measure=12, kind="page")


def test_keep_outranks_an_exact_count(toy):
    keeping = Keeping(measures=frozenset({12}))
    with pytest.raises(InvalidArgument, match="can take 2 to"):
        balanced(toy, piece(TWO_MOVEMENTS), pages=1, keeping=keeping)
    assert not toy.run(fit(piece(TWO_MOVEMENTS), FitLimits(1, keeping=keeping))).result.fitted


def test_keep_ends_a_system_where_nothing_else_would(toy):
    after = balanced(toy, piece(tune(20)), keeping=Keeping(measures=frozenset({3}))).draft
    assert toy.systems(after)[0] == (1, 3)


def test_a_fit_gives_up_a_meant_break_only_when_nothing_else_fits(toy):
    assert 7 in dict(map(reversed, toy.systems(_fitted(toy, [*WITH_A_TRIO, *tune(80)]).draft)))
    outcome = _fitted(toy, TWO_MOVEMENTS)
    assert (outcome.draft.spatium, len(outcome.warnings)) == (1.75, 1)


def _fitted(toy, measures):
    outcome = toy.run(fit(piece(measures), FitLimits(1)))
    assert outcome.result.steps
    return outcome


def test_a_slight_squeeze_saves_a_stranded_line(toy):
    wide = bar(note(72, "16th") * 16, properties="<stretch>1.35</stretch>")
    after = balanced(toy, piece([wide] * 3, style={"firstSystemIndentationValue": 0})).draft
    (fullness,) = toy.run(probes.fullness(after, toy.engine.layout(after)))
    assert 1 < fullness < 1.06


@pytest.mark.parametrize(
    "marks",
    [
        (text("Tempo primo, ma poco meno mosso", tag="Tempo"), ""),
        line("GradualTempoChange", 1, "<beginText>poco a poco più tranquillo e rit.</beginText>"),
    ],
)
def test_a_long_tempo_mark_is_not_left_at_the_end_of_a_line(toy, marks):
    after = balanced(toy, piece([*[bar()] * 5, *map(marked, marks), *[bar()] * 5])).draft
    assert toy.engine.layout(after).system_of(6).last > 6


def test_a_movements_last_line_is_not_left_alone_on_a_page(toy):
    measures = [*[bar()] * 71, bar(breaks="section"), *[bar()] * 48]
    layout = toy.engine.layout(balanced(toy, piece(measures)).draft)
    last = layout.system_of(72)
    assert layout.on_page(last.page)[0] is not last


def test_fitted_systems_stay_further_apart_than_their_staves(toy):
    after = toy.run(fit(as_draft(score(tune(60), tune(60))), FitLimits(1))).draft
    first, second = toy.engine.layout(after).systems[:2]
    assert second.y - first.bottom >= first.h - 8 + 2


def test_a_section_can_also_end_its_page(toy):
    draft = piece([bar(), bar(breaks="section"), bar()])
    outcome = toy.run(set_break(draft, [2], "page", add=True))
    assert (outcome.draft.breaks(2), outcome.warnings) == ({"section", "page"}, [])


def test_the_count_restarts_at_each_mark_on_request(toy):
    outcome = every(toy, piece(chart(6, 5)), 4, restart_at_marks=True)
    assert toy.systems(outcome.draft) == [(1, 4), (5, 6), (7, 10), (11, 11)]


def test_a_count_that_repeat_signs_spoil_says_where(toy):
    outcome = every(toy, piece([*[bar()] * 4, *measure_repeat(4), *[bar()] * 3]), 3)
    assert toy.systems(outcome.draft) == [(1, 3), (4, 4), (5, 8), (9, 11)]
    assert str(outcome.warnings[0]).endswith("must stay together: 4, 5-8.")


def test_switching_rests_off_drops_the_locks_around_them(toy):
    rests = as_score(score([*tune(4), *tacet(20), *tune(4)], style={"createMultiMeasureRests": 1}))
    before = rests.with_draft(rests.full.edited([SetLock(1, 3), SetLock(4, 26)]))
    after = before.with_draft(before.full.styled(createMultiMeasureRests=False))
    settled, (warning,) = toy.run(settle_score(before, after, {}))
    assert (settled.full.locks, "4-26" in str(warning)) == ({1: 3}, True)


def test_the_authors_break_after_a_fermata_stays(toy):
    held = marked("<Fermata><subtype>fermataAbove</subtype></Fermata>", breaks="line")
    assert toy.systems(balanced(toy, piece([*tune(3), held, *tune(13)])).draft)[0] == (1, 4)


def _reset_and_balanced(toy, measures, **options):
    return balanced(toy, unbroken(piece(measures)), own_lines=True, **options)


def test_a_files_own_lines_come_back_if_they_all_fit_and_fill(toy):
    outcome = _reset_and_balanced(toy, [bar(), bar(), bar(), bar(breaks="line")] * 3)
    assert toy.systems(outcome.draft) == [(1, 4), (5, 8), (9, 12)]
    assert "own lines" in str(outcome.warnings[0])
    assert balanced(toy, outcome.draft, own_lines=True).draft == outcome.draft


@pytest.mark.parametrize("spoiler", [[bar(breaks="line")], [*[bar()] * 9, bar(breaks="line")]])
def test_only_its_sections_come_back_if_a_line_is_stranded_or_overflows(toy, spoiler):
    opening = [bar(), bar(), bar(note() * 4 + DOUBLE, breaks="line")]
    outcome = _reset_and_balanced(toy, [*opening, *spoiler, *[bar()] * 4])
    assert [m for m in range(1, 8) if outcome.draft.breaks(m)] == [3]
    assert (toy.systems(outcome.draft)[1][1] > 4, outcome.warnings) == (True, [])


def test_own_lines_and_an_exact_count_are_refused_together(toy):
    with pytest.raises(InvalidArgument, match="own_lines cannot"):
        _reset_and_balanced(toy, tune(8), pages=1)


def test_one_measure_is_too_little_for_a_line_of_a_chart(toy):
    after = balanced(toy, piece(chart(1, 4, 4))).draft
    assert all(last > first for first, last in toy.systems(after))
