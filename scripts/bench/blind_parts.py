"""Pictures of MuseScore's own parts and castoff's, for a judge who is not told which is which.

It takes 30 parts at random from what `prepare --keep PREPARED` wrote. `blind tally` counts the
verdicts.
"""

import json
import random
import tempfile
from pathlib import Path

import pypdfium2

from castoff.actors.concert.directories import earlier_in
from scripts.bench import harness
from scripts.bench.blind import PAGE_HEIGHT
from scripts.bench.parts import own_parts

PARTS = 30


def pairs_in(score, prepared):
    """Yield each player's name, MuseScore's part and castoff's, in score order.

    MuseScore may call a second oboe "Oboe (1)", so names cannot pair them.
    """
    with tempfile.TemporaryDirectory() as scratch:
        theirs = own_parts(score, Path(scratch))[1]
    kept = earlier_in(str(prepared)).pieces[0]
    ours = [item for item in kept.cover.dossier.items if item.name]
    if len(ours) != len(theirs):
        print(f"{score.name} is left out: it has {len(ours)} parts against {len(theirs)}.")
        return
    for item, pdf in zip(ours, theirs.values(), strict=True):
        yield f"{score.name}@{item.name}", pdf, kept.output(item, "pdf")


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
