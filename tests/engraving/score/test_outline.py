from hypothesis import given
from hypothesis import strategies as st

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.score.defaults import same
from castoff.engraving.score.outline import fraction
from castoff.engraving.style import catalogue, checking
from tests.support.scores import as_draft, bar, frame, note, pickup, rest, score


def outline_of(*measures, **options):
    return as_draft(score(measures, **options)).outline


def test_printed_numbers_skip_a_pickup_and_restart_after_a_section():
    jump = bar(properties="<noOffset>10</noOffset>")
    found = outline_of(pickup(), bar(), bar(breaks="section"), bar(), jump, bar())
    assert [measure.no for measure in found.measures] == [0, 1, 2, 1, 12, 13]
    assert [measure.index for measure in found.measures if measure.pickup] == [1]


def test_a_rest_entry_is_not_a_measure():
    entry = bar(rest(), properties="<multiMeasureRest>3</multiMeasureRest>")
    found = outline_of(frame("Suite"), bar(), bar(rest()), entry, bar(rest()), bar(rest()), bar())
    assert (len(found.measures), found.rests, found.title) == (5, {2: 4}, "Suite")


def test_landmarks_and_voltas_belong_to_the_barline_before_them():
    volta = '<Spanner type="Volta"><Volta/><next><location><measures>2</measures></location></next></Spanner>'  # noqa: E501
    mark = "<RehearsalMark><text>A</text></RehearsalMark>"
    found = outline_of(bar(), bar(mark + note()), bar(volta + note()), bar(), bar())
    assert [measure.index for measure in found.measures if measure.landmark] == [1]
    assert [measure.index for measure in found.measures if measure.in_volta] == [3]


def test_only_a_recent_file_can_carry_locks():
    assert outline_of(bar(), bar(), locks=[(1, 2)]).locks == {1: 2}
    assert [outline_of(bar(), version=v).can_lock for v in ("4.40", "4.50")] == [False, True]


@given(st.text() | st.fractions().map(lambda f: f"{f.numerator}/{f.denominator}"))
def test_a_fraction_is_read_or_is_none(text):
    value = fraction(text)
    assert value is None or value * int(text.split("/")[1]) == int(text.split("/")[0])


scalars = st.none() | st.booleans() | st.integers() | st.floats(width=16) | st.text()
values = scalars | st.dictionaries(st.sampled_from("xywhrgba"), scalars)


@given(st.sampled_from(sorted(catalogue.keys())), values)
def test_a_style_value_is_refused_or_reads_back(name, value):
    key = catalogue.keys()[name]
    try:
        raw = checking.to_raw(key, value)
    except InvalidArgument as refusal:
        message = str(refusal)
    else:
        assert checking.to_raw(key, catalogue.to_value(key, raw)) == raw
        return
    assert name in message


def test_every_default_is_a_value_that_can_be_set():
    for key in catalogue.keys().values():
        assert same(checking.to_raw(key, catalogue.to_value(key, key.default)), key.default), key
