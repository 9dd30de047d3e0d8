"""Writes the before and after pictures in docs/images, from the example score."""

import io
import os
from pathlib import Path

import trio
from PIL import Image, ImageDraw, ImageFont

from castoff.actors.render import Draw
from castoff.engraving.proof.views import View
from scripts.bench import harness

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


async def run(engine):
    (ROOT / "docs/images").mkdir(exist_ok=True)
    async with harness.running(engine) as bench:
        for name, (tool, arguments) in EDITS.items():
            opened = await bench.call("score_open", path=str(ROOT / "examples/quartet.musicxml"))
            rows = {"Before": await pages(bench, opened.score_id, opened.page_count)}
            edited = await bench.call(tool, score_id=opened.score_id, **arguments)
            rows[f"After {tool}"] = await pages(bench, opened.score_id, edited.page_count)
            sheet(rows).save(ROOT / f"docs/images/{name}.png", optimize=True)


if __name__ == "__main__":
    trio.run(run, "studio" if os.environ.get("MSCORE_BIN") else "embedded")
