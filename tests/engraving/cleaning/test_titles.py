import pytest

from castoff.engraving.cleaning.reset import reset
from castoff.engraving.cleaning.roles import Credit, roles_of
from castoff.engraving.drafts.version import Score
from castoff.engraving.score import elements
from tests.support.marks import dynamic, marked
from tests.support.musicxml import musicxml
from tests.support.scores import as_draft, bar, frame, layout_breaks, score


def box(*inside):
    return f"<VBox><height>5</height>{''.join(inside)}</VBox>"


def credit(words, style=""):
    return f"<Text>{f'<style>{style}</style>' * bool(style)}<text>{words}</text></Text>"


def rebuilt(toy, *entries):
    return toy.run(reset(as_draft(score(entries)), ["titles"], None, None))


@pytest.mark.parametrize(
    ("words", "style", "align", "role"),
    [
        ("To Music", "title", "center", "title"),
        ("To my teacher", "subtitle", "center", "dedication"),
        ("For mixed voices", "", "center", "subtitle"),
        ("Words by A. Poet", "composer", "right", "lyricist"),
        ("Words and Music by A. Singer", "poet", "left", "composer"),
        ("arr. B. Player", "", "left", "composer"),
        ("Jane Tagged", "subtitle", "center", "composer"),
        ("Somebody", "", "left", "lyricist"),
        ("2", "poet", "left", "number"),
        ("Full Score", "poet", "left", "part"),
        ("1848", "", "right", "composer"),
        ("© 2001", "composer", "right", "note"),
    ],
)
def test_a_role_is_told_from_words_tags_style_and_place(words, style, align, role):
    texts = [Credit("a", "Song", "title", "center", 22, 1), Credit("b", words, style, align, 10, 1)]
    assert roles_of(texts, {"composer": "Jane Tagged"})["b"] == role


def test_with_no_title_the_largest_centred_text_is_one():
    texts = [Credit(name, name, "", "center", size, 1) for name, size in (("a", 12), ("b", 20))]
    assert roles_of(texts, {}) == {"a": "subtitle", "b": "title"}


@pytest.mark.parametrize(("tag", "role"), [("Mass, K49", "title"), ("", "lyricist")])
def test_a_text_that_begins_with_the_works_name_is_the_title_for_want_of_another(tag, role):
    texts = [Credit("a", "Mass, K. 49 (fragment)", "", "left", 12, 1)]
    assert roles_of(texts, {"movementTitle": tag}) == {"a": role}


def test_the_old_pages_furniture_goes_and_every_other_id_stays(toy):
    running = box(credit("2"), credit("Title"), credit("© Me"))
    verse = box(credit("Second verse"))
    entries = frame(), bar(breaks="page"), running, marked(dynamic()), box(), bar(), verse
    numbered = b'<credit page="2"><credit-words>2</credit-words></credit><part-list>'
    base = as_draft(
        score(entries, extra='<metaTag name="copyright">© Me</metaTag>')
    ).document.zipped
    imported = Score.of(base, lambda: musicxml().replace(b"<part-list>", numbered)).full
    draft = toy.run(reset(imported, ["titles"], None, None)).draft
    assert [(each.index, each.after) for each in draft.frames] == [(1, 0), (4, 3)]
    assert (draft.breaks(1), draft.breaks(2)) == ({"page"}, {"line"})
    drawn = {name: mark.element.text for name, mark in toy.marks(draft).items()}
    assert drawn == {"TEXT#0": "Title", "DYNAMIC#0": "mf", "TEXT#4": "Second verse"}
    assert not draft.trees()[0].xpath(f"//@{elements.LABEL}")


def test_a_frame_that_ends_a_section_or_has_hidden_words_stays(toy):
    hidden = box("<Text><visible>0</visible><text>A note to myself</text></Text>")
    draft = rebuilt(toy, bar(), box(layout_breaks("section")), bar(), hidden).draft
    assert len(draft.frames) == 2


def test_a_hymns_number_stays_and_so_does_a_name_that_has_two_roles(toy):
    names = credit("Me", "composer"), credit("Me", "poet"), credit("Me", "poet")
    draft = rebuilt(toy, box(credit("209", "poet"), credit("Hymn", "title"), *names), bar()).draft
    assert [e.id for e in elements.elements_of(draft.shown) if not e.visible] == ["TEXT#4"]


def test_a_plain_block_needs_no_offsets(toy):
    texts = credit("Song", "title"), credit("A waltz", "subtitle"), credit("Me", "composer")
    assert rebuilt(toy, box(*texts), bar()).draft.offsets == []


def test_a_cover_keeps_its_places_and_says_so(toy):
    outcome = rebuilt(toy, frame(breaks="page", height=100), bar())
    assert (outcome.draft.edits, "is a cover" in outcome.warnings[0].text) == ({}, True)
