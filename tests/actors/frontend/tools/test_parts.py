from pathlib import Path

import pypdfium2
import pytest

from castoff.engraving.drafts.version import Score
from tests.engraving.parts.music import busy, rehearsal, tacet, tempo
from tests.support.client import Handle, spans
from tests.support.scores import bar, frame, note, score

NAMES = ["Flute", "Horn 1/2", "Flute"]
TRIO = score(
    [
        frame("Trio"),
        bar(tempo(120) + note() * 4),
        *busy(7),
        bar(rehearsal("Q") + note() * 4),
        *busy(7),
    ],
    [*busy(2), *tacet(4), *busy(10)],
    busy(16),
    names=NAMES,
)


async def with_parts(agent, content=TRIO):
    opened = await agent.open(content)
    await opened.call("parts_create")
    return opened


async def reopen(agent, path):
    return Handle(agent, await agent.call("score_open", path=str(path)))


def words_of(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def ratings(reply):
    return [turn["rating"] for turn in reply["turns"]]


async def test_creating_parts_is_one_version_that_undo_takes_back(agent):
    trio = await agent.open(TRIO)
    made = await trio.call("parts_create")
    assert [(part["name"], part["created"]) for part in made["parts"]] == [(n, True) for n in NAMES]
    again = await trio.call("parts_create")
    assert (made["version"], again["version"], again["changed"]) == (1, 1, False)
    await trio.call("score_undo")
    assert "parts_create" in (await trio.refused("layout_page_turns", part=1)).message


async def test_an_edit_to_a_part_leaves_the_score_and_the_other_parts(agent):
    trio = await with_parts(agent)

    async def seen(part):
        reply = await trio.call("layout_page_turns", part=part)
        return spans(reply), reply["spatiumMm"]

    before = [await seen(part) for part in (None, 1, 3)]
    horn = {"part": "Horn 1/2"}
    await trio.call("style_set", values={"spatium": 2}, **horn)
    await trio.call("layout_set_stretch", from_=1, value=1.5, **horn)
    edited = await trio.call("layout_set_break", measures=[6], kind="page", **horn)
    assert (edited["part"], edited["pageCount"], spans(edited)[0]) == ("Horn 1/2", 2, (1, 6))
    assert [await seen(part) for part in (None, 1, 3)] == before
    inside = await trio.refused("layout_set_break", measures=[4], kind="line", **horn)
    assert "multimeasure rest 3-6" in inside.message
    assert len((await trio.call("score_render", **horn))["images"]) == 2
    unknown = await trio.refused("style_get", keys=["spatium"], part="Oboe")
    assert "1 'Flute', 2 'Horn 1/2', 3 'Flute'" in unknown.message


async def test_a_parts_fit_stops_at_its_profiles_staff_size(agent):
    solo = await with_parts(agent, score(busy(90)))
    assert not (await solo.call("layout_fit_pages", part=1, pages=1))["fitted"]
    fitted = await solo.call("layout_fit_pages", part=1, pages=1, min_spatium_mm=1.0)
    assert (fitted["pageCount"], fitted["spatiumMm"] < 1.75) == (1, True)


async def test_export_writes_each_part_in_order_under_a_safe_name(agent, folder):
    trio = await with_parts(agent)
    paths = (await trio.call("parts_export", directory=str(folder / "new" / "parts")))["paths"]
    assert [Path(p).name for p in paths] == ["01 Flute.pdf", "02 Horn 1-2.pdf", "03 Flute.pdf"]
    (horn,) = words_of(paths[1])
    assert all(word in horn for word in ("Horn 1/2", "Trio", "Allegro", "Q"))


async def test_export_checks_every_target_before_it_writes_any(agent, folder):
    trio = await with_parts(agent)
    out = folder / "parts"
    out.mkdir()
    (out / "03 Flute.mscz").write_text("mine")
    refused = await trio.refused("parts_export", directory=str(out), format="mscz")
    assert (refused.code, len(list(out.iterdir()))) == ("SAVE_REFUSED", 1)
    saved = await trio.call("parts_export", directory=str(out), format="mscz", overwrite=True)
    assert [Path(backup).read_text() for backup in saved["backups"]] == ["mine"]
    horn = (await reopen(agent, saved["paths"][1])).opened
    assert (horn["instruments"], horn["measureCount"]) == (["Horn 1/2"], 16)


async def test_a_score_with_no_parts_says_how_to_get_them(agent, folder):
    trio = await agent.open(TRIO)
    assert "parts_create" in (await trio.refused("parts_export", directory=str(folder))).message
    assert "parts_create" in (await trio.refused("layout_page_turns", parts="all")).message


@pytest.mark.parametrize("engine", ["embedded"])
async def test_saving_names_the_parts_that_the_mscz_leaves_out(agent, folder):
    trio = await agent.open(TRIO)
    assert not any(part["linked"] for part in (await trio.call("parts_create"))["parts"])
    saved = await trio.call("score_save", path=str(folder / "out.mscz"))
    assert "Flute, Horn 1/2, Flute" in saved["warnings"][0]
    assert Score.of((folder / "out.mscz").read_bytes()).parts == ()


@pytest.mark.studio
async def test_musescore_reopens_linked_parts_with_their_edits(studio_agent, folder):
    trio = await with_parts(studio_agent)
    await trio.call("style_set", part=2, values={"spatium": 1.9})
    await trio.call("layout_systems_every", part=2, every=3)
    edited = await trio.call("layout_set_break", part=2, measures=[9], kind="page")
    saved = await trio.call("score_save", path=str(folder / "out.mscz"))
    assert [warning for warning in saved["warnings"] if "has locked" not in warning] == []

    again = await reopen(studio_agent, folder / "out.mscz")  # Studio reads it and writes it anew.
    assert [part["name"] for part in again.opened["parts"]] == NAMES
    horn = await again.call("layout_page_turns", part=2)
    assert (horn["systems"], horn["spatiumMm"]) == (edited["systems"], 1.9)
    assert not (await again.call("parts_create"))["changed"]
    await again.call("score_save", path=str(folder / "again.mscz"))
    rewritten = Score.of((folder / "again.mscz").read_bytes())
    notes = [note.findtext("eid") for note in rewritten.full.document.tree().iter("Note")]
    links = [
        n.findtext("linkedTo") for p in rewritten.parts for n in p.document.tree().iter("Note")
    ]
    assert links == notes


@pytest.mark.studio
async def test_parts_that_were_never_open_in_a_tab_are_not_blank(studio_agent, shared, folder):
    choir = await reopen(studio_agent, shared / "scores" / "choir-stainer-floras-queen.mscz")
    paths = (await choir.call("parts_export", directory=str(folder)))["paths"]
    assert len(paths) == 7
    for path in paths:
        assert all(len(list(page.get_objects())) > 50 for page in pypdfium2.PdfDocument(path))


async def test_a_part_saves_as_pdf_and_images_but_not_as_mscz(agent, folder):
    trio = await with_parts(agent)
    await trio.call("score_save", part=2, path=str(folder / "horn.pdf"))
    assert "Horn 1/2" in words_of(folder / "horn.pdf")[0]
    drawn = await trio.call("score_save", part=2, path=str(folder / "horn.svg"))
    assert Path(drawn["paths"][0]).read_text().count('class="StaffLines"') == 5 * len(
        (await trio.call("layout_page_turns", part=2))["systems"]
    )
    refused = await trio.refused("score_save", part=2, path=str(folder / "horn.mscz"))
    assert "parts_export" in refused.message


async def test_copy_carries_breaks_and_style_and_lists_those_in_a_rest(agent):
    trio = await with_parts(agent)
    await trio.call("style_set", part=1, values={"spatium": 1.5})
    source = await trio.call("layout_systems_every", part=1, every=4)
    await trio.call("layout_set_break", part=3, measures=[2], kind="page")
    copied = await trio.call("layout_copy", from_part=1, to_parts=[3, "Horn 1/2"])
    assert (copied["systems"], copied["spatiumMm"]) == (source["systems"], 1.5)
    assert copied["notCarried"] == [
        {
            "part": 2,
            "measure": 4,
            "kind": "line",
            "reason": "inside the multimeasure rest 3-6",
            "element": None,
        }
    ]
    assert spans(await trio.call("layout_page_turns", part=2))[-2:] == [(9, 12), (13, 16)]
    await trio.call("score_undo")
    bare = await trio.call("layout_copy", from_part=1, to_parts=[3], style=False)
    assert (spans(bare), bare["spatiumMm"]) == (spans(source), 1.75)
    assert "from_part" in (await trio.refused("layout_copy", from_part=1, to_parts=[1])).message


async def test_apply_moves_the_turn_into_a_rest_and_then_has_nothing_to_do(agent):
    solo = await with_parts(agent, score([*busy(24), *tacet(3), *busy(50)]))
    before = await solo.call("layout_page_turns", part=1)
    assert (ratings(before), before["version"]) == (["bad"], 1)
    assert "120 quarter notes" in before["warnings"][0]
    after = await solo.call("layout_page_turns", part=1, apply=True)
    (turn,) = after["turns"]
    assert (turn["measure"] in (24, 27), turn["seconds"], turn["rating"]) == (True, 6, "good")
    assert (after["spatiumMm"], after["version"]) == (1.75, 2)
    assert not (await solo.call("layout_page_turns", part=1, apply=True))["changed"]


async def test_two_pages_with_no_rest_go_on_one_spread_if_a_page_may_be_added(agent):
    solo = await with_parts(agent, score([frame("Moto perpetuo"), *busy(80)]))
    bound = {"part": 1, "apply": True, "binding": "booklet"}
    stuck = await solo.call("layout_page_turns", **bound, max_extra_pages=0)
    assert (ratings(stuck), stuck["pageCount"]) == (["bad"], 2)
    assert any("No rest" in warning for warning in stuck["warnings"])
    covered = await solo.call("layout_page_turns", **bound)
    assert (covered["turns"], covered["pageCount"], covered["systems"][0]["page"]) == ([], 3, 2)


@pytest.mark.studio
async def test_a_saved_part_keeps_its_binding(studio_agent, tmp_path):
    solo = await with_parts(studio_agent, score(busy(80)))
    await solo.call("layout_page_turns", part=1, apply=True, binding="side_by_side")
    await solo.call("score_save", path=str(tmp_path / "bound.mscz"))
    again = await reopen(studio_agent, tmp_path / "bound.mscz")
    assert (await again.call("layout_page_turns", part=1))["turns"] == []


async def test_several_parts_are_turned_in_one_version(agent):
    duo = score([*busy(24), *tacet(3), *busy(50)], [*busy(30), *tacet(3), *busy(44)])
    opened = await with_parts(agent, duo)
    reply = await opened.call("layout_page_turns", parts="all", apply=True)
    assert [(turn["part"], turn["rating"]) for turn in reply["turns"]] == [(1, "good"), (2, "good")]
    assert [(part["before"]["bad"], part["after"]["bad"]) for part in reply["parts"]] == [
        (1, 0)
    ] * 2
    assert (reply["version"], reply["unfinished"]) == (2, [])
    assert "not both" in (await opened.refused("layout_page_turns", part=1, parts=[2])).message


async def test_turns_say_that_they_replace_lines_which_were_set_by_hand(agent):
    solo = await with_parts(agent, score([*busy(24), *tacet(3), *busy(50)]))
    await solo.call("layout_systems_every", part=1, every=3)
    turned = await solo.call("layout_page_turns", part=1, apply=True)
    assert any("were chosen anew" in warning for warning in turned["warnings"])
