from castoff.actors.engraver.copies import Copier
from castoff.engraving.score import archive
from castoff.engraving.score.edits import SetBreak
from tests.support.scores import as_draft, score, tune


def test_each_copy_has_the_files_that_its_draft_would_make():
    plain = as_draft(score(tune(4), style={"staffDistance": 7}))
    broken = plain.edited([SetBreak(2, frozenset({"line"}))])
    small = plain.styled(spatium=1.2)
    copier = Copier()
    for draft in (plain, small, broken.styled(spatium=1.3), broken.styled(staffDistance=9), small):
        assert archive.unzip(copier.copy(draft)) == archive.unzip(draft.engine_copy())
