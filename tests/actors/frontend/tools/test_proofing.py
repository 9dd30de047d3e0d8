import pytest

from castoff.actors.score.actor import Look
from castoff.engraving.proof.checks import CHECKS, KINDS
from castoff.engraving.style.profiles import default_profile
from tests.support.marks import dynamic, line, marked, text
from tests.support.notation import piece
from tests.support.release import STUDIO
from tests.support.scores import as_draft, bar, frame, lyric, note, rest, score

RESTS = {"createMultiMeasureRests": 1}


def lines(count, each=4, music=None):
    return [bar(music, breaks="" if n % each else "line") for n in range(1, count * each + 1)]


def swell(dy):
    start, end = line(at=(3, dy))
    return score([marked(dynamic("p", at=(0, 4)), start), marked(end)])


def squeezed(count):
    sharps = (note(66, "16th") + note(67, "16th")) * 8
    return score([bar(sharps)] * 12, locks=[(1, count)])


def turning(music):
    return score([*lines(1), bar(music, breaks="page"), bar(music), *lines(1)])


def resting(breaks):
    silence = [bar(rest(), breaks=kind) for kind in breaks]
    return score([bar(), *silence, bar()], style=RESTS)


def two_staves(dy):
    return score([marked(dynamic(at=(0, dy)))], [bar()], style={"staffDistance": 12})


def worded(distance):
    sung = bar("".join(note(67, "eighth", lyric(word)) for word in ("have", "been") * 4))
    return score([sung] * 2, style={"lyricsMinDistance": distance, "lastSystemFillLimit": 1})


def apart(distance, *marks):
    style = {"enableVerticalSpread": 0, "minSystemDistance": distance}
    top = [*lines(1, 5), marked(*marks), *lines(1)]
    return score(top, [bar()] * 10, style=style | {"maxSystemDistance": distance})


def credited(mm):
    credit = f'<Text><style>composer</style><offset x="0" y="{mm}"/><text>Anon</text></Text>'
    return score([frame().replace("</VBox>", f"{credit}</VBox>"), *lines(2, 6)])


HIGH_TEMPO = text("Presto", tag="Tempo", inside='<offset x="0" y="-5"/>')

# For each kind, a score that has the fault and one that does not.
CASES = {
    "collision": [score([marked(dynamic(at=(0, dy)))]) for dy in (-0.5, 4)],
    "off_page": [score([marked(text(at=(0, dy)))]) for dy in (-30, -3)],
    "blank_page": [
        score([bar(breaks="page"), frame(words, breaks="page"), bar()]) for words in ("", "Tacet")
    ],
    "crowded_system": [squeezed(8), squeezed(2)],
    "stray_system": [score(lines(3, each, note(72, "16th") * 12 + note())) for each in (4, 3)],
    "sparse_system": [score(lines(1, each) + lines(2, 6)) for each in (1, 6)],
    "sparse_page": [score([bar(breaks=kind), *lines(3)]) for kind in ("page", "line")],
    "small_staff": [score([bar()], style={"spatium": mm}) for mm in (1.5, 1.75)],
    "ignored_break": [resting(["", "line", "", ""]), resting(["", "", "", "line"])],
    "missing_font": [
        score([marked(text(inside=f"<family>{name}</family>"))]) for name in ("No Such", "Edwin")
    ],
    "bad_turn": [turning(None), turning(rest())],
    "misaligned": [swell(5.5), swell(3.6)],
    "tight_words": [worded(0.25), worded(0.8)],
    "close_systems": [apart(5), apart(10)],
    "ambiguous_mark": [apart(8, HIGH_TEMPO), apart(13, HIGH_TEMPO)],
    "title_block": [credited(11.3), credited(0)],
    "far_mark": [two_staves(14), two_staves(4)],
}


def test_every_kind_has_a_check_and_a_case():
    in_test_omissions = {"not_drawn", "missing_mark"}
    in_test_cues = {"long_rest"}
    in_test_podium = {"unlabelled"}
    in_test_audit = {"wrong_notes"}
    assert (
        {check.kind for check in CHECKS}
        == set(KINDS)
        == set(CASES) | in_test_omissions | in_test_cues | in_test_audit | in_test_podium
    )


@pytest.mark.parametrize("kind", CASES)
async def test_a_fault_is_found_and_its_fix_can_be_sent_as_it_is(agent, engine, kind):
    if (kind, engine) == ("crowded_system", "embedded"):
        pytest.skip("only a lock can squeeze a system so far, and this engine has none")
    if (kind, engine, STUDIO.version) == ("misaligned", "studio", "4.6"):
        pytest.skip("this engine draws the two level")
    faulty, sound = [await agent.open(content) for content in CASES[kind]]
    assert (await sound.call("layout_check", kinds=[kind]))["findings"] == []
    checked = await faulty.call("layout_check", kinds=[kind])
    assert list(checked["counts"]) == [kind]
    found = checked["findings"][0]
    assert found["message"].endswith(".")
    assert 1 <= found["page"] <= checked["pageCount"]
    if kind != "missing_font":
        await agent.call(found["fix"]["tool"], **found["fix"]["arguments"])
        assert (await faulty.call("layout_check", kinds=[kind]))["findings"] == []


@pytest.mark.parametrize(
    ("staves", "name"),
    [
        ([[bar()]], "part"),
        ([[bar()]] * 2, "score"),
        ([[bar(note(inside=lyric("la")) * 4)]] * 2, "choral"),
        ([[bar(note(inside=lyric("a")) * 4)]] * 2, "score"),
        ([[marked("<Harmony><root>14</root></Harmony>")]], "lead_sheet"),
    ],
)
def test_the_profile_follows_from_the_score(staves, name):
    assert default_profile(as_draft(score(*staves))).name == name


async def test_findings_come_worst_first_with_printed_numbers(agent):
    upbeat = bar(note(), properties="<irregular>1</irregular>", length="1/4")
    music = [upbeat, marked(dynamic(at=(0, -0.5)))]
    handle = await agent.open(score(music, style={"spatium": 1.5}))
    checked = await handle.call("layout_check")
    assert checked["profile"] == "part"
    assert [(f["kind"], f["measure"], f["no"]) for f in checked["findings"]] == [
        ("collision", 2, 1),
        ("small_staff", 1, 0),
    ]
    assert (await handle.call("layout_check", profile="score"))["counts"] == {"collision": 1}


async def test_a_fix_is_one_version_that_leaves_nothing_for_a_second(agent):
    dense = note(72, "16th") * 12 + note()
    words = text(at=(0, 3), inside="<family>No Such</family>")
    music = [marked(dynamic(at=(0, -0.5))), marked(words, breaks="line")]
    handle = await agent.open(score(music + lines(3, 4, dense)))
    before = await handle.call("layout_inspect")
    fixed = await handle.call("layout_fix")
    assert (fixed["version"], fixed["pageCount"]) == (1, handle.opened["pageCount"])
    assert fixed["fixedCounts"]["collision"] == 2
    assert fixed["fixedCounts"]["stray_system"]
    assert [(left["kind"], "Install" in left["reason"]) for left in fixed["remaining"]] == [
        ("missing_font", True)
    ]
    after = await handle.call("layout_inspect")
    for old, new in zip(before["elements"], after["elements"], strict=True):
        assert (new["id"], new["measure"]) == (old["id"], old["measure"])
        assert new["rect"]["w"] == pytest.approx(old["rect"]["w"], abs=0.02)
    assert (await handle.call("layout_fix"))["changed"] is False


async def test_a_line_of_lyrics_moves_as_one(agent):
    def syllable(pitch):
        return note(pitch, inside=text("la", at=(0, -1), tag="Lyrics"))

    handle = await agent.open(score([bar(syllable(67) * 2 + syllable(62) + syllable(67))]))
    fixed = await handle.call("layout_fix", kinds=["collision"])
    assert (fixed["changed"], fixed["remaining"]) == (True, [])
    tops = [element["rect"]["y"] for element in (await handle.call("layout_inspect"))["elements"]]
    assert tops == pytest.approx([tops[0]] * 4, abs=0.1)


@pytest.mark.studio
@pytest.mark.parametrize("name", ["quartet-mozart-k464-2", "song-chaminade-absente"])
async def test_stale_breaks_in_real_scores_are_found_and_repaired(studio_agent, shared, name):
    (path,) = (shared / "scores").glob(f"{name}.*")
    handle = await studio_agent.open(path.read_bytes(), path.name)
    fixed = await handle.call("layout_fix", kinds=["stray_system"])
    assert fixed["fixedCounts"]["stray_system"]
    assert fixed["remaining"] == []
    assert fixed["pageCount"] <= handle.opened["pageCount"]


async def test_a_findings_fix_moves_only_its_mark_and_as_layout_fix_would(agent):
    handle = await agent.open(score([marked(dynamic(at=(0, -0.5)))] * 2))
    fix = (await handle.call("layout_check"))["findings"][0]["fix"]
    alone = (await agent.call(fix["tool"], **fix["arguments"]))["did"]
    await handle.call("score_undo")
    first, _ = (await handle.call("layout_fix"))["did"]
    assert (first["element"], first["side"], first["dy"] > 1) == ("DYNAMIC#0", "below", True)
    assert alone == [first]


async def test_a_title_that_is_wider_than_the_page_is_made_smaller(agent):
    title = frame("Fantasia on a Theme from The Marriage of Figaro, for Clarinet")
    opened = await agent.open(score([title, bar()]))
    fixed = await opened.call("layout_fix", kinds=["off_page"])
    assert (fixed["fixedCounts"], fixed["remaining"]) == ({"off_page": 1}, [])
    assert [change["what"] for change in fixed["did"]] == ["size"]


@pytest.mark.parametrize(
    ("span", "loose"),
    [(4, "strings"), (3, "woodwind or the strings"), (9, "woodwind or the strings")],
)
async def test_a_family_with_no_bracket_is_named(agent, span, loose):
    names = [
        "Flute",
        "Oboe",
        "Clarinet",
        "Bassoon",
        "Timpani",
        "Violin",
        "Viola",
        "Cello",
        "Double Bass",
    ]
    content = score(*[[bar()]] * len(names), names=names)
    winds = f'<bracket type="0" span="{span}"/></Staff><trackName>'.encode()
    opened = await agent.open(content.replace(b"</Staff><trackName>", winds, 1))
    (found,) = (await opened.call("layout_check", kinds=["unlabelled"]))["findings"]
    assert found["message"].startswith(f"No bracket sets the {loose} apart.")


async def test_words_that_are_pushed_onto_the_next_staff_are_found_and_given_room(agent):
    words = text("molto espressivo", inside="<placement>below</placement>")
    close = {"enableVerticalSpread": 0, "staffDistance": 4, "minVerticalDistance": 0.5}
    low = bar(dynamic("p") + words + note(48, "whole"))
    opened = await agent.open(score([low], [bar(note(64, "whole"))], style=close))
    (found,) = (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"]
    assert found["message"].endswith("reads as if it belonged to staff 2.")
    await agent.call(found["fix"]["tool"], **found["fix"]["arguments"])
    assert (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"] == []


@pytest.mark.parametrize(("pitch", "count"), [(91, 1), (64, 0)])
async def test_a_dynamic_on_the_next_players_high_notes_is_found(agent, pitch, count):
    style = {"enableVerticalSpread": 0, "staffDistance": 12, "dynamicsMinDistance": 5}
    upper = [bar(dynamic(level) + note(72, "whole")) for level in ("p", "f")]
    lower = [bar(note(pitch, "whole"))] * 2
    opened = await agent.open(score(upper, lower, style=style))
    found = (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"]
    said = "reads as if it belonged to staff 2, like 1 more mark on that line."
    assert [each["message"].endswith(said) for each in found] == [True] * count
    for each in found:
        await agent.call(each["fix"]["tool"], **each["fix"]["arguments"])
    assert (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"] == []


async def test_an_ending_that_was_entered_twice_is_printed_once(agent, engine):
    start, end = line("Volta", inside="<beginText>1.</beginText><endings>1</endings>")
    late = start.replace("<Volta>", "<Volta><autoplace>0</autoplace>").replace(
        "</measures>", "</measures><fractions>-1/2</fractions>"
    )
    closing = end.replace("</measures>", "</measures><fractions>1/2</fractions>")
    doubled = bar(start + note(length="half") + late + note(length="half"))
    opened = await agent.open(score([bar(), doubled, marked(end, closing), bar()]))
    await opened.call("parts_create")
    (part,) = (await agent.services.ask_score(opened.id, Look())).score.parts
    assert len(part.document.tree().xpath("//Spanner[@type='Volta']")) == 2
    fixed = await opened.call("layout_fix")
    hidden = ["hidden"] if engine == "studio" else []  # MuseScore 4.0 draws the two as one.
    assert ([each["what"] for each in fixed["did"]], fixed["remaining"]) == (hidden, [])


@pytest.mark.parametrize(("notes", "found"), [(r"c3:16 d3 \clef=G a4 b4", 1), (r"c3:4 \clef=G", 0)])
async def test_a_beam_through_a_clef_is_reported(agent, notes, found):
    solo = await agent.open(piece({"Cello": f"c3:1 | {notes} c5:4 c5:2"}))
    checked = await solo.call("layout_check", kinds=["collision"])
    assert [each["measure"] for each in checked["findings"]] == [2] * found


async def test_an_added_subtitle_that_runs_off_the_paper_is_an_error(agent):
    solo = await agent.open(piece({"Cello": "c3:1 | d3"}))
    await solo.call("score_titles", title="Air", subtitle="From the Divertimento in B flat, " * 4)
    checked = await solo.call("layout_check", kinds=["off_page"])
    assert [each["severity"] for each in checked["findings"]] == ["error"]


@pytest.mark.parametrize(("placed", "count"), [(b"<autoplace>0</autoplace>", 1), (b"", 0)])
async def test_a_time_signature_on_a_note_is_reported(agent, placed, count):
    opened = await agent.open(score([bar()] * 8).replace(b"</TimeSig>", placed + b"</TimeSig>"))
    found = (await opened.call("layout_check", kinds=["collision"]))["findings"]
    assert ["time signature" in each["message"] for each in found] == [True] * count


@pytest.mark.parametrize(("offset", "said"), [(24, ["error"]), (40, ["warning"]), (0, [])])
async def test_a_footer_that_runs_off_the_foot_is_reported(agent, offset, said):
    content = score([bar()], style={"oddFooterC": "arr. Anon.", "pageOddBottomMargin": 0.9})
    lowered = f'<footerOffset x="0" y="{offset}"/></Style>'.encode()
    opened = await agent.open(content.replace(b"</Style>", lowered))
    found = (await opened.call("layout_check", kinds=["off_page"]))["findings"]
    assert [each["severity"] for each in found if "footer" in each["message"]] == said


async def test_fingerings_that_were_dragged_to_the_line_above_are_found_and_put_back(agent):
    high = '<Fingering><offset x="0" y="-7"/><autoplace>0</autoplace><text>1</text></Fingering>'
    fingered = bar(note(79).replace("</Note>", f"{high}</Note>") * 4)
    style = {"enableVerticalSpread": 0, "minSystemDistance": 9, "maxSystemDistance": 9}
    opened = await agent.open(score([bar(), bar(breaks="line"), fingered], style=style))
    (found,) = (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"]
    assert len(found["fix"]["arguments"]["also"]) == 3
    await agent.call(found["fix"]["tool"], **found["fix"]["arguments"])
    assert (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"] == []


async def test_a_syllable_that_was_dragged_off_its_verse_is_found_and_put_back(agent):
    sung = piece({"Soprano": "c5:4=Go d5=tell e5=it f5=now"})
    low = sung.replace(b"<text>it", b'<offset x="0" y="9"/><autoplace>0</autoplace><text>it')
    opened = await agent.open(low)
    (found,) = (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"]
    await agent.call(found["fix"]["tool"], **found["fix"]["arguments"])
    assert (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"] == []


@pytest.mark.parametrize(("by", "count"), [(-1.3, 1), (0, 0)])
async def test_an_ending_whose_hook_strikes_the_next_ones_number_is_found(agent, by, count):
    closed = "<endHookType>1</endHookType><beginText>1.</beginText><endings>1</endings>"
    early = f'<Segment><subtype>0</subtype><offset x="{by}" y="-3"/></Segment>' * bool(by)
    one, stop = line("Volta", inside=closed)
    two, end = line("Volta", inside=f"<beginText>2.</beginText><endings>2</endings>{early}")
    opened = await agent.open(score([bar(), marked(one), marked(stop + two), marked(end)]))
    assert len((await opened.call("layout_check", kinds=["collision"]))["findings"]) == count


@pytest.mark.parametrize(("value", "notes", "count"), [("16th", 16, 1), ("quarter", 4, 0)])
async def test_valves_that_read_as_one_number_are_found(agent, value, notes, count):
    fingered = note(79, value).replace("</Note>", "<Fingering><text>12</text></Fingering></Note>")
    style = {"lastSystemFillLimit": 1, "minNoteDistance": 0.7, "fingeringFontSize": 8}
    opened = await agent.open(score([bar(fingered * notes)], style=style))
    found = (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"]
    assert ["run together" in each["message"] for each in found] == [True] * count
    for each in found:
        await agent.call(each["fix"]["tool"], **each["fix"]["arguments"])
    assert (await opened.call("layout_check", kinds=["ambiguous_mark"]))["findings"] == []


@pytest.mark.parametrize(("by", "severities"), [(5, ["warning"]), (0, [])])
async def test_a_jump_that_stands_over_the_next_measure_is_a_warning(agent, by, severities):
    moved = f'<offset x="{by}" y="-2"/></Jump>'.encode()
    content = piece({"Flute": r"\segno c5:1 | \ds c5 | c5 | c5"}).replace(b"</Jump>", moved)
    checked = await (await agent.open(content)).call("layout_check", kinds=["ambiguous_mark"])
    assert [each["severity"] for each in checked["findings"]] == severities


async def test_pedal_changes_across_a_line_break_are_no_fault(agent):
    start, end = line(
        "Pedal", inside="<endHookType>2</endHookType><beginHookType>2</beginHookType>"
    )
    held = [marked(end + start, breaks="line" if at == 1 else "") for at in range(4)]
    opened = await agent.open(score([marked(start), *held, marked(end)]))
    checked = await opened.call("layout_check", kinds=["collision", "ambiguous_mark", "not_drawn"])
    assert checked["findings"] == []


@pytest.mark.parametrize(("by", "severities"), [(-6, ["warning"]), (1, [])])
async def test_a_chord_symbol_over_the_bar_before_is_a_warning(agent, by, severities):
    moved = f'<offset x="{by}" y="-2.5"/><autoplace>0</autoplace></Harmony>'.encode()
    content = piece({"Flute": r"c5:1 | \chord=C c5 | c5"}).replace(b"</Harmony>", moved)
    checked = await (await agent.open(content)).call("layout_check", kinds=["ambiguous_mark"])
    assert [each["severity"] for each in checked["findings"]] == severities


@pytest.mark.parametrize(("pitch", "count"), [(96, 1), (72, 0)])
async def test_notes_at_the_very_edge_of_the_paper_are_found(agent, pitch, count):
    style = {"pageOddTopMargin": 0.02, "staffUpperBorder": 5, "enableVerticalSpread": 0}
    opened = await agent.open(score([bar(note(pitch) * 4)], style=style))
    found = (await opened.call("layout_check", kinds=["off_page"]))["findings"]
    assert ["top of the paper" in each["message"] for each in found] == [True] * count


async def test_tiny_words_get_their_size_back_from_the_fix(agent):
    tiny = marked(text("dolce", inside="<size>6</size>"))
    opened = await agent.open(score([tiny], [bar()], style={"spatium": 1.1}))
    (found,) = (await opened.call("layout_check", kinds=["small_staff"]))["findings"]
    await agent.call(found["fix"]["tool"], **found["fix"]["arguments"])
    assert (await opened.call("layout_check", kinds=["small_staff"]))["findings"] == []


@pytest.mark.parametrize(("names", "count"), [("1 2 1 2", 1), ("1 2 Tuba", 1), ("I II III", 0)])
async def test_instruments_that_have_only_numbers_are_reported(agent, names, count):
    opened = await agent.open(score(*[[bar()]] * len(names.split()), names=names.split()))
    assert len((await opened.call("layout_check", kinds=["unlabelled"]))["findings"]) == count
