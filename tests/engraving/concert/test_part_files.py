from pathlib import Path

from castoff.engraving.concert import part_files
from castoff.engraving.drafts.version import Score
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.score.edits import SetBreak
from tests.support.scores import as_score, score, tune

TRIO = with_new_parts(as_score(score(*[tune(4)] * 3, names=["Violin", "Violin", "Cello/Bass"])))


def test_files_sort_in_score_order_and_equal_names_differ():
    names = [path.name for path in part_files.part_files(TRIO, Path("parts"), "pdf")]
    assert names == ["01 Violin.pdf", "02 Violin.pdf", "03 Cello-Bass.pdf"]


def test_a_part_saved_alone_is_a_score_with_its_own_breaks():
    part = TRIO.draft(3).edited([SetBreak(2, frozenset({"page"}))])
    alone = Score.of(part_files.as_score(part))
    assert (alone.parts, alone.full.music.instruments[0].name.plain) == ((), "Cello/Bass")
    assert alone.full.breaks(2) == {"page"}
