"""layout_reset, element_set and staff_set, on a real engine."""

import base64
from itertools import combinations

import pypdfium2
import pytest

from castoff.actors.engraver.actor import GetLayout
from castoff.actors.score.actor import Look
from castoff.engraving.drafts.version import Score
from castoff.engraving.score import archive
from castoff.engraving.score.elements import elements_of
from tests.support.client import spans
from tests.support.marks import dynamic, marked, text
from tests.support.musicxml import directed, direction
from tests.support.notation import piece
from tests.support.scores import bar, frame, note, rest, score

CREDITS = [
    ("A very long title that goes on and on, and is wider than any page", "center", 24),
    ("To a friend", "center", 8),
    ("for one voice", "center", 12),
    ("Words by A. Poet", "left", 10),
    ("Music by A. Composer", "right", 10),
    ("arr. Another", "right", 10),
]
SQUARE = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAIAQAAAADsdIMmAAAAC0lEQVR4nGNgQAUAABAAATm9j2UAAAAASUVORK5CYII="
)
# MuseScore finds a picture by its MD4.
SQUARE_NAME = "d756896744686ba5ba175dc78791b626.png"
STACCATO = "<Articulation><subtype>articStaccatoBelow</subtype></Articulation>"
SLURRED = "".join(
    note(64, inside=f'<Spanner type="Slur">{body}<{way}><location><fractions>{to}/4</fractions>'
    f"</location></{way}></Spanner>")
    for body, way, to in (("<Slur/>", "next", 1), ("", "prev", -1))
)  # fmt: skip


def _import():
    credits = "".join(
        f'<credit page="1"><credit-words default-x="600" default-y="{1500 - at}" justify="{side}" '
        f'font-family="Garamond" font-size="{size}">{words}</credit-words></credit>'
        for at, (words, side, size) in enumerate(CREDITS)
    )
    dolce = direction('<words font-family="Garamond Italic">dolce</words>')
    return directed(dolce, dolce).replace(b"<part-list>", credits.encode() + b"<part-list>")


def _apart(a, b):
    return any(a[p] + a[s] <= b[p] or b[p] + b[s] <= a[p] for p, s in ("xw", "yh"))


async def test_an_import_comes_out_in_the_house_fonts_with_its_titles_apart(agent, folder):
    song = await agent.open(_import(), "song.musicxml")
    (finding,) = (await song.call("layout_check", kinds=["missing_font"]))["findings"][:1]
    assert finding["fix"]["tool"] == "layout_reset"
    assert (await song.call("layout_reset"))["counts"]["hidden"] == 1
    kinds = ["missing_font", "not_drawn", "off_page", "title_block", "collision"]
    assert (await song.call("layout_check", kinds=kinds))["findings"] == []
    texts = (await song.call("layout_inspect", types=["TEXT"]))["elements"]
    assert all(_apart(a["rect"], b["rect"]) for a, b in combinations(texts, 2))

    await song.call("score_save", path=str(folder / "song.pdf"))
    printed = pypdfium2.PdfDocument(folder / "song.pdf")[0].get_textpage().get_text_range()
    printed = "".join(printed.split())
    assert [printed.count(words.replace(" ", "")) for words, *_ in CREDITS] == [1] * len(CREDITS)
    assert printed.count("dolce") == 1
    assert {"fonts", "role", "visible"} <= {
        each["setting"] for each in (await song.call("score_compare"))["settings"]
    }


async def test_marks_are_flipped_hidden_scaled_and_reset(agent):
    music = bar(dynamic(at=(3, 9)) + text() + SLURRED + note(64, inside=STACCATO) * 2)
    piece = await agent.open(score([frame(), music]))
    for name in ("SLUR#0", "ARTICULATION#0", "DYNAMIC#0"):
        assert (await piece.call("element_set", id=name, side="above"))["side"] == "above"
    assert (await piece.call("element_set", id="DYNAMIC#0", reset=True))["side"] == "below"

    hidden = await piece.call("element_set", id="STAFF_TEXT#0", visible=False)
    assert (hidden["rect"], hidden["warnings"]) == (None, [])
    assert (await piece.call("layout_check", kinds=["not_drawn"]))["findings"] == []
    assert (await piece.call("element_set", id="STAFF_TEXT#0", visible=True))["page"] == 1

    whole, half = [await piece.call("element_set", id="TEXT#0", scale=n) for n in (1, 0.5)]
    assert half["rect"]["w"] == pytest.approx(whole["rect"]["w"] / 2, rel=0.05)
    for cause, arguments in (
        ("Send side", {"id": "SLUR#0"}),
        ("no type 'NOTE'", {"id": "NOTE#0", "visible": False}),
        ("only pictures and texts", {"id": "SLUR#0", "scale": 2}),
        ("no pictures", {"id": "IMAGE#0", "scale": 2}),
    ):
        assert cause in (await piece.refused("element_set", **arguments)).message


async def test_each_picture_is_found_moved_and_scaled(agent):
    images = "".join(
        f'<Image><offset x="{x}" y="0"/><path>{SQUARE_NAME}</path><size w="{w}" h="{w}"/></Image>'
        for x, w in ((40, 4), (0, 8))
    )
    files = {"a.mscx": score([f"<VBox><height>10</height>{images}</VBox>", marked(text())])}
    files[f"Pictures/{SQUARE_NAME}"] = SQUARE
    files[archive.CONTAINER] = archive.container(list(files))
    piece = await agent.open(archive.zipped(files), "pictures.mscz")
    small, large = (await piece.call("layout_inspect", types=["image"]))["elements"]
    assert (small["id"], small["rect"]["x"] > large["rect"]["x"]) == ("IMAGE#0", True)
    moved = (await piece.call("element_offset", id="IMAGE#1", dx=3, dy=1))["moved"]
    assert moved == pytest.approx({"dx": 3, "dy": 1}, abs=0.05)
    scaled = await piece.call("element_set", id="IMAGE#1", scale=0.5)
    assert scaled["rect"]["w"] == pytest.approx(large["rect"]["w"] / 2, abs=0.05)


async def test_staves_are_hidden_with_a_word_about_their_notes(agent):
    resting = [marked(dynamic()), bar(rest())]
    piece = await agent.open(score([bar(breaks="line"), bar()], resting))

    async def staves():
        draft = (await agent.services.ask_score(piece.id, Look())).score.full
        layout = await agent.services.engraver.ask(GetLayout(draft))
        return [1 if system.bottom - system.y < 6 else 2 for system in layout.systems]

    await piece.call("staff_set", staff=2, hide_when_empty=True)
    assert await staves() == [2, 1]
    hidden = await piece.call("staff_set", staff=2, visible=False)
    assert (hidden["hiddenStaves"], await staves()) == ([2], [1, 1])
    assert "has notes in measure 1," in hidden["warnings"][0]
    assert (await piece.call("score_status"))["form"]["hiddenStaves"] == [2]
    assert (await piece.call("layout_check", kinds=["not_drawn"]))["findings"] == []
    assert "only one" in (await piece.refused("staff_set", staff=1, visible=False)).message


async def test_a_saved_style_and_an_unlocked_score_open_as_they_were(agent, folder):
    piece = await agent.open(score([bar()] * 6))
    await piece.call("style_apply", preset="part_9x12", paper="letter", landscape=True)
    every = await piece.call("layout_systems_every", every=2)
    await piece.call("score_save", path=str(folder / "house.mss"))
    other = await agent.open(score([bar()]))
    applied = await other.call("style_apply", path=str(folder / "house.mss"))
    assert (applied["spatiumMm"], applied["unknownKeys"]) == (1.875, [])

    held = await piece.call("score_save", path=str(folder / "held.mscz"))
    assert held["pinned"]["locks"] == len(Score.of((folder / "held.mscz").read_bytes()).full.locks)
    free = await piece.call("score_save", path=str(folder / "free.mscz"), unlock=True)
    saved = Score.of((folder / "free.mscz").read_bytes()).full
    assert (free["pinned"]["locks"], saved.locks, saved.number("pageWidth")) == (0, {}, 11)
    assert spans(await agent.call("score_open", path=free["paths"][0])) == spans(every)


async def test_several_marks_are_hidden_in_one_version(agent):
    opened = await agent.open(piece({"Flute": r"\p c5:1 | \mf c5 | \mp c5"}))
    reply = await opened.call("element_set", id="DYNAMIC#1", also=["DYNAMIC#2"], visible=False)
    draft = (await agent.services.ask_score(opened.id, Look())).score.full
    seen = [mark.text for mark in elements_of(draft.shown) if mark.visible]
    assert (reply["version"], seen) == (1, ["p"])
