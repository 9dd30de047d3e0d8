import io

import pytest
from PIL import Image

from castoff.actors.engraver.actor import CountLayouts
from castoff.actors.overlap import CountSheets
from tests.support.marks import dynamic, line, marked, text
from tests.support.scores import bar, lyric, note, score, tune

ON_THE_NOTE = (0, -0.5)


def ids(inspected):
    return [element["id"] for element in inspected["elements"]]


def pairs(inspected):
    return [(hit["a"]["id"], hit["b"]["id"] or hit["b"]["type"]) for hit in inspected["overlaps"]]


def one_of_each():
    lines = [
        line(),
        line("Pedal", inside="<beginHookType>1</beginHookType><endHookType>1</endHookType>"),
        line("Ottava", inside="<subtype>8va</subtype>"),
        line("Volta", inside="<beginText>1.</beginText><endings>1</endings>"),
    ]
    slur, slur_end = line("Slur", inside="")
    triplet = (
        "<Tuplet><normalNotes>2</normalNotes><actualNotes>3</actualNotes><baseNote>quarter"
        "</baseNote><Number><style>tuplet</style><text>3</text></Number></Tuplet>"
    )
    accent = "<Articulation><subtype>articAccentBelow</subtype></Articulation>"
    fingered = note().replace("<Note>", "<Note>" + text("3", tag="Fingering"))
    return [
        marked(text("Allegro", tag="Tempo"), dynamic()),
        marked(text("A", tag="RehearsalMark"), text("dolce", tag="Expression")),
        marked(text("solo")),
        marked(text("tutti", tag="SystemText")),
        marked("<Harmony><harmonyInfo><name>m7</name><root>14</root></harmonyInfo></Harmony>"),
        marked("<Fermata><subtype>fermataAbove</subtype></Fermata>"),
        bar(note(inside=lyric("la")) + note(inside=accent) + fingered + note()),
        bar(triplet + note() * 3 + "<endTuplet/>" + note(length="half")),
        bar(note(length="whole", inside=slur)),
        bar(note(length="whole", inside=slur_end)),
        *(marked(end) for ends in lines for end in ends),
    ]


@pytest.mark.parametrize("small", [False, True])
async def test_every_type_gets_an_id_and_a_clean_score_has_no_overlap(agent, small):
    content = score(one_of_each())
    if small:
        content = content.replace(b"stdNormal</name>", b"stdNormal</name><small>1</small>")
    seen = await (await agent.open(content)).call("layout_inspect")
    assert {element["type"]: element["measure"] for element in seen["elements"]} == {
        "TEMPO_TEXT": 1,
        "DYNAMIC": 1,
        "REHEARSAL_MARK": 2,
        "EXPRESSION": 2,
        "STAFF_TEXT": 3,
        "SYSTEM_TEXT": 4,
        "HARMONY": 5,
        "FERMATA": 6,
        "LYRICS": 7,
        "ARTICULATION": 7,
        "FINGERING": 7,
        "TUPLET": 8,
        "SLUR": 9,
        "HAIRPIN": 11,
        "PEDAL": 13,
        "OTTAVA": 15,
        "VOLTA": 17,
    }
    assert {"mf", "Cm7", "la"} <= {element["text"] for element in seen["elements"]}
    assert (seen["unmatched"], seen["overlaps"]) == (0, [])
    assert all(0 < system["fullness"] < 1.2 for system in seen["systems"])


async def test_a_line_has_a_segment_on_each_system_and_page(agent):
    start, end = line(measures=3)
    music = [marked(start, breaks="line"), bar(breaks="page"), bar(), marked(end)]
    handle = await agent.open(score(music))
    seen = await handle.call("layout_inspect")
    assert [(e["id"], e["page"]) for e in seen["elements"]] == [
        ("HAIRPIN#0.0", 1),
        ("HAIRPIN#0.1", 1),
        ("HAIRPIN#0.2", 2),
    ]
    assert ids(await handle.call("layout_inspect", page=2)) == ["HAIRPIN#0.2"]
    await handle.call("element_offset", id="HAIRPIN#0.1", dy=1)
    split = await handle.call("layout_set_break", measures=[1], kind="none")
    assert "HAIRPIN#0" in " ".join(split["warnings"])


async def test_a_hidden_mark_keeps_its_number_and_is_not_missed(agent):
    piu = "<text>più <sym>dynamicPiano</sym></text>"
    music = [marked(dynamic(inside="<visible>0</visible>")), marked(dynamic("p", inside=piu))]
    handle = await agent.open(score(music))
    seen = await handle.call("layout_inspect")
    assert seen["elements"][0]["text"] == "più p"
    assert (ids(seen), seen["unmatched"]) == (["DYNAMIC#1"], 0)
    assert "not drawn" in (await handle.refused("element_offset", id="DYNAMIC#0", dy=1)).message


async def test_the_suggestion_clears_a_mark_and_so_does_its_alternative(agent):
    handle = await agent.open(score([bar(), marked(dynamic(at=ON_THE_NOTE)), bar()]))
    seen = await handle.call("layout_inspect")
    assert pairs(seen) == [("DYNAMIC#0", "NOTE")]
    assert pairs(await handle.call("layout_inspect", svg_overlaps=False)) == []
    (way,) = seen["overlaps"][0]["movable"]
    (other,) = way["alternatives"]
    assert (way["direction"], other["direction"]) == ("down", "up")
    assert 0 < way["suggestedDy"] < -other["suggestedDy"]
    for dy in (way["suggestedDy"], other["suggestedDy"]):
        await handle.call("element_offset", id="DYNAMIC#0", dy=dy)
        assert pairs(await handle.call("layout_inspect")) == []
        await handle.call("score_undo")
    await handle.call("element_offset", id="DYNAMIC#0", dy=way["suggestedDy"] - 0.6)
    assert len(pairs(await handle.call("layout_inspect"))) == 1


async def test_boxes_that_overlap_are_no_collision_until_ink_does(agent):
    start, end = line(inside="<subtype>0</subtype><hairpinHeight>8</hairpinHeight>", at=(0, 8))
    music = [bar(), bar(start + note() * 3 + dynamic("p", at=(0, 8.4)) + note()), marked(end)]
    handle = await agent.open(score(music))
    seen = await handle.call("layout_inspect")
    wedge, letter = (element["rect"] for element in seen["elements"])
    assert wedge["x"] < letter["x"] < wedge["x"] + wedge["w"]
    assert wedge["y"] < letter["y"] < wedge["y"] + wedge["h"]
    assert pairs(seen) == []
    await handle.call("element_offset", id="DYNAMIC#0", dy=2.8)
    assert [set(pair) for pair in pairs(await handle.call("layout_inspect"))] == [
        {"DYNAMIC#0", "HAIRPIN#0.0"}
    ]


async def test_a_dynamic_does_not_follow_the_hairpin_that_is_moved_off_it(agent):
    start, end = line(at=(-1, 2))
    handle = await agent.open(score([bar(), marked(dynamic("pp"), start), marked(end)]))
    (hit,) = (await handle.call("layout_inspect"))["overlaps"]
    (way,) = [way for way in hit["movable"] if way["id"] == "HAIRPIN#0.0"]
    await handle.call("element_offset", id=way["id"], dy=way["suggestedDy"])
    assert pairs(await handle.call("layout_inspect")) == []


@pytest.mark.parametrize("name", ["DYNAMIC#0", "LYRICS#0", "HAIRPIN#0", "TEMPO_TEXT#0"])
async def test_a_move_without_autoplace_lands_where_it_was_sent(agent, name):
    handle = await agent.open(score(one_of_each()))
    moved = await handle.call("element_offset", id=name, dx=0.5, dy=1.25, autoplace=False)
    assert moved["moved"] == pytest.approx({"dx": 0.5, "dy": 1.25}, abs=0.05)
    seen = await handle.call("layout_inspect", types=[name.split("#")[0]])
    assert [element["rect"] for element in seen["elements"]] == [moved["rectAfter"]]


async def test_autoplace_pushes_a_mark_back_and_the_reply_says_so(agent):
    handle = await agent.open(score([marked(dynamic()), marked(dynamic("p"))]))
    moved = await handle.call("element_offset", type="DYNAMIC", measure=2, dy=-3, autoplace=True)
    assert (moved["id"], moved["autoplace"]) == ("DYNAMIC#1", True)
    assert moved["rectAfter"]["y"] > moved["rectBefore"]["y"] - 2
    assert "pushed DYNAMIC#1 back" in " ".join(moved["warnings"])


async def test_an_absolute_offset_twice_is_one_version(agent):
    handle = await agent.open(score([marked(dynamic())]))
    for _ in range(2):
        moved = await handle.call("element_offset", id="DYNAMIC#0", dy=6, mode="absolute")
    assert (moved["version"], moved["changed"]) == (1, False)
    assert len((await handle.call("score_compare"))["offsets"]) == 1


async def test_what_does_not_exist_gets_what_does(agent):
    handle = await agent.open(score([marked(dynamic()), bar(), marked(dynamic())]))
    for tool, arguments, hint in [
        ("layout_inspect", {"page": 2}, "1 to 1"),
        ("layout_inspect", {"measure_from": 4}, "1 to 3"),
        ("layout_inspect", {"types": ["DYNAMICS"]}, "Did you mean DYNAMIC?"),
        ("element_offset", {"id": "DYNAMIC#2", "dy": 1}, "DYNAMIC#0 to DYNAMIC#1"),
        ("element_offset", {"id": "the forte", "dy": 1}, "not an id"),
        ("element_offset", {"type": "DYNAMIC", "measure": 2, "dy": 1}, "DYNAMIC#0 (measure 1"),
        ("element_offset", {"type": "DYNAMIC", "measure": 1, "staff": 2, "dy": 1}, "1 to 1"),
        ("element_offset", {"type": "DYNAMIC", "measure": 1, "nth": 2, "dy": 1}, "1 to 1"),
        ("element_offset", {"id": "DYNAMIC#0"}, "Send dx"),
        ("score_render", {"measure_from": 9}, "1 to 3"),
    ]:
        assert hint in (await handle.refused(tool, **arguments)).message
    assert (await handle.call("score_status"))["version"] == 0


async def test_one_page_is_read_alone_and_only_once(agent):
    handle = await agent.open(score([marked(dynamic(), breaks="page")] * 3))

    async def work():
        services = agent.services
        layouts = await services.engraver.ask(CountLayouts())
        return layouts, *await services.oracles.overlap.ask(CountSheets())

    first = await handle.call("layout_inspect", page=2)
    done = await work()
    assert done[1:] == (1, 1)
    assert (await handle.call("layout_inspect", page=2), await work()) == (first, done)
    await handle.call("element_offset", id="DYNAMIC#2", dy=1)
    read = (await work())[2]
    await handle.call("layout_inspect", page=2)
    assert (await work())[2] == read


async def test_a_crop_is_small_and_marks_are_red(agent):
    handle = await agent.open(score([*tune(8), marked(dynamic(at=ON_THE_NOTE)), *tune(8)]))

    async def look(**arguments):
        reply = await handle.call("score_render", **arguments)
        image = Image.open(io.BytesIO(reply["images"][0])).convert("RGB")
        red = any(r > 200 and g < 50 for _, (r, g, _) in image.getcolors(1 << 16))
        return image.width * image.height, red, reply["marked"]

    page, crop = await look(), await look(measure_from=9, mark=True)
    assert page[1:] == (False, None)
    assert crop[1:] == (True, 1)
    assert crop[0] < page[0] / 8
    assert (await look(measure_from=1, mark=True))[1:] == (False, 0)


async def test_the_users_own_colours_are_not_read_as_ids(agent):
    def blue(tag):
        return f'<{tag} r="0" g="0" b="1" a="255"/>'

    silence = f"<Rest>{blue('color')}<durationType>whole</durationType></Rest>"
    music = [bar(note(inside=lyric("la")) * 4), bar(silence, breaks="line"), bar()]
    plain = score(music).replace(blue("color").encode(), b"")
    keys = blue("measureNumberColor") + blue("longInstrumentColor")
    coloured = score(music).replace(b"<Style>", f"<Style>{keys}".encode())
    seen = [await (await agent.open(each)).call("layout_inspect") for each in (plain, coloured)]
    assert seen[1]["elements"] == seen[0]["elements"]
    assert seen[1]["overlaps"] == []
