"""Pictures of MuseScore's own parts and castoff's, for a judge who is not told which is which.

It takes 30 parts at random from what `prepare --keep PREPARED` wrote. `blind tally` counts the
verdicts.
"""

import json
import random
import tempfile
from pathlib import Path

import pypdfium2

from castoff.actors.frontend.tools.preparing.keeping import earlier_in
from castoff.engraving.printing.players import Role, cast_players
from scripts.bench import harness
from scripts.bench.blind import PAGE_HEIGHT
from scripts.bench.parts import own_parts

PARTS = 30


def pairs_in(score, prepared):
    """Yield each player's name, MuseScore's part and castoff's, where each has just one."""
    with tempfile.TemporaryDirectory() as scratch:
        theirs = own_parts(score, Path(scratch))[1]
    kept = earlier_in(str(prepared))[0]
    ours = {item.name: kept.outputs[item.file] for item in kept.cover.dossier.items if item.name}
    sides = (theirs, ours)
    casting = cast_players([[Role(name) for name in side] for side in sides], {})
    for player, places in casting.players.items():
        if all(len(each) == 1 for each in places):
            pdfs = (list(side.values())[at] for side, (at,) in zip(sides, places, strict=True))
            yield f"{score.name}@{player}", *pdfs


def draw(pdf, item, letter):
    """Write a PDF's pages as pictures, and list their numbers."""
    pages = pypdfium2.PdfDocument(pdf)
    for at, page in enumerate(pages, 1):
        picture = page.render(scale=PAGE_HEIGHT / page.get_height()).to_pil()
        picture.convert("L").save(item / f"{letter}-{at:02}.png")
    return list(range(1, len(pages) + 1))


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--prepared", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="a new one, for the pictures")
    parser.add_argument("--key", type=Path, required=True, help="a file that the judge never sees")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, key = random.Random(options.seed), {}
    scores = harness.chosen_scores(options)
    pairs = [pair for score in scores for pair in pairs_in(score, options.prepared / score.stem)]
    numbers = rng.sample(range(100, 1000), PARTS)
    for source, theirs, ours in rng.sample(pairs, min(PARTS, len(pairs))):
        item = options.folder / "items" / str(numbers.pop())
        item.mkdir(parents=True)
        before, after = rng.sample("AB", 2)
        draw(theirs, item, before)
        key[item.name] = {"source": source, "after": after, "pages": draw(ours, item, after)}
    options.key.write_text(json.dumps(key, indent=1))
