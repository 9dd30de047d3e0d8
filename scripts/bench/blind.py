"""Pictures of pages before and after layout_fix, for a judge who is not told which is which.

    blind make FOLDER FILE[@PART]...    writes FOLDER/items/NN/, and the key beside it
    blind tally FOLDER                  reads FOLDER/verdicts/*.tsv: item, then A, B or same
    blind passed FOLDER FILE...         writes 20 pages with no error, and their lesser findings

An item is a changed page, or the fewest pages that hold the same measures in both versions. It has
each page whole, and a close view of every mark that was moved. With --reset, an item is a whole
import, plain and after reset, balance and fix. --key keeps the key away from the judge.
"""

import argparse
import csv
import json
import os
import random
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pypdfium2
import trio
from PIL import Image, ImageChops, ImageDraw

from castoff.engraving.ink.survey import ReadPages
from castoff.engraving.plan import LayOut, ask
from scripts.bench.harness import header, row, running
from scripts.bench.imports import clean
from scripts.bench.proof import whole_check

PAGE_HEIGHT = 1400
PASSED_PAGES = 20
# A close view is so many sp wide and high, at so many pixels to the sp.
VIEW, ZOOM, VIEWS_A_PICTURE = (44, 22), 14, 3


class Version:
    """One side of a comparison: its PDF, its layout and its marks."""

    def __init__(self, pdf, layout, sheets):
        self.pdf, self.layout = pypdfium2.PdfDocument(pdf.read_bytes()), layout
        self.marks = {name: mark for sheet in sheets for name, mark in sheet.marks.items()}
        self.page_ends = {s.last: s.page for s in {s.page: s for s in layout.systems}.values()}

    def page(self, number, height=PAGE_HEIGHT):
        page = self.pdf[number - 1]
        return page.render(scale=height / page.get_height()).to_pil().convert("L")

    def view(self, mark):
        left, top = mark.rect.x - VIEW[0] / 2, mark.rect.y - VIEW[1] / 2
        edges = (left, top, left + VIEW[0], top + VIEW[1])
        page = self.page(mark.page, self.layout.height * ZOOM)
        return ImageChops.invert(ImageChops.invert(page).crop([round(e * ZOOM) for e in edges]))


async def version(bench, score_id, part, pdf):
    await bench.call("score_save", score_id=score_id, part=part, path=str(pdf), overwrite=True)
    draft = await bench.draft(score_id, part)
    layout = await bench.run(ask(LayOut(draft)))
    sheets = await bench.run(ask(ReadPages(draft, range(1, layout.page_count + 1))))
    return Version(pdf, layout, sheets)


def changed_runs(before, after):
    """Yield the pages of each version that hold the same measures, where they differ."""
    shared = sorted(before.page_ends.keys() & after.page_ends.keys())[:-1]
    cuts = [(0, 0), *((before.page_ends[m], after.page_ends[m]) for m in shared)]
    cuts.append((before.layout.page_count, after.layout.page_count))
    for starts, ends in pairwise(cuts):
        old, new = (range(start + 1, end + 1) for start, end in zip(starts, ends, strict=True))
        pairs = zip(old, new, strict=False)
        if len(old) != len(new) or any(_differ(before.page(a), after.page(b)) for a, b in pairs):
            yield old, new


def _differ(a, b):
    """Whether two pages differ by more than a shade, and by more than their numbers."""
    body = (0, a.height * 0.06, a.width, a.height * 0.94)
    return ImageChops.difference(a, b).crop(body).point(lambda v: v > 128).getbbox() is not None


def close_views(sides, moved):
    """Yield pictures with A on the left and B on the right, a row for each place."""
    places = []
    for name in moved:
        mark = sides[0].marks[name]
        near = (
            abs(mark.rect.x - m.rect.x) < 14 and abs(mark.rect.y - m.rect.y) < 6 for m in places
        )
        if not any(close and m.page == mark.page for close, m in zip(near, places, strict=True)):
            places.append(mark)
    width, height = (size * ZOOM + 12 for size in VIEW)
    for start in range(0, len(places), VIEWS_A_PICTURE):
        some = places[start : start + VIEWS_A_PICTURE]
        picture = Image.new("L", (2 * width, len(some) * height), 120)
        for down, mark in enumerate(some):
            for across, side in enumerate(sides):
                view = side.view(side.marks[mark.id])
                ImageDraw.Draw(view).text((3, 3), "AB"[across], fill=0, font_size=20)
                picture.paste(view, (across * width + 6, down * height + 6))
        yield picture


async def items_of(bench, source, scratch):
    """Repair one score or part. Yields both versions, their pages, and the marks that moved."""
    path, _, part = source.partition("@")
    score_id, part = await bench.open(path), int(part) if part else None
    if part and not (await bench.call("score_status", score_id=score_id)).parts:
        await bench.call("parts_create", score_id=score_id)
    before, did = await version(bench, score_id, part, scratch), []
    while True:
        reply = await bench.call("layout_fix", score_id=score_id, part=part)
        did += reply.did
        if not reply.pages_remaining:
            break
    after = await version(bench, score_id, part, scratch)
    await bench.call("score_close", score_id=score_id)
    names = {change.element for change in did}
    both = [n for n, m in after.marks.items() if {n, m.element.id} & names and n in before.marks]
    for old, new in changed_runs(before, after):
        yield [(before, old), (after, new)], [n for n in both if after.marks[n].page in new]


async def cleaned(bench, source, scratch):
    """Clean up one import. Yields both versions whole, as `items_of` does its pages."""
    score_id = await bench.open(source)
    before = await version(bench, score_id, None, scratch)
    await clean(bench, score_id)
    after = await version(bench, score_id, None, scratch)
    await bench.call("score_close", score_id=score_id)
    yield [(side, range(1, side.layout.page_count + 1)) for side in (before, after)], []


async def make(options):
    rng, key = random.Random(options.seed), {}
    numbers = rng.sample(range(100, 1000), 900)
    options.folder.mkdir(parents=True)
    async with running(options.engine) as bench:
        for source in options.files:
            items = cleaned if options.reset else items_of
            async for sides, moved in items(bench, source, options.folder / "scratch.pdf"):
                item = options.folder / "items" / str(numbers.pop())
                item.mkdir(parents=True)
                after = sides[1]
                rng.shuffle(sides)
                for letter, (side, pages) in zip("AB", sides, strict=True):
                    for at, page in enumerate(pages, 1):
                        side.page(page).save(item / f"{letter}-{at:02}.png")
                for at, picture in enumerate(close_views([side for side, _ in sides], moved), 1):
                    picture.save(item / f"close-{at:02}.png")
                letter = "AB"[sides.index(after)]
                key[item.name] = {"source": source, "after": letter, "pages": list(after[1])}
            options.key.write_text(json.dumps(key, indent=1))
    (options.folder / "scratch.pdf").unlink()


async def passed(options):
    rng, key = random.Random(options.seed), {}
    (options.folder / "pages").mkdir(parents=True)
    async with running(options.engine) as bench:
        for source in rng.sample(options.files, len(options.files)):
            score_id = await bench.open(source)
            checked = await whole_check(bench, score_id)
            failed = {found.page for found in checked.findings if found.severity == "error"}
            if pages := sorted({*range(1, checked.page_count + 1)} - failed):
                page, name = rng.choice(pages), f"{len(key) + 1:02}"
                drawn = await version(bench, score_id, None, options.folder / "scratch.pdf")
                drawn.page(page, 2 * PAGE_HEIGHT).save(options.folder / "pages" / f"{name}.png")
                found = [each.message for each in checked.findings if each.page == page]
                key[name] = {"source": source, "page": page, "findings": found}
            if len(key) == PASSED_PAGES:
                break
    options.key.write_text(json.dumps(key, indent=1))


def tally(folder, key_file):
    key, items, pages = json.loads(key_file.read_text()), Counter(), Counter()
    for file in sorted(folder.glob("verdicts/*.tsv")):
        for item, choice, *why in csv.reader(file.read_text().splitlines(), delimiter="\t"):
            facts = key[item]
            verdict = "same" if choice == "same" else ("worse", "better")[choice == facts["after"]]
            items[verdict] += 1
            pages[verdict] += len(facts["pages"])
            if verdict != "better":
                print(verdict, item, Path(facts["source"]).name, facts, *why)
    header("After is", "Items", "Pages")
    for verdict in ("better", "same", "worse"):
        row(verdict, items[verdict], pages[verdict])
    print(f"{len(key) - items.total()} items have no verdict.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("make", "tally", "passed"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--reset", action="store_true")
    parser.add_argument("--key", type=Path, help="by default FOLDER/key.json")
    default = "studio" if os.environ.get("MSCORE_BIN") else "embedded"
    parser.add_argument("--engine", choices=("studio", "embedded"), default=default)
    options = parser.parse_intermixed_args()
    options.key = options.key or options.folder / "key.json"
    if options.step == "tally":
        tally(options.folder, options.key)
    else:
        trio.run(make if options.step == "make" else passed, options)
