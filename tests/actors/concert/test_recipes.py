"""The recipes of docs/concert.md, run as they are written."""

import re
import shlex
from pathlib import Path

import pytest

from tests.actors.concert.test_preparing import texts
from tests.engraving.concert.test_joining import movement
from tests.support.command import castoff
from tests.support.notation import piece
from tests.support.scores import as_score

PAGE = (Path(__file__).parents[3] / "docs/concert.md").read_text("utf-8")
RECIPES = re.findall(r"^castoff (.*)$", PAGE.split("## Recipes")[1].split("\n## ")[0], re.MULTILINE)
STAVES = {
    "orchestra": {"Oboe": "c5:1 | d5", "Violin I": "e5:1 | f5", "Cello": "c3:1 | g2"},
    "band": {"Cornet": "c5:1 | d5", "Euphonium": "c3:1 | g3"},
    "choir": {"Soprano": "c5:1=A- | d5=men", "Bass": "c3:1=A- | g2=men"},
    "gig": {"Voice": r"\chord=C c5:1 | \chord=G7 d5"},
}
# A file that each should write, its pages, and words of its first.
WANTED = {
    "orchestra": ("Copies/Violin 1, desk 6.pdf", 4, "Spring Concert"),
    "band": ("Players/Euphonium (treble clef).pdf", 4, "3. Waltz"),
    "choir": ("Booklets/Choir.pdf", 2, "Evensong"),
    "gig": ("Players/E♭ Instruments.pdf", 4, "3. Bossa"),
}


@pytest.mark.parametrize(("job", "recipe"), list(zip(STAVES, RECIPES, strict=True)), ids=STAVES)
def test_a_recipe_makes_what_it_says(env, folder, job, recipe):
    words = shlex.split(recipe)
    for name in (word for word in words if word.endswith(".mscz")):
        title, _, number = Path(name).stem.title().partition("-")
        score = movement(STAVES[job], number, title) if number else piece(STAVES[job], title=title)
        (folder / name).write_bytes(as_score(score).pack())
    done = castoff(env, folder, *words)
    assert done.returncode == 0, done.stdout + done.stderr
    name, count, said = WANTED[job]
    pages = texts(folder / job / name)
    assert (len(pages), said in pages[0]) == (count, True)
