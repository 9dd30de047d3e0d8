"""Cues: how often the chosen instrument has the tune, and how long choosing takes.

An entry follows 12 or more measures of rest. Its cue is right if the Hauptstimme corpus gives its
source the tune in one of the two measures before it.
"""

import csv
import time

import trio

from castoff.engraving.cues.choosing import Chooser
from castoff.engraving.cues.entries import Patience, long_rests
from castoff.engraving.drafts.version import Score
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.plan import LayOut, ask
from castoff.engraving.score import intake
from scripts.bench import harness

# Every other movement by name, fixed before any result was seen. The rest are held out.
TUNING = (
    *("beach-gaelic-3", "beethoven-sym3-2", "beethoven-sym6-5"),
    *("brahms-sym2-2", "haydn-sym104-1"),
)
BY_MEASURES = Patience(12, float("inf"), brief=0)


def tunes(path):
    with path.with_suffix(".tsv").open(encoding="utf-8") as table:
        rows = csv.DictReader(table, delimiter="\t")
        return {int(row["measure"]): set(map(int, row["instruments"].split())) for row in rows}


def judge(path):
    """Count the entries, those where anything sounds, those cued and those right; and time it."""
    score = with_new_parts(Score.of(intake.recognise(path.read_bytes()).data))
    start = time.perf_counter()
    chooser = Chooser(score.full.music, Patience())
    chosen = [chooser.choose(part)[0] for part in score.parts]
    seconds = time.perf_counter() - start
    tune, players, counts = tunes(path), score.full.music.instruments, [0, 0, 0, 0]
    for part, choices in zip(score.parts, chosen, strict=True):
        sources = {cue.last: cue.source for cue, _ in choices}
        for last in (rest.last for rest in long_rests(part.document, BY_MEASURES)):
            sounds = any(player.sounds(m) for player in players for m in (last - 1, last))
            right = sources.get(last) in tune.get(last - 1, set()) | tune.get(last, set())
            for at, counted in enumerate((True, sounds, sounds and last in sources, right)):
                counts[at] += counted
    return counts, seconds, score.full


async def cold_layout(engine, draft):
    async with harness.running(engine) as bench:
        start = time.perf_counter()
        await bench.run(ask(LayOut(draft)))
        return time.perf_counter() - start


def main():
    parser = harness.parser(__doc__)
    parser.set_defaults(scores=harness.SHARED / "melody")
    options = parser.parse_args()
    harness.header(
        "Movement", "Set", "Entries", "Sounding", "Cued", "Right", "Choosing, s", "Cold layout, s"
    )
    sets = {"tuning": [], "held out": []}
    for path in harness.chosen_scores(options):
        counts, seconds, full = judge(path)
        name = "tuning" if path.stem in TUNING else "held out"
        sets[name].append(counts)
        layout = trio.run(cold_layout, options.engine, full)
        harness.row(path.stem, name, *counts, f"{seconds:.1f}", f"{layout:.1f}")
    for name, rows in (sets | {"both": sets["tuning"] + sets["held out"]}).items():
        if rows:
            *counts, right = map(sum, zip(*rows, strict=True))
            harness.row("All", name, *counts, f"{right} ({right / counts[0]:.0%})", "", "")
