"""music_check: how much it says of unaltered scores, and how many planted mistakes it finds.

A mistake is found if a finding of its kind, which the unaltered score does not have, names its
instrument and its place. Files called *-before and *-after are compared as a correction instead.
"""

import json
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

import trio

from castoff.actors.jobs.opening import converted
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import Refusal
from castoff.engraving.proof.music.checks import MUSIC_KINDS, check_music
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.score import archive, xml
from scripts.bench import harness, planting, planting_notes
from scripts.bench.bed import Bed

WRONG_NOTES_A_SCORE = 10
SAMPLE = 100


def regrown(draft, bed):
    document = draft.document
    files = archive.unzip(document.zipped, lambda name: not name.startswith(archive.EXCERPTS))
    files[document.entry] = xml.serialise(bed.root)
    return Score.of(archive.zipped(files), document.original).full


def matching(planted, remarks):
    for remark in (each for each in remarks if each.kind == planted.kind):
        about = {each and each.position for each in (remark.instrument, *remark.others)}
        first, last = remark.measure or 0, remark.last or remark.measure or 0
        there = planted.first is None or (
            first <= (planted.last or planted.first) and planted.first <= last
        )
        if there and (planted.instrument is None or planted.instrument in about):
            yield remark


def trials(draft, unaltered, seed):
    """Yield each planted mistake, with the findings that it brought about."""
    known = {remark.message for remark in unaltered}
    for plants in (*planting.ROUNDS, None):
        bed = Bed(draft, random.Random(seed))
        grown = (plant(bed) for plant in plants or ())
        planted = (
            [*filter(None, grown)]
            if plants
            else [*planting_notes.wrong_notes(bed, WRONG_NOTES_A_SCORE)]
        )
        if planted:
            found = check_music(Copy(regrown(draft, bed)), {each.kind for each in planted})
            new = [remark for remark in found if remark.message not in known]
            yield from ((each, list(matching(each, new))) for each in planted)


class Tally:
    def __init__(self):
        self.planted = defaultdict(Counter)
        self.groups = defaultdict(Counter)
        self.findings, self.slowest = [], (0, 0, "")

    def unaltered(self, path, draft):
        start = time.process_time()
        size = sum(len(staff.measures) for staff in draft.music.shown)
        read = time.process_time()
        remarks = check_music(Copy(draft))
        self.slowest = max(self.slowest, (time.process_time() - read, read - start, path.name))
        for group in (path.name.partition("-")[0], "all"):
            self.groups[group].update([r.severity for r in remarks], scores=1, size=size)
        self.findings += [
            {
                "path": str(path),
                "instrument": r.instrument and r.instrument.name.plain,
                "measure": r.measure,
                "no": r.measure and draft.music.number(r.measure),
                "kind": r.kind,
                "severity": r.severity,
                "message": r.message,
            }
            for r in remarks
            if r.severity != "note"
        ]
        return remarks

    def show(self):
        harness.header(
            "Scores", "Count", "Staff-measures", "Errors", "Warnings", "In 1,000", "Notes"
        )
        for group, n in sorted(self.groups.items(), key=lambda each: each[0] == "all"):
            rate = 1000 * (n["error"] + n["warning"]) / n["size"]
            harness.row(
                group, n["scores"], n["size"], n["error"], n["warning"], f"{rate:.1f}", n["note"]
            )
        print(
            "\nSlowest: {:.2f} s of checks after {:.2f} s of reading, in {}\n".format(*self.slowest)
        )
        harness.header("Kind", "Planted", "Found", "As an error or a warning")
        kinds = {kind: self.planted[kind] for kind in MUSIC_KINDS}
        rest = sum((n for kind, n in kinds.items() if kind != "odd_note"), Counter())
        apart = sorted((row, n) for row, n in self.planted.items() if row not in kinds)
        for kind, n in (*kinds.items(), ("All but odd_note", rest), *apart):
            if n["planted"]:
                shares = (f"{n[key]} ({n[key] / n['planted']:.0%})" for key in ("found", "warned"))
                harness.row(kind, n["planted"], *shares)


def correction(name, before, after):
    """Print what is found before a correction and not after it."""
    later = {(r.kind, r.measure, r.subject) for r in check_music(Copy(after))}
    gone = [r for r in check_music(Copy(before)) if (r.kind, r.measure, r.subject) not in later]
    for remark in gone:
        print(f"{name}: {remark.severity}, {remark.kind}: {remark.message}")
    if not gone:
        print(f"{name}: nothing")


async def run(options):
    tally = Tally()
    async with harness.running(options.engine) as bench:

        async def read(path):
            return (await converted(bench.services, path))[3].full

        for path in harness.chosen_scores(options):
            name, _, side = path.stem.rpartition("-")
            try:
                if side == "before":
                    after = await read(path.with_stem(f"{name}-after"))
                    correction(name, await read(path), after)
                draft = None if side in ("before", "after") else await read(path)
            except Refusal as refusal:
                print(f"{path.name} is left out: {str(refusal)[:100]}")
                continue
            unaltered = tally.unaltered(path, draft) if draft else []
            seed = f"{options.seed} {path.name}"
            for planted, found in trials(draft, unaltered, seed) if draft and options.plant else ():
                warned = any(remark.severity != "note" for remark in found)
                row = planted.row or planted.kind
                tally.planted[row].update(planted=1, found=int(bool(found)), warned=int(warned))
                if options.misses and not found:
                    print(f"Missed in {path.name}: {planted}")
    return tally


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-planting", dest="plant", action="store_false")
    parser.add_argument("--misses", action="store_true", help="list the mistakes not found")
    parser.add_argument("--sample", type=Path, help="write errors and warnings here, to be judged")
    options = parser.parse_args()
    tally = trio.run(run, options)
    if tally.groups:
        tally.show()
    if options.sample:
        drawn = random.Random(options.seed).sample(tally.findings, min(SAMPLE, len(tally.findings)))
        options.sample.write_text(json.dumps(drawn, indent=1, ensure_ascii=False), "utf-8")
