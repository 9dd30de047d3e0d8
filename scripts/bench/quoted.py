"""Whether each cue of the exported parts has its source's pitches and rhythms.

Studio exports the score and every part as MusicXML, and those are compared. A cue's notes, at the
octave that its label names, must be the top notes of one voice of its source, with none left out.
"""

import json
import re
import tempfile
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import trio
from lxml import etree

from scripts.bench import harness
from scripts.bench.stdio import mscore, need_studio

OCTAVES = {"sounds higher": 3, "15ma": 2, "8va": 1, "8vb": -1, "15mb": -2, "sounds lower": -3}
STEPS = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))


def _pitch(note, shift):
    if (pitch := note.find("pitch")) is None:
        return None
    step = STEPS[pitch.findtext("step")] + int(pitch.findtext("alter", "0"))
    return 12 * int(pitch.findtext("octave")) + step + shift


def notes_of(part):
    """Yield each note's measure, voice, time, length, sounding pitch, and whether it is a cue's."""
    divisions, shift, label = 1, 0, 0
    for number, measure in enumerate(part.iterfind("measure"), 1):
        now = start = Fraction(0)
        for each in measure:
            divisions = int(each.findtext("divisions", divisions))
            if (by := each.find("transpose")) is not None:
                shift = int(by.findtext("chromatic")) + 12 * int(by.findtext("octave-change", "0"))
            length = Fraction(int(each.findtext("duration", "0")), divisions)
            if each.find("direction-type/words[@font-size='8']") is not None:
                said = re.search(r"\(([\w ]+)\)$", each.findtext("direction-type/words"))
                label = OCTAVES.get(said and said[1], 0)
            elif each.tag in ("backup", "forward"):
                now += length if each.tag == "forward" else -length
            elif each.tag == "note" and length:
                if each.find("chord") is None:
                    start, now = now, now + length
                cue = bool(each.xpath("cue | type[@size='cue']"))
                if each.find("rest") is None:
                    pitch = _pitch(each, shift + 12 * label * cue)
                    yield number, each.findtext("voice"), start, length, pitch, cue


def verdict(cue, source, part):
    """Say whether a cue is the same as its source, the same in rhythm alone, or neither."""
    voices = defaultdict(dict)
    for measure, voice, at, length, pitch, _ in source:
        if cue.first <= measure <= cue.last:
            key = measure, at, length
            voices[voice][key] = max(pitch or 0, voices[voice].get(key, 0))
    own = {(n[0], n[2], n[3]): n[4] or 0 for n in part if n[5] and cue.first <= n[0] <= cue.last}
    if own in voices.values():
        return "same"
    as_rhythm = len({*own.values()}) == 1 and any(own.keys() == v.keys() for v in voices.values())
    return "rhythm" if as_rhythm else "other"


async def one(bench, score, folder):
    score_id = await bench.open(score)
    await bench.call("parts_create", score_id=score_id)
    cues = (await bench.call("parts_cues", score_id=score_id, apply=True)).cues
    await bench.call("parts_export", score_id=score_id, directory=str(folder), format="mscz")
    await bench.call("score_close", score_id=score_id)
    files = [score.absolute(), *sorted(folder.glob("*.mscz"))]
    wanted = {0, *(cue.part for cue in cues)}
    job = [{"in": str(files[at]), "out": str(folder / f"{at}.musicxml")} for at in wanted]
    (folder / "job.json").write_text(json.dumps(job))
    mscore(folder, "-j", "job.json")
    trees = {at: etree.parse(folder / f"{at}.musicxml") for at in wanted}
    notes = {at: [[*notes_of(p)] for p in tree.iterfind("part")] for at, tree in trees.items()}
    counts = Counter()
    for cue in cues:
        counts[found := verdict(cue, notes[0][cue.source - 1], notes[cue.part][0])] += 1
        if found == "other":
            print(f"{files[cue.part].stem}: {cue.label} in {cue.first} to {cue.last} differs")
    return counts


async def run(options):
    harness.header("Score", "Cues", "The same", "As rhythm", "Other")
    async with harness.running("studio") as bench:
        for score in harness.chosen_scores(options):
            with tempfile.TemporaryDirectory() as folder:
                counts = await one(bench, score, Path(folder))
            harness.row(
                score.stem, counts.total(), *(counts[k] for k in ("same", "rhythm", "other"))
            )


def main():
    parser = harness.parser(__doc__)
    parser.set_defaults(scores=harness.SHARED / "melody")
    need_studio()
    trio.run(run, parser.parse_args())
