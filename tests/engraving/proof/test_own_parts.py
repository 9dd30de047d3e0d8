"""A part that came with the file can have fallen out of step with its score."""

from castoff.engraving.drafts.version import Score
from castoff.engraving.proof.audit import differences
from castoff.engraving.score import archive
from tests.support.scores import as_score, bar, note, rest, score


def found(second):
    whole, part = score([bar(), bar(note(67) * 4)]), score([bar(), second])
    files = archive.unzip(as_score(whole).pack()) | {"Excerpts/0_Part/0_Part.mscx": part}
    (own,) = Score.of(archive.zipped(files)).parts
    assert not own.is_made
    return differences(own)


def test_a_note_that_the_score_lacks_is_reported_and_one_that_is_left_out_is_not():
    assert found(bar(note(69) * 4)) == [(2, "has a note A4 that is not its own")]
    assert found(bar(rest())) == found(bar(note(67) * 4)) == []
