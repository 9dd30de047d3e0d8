import pytest

from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.proof.page.page_checks import small_staff
from castoff.engraving.style.profiles import default_profile
from tests.support.marks import line, marked, text
from tests.support.scores import as_draft, as_score, bar, frame, note, rest, score

SIZES = ["<mag>0.75</mag>", "<small>1</small>"]


def duo(setting, staves=1, *measures, **options):
    content = score([bar(), *measures], [bar()] * (1 + len(measures)), **options)
    return content.replace(
        b"</StaffType></Staff>", f"{setting}</StaffType></Staff>".encode(), staves
    )


def first_part(content):
    return with_new_parts(as_score(content)).parts[0]


@pytest.mark.parametrize("size", SIZES)
def test_a_staff_that_the_score_reduces_has_its_full_size_in_the_part(size):
    change = f'<Measure><StaffTypeChange><StaffType group="pitched">{size}</StaffType>'
    later = bar().replace("<Measure>", f"{change}</StaffTypeChange>")
    part = first_part(duo(size, 1, later)).document.tree()
    assert (len(part.xpath("//StaffType")), part.xpath("//mag | //small")) == (2, [])


@pytest.mark.parametrize("tag", ["timesig", "barlines", "clef"])
@pytest.mark.parametrize(("staves", "shown"), [(1, True), (2, False)])
def test_a_part_has_the_signs_that_any_staff_of_the_score_has(tag, staves, shown):
    part = first_part(duo(f"<{tag}>0</{tag}>", staves))
    assert part.music.staves[0].switched_off == (set() if shown else {tag})


def test_barlines_that_run_between_a_scores_staves_cross_a_parts():
    between = b"<barLineSpan>1</barLineSpan><barLineSpanFrom>8</barLineSpanFrom></Staff>"
    content = duo("").replace(b"</StaffType></Staff>", b"</StaffType>" + between, 1)
    assert first_part(content).document.tree().xpath("//barLineSpanFrom") == []


def test_a_measure_of_rest_that_the_score_cuts_away_is_in_the_part():
    cut = bar(rest("whole"), properties="<visible>0</visible>")
    assert first_part(duo("", 1, cut)).document.tree().xpath("//Measure/visible") == []


def test_a_conductors_large_signs_have_their_usual_size():
    content = duo("", style={"rehearsalMarkFontSize": 28, "measureNumberFontSize": 10})
    part = first_part(content.replace(b"</TimeSig>", b'<scale w="3" h="3"/></TimeSig>'))
    sizes = [part.number(f"{key}FontSize") for key in ("rehearsalMark", "measureNumber")]
    assert (sizes, part.document.tree().xpath("//TimeSig/scale")) == ([18, 10], [])


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("staves", "count"), [(1, 0), (2, 1)])
def test_the_size_of_most_staves_is_checked_as_they_are_drawn(toy, size, staves, count):
    def found(draft):
        return [*small_staff(Evidence(draft, default_profile(draft), toy.engine.layout(draft)))]

    draft = as_draft(duo(size, staves)).styled(spatium=1.2)
    assert len(found(draft)) == count
    for each in found(draft):
        assert not found(draft.styled(**each.fix.arguments["values"]))


@pytest.mark.parametrize(("music", "hidden"), [(rest("whole"), 0), (note(length="whole"), 2)])
def test_a_silence_that_a_change_of_staff_type_cuts_away_is_drawn(music, hidden):
    off = '<StaffType group="pitched"><invisible>1</invisible><barlines>0</barlines></StaffType>'
    cut = bar(music, properties=f"<StaffTypeChange>{off}</StaffTypeChange>")
    part = first_part(duo("", 1, cut)).document.tree()
    assert len(part.xpath("//StaffType/invisible | //StaffType/barlines")) == hidden


def test_numbers_on_every_measure_are_brought_in_and_down_to_size():
    every = {"measureNumberSystem": 0, "measureNumberInterval": 1, "measureNumberFontSize": 22}
    far = b'<measureNumberPosBelow x="0" y="7"/><timeSigNormalScale w="2" h="2"/></Style>'
    part = first_part(duo("", style=every).replace(b"</Style>", far))
    assert [part.number(key) for key in every] == [0, 1, 12]
    assert part.raw_style("measureNumberPosBelow")["y"] == "2"
    assert part.raw_style("timeSigNormalScale") == {"w": "1", "h": "1"}


@pytest.mark.parametrize(("points", "kept"), [(26, ["16", "16"]), (6.8, []), (13, ["13", "13"])])
@pytest.mark.parametrize("tag", ["Tempo", "StaffText"])
def test_a_tempo_with_a_size_of_its_own_gets_one_that_suits_a_player(tag, points, kept):
    tempo = f'<{tag}><size>{points}</size><text><font size="{points}"/>Largo</text></{tag}>'
    part = first_part(duo("", 1, marked(tempo))).document.tree()
    assert part.xpath("//voice/*/size/text() | //voice//font/@size") == kept


def test_a_part_warns_of_a_new_key_or_metre_though_its_score_does_not():
    off = dict.fromkeys(("genCourtesyKeysig", "genCourtesyTimesig", "genCourtesyClef"), 0)
    part = first_part(duo("", style=off))
    assert [part.number(key) for key in off] == [1, 1, 1]


@pytest.mark.parametrize("key", ["oddHeaderC", "oddFooterC"])
@pytest.mark.parametrize(("words", "kept"), [("Air - Conductor", 0), ("A. Baton, Conductor", 1)])
def test_a_part_is_not_labelled_as_the_conductors(key, words, kept):
    content = score([frame("Air"), bar()], [bar()], style={key: words})
    assert str(first_part(content).raw_style("oddFooterC")).count("Conductor") == kept


@pytest.mark.parametrize(("points", "count"), [(6.8, 1), (10, 0)])
def test_words_that_an_import_made_tiny_are_reported_in_the_score_alone(toy, points, count):
    content = duo("", 1, marked(text("dolce")), style={"staffTextFontSize": points})
    draft = as_draft(content).styled(spatium=1.0)
    found = small_staff(Evidence(draft, default_profile(draft), toy.engine.layout(draft)))
    assert [each.fix.tool for each in found] == ["layout_reset"] * count
    assert first_part(content).number("staffTextFontSize") == 10


def test_a_tiny_fine_and_the_words_of_a_line_get_their_usual_size():
    fine = '<Marker><text><font size="6"/>Fine</text><label>fine</label></Marker>'
    start, end = line("TextLine", inside='<beginText><font size="6"/>sul G</beginText>')
    content = score([marked(start), bar(end + note(length="whole"), properties=fine)], [bar()] * 2)
    assert first_part(content).document.tree().xpath("//Measure//font/@size") == []
