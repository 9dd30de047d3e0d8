from castoff.engraving.drafts.version import Score
from tests.support.command import castoff
from tests.support.musicxml import directed, direction


def test_fix_with_reset_saves_an_import_without_its_fonts(env, folder):
    words = direction('<words font-family="Garamond Italic" font-size="7">dolce</words>')
    (folder / "in.musicxml").write_bytes(directed(words))
    done = castoff(env, folder, "fix", "--reset", "in.musicxml", "-o", "out.mscz")
    assert done.returncode == 0, done.stderr
    saved = Score.of((folder / "out.mscz").read_bytes()).full.document.tree()
    assert (saved.xpath("//family | //font"), saved.findtext(".//StaffText/text/i")) == (
        [],
        "dolce",
    )
