import pytest

from castoff.engraving.ink.colours import coloured
from castoff.engraving.quirks.live import APART, MOST_COMMANDS, commands
from castoff.engraving.score.edits import SetBreak, SetFrameBreak, SetLock, SetOffset, SetStretch
from tests.support.marks import dynamic, marked
from tests.support.scores import as_draft, bar, frame, rest, score

LINE = frozenset({"line"})
OPENING = [frame(), marked(dynamic()), bar(breaks="page"), bar(breaks="section")]
LOADED = as_draft(score(OPENING + [bar(rest())] * 300, locks=[(5, 8)]))


def test_the_loaded_draft_needs_no_commands():
    assert commands(LOADED, LOADED) == []


def test_an_undo_restores_what_the_file_has():
    edited = LOADED.edited([SetBreak(2, LINE), SetStretch(1, 2)])
    assert commands(edited, LOADED) == [[SetStretch(1, 1), SetBreak(2, frozenset({"page"}))]]


def test_edits_that_are_far_apart_are_laid_out_separately():
    edits = [SetBreak(10, LINE), SetStretch(10 + APART, 2), SetBreak(11 + 2 * APART, LINE)]
    assert commands(LOADED, LOADED.edited(reversed(edits))) == [edits[:2], edits[2:]]


def test_too_many_commands_give_way_to_a_load():
    edits = [SetStretch(1 + n * (APART + 1), 2) for n in range(MOST_COMMANDS + 1)]
    assert len(commands(LOADED, LOADED.edited(edits[1:]))) == MOST_COMMANDS
    assert commands(LOADED, LOADED.edited(edits)) is None


@pytest.mark.parametrize(
    "edit",
    [
        SetLock(10, 12),
        SetBreak(6, LINE),
        SetBreak(3, LINE),
        SetBreak(10, frozenset({"nobreak"})),
        SetFrameBreak(1, frozenset({"page"})),
        SetOffset("DYNAMIC#0", 0, 4),
    ],
    ids=["a lock", "in a lock", "a section break", "keep together", "on a frame", "an offset"],
)
def test_what_musescore_would_do_differently_is_loaded_afresh(edit):
    assert commands(LOADED, LOADED.edited([edit])) is None


def test_another_document_or_a_retouched_copy_is_loaded_afresh():
    assert commands(LOADED, as_draft(score([bar()]))) is None
    assert commands(LOADED, coloured(LOADED)) is None
    assert commands(coloured(LOADED), coloured(LOADED.edited([SetStretch(1, 2)]))) is None


def test_breaks_among_multimeasure_rests_are_loaded_afresh():
    resting = LOADED.styled(createMultiMeasureRests=True)
    assert commands(resting, resting.edited([SetBreak(1, LINE)])) is None
