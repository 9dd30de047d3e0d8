import pytest

from castoff.engraving.casting.manual import set_break
from castoff.engraving.proof.checks import CHECKS, KINDS
from castoff.engraving.proof.findings import surroundings
from castoff.engraving.proof.page import fonts, page_checks
from castoff.engraving.proof.proofreading import proofread
from castoff.engraving.style.checking import set_values
from castoff.engraving.style.profiles import default_profile
from tests.engraving.proof.faulty import CASES, duo, ensemble, solo
from tests.support.driver import Driver
from tests.support.marks import dynamic, marked, text
from tests.support.scores import as_draft, bar, frame, lyric, note, score, tune
from tests.support.toy_engine import EMBEDDED, STUDIO, ToyEngine

each_check = pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.find.__name__)


def findings(toy, draft, **options):
    return toy.run(proofread(draft, default_profile(draft), **options)).findings


def test_every_check_has_a_case_and_every_kind_a_check():
    assert set(CASES) == {check.find for check in CHECKS}
    assert set(KINDS) == {check.kind for check in CHECKS}


@each_check
def test_a_fault_is_found_and_nothing_else(toy, check):
    case = CASES[check.find]
    (found,) = findings(toy, case.faulty)
    assert (found.kind, found.severity, found.measure) == (check.kind, case.severity, case.measure)
    assert case.message in found.message


@each_check
def test_without_the_fault_nothing_is_found(toy, check):
    assert findings(toy, CASES[check.find].sound) == []


@each_check
def test_a_check_that_runs_alone_gathers_the_evidence_that_it_needs(toy, check):
    draft = CASES[check.find].faulty
    assert findings(toy, draft, kinds=[check.kind]) == findings(toy, draft)


@each_check
def test_a_picture_of_a_finding_outlines_something_on_the_paper(toy, check):
    draft = CASES[check.find].faulty
    layout = toy.engine.layout(draft)
    outline, shown = surroundings(findings(toy, draft)[0], layout)
    assert 0 <= outline.left < outline.right <= layout.width
    assert shown.left < outline.left < outline.right < shown.right


@pytest.mark.parametrize(
    "draft",
    [
        CASES[page_checks.staves_off_page].faulty,
        ensemble(24),
        CASES[page_checks.small_staff].faulty,
        solo(marked(text()), style={"staffTextFontFace": "Garamond"}),
    ],
    ids=["too wide", "too tall", "too small", "a font"],
)
def test_a_fix_by_style_ends_its_finding(toy, draft):
    (found,) = findings(toy, draft)
    assert found.fix.tool == "style_set"
    assert findings(toy, set_values(draft, found.fix.arguments["values"])[0]) == []


def test_the_fix_of_an_ignored_break_takes_it_out(toy):
    draft = CASES[page_checks.ignored_break].faulty
    (found,) = findings(toy, draft)
    assert findings(toy, toy.run(set_break(draft, **found.fix.arguments)).draft) == []


def test_the_worst_comes_first_and_other_pages_are_left_out(toy):
    on_a_note = marked(dynamic(at=(0, -0.5)))
    draft = duo(*tune(4), bar(breaks="page"), on_a_note, *tune(3))
    assert [(f.kind, f.page) for f in findings(toy, draft)] == [
        ("collision", 2),
        ("sparse_page", 1),
    ]
    assert [f.kind for f in findings(toy, draft, pages=[1])] == ["sparse_page"]


def test_syllables_that_touch_for_want_of_room_are_the_systems_fault(toy):
    word = "<Lyrics><autoplace>0</autoplace><text>through</text></Lyrics>"
    (found,) = findings(toy, solo(*[bar(note(inside=word) * 4)] * 4, locks=[(1, 4)]))
    assert found.kind == "crowded_system"
    assert found.message.endswith("until its syllables touch.")


def test_a_last_system_alone_on_its_page_is_sparse(toy):
    (found,) = findings(toy, as_draft(score(*[tune(28)] * 4)))
    assert found.message == "The last system is alone on page 2."


@pytest.mark.parametrize(("engine", "missing"), [(STUDIO, set()), (EMBEDDED, {"EB Garamond"})])
def test_only_studio_can_use_an_installed_font(engine, missing):
    draft = solo(bar(note(inside=lyric("la")) * 4), style={"lyricsOddFontFace": "EB Garamond"})
    assert Driver(ToyEngine(engine, fonts=["ebgaramond"])).run(fonts.missing(draft)) == missing


def test_a_font_that_no_text_uses_is_not_missed(toy):
    assert findings(toy, solo(bar(), style={"lyricsOddFontFace": "Garamond"})) == []


def test_a_score_that_would_be_too_small_on_its_paper_is_told_which_to_use(toy):
    def advice(staves):
        found = findings(toy, as_draft(score(*[[bar()]] * staves)), kinds=["off_page"])
        return found[0].message.partition(". ")[2]

    assert (advice(24), advice(50)) == ("", "To be read, it needs the paper a3.")


def test_a_title_that_has_a_page_to_itself_is_told_which_paper_would_hold_the_music_too(toy):
    tall = score([frame(), bar()], *[[bar()]] * 23)
    (found,) = findings(toy, as_draft(tall), kinds=["blank_page"])
    assert "under the title, it needs the paper" in found.message


def test_a_large_score_needs_names_and_numbers_on_its_later_systems(toy):
    found = findings(toy, ensemble(9, measures=20, showMeasureNumber=0), kinds=["unlabelled"])
    assert [each.message[:20] for each in found] == ["No name is printed a", "The measures have no"]
    assert found[1].fix.arguments == {"values": {"showMeasureNumber": True}}
    assert findings(toy, ensemble(8, bracket=False, measures=20), kinds=["unlabelled"]) == []


def test_a_score_whose_staves_are_too_small_for_its_paper_is_told_which_would_do(toy):
    (found,) = findings(toy, ensemble(40, spatium=0.7), kinds=["small_staff"])
    assert "If they do not fit at that size, it needs the paper" in found.message
