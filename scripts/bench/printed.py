"""Whether every new part prints every instruction, judged by its PDF's own text and glyphs.

What is expected is read from the score's XML by the plain rules here, and not by castoff's.
The last column is what castoff's own check says is missing from the score and its parts, to be
read for false alarms.
"""

import ctypes
import re
import tempfile
import unicodedata
from collections import defaultdict
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium
import trio

from castoff.actors.score.actor import Look
from castoff.engraving.concert.part_files import part_files
from castoff.engraving.errors import Refusal
from castoff.engraving.proof.proofreading import check_each
from castoff.engraving.score import outline
from scripts.bench import harness

FOR_ALL = ("Tempo", "RehearsalMark", "SystemText", "Marker", "Jump", "Volta", "GradualTempoChange")
WORDS_FOR_ALL = re.compile(
    r"(poco|molto|unpoco)?(rit|riten|ritard|rall|accel)|atempo|tempo(i|primo)|(meno|piu)mosso|gp|trio"
    r"|fine|d[cs](al(fine|coda))?|tocoda|adagio|andante|allegro|presto|lento|largo"
)
MOST_TOLD = 6
# SMuFL's code points.
GLYPHS = {
    "fermata": "[\ue4c0-\ue4cd]",
    "caesura": "[\ue4d1-\ue4d4\ue4d7]",
    "segno": "[\ue047\ue04a\ue04b\U0001d10b]",
    "coda": "[\ue048\ue049\U0001d10c]",
    "repeat": "[\ue040-\ue044]",
    "metre": "[\ue080-\ue08b]",
}


def letters(text):
    """Keep only what every font and PDF reader agrees on."""
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower())


def _words(mark):
    spelt = "".join(mark.xpath("text//text()[not(parent::sym)]")) or mark.findtext("beginText", "")
    return letters(re.sub("<sym>.*?</sym>|<.*?>", "", spelt))


def _asked_for(measure, lowest):
    """Yield the words and glyphs that one staff's measure asks of every part."""
    for mark in measure.iter():
        if not isinstance(mark.tag, str) or mark.findtext("visible") == "0":
            continue
        if mark.findtext("excludeFromParts") == "1":
            continue
        if mark.tag in FOR_ALL:
            yield "words", _words(mark)
            symbols = " ".join(mark.xpath("text//sym/text()")).lower()
            yield from (("glyph", name) for name in ("segno", "coda") if name in symbols)
        elif mark.tag in ("StaffText", "Expression") and WORDS_FOR_ALL.fullmatch(_words(mark)):
            # One staff's "rit." may be another's "ritard.".
            yield "words", re.sub("rit(en|ard)", "rit", _words(mark))
        elif mark.tag == "Fermata":
            yield "glyph", "fermata"
        elif mark.tag == "Breath" and "caesura" in mark.findtext("symbol", ""):
            yield "glyph", "caesura"
        elif mark.tag in ("startRepeat", "endRepeat"):
            yield "glyph", "repeat"
        elif mark.tag == "TimeSig" and lowest and mark.findtext("isCourtesy") != "1":
            yield "glyph", "metre"


def expected(root):
    """Count the measures that have each text and glyph."""
    places = defaultdict(set)
    staves = root.findall("Score/Staff")
    for staff in staves:
        for index, measure in enumerate(outline.measures_of(staff)):
            for thing in _asked_for(measure, staff is staves[-1]):
                places[thing].add(index)
    return {thing: len(found) for thing, found in places.items() if thing[1]}


def _texts(path):
    """Read a PDF twice: by its lines, and in the order of drawing, for words that overlap."""
    by_line, as_drawn = [], []
    for page in pypdfium2.PdfDocument(path):
        text = page.get_textpage()
        by_line.append(text.get_text_range())
        runs = defaultdict(str)
        for at in range(text.count_chars()):
            if run := pdfium.FPDFText_GetTextObject(text, at):
                runs[ctypes.addressof(run.contents)] += chr(pdfium.FPDFText_GetUnicode(text, at))
        as_drawn += (runs[ctypes.addressof(each.raw.contents)] for each in page.get_objects())
    return "".join(by_line), "".join(as_drawn)


def lacking(path, wanted):
    texts = _texts(path)
    spelt = [letters(text) for text in texts]
    for (kind, what), count in wanted.items():
        if kind == "words":
            found = max(text.count(what) for text in spelt)
        else:
            found = len(re.findall(GLYPHS[what], texts[0]))
        if found < count:
            yield what, count - found


async def one(bench, score):
    """Count the new parts and their instructions, and list the unprinted ones and the findings."""
    opened = await bench.call("score_open", path=str(score))
    await bench.call("parts_create", score_id=opened.score_id)
    wanted = expected((await bench.draft(opened.score_id)).document.tree())
    with tempfile.TemporaryDirectory() as folder:
        await bench.call("parts_export", score_id=opened.score_id, directory=folder)
        made = (await bench.services.ask_score(opened.score_id, Look())).score
        files = part_files(made, Path(folder), "pdf")
        new = [path for path, part in files.items() if made.position(part) > len(opened.parts)]
        lost = [loss for path in new for loss in lacking(path, wanted)]
    proofs = await bench.run(check_each(made.drafts, None, None, ("not_drawn", "missing_mark")))
    said = [f.message for proof in proofs for f in proof.findings if f.severity != "note"]
    return len(new), len(new) * sum(wanted.values()), lost, list(dict.fromkeys(said))


async def run(options):
    harness.header("Score", "New parts", "Instructions", "Not printed", "Which", "Findings")
    totals = [0, 0, 0]
    for score in harness.chosen_scores(options):
        async with harness.running(options.engine) as bench:
            try:
                parts, count, lost, said = await one(bench, score)
            except Refusal as refusal:
                harness.row(score.name, "", "", "", f"refused: {str(refusal)[:60]}", "")
                continue
        figures = (parts, count, sum(number for _, number in lost))
        totals = [a + b for a, b in zip(totals, figures, strict=True)]
        which = " ".join(sorted({what[:30] for what, _ in lost}))
        harness.row(score.name, *figures, which, " ".join(said[:MOST_TOLD]))
    harness.row("All", *totals, "", "")


def main():
    trio.run(run, harness.parser(__doc__).parse_args())
