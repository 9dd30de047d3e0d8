"""layout_inspect and element_offset: ids found, planted collisions, and the time a page takes."""

import random
import time
from collections import Counter

import trio

from castoff.actors.engraver.actor import GetSvg
from castoff.engraving.ink.colours import Colouring
from castoff.engraving.ink.marks import setting_of
from castoff.engraving.ink.sheet import pack, read_sheet
from castoff.engraving.ink.survey import ReadPages
from castoff.engraving.plan import LayOut, ask
from castoff.engraving.score.elements import elements_of
from scripts.bench.harness import chosen_scores, header, parser, row, running

PLANTED = (
    *("DYNAMIC", "HAIRPIN", "LYRICS", "HARMONY", "EXPRESSION", "STAFF_TEXT", "SYSTEM_TEXT"),
    *("TEMPO_TEXT", "REHEARSAL_MARK", "FINGERING", "FERMATA", "PEDAL", "PLAYTECH_ANNOTATION"),
)
# In sp: how far a mark is carried to plant it.
CARRY = 14


async def _inspect(bench, score_id, page):
    return await bench.call("layout_inspect", score_id=score_id, page=page)


async def ids(options):
    visible, found = Counter(), Counter()
    for path in chosen_scores(options):
        async with running(options.engine) as bench:
            opened = await bench.call("score_open", path=str(path))
            draft, names = await bench.draft(opened.score_id), set()
            for first in range(1, opened.page_count + 1, 32):
                pages = range(first, min(first + 32, opened.page_count + 1))
                for sheet in await bench.run(ask(ReadPages(draft, pages))):
                    names |= {mark.element.id for mark in sheet.marks.values()}
        expected = [element for element in elements_of(draft.document) if element.visible]
        visible.update(element.type for element in expected)
        found.update(element.type for element in expected if element.id in names)
        if lost := Counter(element.type for element in expected if element.id not in names):
            print(f"{path.stem} lacks {dict(lost)}", flush=True)
    header("Type", "Visible in the XML", "Given an id and a place", "Share")
    for kind, count in visible.most_common():
        row(kind, count, found[kind], found[kind] / count)
    row("All", visible.total(), found.total(), found.total() / visible.total())


def _site(chance, drawing, figure):
    """A move that puts a point of its ink on a point of a nearby note's, or another mark's."""
    wanted = chance.choice([("NOTE",), ("NOTE", "BEAM", "REST"), PLANTED])
    near = [
        other
        for other in drawing.figures
        if other.type in wanted
        and other.type != figure.type
        and max(abs(other.rect.x - figure.rect.x), abs(other.rect.y - figure.rect.y)) < CARRY
    ]
    if not near:
        return None
    start, end = (each.ink.representative_point() for each in (figure, chance.choice(near)))
    return round(end.x - start.x, 2), round(end.y - start.y, 2)


def _pairs(inspected):
    return {(overlap.a.id, overlap.b.id) for overlap in inspected.overlaps}


async def _plant(bench, score_id, mark, move, tally):
    async def offset(**arguments):
        return await bench.call("element_offset", score_id=score_id, id=mark.id, **arguments)

    moved = await offset(dx=move[0], dy=move[1], autoplace=False)
    misses = [abs(a - b) for a, b in zip((moved.moved.dx, moved.moved.dy), move, strict=True) if a]
    tally["planted"] += 1
    tally["landed"] += max(misses, default=0) <= 0.05
    before = await _inspect(bench, score_id, moved.page)
    ways = [way for overlap in before.overlaps for way in overlap.movable if way.id == mark.id]
    if not ways:
        return "not reported"
    tally["reported"] += 1
    if ways[0].suggested_dy is None:
        return "no suggestion"
    after = await _inspect(bench, score_id, (await offset(dy=ways[0].suggested_dy)).page)
    if _pairs(after) - {pair for pair in _pairs(before) if mark.id not in pair}:
        return "not cleared"
    tally["cleared"] += 1
    return None


async def _plant_in(bench, path, options, tallies):
    chance = random.Random(f"{options.seed} {path.name}")
    opened = await bench.call("score_open", path=str(path))
    score_id = opened.score_id
    draft = await bench.draft(score_id)
    sheets = await bench.run(ask(ReadPages(draft, range(1, min(opened.page_count, 4) + 1))))
    free = [
        (sheet, mark)
        for sheet in sheets
        for mark in sheet.marks.values()
        if mark.type in options.types and mark.id not in sheet.escapes
    ]
    each = Counter(mark.type for _, mark in free)
    free.sort(key=lambda pair: chance.random() * each[pair[1].type])  # As many of each type.
    planted = 0
    for sheet, mark in free:
        drawing = sheet.drawing(elements_of(draft.document))
        if move := _site(chance, drawing, drawing.marked[mark.id]):
            tally = tallies.setdefault(mark.type, Counter())
            if failure := await _plant(bench, score_id, mark, move, tally):
                print(f"{path.stem}: {mark.id} by {move}: {failure}", flush=True)
            if steps := (await bench.call("score_status", score_id=score_id)).can_undo:
                await bench.call("score_undo", score_id=score_id, steps=steps)
            if (planted := planted + 1) == options.each:
                break


async def plant(options):
    tallies, paths = {}, iter(chosen_scores(options))

    async def worker(bench):
        for path in paths:
            await _plant_in(bench, path, options, tallies)

    async with running(options.engine) as bench, trio.open_nursery() as nursery:
        for _ in range(bench.services.settings.max_parallel):
            nursery.start_soon(worker, bench)
    header("Type", "Planted", "Landed within 0.05 sp", "Reported", "Cleared by suggestedDy")
    for kind, tally in [*sorted(tallies.items()), ("All", sum(tallies.values(), Counter()))]:
        row(kind, *(tally[name] for name in ("planted", "landed", "reported", "cleared")))


async def speed(options):
    options.words = options.words or ["brahms-op91", "mozart", "beethoven"]
    header("Score", "Pages", "SVG export, s a page", "Geometry, s a page", "Ratio")
    for path in chosen_scores(options):
        async with running(options.engine) as bench:
            draft = await bench.draft(await bench.open(path))
            layout = await bench.run(ask(LayOut(draft)))
            pages, coloured = (
                range(1, layout.page_count + 1),
                GetSvg(draft.retouched(Colouring()), [1, 2]),
            )
            await bench.services.engraver.ask(coloured)  # Loading the score is no part of it.
            start = time.perf_counter()
            drawn = await bench.services.engraver.ask(GetSvg(coloured.draft, pages))
            export = time.perf_counter() - start
        elements, start = elements_of(draft.document), time.perf_counter()
        for page in pages:
            read_sheet(pack(drawn[page]), elements, setting_of(draft, layout, page))
        geometry = time.perf_counter() - start
        row(path.stem, len(pages), export / len(pages), geometry / len(pages), geometry / export)


def main():
    parts = {part.__name__: part for part in (ids, plant, speed)}
    found = parser(__doc__)
    found.add_argument("--only", choices=parts)
    found.add_argument("--each", type=int, default=10, help="collisions to plant in each score")
    found.add_argument("--types", nargs="+", choices=PLANTED, default=PLANTED, help="to plant")
    found.add_argument("--seed", type=int, default=1)
    options = found.parse_args()
    for name, part in parts.items():
        if options.only in (None, name):
            trio.run(part, options)
