import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from castoff.actors.score import records
from castoff.actors.score.records import Delta, Edited, Moved
from castoff.engraving.errors import TooNew
from castoff.engraving.score.edits import SetBreak, SetOffset, SetStretch, SetStyle

_numbers = st.floats(allow_nan=False, allow_infinity=False)
_edits = st.one_of(
    st.builds(SetBreak, st.integers(1, 999), st.frozensets(st.sampled_from(["line", "page"]))),
    st.builds(SetStyle, st.text(), st.text() | st.dictionaries(st.text(), st.text(), max_size=2)),
    st.builds(SetOffset, st.text(), _numbers, _numbers),
)


def edited(edits, did="did"):
    return Edited(2, 1, did, "now", (Delta("score", tuple(edits)),))


_records = st.builds(edited, st.lists(_edits, max_size=3), st.text() | st.just("long\n" * 500))


@given(_records)
def test_a_record_is_one_line_that_reads_back(record):
    line, end = records.encode(record).split(b"\n")
    assert (records.decode(line), end) == (record, b"")


@given(_records, st.integers(min_value=0), st.integers(1, 255))
def test_any_changed_byte_or_cut_is_noticed(record, at, flip):
    line = bytearray(records.encode(record)[:-1])
    at %= len(line)
    assert records.decode(bytes(line[:at])) is None
    line[at] ^= flip
    assert records.decode(bytes(line)) is None


@pytest.mark.parametrize(
    "body", [b'{"type":"merged"}', b'{"type":"moved","version":1,"branch":2}', b"z?", b"y123"]
)
def test_a_whole_record_that_is_not_understood_is_a_newer_releases(body):
    with pytest.raises(TooNew):
        records.decode(b"%08x %s" % (zlib.crc32(body), body))


def test_one_that_could_not_be_read_back_is_never_written():
    with pytest.raises(Exception, match="null"):
        records.encode(edited([SetStretch(1, float("nan"))]))


def test_an_edit_to_every_measure_of_a_long_score_takes_under_5_kb():
    assert len(records.encode(edited(SetStretch(m, 1.25) for m in range(1, 1001)))) < 5000
    assert records.encode(Moved(3)).endswith(b' {"type":"moved","version":3}\n')


def test_an_edit_with_an_unknown_field_is_refused():
    edit = b'{"edit":"stretch","measure":1,"value":2.0,"staff":3}'
    body = b'{"type":"edited","version":1,"parent":0,"did":"","at":"","changes":[%s]}'
    body %= b'{"document":"score","added":[%s]}' % edit
    known = body.replace(b',"staff":3', b"")
    assert records.decode(b"%08x %s" % (zlib.crc32(known), known)).version == 1
    with pytest.raises(TooNew):
        records.decode(b"%08x %s" % (zlib.crc32(body), body))
