"""layout_balance against the engine's own filling, judged by a separate layout of each system."""

import time
from statistics import median, pstdev

import trio

from castoff.engraving.casting import balance, choose, meant, probes
from castoff.engraving.casting.costs import SPARSE
from castoff.engraving.plan import LayOut, ask
from scripts.bench import harness


def measured(draft):
    layout = yield from ask(LayOut(draft))
    return layout, (yield from probes.fullness(draft, layout))


async def one(bench, path):
    score_id = await bench.open(path)
    draft = await bench.draft(score_id)
    before = await bench.layouts()
    await bench.call("layout_balance", score_id=score_id)
    layouts = await bench.layouts() - before
    again = await bench.call("layout_balance", score_id=score_id)
    cast = await bench.run(balance.cast_off(draft, balance.Request()))  # from the cache
    own, own_fullness = await bench.run(measured(meant.freed(draft, meant.Keeping())))
    ours, fullness = await bench.run(measured(await bench.draft(score_id)))
    started = time.process_time()
    choose.within(cast.model, own.page_count)
    planning = time.process_time() - started
    ratio = pstdev(fullness) / pstdev(own_fullness) if pstdev(own_fullness) > 1e-6 else 1.0
    over = [
        f for f, s in zip(fullness, ours.systems, strict=True) if f > 1.0005 and len(s.boxes) > 1
    ]
    harness.row(
        path.stem,
        f"{own.page_count} → {ours.page_count}",
        f"{len(own.systems)} → {len(ours.systems)}",
        pstdev(own_fullness),
        pstdev(fullness),
        ratio,
        f"{sum(f < SPARSE for f in own_fullness)} → {sum(f < SPARSE for f in fullness)}",
        len(over),
        f"{cast.landed:.0%}",
        layouts,
        planning,
        "yes" if again.changed else "no",
    )
    return ratio, cast.landed * len(ours.systems), len(ours.systems)


async def run(options):
    harness.header(
        *("Score", "Pages", "Systems", "Own deviation", "Ours", "Ratio", "Under 60%", "Over 100%"),
        *("Landed", "Layouts", "Planning s", "Changes again"),
    )
    async with harness.running(options.engine) as bench:
        results = [await one(bench, path) for path in harness.chosen_scores(options)]
    ratios, landed, systems = zip(*results, strict=True)
    print(f"\nMedian ratio {median(ratios):.2f}, worst {max(ratios):.2f}.", end=" ")
    print(f"{sum(landed) / sum(systems):.1%} of systems landed as first planned.")


def main():
    trio.run(run, harness.parser(__doc__).parse_args())
