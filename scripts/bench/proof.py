"""layout_check and layout_fix over a folder of scores: what is found, and what is left."""

import time
from collections import Counter

import trio

from castoff.engraving.score import xml
from scripts.bench.harness import chosen_scores, header, parser, row, running

LAYOUT_TAGS = (
    *("offset", "autoplace", "minDistance", "positionLinkedToMaster", "Segment", "SlurSegment"),
    *("LayoutBreak", "SystemLocks", "stretch", "snapBefore", "snapAfter"),
    *("placement", "direction", "up", "p1", "p2", "vspacerUp"),
    *("height", "boxAutoSize", "bottomGap", "lyricsMinDistance", "minHarmonyDistance"),
    "harmonyHarmonyDistance",
    *("frameType", "frameWidth", "framePadding", "frameFgColor", "frameBgColor", "z"),
)
MOST_CALLS = 10


def music(draft):
    """The score's XML without anything that only places it."""
    root = draft.trees()[0]
    for node in list(root.iter(*LAYOUT_TAGS)):
        xml.remove(node)
    return [(node.tag, dict(node.attrib), (node.text or "").strip()) for node in root.iter()]


def errors(checked):
    """By what they are about: a segment's number changes when its line is recast."""
    return {
        (f.kind, *(sorted(name.split(".")[0] for name in f.elements) or [f.measure]))
        for f in checked.findings
        if f.severity == "error"
    }


async def whole_check(bench, score_id):
    while (checked := await bench.call("layout_check", score_id=score_id)).pages_remaining:
        pass
    return checked


async def one(bench, path, totals, verbose):
    score_id = await bench.open(path)
    original = await bench.draft(score_id)
    start = time.perf_counter()
    before = await whole_check(bench, score_id)
    checking, start = time.perf_counter() - start, time.perf_counter()
    calls = [await bench.call("layout_fix", score_id=score_id)]
    fixing = time.perf_counter() - start
    while calls[-1].pages_remaining and len(calls) < MOST_CALLS:
        calls.append(await bench.call("layout_fix", score_id=score_id))
    after = await whole_check(bench, score_id)
    same_music = music(original) == music(await bench.draft(score_id))
    again = await bench.call("layout_fix", score_id=score_id)
    kinds = ("collision", "stray_system")
    counts = [[checked.counts.get(kind, 0) for checked in (before, after)] for kind in kinds]
    new = errors(after) - errors(before)
    row(
        path.stem,
        f"{before.page_count} → {after.page_count}",
        *(f"{old} → {left}" for old, left in counts),
        len(new),
        "same" if same_music else "CHANGED",
        len(calls),
        "yes" if again.changed else "no",
        f"{checking:.1f}",
        f"{fixing:.1f}",
    )
    totals["before"].update(before.counts)
    totals["after one call"].update(calls[0].remaining_counts)
    totals["after"].update(after.counts)
    for left in calls[-1].remaining if verbose else ():
        print(f"    {left.kind} p{left.page} {left.elements} {left.message} {left.reason}")
    if verbose and new:
        print("    new:", new)


async def measure(options):
    header(
        *("Score", "Pages", "Collisions", "Stray systems", "New errors", "Music", "Calls"),
        *("Second fix changes it", "Check, s", "First fix, s"),
    )
    totals = {name: Counter() for name in ("before", "after one call", "after")}
    for path in chosen_scores(options):
        async with running(options.engine) as bench:
            await one(bench, path, totals, options.verbose)
    print()
    header("Kind", *totals)
    for kind in totals["before"] | totals["after"]:
        row(kind, *(counts[kind] for counts in totals.values()))


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--verbose", action="store_true", help="list what is left, and why")
    trio.run(measure, arguments.parse_args())
