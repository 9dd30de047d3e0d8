from castoff.engraving.score import archive, xml
from tests.support.scores import as_draft, bar, note, score


def test_the_engines_copy_keeps_only_the_ids_that_something_may_name():
    def with_id(name, link=""):
        return note().replace("<Note>", f"<Note><eid>{name}</eid>{link}")

    music = with_id("A_A") + with_id("B_B") + with_id("C_C", "<linkedTo>A_A</linkedTo>") + note()
    draft = as_draft(score([bar(music), bar()], locks=[(1, 2)]))
    root = xml.parse(archive.unzip(draft.engine_copy())["score.mscx"])
    assert root.xpath("//Note/eid/text()") == ["A_A"]
    assert root.findtext(".//startMeasure") == root.findtext(".//Measure/eid")
    assert len(draft.trees()[0].xpath("//Note/eid")) == 3
