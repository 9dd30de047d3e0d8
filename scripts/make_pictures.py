"""Writes the before and after pictures in docs/images, from the example scores.

The picture of a part needs Studio, whose own part it shows.
"""

import io
import os
import tempfile
from pathlib import Path

import pypdfium2
import trio
from PIL import Image, ImageDraw, ImageFont

from castoff.actors.render import Draw
from castoff.engraving.proof.page.views import View
from scripts.bench import harness
from scripts.bench.parts import own_parts
from scripts.bench.prepare import prepare

ROOT = Path(__file__).parents[1]
DPI, GAP, CAPTION = 36, 10, 30
EDITS = {"fit": ("layout_fit_pages", {"pages": 3}), "balance": ("layout_balance", {})}


async def pages(bench, score_id, count):
    views = [View(page) for page in range(1, count + 1)]
    drawn = await bench.services.render.ask(
        Draw(await bench.draft(score_id), views, 3 * DPI, False)
    )
    return [Image.open(io.BytesIO(png)).convert("L").reduce(3) for png in drawn.images]


def sheet(rows):
    width, height = next(iter(rows.values()))[0].size
    columns = max(map(len, rows.values()))
    size = (columns * (width + GAP) + GAP, len(rows) * (height + CAPTION) + GAP)
    picture = Image.new("L", size, 225)
    pen = ImageDraw.Draw(picture)
    for row, (caption, images) in enumerate(rows.items()):
        top = row * (height + CAPTION)
        pen.text((GAP, top + 6), caption, 0, ImageFont.load_default(17))
        for column, image in enumerate(images):
            picture.paste(image, (GAP + column * (width + GAP), top + CAPTION))
    return picture


def part_beside_part(folder):
    """Draw the first page of the horns' part as MuseScore makes it, and of the first horn's."""
    score = ROOT / "examples/ensemble.musicxml"
    prepare([score], folder / "prepared", "studio")
    plain = next(pdf for name, pdf in own_parts(score, folder)[1].items() if "Horn" in name)
    prepared = min(folder.glob("prepared/Parts/*Horn*")).read_bytes()
    halves = []
    for caption, pdf in {"MuseScore's part": plain, "castoff's": prepared}.items():
        page = pypdfium2.PdfDocument(pdf)[0].render(scale=3).to_pil().convert("L").reduce(3)
        halves.append(sheet({caption: [page]}))
    picture = Image.new("L", (sum(h.width for h in halves), max(h.height for h in halves)), 225)
    picture.paste(halves[0])
    picture.paste(halves[1], (halves[0].width, 0))
    return picture


async def run(engine):
    (ROOT / "docs/images").mkdir(exist_ok=True)
    async with harness.running(engine) as bench:
        for name, (tool, arguments) in EDITS.items():
            opened = await bench.call("score_open", path=str(ROOT / "examples/quartet.musicxml"))
            rows = {"Before": await pages(bench, opened.score_id, opened.page_count)}
            edited = await bench.call(tool, score_id=opened.score_id, **arguments)
            rows[f"After {tool}"] = await pages(bench, opened.score_id, edited.page_count)
            sheet(rows).save(ROOT / f"docs/images/{name}.png", optimize=True)
    if engine == "studio":
        with tempfile.TemporaryDirectory() as folder:
            part_beside_part(Path(folder)).save(ROOT / "docs/images/part.png", optimize=True)


if __name__ == "__main__":
    trio.run(run, "studio" if os.environ.get("MSCORE_BIN") else "embedded")
