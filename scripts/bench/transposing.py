"""Every wind and brass part for another reader, and each score a minor third lower.

The sound is compared in MuseScore's own MusicXML of each, so it needs MSCORE_BIN. With --pages,
each part is made by the tool on the chosen engine, and its pages are checked.
"""

import json
import os
import subprocess
import tempfile
from fractions import Fraction
from pathlib import Path

import trio
from lxml import etree

from castoff.actors.score.actor import Look
from castoff.engraving.concert.part_files import as_score
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.versions import has_pitches, version_of
from castoff.engraving.parts import derive, lineup, versions
from castoff.engraving.proof.audit import differences
from castoff.engraving.revising.transposed import transposed
from castoff.engraving.score.part_edits import ForReader
from scripts.bench import harness

STEPS = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
LOWER = -3
# For each kind of instrument, the first of these in which it is not written already.
READERS = {
    "horn": ("Horn in F", "Eb"),
    "trumpet": ("Bb", "C"),
    "clarinet": ("Bb", "A"),
    "bassoon": ("Euphonium T.C.",),
    "trombone": ("treble clef", "bass clef"),
    "tuba": ("Bb", "Eb"),
    "saxophone": ("C",),
}


def sounds(path):
    """List each part's notes in a MusicXML file, by measure, length and sounding pitch."""
    parts = []
    for part in etree.parse(path).iterfind("part"):
        notes, shift, divisions = [], 0, 1
        for number, measure in enumerate(part.iterfind("measure")):
            for node in measure.iter("divisions", "transpose", "note"):
                if node.tag == "divisions":
                    divisions = int(node.text)
                elif node.tag == "transpose":
                    shift = int(node.findtext("chromatic")) + 12 * int(
                        node.findtext("octave-change", 0)
                    )
                elif node.find("pitch") is not None and node.find("cue") is None:
                    step, octave = node.findtext("pitch/step"), int(node.findtext("pitch/octave"))
                    midi = STEPS[step] + 12 * (octave + 1) + float(node.findtext("pitch/alter", 0))
                    length = Fraction(int(node.findtext("duration", 0)), divisions)
                    notes.append((number, length, midi + shift))
        parts.append(notes)
    return parts


def exported(files, folder):
    """Have MuseScore write each .mscz as MusicXML, and read their sounds."""
    jobs = [{"in": f"{at}.mscz", "out": f"{at}.musicxml"} for at in range(len(files))]
    for job, content in zip(jobs, files, strict=True):
        (folder / job["in"]).write_bytes(content)
    (folder / "jobs.json").write_text(json.dumps(jobs))
    offscreen = dict.fromkeys(("QT_QPA_PLATFORM", "MU_QT_QPA_PLATFORM"), "offscreen")
    command = [os.environ["MSCORE_BIN"], "-f", "-j", "jobs.json"]
    subprocess.run(command, cwd=folder, env=os.environ | offscreen, capture_output=True)
    return [sounds(folder / job["out"]) for job in jobs]


def wanted(score):
    """Yield a plan for each wind or brass player, and one for their other reader."""
    music = music_of(score.full.document)
    for plan in lineup.wanted(type(score)(score.full), lineup.Lineup(split=True)):
        instrument = music.instruments[plan.positions[0] - 1]
        if instrument.family in ("woodwind", "brass") and has_pitches(instrument):
            readers = READERS.get(instrument.type and instrument.type.kin, ("Bb", "Eb"))
            each = (versions.of_a_part(plan.recipe, ForReader(to, octave=0)) for to in readers)
            recipe = next(one for one in each if not version_of(music, one).is_unchanged)
            yield plan, lineup.plan_for(score.full, recipe)


def compared(score, pairs):
    """Count the versions that sound as their models, and say whether the lower score does."""
    plans = [plan for pair in pairs for plan in pair]
    parts = derive.with_planned_parts(score, plans).parts[len(score.parts) :]
    files = [score.pack(), transposed(score, None, LOWER).zipped, *map(as_score, parts)]
    with tempfile.TemporaryDirectory() as folder:
        old, new, *heard = exported(files, Path(folder))
    lowered = [[(m, length, midi + LOWER) for m, length, midi in part] for part in old]
    same = sum(a == b for a, b in zip(heard[::2], heard[1::2], strict=True))
    return same, sum(not differences(part) for part in parts[1::2]), lowered == new


async def errors(bench, score_id, pairs, keep):
    """Make each version with the tool, and count those that have an error on the page."""
    count = 0
    for model, plan in pairs:
        asked = {"score_id": score_id, "part": model.name, "to": plan.recipe.version.to}
        made = await bench.call("parts_transpose", **asked)
        check = await bench.call("layout_check", score_id=score_id, part=made.position)
        found = [each for each in check.findings if each.severity == "error"]
        count += bool(found)
        for each in found:
            print(f"{made.part}: {each.message}")
        if keep:
            path = str(keep / f"{score_id} {made.position}.pdf")
            await bench.call("score_save", score_id=score_id, part=made.position, path=path)
    return count


async def run(options):
    harness.header("Score", "Parts", "Sound the same", "Read back", "Lower score", "With errors")
    async with harness.running(options.engine, CASTOFF_REPLY_SECONDS="3600") as bench:
        for path in harness.chosen_scores(options):
            score_id = await bench.open(path)
            score = (await bench.services.ask_score(score_id, Look())).score
            pairs = list(wanted(score))
            faulty = await errors(bench, score_id, pairs, options.keep) if options.pages else "-"
            harness.row(path.stem, len(pairs), *compared(score, pairs), faulty)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--pages", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder for the parts' PDFs")
    trio.run(run, parser.parse_args())
