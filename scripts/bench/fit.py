"""layout_fit_pages at four fifths of the pages, beside two plain searches for the staff size.

(a) tightens and keeps the breaks; (b) takes every remedy at its limit.
"""

import math
import time
from dataclasses import replace

import psutil
import trio

from castoff.actors.engraver.actor import GetLayout
from castoff.engraving.casting.fit.remedies import (
    DENSITIES,
    FitLimits,
    Remedies,
    remedied,
    spatium_range,
)
from castoff.engraving.casting.fit.trials import MAX_LAYOUTS
from castoff.engraving.drafts.ends import forced_page_ends
from scripts.bench import harness

MIN_PAGES = 4


async def plain_search(bench, draft, remedies, pages):
    """The largest spatium that fits, by halving; None if the floor does not."""
    floor, own = spatium_range(draft, FitLimits(pages))
    if len(forced_page_ends(remedied(draft, remedies))) > pages:
        return None

    async def fits(spatium):
        trial = remedied(draft, replace(remedies, spatium=spatium))
        layout = await bench.services.engraver.ask(GetLayout(trial))
        return layout.page_count <= pages and not layout.pages_off_paper

    if await fits(own):
        return own
    if not await fits(floor):
        return None
    low, high = math.floor(floor * 100), math.ceil(own * 100)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if await fits(middle / 100) else (low, middle)
    return max(low / 100, floor)


async def one(bench, path, baselines):
    opened = await bench.call("score_open", path=str(path))
    if opened.page_count < MIN_PAGES:
        return None
    draft, pages = await bench.draft(opened.score_id), opened.page_count * 4 // 5
    before, started = await bench.layouts(), time.monotonic()
    reply = await bench.call("layout_fit_pages", score_id=opened.score_id, pages=pages)
    layouts, seconds = await bench.layouts() - before, time.monotonic() - started
    a = b = None
    if baselines:
        a = await plain_search(bench, draft, Remedies(0, tighten=True), pages)
        b = await plain_search(bench, draft, Remedies(0, True, True, DENSITIES[-1]), pages)
    ours = reply.spatium_mm if reply.fitted else None
    holds = (ours or 0) >= max(a or 0, b or 0) - 0.02 - 1e-9 and layouts <= MAX_LAYOUTS
    harness.row(
        path.stem,
        f"{opened.page_count} → {reply.page_count if ours else f'({reply.fewest_pages})'}",
        pages,
        draft.spatium,
        *(size or "-" for size in (ours, a, b)),
        " ".join(step.split(":")[0] for step in reply.steps),
        layouts,
        f"{seconds:.1f}{' (stopped early)' if reply.stopped_early else ''}",
        "yes" if holds else "NO",
    )
    return holds


async def run(options):
    harness.header(
        *("Score", "Pages", "Asked", "Own mm", "Ours", "(a)", "(b)"),
        *("Steps", "Layouts", "Seconds", "Holds"),
    )
    peak = 0

    async def watch_memory():
        nonlocal peak
        while True:
            peak = max(peak, psutil.Process().memory_info().rss)
            await trio.sleep(0.05)

    async with harness.running(options.engine) as bench, trio.open_nursery() as nursery:
        nursery.start_soon(watch_memory)
        results = [await one(bench, p, options.baselines) for p in harness.chosen_scores(options)]
        nursery.cancel_scope.cancel()
    print(f"\n{results.count(True)} hold and {results.count(False)} do not.", end=" ")
    print(f"The server's memory peaked at {peak >> 20} MB.")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--no-baselines", dest="baselines", action="store_false")
    trio.run(run, parser.parse_args())
