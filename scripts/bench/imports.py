"""Cleans up imports, and checks the saved XML and the PDF without castoff's own checks.

Notes are compared with the plain import's, whole. Words are looked for in the PDF's text: those of
the plain import's PDF, less what the reset says that it hid.
"""

import re
import tempfile
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path

import pypdf
import pypdfium2
import trio
from lxml import etree

from scripts.bench import harness

_OF_A_NOTE = "durationType dots pitch tpc StemDirection BeamMode staffMove Accidental Tie"


async def clean(bench, score_id):
    """Reset, balance and fix a score. Returns the last reply."""
    await bench.call("layout_reset", score_id=score_id)
    await bench.call("layout_balance", score_id=score_id, own_lines=True)
    while (reply := await bench.call("layout_fix", score_id=score_id)).pages_remaining:
        pass
    return reply


def _tree(path):
    with zipfile.ZipFile(path) as saved:
        name = next(name for name in saved.namelist() if name.endswith(".mscx"))
        return etree.fromstring(saved.read(name))


def _notes(root):
    return [
        [(each.tag, (each.text or "").strip()) for each in chord.iter(*_OF_A_NOTE.split())]
        for chord in root.iter("Chord", "Rest")
    ]


def _words(root):
    """Count the words of every text that is shown."""
    texts = root.xpath("//Staff//text[not(../visible = 0)] | //Staff//beginText")
    said = (" ".join(text.xpath(".//text()[not(parent::sym)]")) for text in texts)
    return Counter(word for text in said for word in re.findall(r"\w+", re.sub("<.*?>", " ", text)))


def _printed(path):
    pages = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
    return "".join(unicodedata.normalize("NFKC", "".join(pages)).split())


def _fonts(path):
    pages = pypdf.PdfReader(path).pages
    fonts = (font.get_object() for page in pages for font in page["/Resources"]["/Font"].values())
    return sorted(
        {re.sub(r"^/(\w{6}\+)?|[-,].*", "", font.get("/BaseFont", "?")) for font in fonts}
    )


async def _saved(bench, score_id, stem):
    for suffix in (".mscz", ".pdf"):
        await bench.call("score_save", score_id=score_id, path=f"{stem}{suffix}", overwrite=True)
    return _tree(f"{stem}.mscz"), f"{stem}.pdf"


async def run(options):
    harness.header(
        "Score", "Pages", "Notes same", "Words hidden", "Words unprinted", "Fonts", "Left by fix"
    )
    async with harness.running(options.engine) as bench:
        with tempfile.TemporaryDirectory() as folder:
            for file in harness.chosen_scores(options):
                opened = await bench.call("score_open", path=str(file))
                plain, plain_pdf = await _saved(bench, opened.score_id, Path(folder, "plain"))
                reply = await clean(bench, opened.score_id)
                root, pdf = await _saved(bench, opened.score_id, Path(folder, "clean"))
                before, after = _printed(plain_pdf), _printed(pdf)
                lost = [
                    w for w, n in _words(root).items() if after.count(w) < min(n, before.count(w))
                ]
                harness.row(
                    file.stem,
                    f"{opened.page_count} to {reply.page_count}",
                    _notes(plain) == _notes(root),
                    " ".join(_words(plain) - _words(root)),
                    " ".join(lost),
                    ", ".join(_fonts(pdf)),
                    reply.remaining_counts or "",
                )


def main():
    trio.run(run, harness.parser(__doc__).parse_args())
